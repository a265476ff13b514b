//! The rules of control flow: edges, `phi`s and dominance.

use cranelift_entity::EntityRef;
use spiracle_support::DominatorTree;

use crate::{Body, Local, Op, Result, Value};

pub(super) fn check(body: &Body) -> Result<(), (Local, &'static str)> {
    let block_count = body.blocks().len();
    // Parameters count as part of the entry block.
    let mut block_of = vec![0; body.locals().len()];
    for block in body.blocks() {
        for local in body.block(block) {
            block_of[local.index()] = block.as_u32();
            let is_bad = |target: crate::Block| {
                target.index() >= block_count || target.index() == 0 && body[local].op != Op::Phi
            };
            if body.operands(local).iter().filter_map(|operand| operand.as_block()).any(is_bad) {
                return Err((local, "a branch leads to the entry block, or to none"));
            }
        }
    }
    let graph = body.flow_graph();
    let (predecessors, tree) = (graph.reversed(), DominatorTree::new(&graph, 0));
    // Whether `value` is defined on every path to `block`, and before `user` if that is in it.
    let is_available = |value: Value, block: u32, user: Option<Local>| {
        value.as_local().is_none_or(|definition| match (block_of[definition.index()], user) {
            _ if !tree.is_reachable(block) => true,
            (home, Some(user)) if home == block => definition < user,
            (home, _) => tree.dominates(home, block),
        })
    };
    let mut sources = Vec::new();
    for block in body.blocks() {
        let mut is_at_top = true;
        for local in body.block(block) {
            let operands = body.operands(local);
            if body[local].op != Op::Phi {
                is_at_top = false;
                if !operands.iter().all(|&operand| is_available(operand, block.as_u32(), Some(local))) {
                    return Err((local, "an operand is not defined on every path to this instruction"));
                }
                continue;
            }
            if !is_at_top || block.index() == 0 {
                return Err((local, "a `phi` must be at the top of a block other than the entry"));
            }
            sources.clear();
            sources.extend(operands.chunks(2).map(|pair| (pair[1].index(), pair[0])));
            sources.sort_unstable_by_key(|source| source.0);
            if !sources.iter().map(|source| &source.0).eq(predecessors.successors(block.as_u32())) {
                return Err((local, "a `phi` must have one value for each edge into its block"));
            }
            if sources.windows(2).any(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1) {
                return Err((local, "a `phi` has different values for the same block"));
            }
            if !sources.iter().all(|&(from, value)| is_available(value, from, None)) {
                return Err((local, "a value of this `phi` is not defined on every path to its edge"));
            }
        }
    }
    Ok(())
}
