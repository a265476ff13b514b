//! Removes the ops and block arguments that no side effect depends on, cycles of them included.

use spiracle_ir::ValueDef;

use super::edit_edges;
use crate::prelude::*;

/// Returns whether anything was removed.
pub(super) fn remove(ir: &mut Ir, scope: Op, removes_arguments: bool) -> bool {
    let ops = scope::ops(ir, scope);
    let live = Liveness::of(ir, scope, &ops, removes_arguments);
    let (branches, dead): (Vec<Op>, Vec<Op>) = (ops.into_iter())
        .filter(|op| !live.ops.contains(op) || !ir.successors(*op).is_empty())
        .partition(|op| live.ops.contains(op));
    dead.iter().for_each(|&op| ir.detach(op));

    let is_dead = |argument: &Value| !live.values.contains(argument);
    let mut shrunk: HashMap<Block, Vec<bool>> = HashMap::default();
    for branch in branches {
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
        (0..dropped.len())
            .rev()
            .filter(|&index| dropped[index])
            .for_each(|index| ir.remove_argument(block, index));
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
    fn of(ir: &Ir, scope: Op, ops: &[Op], removes_arguments: bool) -> Self {
        let mut live = Self::default();
        let mut incoming: HashMap<Value, SmallVec<[Value; 2]>> = HashMap::default();
        live.ops.insert(scope);
        live.keep_terminators(ir, scope);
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
                ir.parent_op(op).into_iter().for_each(|parent| live.keep(parent));
                if scope::has_inner_regions(ir, op) {
                    live.keep_terminators(ir, op);
                }
            } else if let Some(value) = live.pending_values.pop() {
                match ir.value_def(value) {
                    ValueDef::Result(op) => live.keep(op),
                    ValueDef::Argument(block) if live.values.insert(value) => {
                        live.pending_values.extend(incoming.get(&value).into_iter().flatten());
                        scope::owner(ir, block).into_iter().for_each(|owner| live.keep(owner));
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

    fn keep_terminators(&mut self, ir: &Ir, owner: Op) {
        let blocks = ir.regions(owner).iter().flat_map(|&region| ir.blocks(region));
        let ends = blocks.filter_map(|&block| ir.last_op(block));
        ends.filter(|&end| ir.has_trait(end, Traits::TERMINATOR)).for_each(|end| self.keep(end));
    }
}

/// Leaving a function is an effect, and so is a branch backward, which may never end.
fn has_effect(ir: &Ir, op: Op) -> bool {
    if !ir.has_trait(op, Traits::TERMINATOR) {
        return !ir.has_trait(op, Traits::PURE.and(Traits::RECURSIVE_EFFECTS));
    }
    let here = ir.parent_block(op).map_or(0, |block| ir.position(block));
    match ir.successors(op) {
        [] => !matches!(ir.code(op), Code::Pseudo(Pseudo::Merge | Pseudo::Yield)),
        edges => edges.iter().any(|edge| ir.position(edge.block) <= here),
    }
}
