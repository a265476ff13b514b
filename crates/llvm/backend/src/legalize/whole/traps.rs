//! A trap ends the invocation. SPIR-V's kernels cannot trap, so each function on the way returns: one
//! that may trap also returns whether it did, and its callers look at that first.
//!
//! `OpUnreachable` would not do, as a driver takes it as leave to drop the check that led there.

use cranelift_entity::{EntityRef, EntitySet};
use spiracle_grammar::Extension;
use spiracle_llvm::{Attribute, Body, Global, Instruction, Intrinsic, Local, Op, Type, Value};
use spiracle_support::Diagnostic;

use super::{Calls, forwarding, rewrite_function};
use crate::legalize::builder::Builder;
use crate::legalize::rewrite::{Old, Step};
use crate::reach::with_callers;
use crate::{Program, Result, builtins};

/// Whether the invocation ends here, in one of the ways that front ends spell a panic.
#[inline]
pub(super) fn is_trap(program: &Program, body: &Body, local: Local) -> bool {
    match body[local].op {
        Op::Intrinsic(intrinsic) => intrinsic == Intrinsic::Trap,
        Op::Call => is_undefined_panic(program, body, local),
        // What does not return has trapped if it does. Only its own module is told so.
        Op::Unreachable => {
            local.index().checked_sub(1).is_some_and(|before| body[Local::new(before)].op == Op::Call)
        }
        // `loop {}` does nothing but hang the device.
        Op::Branch => match body.operands(local) {
            [target] => target.as_block().is_some_and(|target| body.block(target).next() == Some(local)),
            _ => false,
        },
        _ => false,
    }
}

/// A call that does not return, of a function that no input defines.
fn is_undefined_panic(program: &Program, body: &Body, call: Local) -> bool {
    let Some(callee) = program.module.global_at(body.operands(call)[0]) else { return false };
    let data = &program.module.globals[callee];
    let Some(function) = data.function().filter(|function| function.body.is_none()) else { return false };
    let is_last = || body[Local::new(call.index() + 1)].op == Op::Unreachable;
    (function.attributes.has(Attribute::NoReturn) || is_last() && builtins::classify(data).is_none())
        && !program.is_defined_elsewhere(data)
}

pub(super) fn propagate(program: &mut Program, calls: &mut Calls) -> Result<(), Diagnostic> {
    if calls.trapping.is_empty() {
        return Ok(());
    }
    // Another module, or an indirect call, counts on the signature that a function has now.
    let has_pointers =
        calls.has_function_pointers && program.target.allows(Extension::SPV_INTEL_function_pointers);
    let is_pinned = |&global: &Global| {
        calls.called.contains(global) && (has_pointers || program.module.globals[global].is_exported())
    };
    let pinned: Vec<Global> = may_trap(program, calls).into_iter().filter(is_pinned).collect();
    forwarding::move_bodies(program, &pinned, calls);
    let functions = may_trap(program, calls);
    let mut reporting = EntitySet::new();
    reporting.extend(functions.iter().copied().filter(|&it| calls.called.contains(it)));
    // The callees must keep their bodies while a caller is rewritten, or they would look undefined.
    for global in functions {
        let data = &program.module.globals[global];
        let (Some(function), Some(body)) = (data.function(), data.body()) else { continue };
        let mut traps = EntitySet::new();
        traps.extend(body.locals().filter(|&local| is_trap(program, body, local)));
        let (result, reports) = (function.signature.result, reporting.contains(global));
        rewrite_function(program, global, &mut Returning { reporting: &reporting, traps, result, reports })?;
        let reported = with_report(program, result);
        if let Some(function) = program.module.globals[global].function_mut().filter(|_| reports) {
            function.signature.result = reported;
            function.result_attributes = Default::default();
            // Only a function without a result may have one of these.
            function.parameter_attributes.iter_mut().for_each(|it| it.remove(Attribute::StructReturn));
        }
    }
    Ok(())
}

/// The functions that trap, or call one that may.
fn may_trap(program: &Program, calls: &Calls) -> Vec<Global> {
    with_callers(&program.module, &calls.edges, &calls.trapping)
}

/// What a function returns in place of a `result`, to also say whether it trapped.
fn with_report(program: &mut Program, result: Type) -> Type {
    if result == Type::VOID { Type::I1 } else { program.module.types.tuple(vec![result, Type::I1], false) }
}

/// Makes one function return where it traps, and where a callee did.
struct Returning<'a> {
    /// The functions that say whether they trapped.
    reporting: &'a EntitySet<Global>,
    traps: EntitySet<Local>,
    /// What this one returned before, and whether it is among those.
    result: Type,
    reports: bool,
}

impl Returning<'_> {
    fn calls_a_reporter(&self, program: &Program, operands: &[Value]) -> bool {
        program.module.global_at(operands[0]).is_some_and(|callee| self.reporting.contains(callee))
    }

    fn leave(&self, b: &mut Builder, value: Option<Value>, has_trapped: bool) {
        let report = b.int(Type::I1, has_trapped.into());
        let returned = match value {
            _ if !self.reports => value,
            None => Some(report),
            Some(value) => {
                let pair = with_report(b.program, self.result);
                Some(b.construct(pair, &[value, report]))
            }
        };
        b.emit(Op::Return, Type::VOID, returned.as_slice());
    }

    fn trap(&self, b: &mut Builder) {
        let nothing = (self.result != Type::VOID).then(|| b.zero(self.result));
        self.leave(b, nothing, true);
    }

    fn call_and_check(&self, b: &mut Builder, old: &Old, callee_result: Type) -> Value {
        let ty = with_report(b.program, callee_result);
        let returned = b.push(Instruction { ty, ..old.instruction }, old.operands);
        let has_trapped = b.member(returned, 1);
        let [exit, rest] = [(); 2].map(|()| b.body.add_block());
        b.emit(Op::Branch, Type::VOID, &[has_trapped, exit.into(), rest.into()]);
        b.start_block(exit);
        self.trap(b);
        b.start_block(rest);
        if callee_result == Type::VOID { Value::NONE } else { b.member(returned, 0) }
    }
}

impl Step for Returning<'_> {
    fn concerns(&mut self, program: &mut Program, body: &Body, local: Local) -> bool {
        match body[local].op {
            Op::Return => self.reports,
            Op::Call if self.calls_a_reporter(program, body.operands(local)) => true,
            _ => self.traps.contains(local),
        }
    }

    fn replace(&mut self, b: &mut Builder, old: &Old) -> Result<Value> {
        let Instruction { op, ty, .. } = old.instruction;
        match op {
            Op::Return => self.leave(b, old.operands.first().copied(), false),
            Op::Call if self.calls_a_reporter(b.program, old.operands) => {
                return Ok(self.call_and_check(b, old, ty));
            }
            _ => self.trap(b),
        }
        if !op.is_terminator() {
            // The rest of the block is dead, but must go somewhere.
            let rest = b.body.add_block();
            b.start_block(rest);
        }
        Ok(if ty == Type::VOID { Value::NONE } else { b.zero(ty) })
    }
}
