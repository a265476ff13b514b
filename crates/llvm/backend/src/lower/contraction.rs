//! Finds the kernels in which a driver must not fuse a multiplication and an addition.
//!
//! LLVM allows that only where an instruction says so, and SPIR-V forbids it only for a whole kernel.

use cranelift_entity::EntitySet;
use spiracle_llvm::{BinaryOp, Body, Flags, Global, Module, Op};

use crate::builtins;
use crate::reach::with_callers;

/// The functions that reach arithmetic which must round each step.
pub(super) fn forbidding(module: &Module) -> EntitySet<Global> {
    let mut forbidding = EntitySet::new();
    if module.metadata.named("opencl.enable.FP_CONTRACT").is_some() {
        return forbidding;
    }
    let (mut calls, mut strict) = (Vec::new(), Vec::new());
    let own_findings = module.map_bodies(|_, body| {
        let mut callees = Vec::new();
        (is_strict(module, body, |callee| callees.push(callee)), callees)
    });
    for (function, (is_strict, callees)) in own_findings {
        calls.extend(callees.into_iter().map(|callee| (function, callee)));
        strict.extend(is_strict.then_some(function));
    }
    // Nothing is known of an import.
    let imports =
        module.globals.iter().filter(|(_, data)| data.body().is_none() && builtins::classify(data).is_none());
    strict.extend(imports.map(|(import, _)| import));
    forbidding.extend(with_callers(module, &calls, &strict));
    forbidding
}

/// Whether a function has such arithmetic itself. Until it finds some, it reports each callee.
fn is_strict(module: &Module, body: &Body, mut calls: impl FnMut(Global)) -> bool {
    body.locals().any(|local| match body[local].op {
        Op::Binary(BinaryOp::FMul | BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FDiv) => {
            !body[local].flags.contains(Flags::ALLOW_CONTRACT)
        }
        Op::Call => module.global_at(body.operands(local)[0]).map(&mut calls).is_none(),
        _ => false,
    })
}
