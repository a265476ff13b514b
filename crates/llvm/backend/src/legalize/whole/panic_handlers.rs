//! Zig, and Rust after link-time optimization, bring their panic handlers along. Those format a message
//! through function pointers, for which a device has neither the means nor a reader. Where that would have
//! the module refused, the handler is reduced to the trap that it ends in.

use cranelift_entity::EntitySet;
use spiracle_grammar::Extension;
use spiracle_llvm::{Attribute, Body, Function, Global, Instruction, Intrinsic, Op, Type};
use spiracle_support::{Diagnostic, Graph, Place};

use super::Calls;
use crate::{Program, warnings};

/// From each indirect call, goes up to the nearest callers that do not return. Returns those.
pub(super) fn reduce_to_traps(program: &mut Program, calls: &mut Calls) -> Vec<Global> {
    if calls.indirect.is_empty() || program.target.allows(Extension::SPV_INTEL_function_pointers) {
        return Vec::new();
    }
    let globals = &mut program.module.globals;
    let is_handler =
        |function: &Function| function.attributes.has(Attribute::NoReturn) && !function.is_kernel;
    let to_callers = calls.edges.iter().map(|(caller, callee)| (callee.as_u32(), caller.as_u32()));
    let callers = Graph::new(globals.len(), to_callers);
    let (mut pending, mut seen, mut handlers) = (calls.indirect.clone(), EntitySet::new(), Vec::new());
    while let Some(global) = pending.pop() {
        let origin = spiracle_llvm::Origin { offset: globals[global].origin.offset, ..Default::default() };
        let Some(function) = globals[global].function_mut().filter(|_| seen.insert(global)) else { continue };
        if !is_handler(function) {
            pending
                .extend(callers.successors(global.as_u32()).iter().map(|&caller| Global::from_u32(caller)));
            continue;
        }
        let instruction = |op, ty| Instruction { origin, ..Instruction::new(op, ty) };
        let mut body = Body::default();
        for &ty in &function.signature.parameters {
            body.push(instruction(Op::Parameter, ty), &[]);
        }
        let block = body.add_block();
        let trap = body.push(instruction(Op::Intrinsic(Intrinsic::Trap), Type::VOID), &[]);
        body.push(instruction(Op::Unreachable, Type::VOID), &[]);
        body.fill_block(block, trap);
        function.body = Some(body);
        handlers.push(global);
    }
    if !handlers.is_empty() {
        *calls = Calls::of(program);
    }
    handlers
}

/// Names those of `handlers` that are still needed.
pub(super) fn warn(program: &mut Program, handlers: &[Global]) {
    let all = handlers.iter().map(|&handler| &program.module.globals[handler]);
    let mut names: Vec<&str> = all.filter(|data| data.body().is_some()).map(|data| &*data.name).collect();
    names.sort_unstable();
    if !names.is_empty() {
        let names = warnings::list(names.into_iter());
        let message =
            format!("only the trap is kept of {names}, which would call through a pointer before it");
        program.warnings.push(Diagnostic::warning(Place::Whole, message));
    }
}
