//! Removes the ops and block arguments that no side effect depends on, cycles of them included.

use spiracle_ir::ValueDef;

use super::edit_edges;
use crate::prelude::*;

/// Returns whether anything was removed.
pub(super) fn remove(ir: &mut Ir, scope: Op, removes_arguments: bool) -> bool {
    let ops = scope::ops(ir, scope);
    let live = Liveness::of(ir, &ops, removes_arguments);
    let (kept, dead): (Vec<Op>, Vec<Op>) = ops.into_iter().partition(|op| live.ops.contains(op));
    dead.iter().for_each(|&op| ir.detach(op));

    let is_dead = |argument: &Value| !live.values.contains(argument);
    // For each block that may lose arguments, which of them go.
    let mut shrunk: HashMap<Block, Vec<bool>> = HashMap::default();
    for branch in kept {
        let has_dead = |(target, passed): (Block, &[Value])| {
            !passed.is_empty() && ir.arguments(target).iter().any(is_dead)
        };
        if !ir.edges(branch).any(has_dead) {
            continue;
        }
        for edge in ir.successors(branch) {
            shrunk
                .entry(edge.block)
                .or_insert_with(|| ir.arguments(edge.block).iter().map(is_dead).collect());
        }
        edit_edges(ir, branch, |target, passed| {
            let mut dropped = shrunk[&*target].iter();
            passed.retain(|_| dropped.next() != Some(&true));
        });
    }
    for (&block, dropped) in &shrunk {
        for index in (0..dropped.len()).rev().filter(|&index| dropped[index]) {
            ir.remove_argument(block, index);
        }
    }
    !dead.is_empty() || !shrunk.is_empty()
}

#[derive(Default)]
struct Liveness {
    ops: HashSet<Op>,
    /// Only block arguments are listed.
    values: HashSet<Value>,
    pending_ops: Vec<Op>,
    pending_values: Vec<Value>,
}

impl Liveness {
    fn of(ir: &Ir, ops: &[Op], removes_arguments: bool) -> Self {
        let mut live = Self::default();
        let mut incoming: HashMap<Value, SmallVec<[Value; 2]>> = HashMap::default();
        for &op in ops {
            if has_effect(ir, op) {
                live.keep(op);
            }
            for (target, passed) in ir.edges(op) {
                for (&argument, &value) in ir.arguments(target).iter().zip(passed) {
                    incoming.entry(argument).or_default().push(value);
                }
                if !removes_arguments || ir.def(op).is_none() {
                    live.pending_values.extend(ir.arguments(target));
                }
            }
        }
        loop {
            if let Some(op) = live.pending_ops.pop() {
                live.pending_values.extend(ir.own_operands(op));
                if ir.code(op) == Opcode::SpecConstantOp.into() {
                    ir.children(op).for_each(|wrapped| live.keep(wrapped));
                }
            } else if let Some(value) = live.pending_values.pop() {
                match ir.value_def(value) {
                    ValueDef::Result(op) => live.keep(op),
                    ValueDef::Argument(_) if live.values.insert(value) => {
                        live.pending_values.extend(incoming.get(&value).into_iter().flatten());
                    }
                    _ => {}
                }
            } else {
                return live;
            }
        }
    }

    fn keep(&mut self, op: Op) {
        if self.ops.insert(op) {
            self.pending_ops.push(op);
        }
    }
}

/// Control flow counts as an effect. A yield is only a part of the op around it.
fn has_effect(ir: &Ir, op: Op) -> bool {
    !ir.has_trait(op, Traits::PURE)
        || ir.has_trait(op, Traits::TERMINATOR) && ir.code(op) != Pseudo::Yield.into()
}
