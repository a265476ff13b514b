//! Combining the lanes of a vector.

use spiracle_llvm::Intrinsic::*;
use spiracle_llvm::{BinaryOp, Instruction, Op, Value};

use super::masks::enabled_lanes;
use crate::legalize::builder::{Builder, Values};
use crate::legalize::rewrite::Old;

/// The instruction that combines two lanes.
fn step(b: &mut Builder, old: &Old) -> Instruction {
    let op = match old.instruction.op {
        Op::Intrinsic(ReduceAdd | PartialAdd) => Op::Binary(BinaryOp::Add),
        Op::Intrinsic(ReduceMul) => Op::Binary(BinaryOp::Mul),
        Op::Intrinsic(ReduceAnd) => Op::Binary(BinaryOp::And),
        Op::Intrinsic(ReduceOr) => Op::Binary(BinaryOp::Or),
        Op::Intrinsic(ReduceXor) => Op::Binary(BinaryOp::Xor),
        Op::Intrinsic(ReduceFAdd | PartialFAdd) => Op::Binary(BinaryOp::FAdd),
        Op::Intrinsic(ReduceFMul) => Op::Binary(BinaryOp::FMul),
        Op::Intrinsic(ReduceSMax) => Op::Intrinsic(SMax),
        Op::Intrinsic(ReduceSMin) => Op::Intrinsic(SMin),
        Op::Intrinsic(ReduceUMax) => Op::Intrinsic(UMax),
        Op::Intrinsic(ReduceUMin) => Op::Intrinsic(UMin),
        Op::Intrinsic(ReduceFMax) => Op::Intrinsic(MaxNum),
        Op::Intrinsic(ReduceFMin) => Op::Intrinsic(MinNum),
        Op::Intrinsic(ReduceFMaximum) => Op::Intrinsic(Maximum),
        _ => Op::Intrinsic(Minimum),
    };
    Instruction { op, origin: b.origin, ..old.instruction }
}

/// Combines the enabled lanes in order, after the start value if there is one.
pub(super) fn reduce(b: &mut Builder, old: &Old) -> Value {
    let step = step(b, old);
    let &[start, vector, mask, length] = old.operands else {
        let terms: Values = old.operands.iter().flat_map(|&operand| b.members(operand)).collect();
        return terms[1..].iter().fold(terms[0], |so_far, &term| b.push(step, &[so_far, term]));
    };
    let enabled = enabled_lanes(b, mask, Some(length));
    b.members(vector).into_iter().zip(enabled).fold(start, |so_far, (term, is_enabled)| {
        let combined = b.push(step, &[so_far, term]);
        b.select(is_enabled, combined, so_far)
    })
}

/// Adds a long vector to a short one, a piece at a time. Which lane gets which term is left open.
pub(super) fn reduce_partly(b: &mut Builder, old: &Old) -> Value {
    let (step, terms) = (step(b, old), b.members(old.operands[1]));
    terms.chunks(b.length(old.operands[0]) as usize).fold(old.operands[0], |sums, piece| {
        let piece = b.construct(step.ty, piece);
        b.push(step, &[sums, piece])
    })
}
