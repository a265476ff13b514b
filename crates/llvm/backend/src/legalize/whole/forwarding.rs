//! Functions that only pass their arguments on. They give a function a second name, or a second signature.

use spiracle_llvm::{
    Body, CastOp, ConstantData, Definition, Function, Global, GlobalData, Instruction, Linkage, Module, Op,
    Origin, Type, Value,
};
use spiracle_support::HashMap;

use super::Calls;
use crate::Program;

pub(super) fn address_of(module: &mut Module, global: Global) -> Value {
    let pointer = module.types.pointer(module.globals[global].space);
    module.constants.intern(pointer, ConstantData::Global(global)).into()
}

/// The definition of a function like `callee` that calls it. A kernel has no result and takes no
/// boolean, so for one it drops the first and takes bytes for the second.
pub(super) fn forwarder(module: &mut Module, callee: Global, like: &Function, origin: Origin) -> Definition {
    let origin = Origin { attachments: Default::default(), ..origin };
    let instruction = |op, ty| Instruction { origin, ..Instruction::new(op, ty) };
    let mut function = Function {
        signature: like.signature.clone(),
        parameter_attributes: like.parameter_attributes.clone(),
        body: None,
        ..*like
    };
    if function.is_kernel {
        function.signature.result = Type::VOID;
        let booleans = function.signature.parameters.iter_mut().filter(|ty| **ty == Type::I1);
        booleans.for_each(|ty| *ty = Type::I8);
    }
    let mut body = Body::default();
    let mut operands = vec![address_of(module, callee)];
    for &ty in &function.signature.parameters {
        operands.push(body.push(instruction(Op::Parameter, ty), &[]).into());
    }
    let (block, first) = (body.add_block(), body.next_local());
    for (argument, &ty) in operands[1..].iter_mut().zip(&like.signature.parameters) {
        if body.type_of(&module.constants, *argument) != ty {
            *argument = body.push(instruction(Op::Cast(CastOp::Trunc), ty), &[*argument]).into();
        }
    }
    let result = body.push(instruction(Op::Call, like.signature.result), &operands).into();
    let returned = (function.signature.result != Type::VOID).then_some(result);
    body.push(instruction(Op::Return, Type::VOID), returned.as_slice());
    body.fill_block(block, first);
    function.body = Some(body);
    Definition::Function(Box::new(function))
}

/// Moves the body of each of `functions` to a new internal one, which the module then calls in its place.
/// The old one keeps its name and its address, and forwards.
pub(super) fn move_bodies(program: &mut Program, functions: &[Global], calls: &mut Calls) {
    if functions.is_empty() {
        return;
    }
    let module = &mut program.module;
    let mut successors = HashMap::default();
    for &outer in functions {
        let definition = std::mem::replace(&mut module.globals[outer].definition, Definition::Absent);
        let Definition::Function(mut function) = definition else { continue };
        let data = module.globals[outer].clone();
        let inner = module.globals.push(GlobalData {
            name: format!("{}.body", data.name).into(),
            linkage: Linkage::Internal,
            origin: Origin { attachments: Default::default(), ..data.origin },
            ..data
        });
        module.globals[outer].definition = forwarder(module, inner, &function, data.origin);
        function.is_kernel = false;
        module.globals[inner].definition = Definition::Function(function);
        successors.insert(outer, address_of(module, inner));
    }
    redirect_calls(module, |module, callee| successors.get(&module.global_at(callee)?).copied());
    *calls = Calls::of(program);
}

/// Gives each call the callee that `redirected` has for its own, if it has one.
pub(super) fn redirect_calls(module: &mut Module, redirected: impl Fn(&Module, Value) -> Option<Value>) {
    for global in module.globals.keys() {
        let Some(body) = module.globals[global].body() else { continue };
        let calls = body.locals().filter(|&local| body[local].op == Op::Call);
        let changes: Vec<_> =
            calls.filter_map(|call| Some((call, redirected(module, body.operands(call)[0])?))).collect();
        if let Some(Function { body: Some(body), .. }) = module.globals[global].function_mut() {
            changes.into_iter().for_each(|(call, callee)| body.operands_mut(call)[0] = callee);
        }
    }
}
