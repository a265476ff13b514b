//! Finds the `alloca`s that one variable of the function cannot stand for.
//!
//! Each run of an `alloca` in a loop gives new memory. That shows only if an address outlives its turn.

use cranelift_entity::{EntitySet, SecondaryMap};
use spiracle_llvm::{Attribute, Block, Body, CastOp, Intrinsic, Local, Module, Op};

use crate::builtins;

/// The `alloca`s that may run again while their earlier memory is still in use.
pub(super) fn piling_up(module: &Module, body: &Body, order: &[Block]) -> EntitySet<Local> {
    let mut piling = EntitySet::new();
    let later = order[1..].iter().flat_map(|&block| body.block(block));
    let has = |is_wanted: fn(Op) -> bool| later.clone().any(|local| is_wanted(body[local].op));
    if !has(|op| matches!(op, Op::Alloca(_))) || has(|op| op == Op::Intrinsic(Intrinsic::StackRestore)) {
        return piling;
    }
    let in_loops = blocks_in_loops(body, order);
    let mut points_into = SecondaryMap::<Local, Option<Local>>::new();
    let reached = order.iter().flat_map(|&block| body.block(block).map(move |local| (block, local)));
    // A `phi` may use what comes after it.
    for (block, local) in reached.clone().chain(reached.filter(|&(_, local)| body[local].op == Op::Phi)) {
        if matches!(body[local].op, Op::Alloca(_)) && in_loops.contains(block) {
            points_into[local] = Some(local);
        }
        let operands = body.operands(local);
        for (at, operand) in operands.iter().enumerate() {
            let Some(variable) = operand.as_local().and_then(|pointer| points_into[pointer]) else {
                continue;
            };
            let callee_forgets = || {
                let callee = &module.globals[module.global_at(operands[0])?];
                let attributes = callee.function()?.parameter_attributes.get(at.checked_sub(1)?)?;
                let promises = [Attribute::NoCapture, Attribute::ByValue, Attribute::StructReturn];
                Some(
                    promises.into_iter().any(|it| attributes.has(it)) || builtins::classify(callee).is_some(),
                )
            };
            match (body[local].op, at) {
                (Op::GetElementPtr(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast), 0) => {
                    points_into[local] = Some(variable)
                }
                (Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..), 0)
                | (Op::Intrinsic(_) | Op::ICmp(_), _) => {}
                (Op::Call, _) if callee_forgets() == Some(true) => {}
                _ => _ = piling.insert(variable),
            }
        }
    }
    piling
}

/// The blocks that lie, in `order`, between the two ends of an edge that leads back.
fn blocks_in_loops(body: &Body, order: &[Block]) -> EntitySet<Block> {
    let mut position = SecondaryMap::<Block, usize>::with_capacity(body.blocks().len());
    order.iter().enumerate().for_each(|(at, &block)| position[block] = at);
    let (mut in_loops, mut earliest_target) = (EntitySet::new(), usize::MAX);
    for (at, &block) in order.iter().enumerate().rev() {
        earliest_target =
            body.successors(block).map(|target| position[target]).fold(earliest_target, usize::min);
        if earliest_target <= at {
            in_loops.insert(block);
        }
    }
    in_loops
}
