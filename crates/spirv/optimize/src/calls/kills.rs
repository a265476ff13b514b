//! Makes it possible to inline, into a continue construct, a function that discards its fragment.
//!
//! No block there may end the invocation, but a call may. So each such ending becomes a call of a function that
//! does nothing else, and that alone stays a call.

use spiracle_grammar::{FunctionControl, Op};
use spiracle_ssa::{Builder, Function, Global, Instruction, Module, Operand};
use spiracle_support::HashSet;

use super::CallGraph;
use crate::{Body, Target, for_each_body};

const KILLS: [Op; 2] = [Op::Kill, Op::TerminateInvocation];

pub(crate) fn wrap_kills(module: &mut Module, target: &Target) {
    if !module.functions.iter().any(|function| KILLS.iter().any(|&op| has_kill_to_wrap(function, op))) {
        return;
    }
    let called: HashSet<Global> =
        for_each_body(module, target, |body| body.calls_in_continues()).into_iter().flatten().collect();
    let continuing = CallGraph::new(module, target).reached_from(&called);
    for op in KILLS {
        let is_affected =
            |function: &Function| continuing.contains(&function.head) && has_kill_to_wrap(function, op);
        if module.functions.iter().any(is_affected) {
            let wrapper = wrapper(module, op);
            for_each_body(module, target, |body| {
                if continuing.contains(&body.function.head) {
                    body.call_instead_of(op, wrapper);
                }
            });
        }
    }
}

/// A function of one block has nothing to gain, and may be a wrapper already.
fn has_kill_to_wrap(function: &Function, op: Op) -> bool {
    let mut terminators = function.order.iter().filter_map(|&block| function.blocks[block].insts.last());
    function.order.len() > 1 && terminators.any(|&last| function.get(last).op == op)
}

fn wrapper(module: &mut Module, op: Op) -> Global {
    let globals = &mut module.globals;
    let void = globals.void_type();
    let signature = globals.intern_type(Op::TypeFunction, &[void.into()]);
    let operands = [Operand::literal(FunctionControl::DontInline), signature.into()];
    let head = globals.add(Instruction::new(Op::Function, Some(void), &operands));
    let mut function = Function::new(head);
    Builder::at_new_entry(globals, &mut function).effect(op, &[]);
    module.functions.push(function);
    head
}

impl Body<'_> {
    fn calls_in_continues(&mut self) -> Vec<Global> {
        let layout = self.layout();
        let blocks = layout.order.iter().filter(|&&block| layout.places[block].inside.is_in_continue);
        let instructions = blocks.flat_map(|&block| self.insts(block)).map(|&inst| self.get(inst));
        instructions.filter(|call| call.op == Op::FunctionCall).filter_map(|call| call.global(0)).collect()
    }

    fn call_instead_of(&mut self, op: Op, wrapper: Global) {
        let void = self.globals.void_type();
        let result = self.globals.get(self.function.head).ty.filter(|&ty| ty != void);
        for block in self.function.order.clone() {
            let terminator = self.terminator(block);
            if self.get(terminator).op != op {
                continue;
            }
            let place = self.get(terminator).attached.place();
            let call = self.make(Op::FunctionCall, Some(void), &[wrapper.into()], place);
            self.insert_before_terminator(block, call);
            match result.map(|ty| self.globals.undefined(ty)) {
                Some(value) => self.respell(terminator, Op::ReturnValue, &[value.into()]),
                None => self.respell(terminator, Op::Return, &[]),
            }
        }
    }
}
