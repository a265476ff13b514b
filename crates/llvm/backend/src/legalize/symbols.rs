//! What SPIR-V's rules for functions and variables ask of the module as a whole.

use cranelift_entity::EntitySet;
use spiracle_llvm::{
    Attribute, Body, ConstantData, Definition, Function, Global, GlobalData, Instruction, Linkage, Module,
    Op, Type, Value,
};
use spiracle_support::Diagnostic;

use crate::Result;

/// HLSL marks its entry points with an attribute, in place of a calling convention.
pub(super) fn mark_shader_entries(module: &mut Module) {
    for function in module.globals.values_mut().filter_map(GlobalData::function_mut) {
        function.is_kernel |=
            function.attributes.has(Attribute::ShaderEntry) && function.signature.result == Type::VOID;
    }
}

/// An entry point cannot be called. So a kernel that is becomes a plain function, and a new kernel of
/// its name calls it.
pub(super) fn wrap_called_kernels(module: &mut Module) {
    let mut called = EntitySet::<Global>::new();
    for body in module.globals.values().filter_map(GlobalData::body) {
        let calls = body.locals().filter(|&local| body[local].op == Op::Call);
        for callee in calls.filter_map(|call| module.global_at(body.operands(call)[0])) {
            called.insert(callee);
        }
    }
    let mut bodies = Vec::new();
    for kernel in module.globals.keys().filter(|&global| called.contains(global)) {
        let data = &module.globals[kernel];
        if data.function().is_some_and(|function| function.is_kernel && function.body.is_some()) {
            bodies.push((kernel, split(module, kernel)));
        }
    }
    if bodies.is_empty() {
        return;
    }
    // Only calls are redirected: metadata and `enqueue_kernel` still mean the kernel.
    for body in module.globals.values_mut().filter_map(|global| global.function_mut()?.body.as_mut()) {
        for call in body.locals() {
            if let (Op::Call, Some(callee)) =
                (body[call].op, body.operands(call).first().and_then(|it| it.as_constant()))
                && let ConstantData::Global(callee) = module.constants[callee]
                && let Ok(at) = bodies.binary_search_by_key(&callee, |entry| entry.0)
            {
                body.operands_mut(call)[0] = bodies[at].1;
            }
        }
    }
}

/// Moves the body of `kernel` to a new function, whose address is returned.
fn split(module: &mut Module, kernel: Global) -> Value {
    let mut inner = module.globals[kernel].clone();
    (inner.name, inner.linkage) = (format!("{}.body", inner.name).into(), Linkage::Internal);
    inner.origin.attachments = Default::default();
    let pointer = module.types.pointer(inner.space);
    let address = module.constants.intern(pointer, ConstantData::Global(module.globals.next_key())).into();
    if let Some(function) = module.globals[kernel].function_mut() {
        let instruction = |op, ty| Instruction { origin: inner.origin, ..Instruction::new(op, ty) };
        let mut body = Body::default();
        let parameters = function
            .signature
            .parameters
            .iter()
            .map(|&ty| body.push(instruction(Op::Parameter, ty), &[]).into());
        let operands: Vec<Value> = std::iter::once(address).chain(parameters).collect();
        let (block, call) =
            (body.add_block(), body.push(instruction(Op::Call, function.signature.result), &operands));
        body.push(instruction(Op::Return, Type::VOID), &[]);
        body.fill_block(block, call);
        function.body = Some(body);
    }
    if let Some(Function { is_kernel, .. }) = inner.function_mut() {
        *is_kernel = false;
    }
    module.globals.push(inner);
    address
}

/// Drops `llvm.used` and the like, which speak to LLVM's own tools.
pub(super) fn drop_reserved_globals(module: &mut Module) -> Result<(), Diagnostic> {
    for global in module.globals.keys() {
        let data = &module.globals[global];
        let Some(variable) = data.variable().filter(|_| data.name.starts_with("llvm.")) else { continue };
        if matches!(&*data.name, "llvm.global_ctors" | "llvm.global_dtors") {
            // The host runs those that are kernels. Nothing would run the others.
            let entries = variable.initializer.map_or(&[][..], |list| module.constants.parts(list));
            let functions = entries
                .iter()
                .filter_map(|&entry| module.global_at((*module.constants.parts(entry).get(1)?).into()));
            if functions
                .filter_map(|function| module.globals[function].function())
                .any(|function| !function.is_kernel)
            {
                return Err(module.error(
                    global,
                    data.origin,
                    "SPIR-V runs no constructor or destructor that is not a kernel",
                ));
            }
        }
        module.globals[global].definition = Definition::Absent;
    }
    Ok(())
}
