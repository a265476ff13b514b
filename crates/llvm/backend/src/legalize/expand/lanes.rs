//! Rearranging the lanes of vectors, and the matrices that they hold column by column.

use spiracle_llvm::Intrinsic::*;
use spiracle_llvm::{BinaryOp, IntPredicate, Op, Type, Value};

use crate::legalize::builder::{Builder, Values};
use crate::legalize::rewrite::Old;

/// Each lane of the result is a lane of the vector operands, taken end to end.
pub(super) fn rearrange(b: &mut Builder, old: &Old) -> Value {
    let length = b.length(old.operands[0]);
    let vectors: Values = old
        .operands
        .iter()
        .copied()
        .filter(|&it| b.program.module.types.lanes(b.type_of(it)).is_some())
        .collect();
    let lanes: Values = vectors.iter().flat_map(|&vector| b.members(vector)).collect();
    let count = vectors.len() as u32;
    let last = old.immediate(b, old.operands.len() - 1) as u32;
    let source = |at: u32| match old.instruction.op {
        Op::Intrinsic(Reverse) => length - 1 - at,
        Op::Intrinsic(Interleave) => at % count * length + at / count,
        Op::Intrinsic(Transpose) => at % last * (length / last) + at / last,
        Op::Intrinsic(WithSubvector) if (last..last + lanes.len() as u32 - length).contains(&at) => {
            length + at - last
        }
        Op::Intrinsic(WithSubvector) => at,
        Op::Intrinsic(SpliceRight) => length - last + at,
        Op::Intrinsic(Splice) if (last as i32) < 0 => length - last.wrapping_neg() + at,
        _ => last + at,
    };
    b.vector(old.instruction.ty, |_, at| lanes[source(at) as usize])
}

pub(super) fn deinterleave(b: &mut Builder, old: &Old) -> Value {
    let parts: Vec<Type> = b.types().parts(old.instruction.ty).collect();
    let count = parts.len() as u32;
    let part = |(first, ty)| b.vector(ty, |b, at| b.member(old.operands[0], at * count + first));
    let parts: Values = (0..).zip(parts).map(part).collect();
    b.construct(old.instruction.ty, &parts)
}

pub(super) fn step_vector(b: &mut Builder, old: &Old) -> Value {
    let lane = b.types().scalar(old.instruction.ty);
    b.vector(old.instruction.ty, |b, at| b.int(lane, at.into()))
}

/// The lane at an index that is known only at run time. SPIR-V wants it in range even if the lane is unused.
fn lane_at(b: &mut Builder, vector: Value, index: Value) -> Value {
    let last = b.int(Type::I32, (b.length(vector) - 1).into());
    let index = b.call(UMin, &[index, last]);
    let ty = b.program.module.types.scalar(b.type_of(vector));
    b.emit(Op::ExtractElement, ty, &[vector, index])
}

/// Reverses as many of the first lanes as the last operand says.
pub(super) fn reverse_first(b: &mut Builder, old: &Old) -> Value {
    b.vector(old.instruction.ty, |b, at| {
        let index = b.with(BinaryOp::Sub, old.operands[2], at + 1);
        lane_at(b, old.operands[0], index)
    })
}

/// A window on the first lanes of one vector, followed by those of another.
pub(super) fn splice_first(b: &mut Builder, old: &Old) -> Value {
    let (offset, length) = (old.immediate(b, 2) as i32, old.operands[4]);
    let start =
        if offset < 0 { b.with(BinaryOp::Add, length, offset) } else { b.int(Type::I32, offset.into()) };
    b.vector(old.instruction.ty, |b, at| {
        let index = b.with(BinaryOp::Add, start, at);
        let is_in_first = b.compare(IntPredicate::Ult, index, length);
        let beyond = b.sub(index, length);
        let first = lane_at(b, old.operands[0], index);
        let second = lane_at(b, old.operands[1], beyond);
        b.select(is_in_first, first, second)
    })
}

pub(super) fn multiply_matrices(b: &mut Builder, old: &Old) -> Value {
    let (x, y) = (b.members(old.operands[0]), b.members(old.operands[1]));
    let (rows, inner) = (old.immediate(b, 2) as usize, old.immediate(b, 3) as usize);
    let is_float = b.types().float_kind(old.instruction.ty).is_some();
    let (multiply, add) =
        if is_float { (BinaryOp::FMul, BinaryOp::FAdd) } else { (BinaryOp::Mul, BinaryOp::Add) };
    b.vector(old.instruction.ty, |b, at| {
        let (row, column) = (at as usize % rows, at as usize / rows);
        let term = |b: &mut Builder, step| b.binary(multiply, x[step * rows + row], y[column * inner + step]);
        let first = term(b, 0);
        (1..inner).fold(first, |sum, step| {
            let next = term(b, step);
            b.binary(add, sum, next)
        })
    })
}
