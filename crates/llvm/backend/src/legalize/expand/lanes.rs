//! Rearranging the lanes of vectors, and the matrices that they hold column by column.

use spiracle_llvm::Intrinsic::*;
use spiracle_llvm::{BinaryOp, IntPredicate, Op, Type, Value};

use crate::legalize::builder::{Builder, Values};
use crate::legalize::rewrite::Old;

fn immediate(b: &Builder, old: &Old, at: usize) -> usize {
    old.operands.get(at).and_then(|&operand| b.program.module.bits(operand)).unwrap_or(0) as usize
}

/// A vector of type `ty`, from what `lane` gives for each index.
fn build(b: &mut Builder, ty: Type, mut lane: impl FnMut(&mut Builder, usize) -> Value) -> Value {
    let lanes: Values = (0..b.types().lanes(ty).unwrap_or(0) as usize).map(|at| lane(b, at)).collect();
    b.construct(ty, &lanes)
}

/// Each lane of the result is a lane of the vector operands, taken end to end.
pub(super) fn rearrange(b: &mut Builder, old: &Old) -> Value {
    let (ty, length) = (old.instruction.ty, b.types().lanes(old.types[0]).unwrap_or(0) as usize);
    let (second, third) = (immediate(b, old, 1), immediate(b, old, 2));
    let mut lanes = b.members(old.operands[0]);
    if old.is(&[WithSubvector, Splice, Interleave]) {
        lanes.extend(b.members(old.operands[1]));
    }
    if old.is(&[Deinterleave]) {
        let half = b.types().member(ty, 0).unwrap_or(ty);
        let halves = [0, 1].map(|first| build(b, half, |_, at| lanes[2 * at + first]));
        return b.construct(ty, &halves);
    }
    let source = |at: usize| match old.instruction.op {
        Op::Intrinsic(Subvector) => second + at,
        Op::Intrinsic(WithSubvector) if at >= third && at - third < lanes.len() - length => {
            length + at - third
        }
        Op::Intrinsic(Splice) if (third as i32) < 0 => length - (third as i32).unsigned_abs() as usize + at,
        Op::Intrinsic(Splice) => third as u32 as usize + at,
        Op::Intrinsic(Interleave) => at % 2 * length + at / 2,
        Op::Intrinsic(Transpose) => at % third * second + at / third,
        Op::Intrinsic(Reverse) => length - 1 - at,
        _ => at,
    };
    build(b, ty, |_, at| lanes[source(at)])
}

pub(super) fn step_vector(b: &mut Builder, old: &Old) -> Value {
    let lane = b.types().scalar(old.instruction.ty);
    build(b, old.instruction.ty, |b, at| b.int(lane, at as i64))
}

/// Whether the base plus each index is below the limit.
pub(super) fn active_lanes(b: &mut Builder, old: &Old) -> Value {
    let left = b.call(USubSat, &[old.operands[1], old.operands[0]]);
    let left = b.resize(left, 64, false);
    build(b, old.instruction.ty, |b, at| b.compare_with(IntPredicate::Ugt, left, at as i64))
}

pub(super) fn multiply_matrices(b: &mut Builder, old: &Old) -> Value {
    let (x, y) = (b.members(old.operands[0]), b.members(old.operands[1]));
    let (rows, inner) = (immediate(b, old, 2), immediate(b, old, 3));
    let is_float = b.types().float_kind(old.instruction.ty).is_some();
    let (multiply, add) =
        if is_float { (BinaryOp::FMul, BinaryOp::FAdd) } else { (BinaryOp::Mul, BinaryOp::Add) };
    build(b, old.instruction.ty, |b, at| {
        let term = |b: &mut Builder, step| {
            b.binary(multiply, x[step * rows + at % rows], y[at / rows * inner + step])
        };
        let first = term(b, 0);
        (1..inner).fold(first, |sum, step| {
            let next = term(b, step);
            b.binary(add, sum, next)
        })
    })
}
