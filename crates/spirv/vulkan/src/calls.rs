//! Leaves only functions that keep their pointers to themselves, with as few in memory as can be.

use spiracle_grammar::{Capability, Decoration, Op, OpClass, StorageClass, class_of};
use spiracle_optimize::{
    Body, PastLimit, Target, for_each_body, inline, localize_privates, mark_volatile_accesses,
    remove_dead_functions,
};
use spiracle_ssa::{Function, Global, Globals, Inst, Instruction, Module, Type};
use spiracle_support::{Diagnostic, Graph, HashMap, HashSet};

use crate::Source;
use crate::memory::{is_pointer, use_access_chains};
use crate::rewrite::unsupported;

/// Each round frees the pointers that were held in the variables of the one before.
const ROUNDS: usize = 4;

pub(crate) fn open_up(module: &mut Module, source: Source) -> Result<(), Diagnostic> {
    reduce_debug_info_to_lines(module);
    // So that the optimizer takes the flow as unstructured.
    module.capabilities = vec![Capability::Kernel];
    let mut target = Target::of(module);
    target.allows_any_phi = true;
    target.allow_narrow_numbers();
    remove_dead_functions(module, &target);
    mark_volatile_accesses(module, &target);
    if refuse_recursion(module)? {
        forget_guards_of_parameters(module);
        inline(module, &target, shares_pointers).map_err(|PastLimit { callee, limit }| {
            let why = format!(
                "this function passes pointers, and to inline it would pass the limit of {limit} instructions"
            );
            unsupported(&module.globals, module.globals.get(callee).attached, why)
        })?;
        remove_dead_functions(module, &target);
    }
    for_each_body(module, &target, |body| body.promote_variables());
    for round in 0..ROUNDS {
        if source == Source::Shader {
            localize_privates(module, &target);
        }
        let job = |globals: &mut Globals, function: &mut Function| -> Result<bool, Diagnostic> {
            let Some(&entry) = function.order.first() else { return Ok(false) };
            let is_worth = |&inst: &Inst| {
                let Instruction { op: Op::Variable, ty: Some(ty), .. } = function.get(inst) else {
                    return false;
                };
                round == 0 || globals.pointee(ty).is_some_and(|ty| holds_pointer(globals, ty))
            };
            if source == Source::Kernel && !function.blocks[entry].insts.iter().any(is_worth) {
                return Ok(false);
            }
            use_access_chains(globals, function, source)?;
            if let Some(mut body) = Body::new(&target, globals, function) {
                body.promote_variables();
            }
            Ok(true)
        };
        if !module.map_functions(job).into_iter().collect::<Result<Vec<_>, _>>()?.contains(&true) {
            break;
        }
    }
    Ok(())
}

/// The optimizer would not inline their functions. By now the accesses say themselves that they are volatile.
fn forget_guards_of_parameters(module: &mut Module) {
    for function in &mut module.functions {
        for parameter in function.parameters.clone() {
            let decorations = &mut function.attached_mut(parameter).decorations;
            let is_kept = |kind| !matches!(kind, Decoration::Volatile | Decoration::Coherent);
            *decorations = module.globals.filter_decorations(*decorations, is_kept);
        }
    }
}

fn holds_pointer(globals: &Globals, ty: Type) -> bool {
    let mut pending = vec![ty];
    let mut seen = HashSet::default();
    while let Some(ty) = pending.pop() {
        let declaration = globals.get(ty);
        if is_pointer(globals, ty) || declaration.op == Op::TypeSampledImage {
            return true;
        }
        if matches!(declaration.op, Op::TypeStruct | Op::TypeArray | Op::TypeFunction) && seen.insert(ty) {
            pending.extend(declaration.globals().map(Type));
        }
    }
    false
}

/// Whether a function may reach memory other than its own variables and the constant tables, or needs to know
/// its entry point.
fn shares_pointers(globals: &Globals, function: &Function) -> bool {
    let is_shared = |global: Global| {
        let definition = globals.get(global);
        match definition.op {
            Op::Variable => {
                definition.literal(0) != Some(StorageClass::UniformConstant) || definition.global(1).is_none()
            }
            op => matches!(op, Op::SpecConstantOp | Op::SpecConstantComposite | Op::ConstantSampler),
        }
    };
    let shares = |inst| {
        let instruction = function.get(inst);
        let is_from_number = || {
            let from = instruction.value(0).and_then(|from| function.type_of(from, globals));
            from.is_some_and(|ty| !is_pointer(globals, ty))
        };
        let is_made = matches!(instruction.op, Op::Load | Op::ConvertUToPtr | Op::ExtInst)
            || instruction.op == Op::Bitcast && is_from_number();
        is_made && instruction.ty.is_some_and(|ty| holds_pointer(globals, ty))
            || matches!(class_of(instruction.op), OpClass::Group | OpClass::Barrier)
            || instruction.operands.iter().filter_map(|operand| operand.as_global()).any(is_shared)
    };
    globals.get(function.head).global(1).is_some_and(|signature| holds_pointer(globals, Type(signature)))
        || function.insts().any(shares)
}

/// Returns whether there are any calls.
fn refuse_recursion(module: &Module) -> Result<bool, Diagnostic> {
    let nodes: HashMap<Global, u32> =
        module.functions.iter().map(|function| function.head).zip(0..).collect();
    let mut calls = Vec::new();
    for (function, caller) in module.functions.iter().zip(0..) {
        for call in function.insts().map(|inst| function.get(inst)).filter(|it| it.op == Op::FunctionCall) {
            calls.extend(
                call.global(0)
                    .and_then(|callee| nodes.get(&callee))
                    .map(|&callee| (caller, callee, call.attached)),
            );
        }
    }
    let mut components = vec![0; nodes.len()];
    for (number, component) in
        Graph::new(nodes.len(), calls.iter().map(|call| (call.0, call.1))).components().iter().enumerate()
    {
        component.iter().for_each(|&node| components[node as usize] = number);
    }
    match calls.iter().find(|call| components[call.0 as usize] == components[call.1 as usize]) {
        Some(&(_, _, place)) => {
            Err(unsupported(&module.globals, place, "this call is recursive, which Vulkan does not allow"))
        }
        None => Ok(!calls.is_empty()),
    }
}

/// The rest of it describes types and variables that will not be there.
fn reduce_debug_info_to_lines(module: &mut Module) {
    if module.remove_sets(Globals::is_debug_import).is_empty() {
        return;
    }
    module.map_functions(|globals, function| {
        for inst in function.insts().collect::<Vec<_>>() {
            let source = &mut function.attached_mut(inst).source;
            *source = globals.source_line(*source).map(|line| globals.source_at(line)).unwrap_or_default();
        }
    });
}
