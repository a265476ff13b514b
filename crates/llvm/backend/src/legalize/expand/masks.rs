//! Making masks, and the operations that a mask steers.

use spiracle_llvm::Intrinsic::*;
use spiracle_llvm::{BinaryOp, IntPredicate, Op, Type, Value};

use super::arithmetic::magnitude;
use crate::legalize::builder::{Builder, Values};
use crate::legalize::rewrite::Old;

/// For each lane, whether `mask` has it and it is among the first `length`.
pub(super) fn enabled_lanes(b: &mut Builder, mask: Value, length: Option<Value>) -> Values {
    let mut lanes = b.members(mask);
    let Some(length) = length else { return lanes };
    for (at, lane) in (0u32..).zip(&mut lanes) {
        let is_within = b.compare_with(IntPredicate::Ugt, length, at);
        *lane = b.and(*lane, is_within);
    }
    lanes
}

fn enabled(b: &mut Builder, mask: Value, length: Value) -> Value {
    let lanes = enabled_lanes(b, mask, Some(length));
    b.construct(b.type_of(mask), &lanes)
}

/// The lanes whose index times `step` is below `limit`.
fn lanes_below(b: &mut Builder, ty: Type, limit: Value, step: u64) -> Value {
    let limit = b.resize(limit, 64, false);
    b.vector(ty, |b, at| b.compare_with(IntPredicate::Ugt, limit, step.saturating_mul(at.into()) as i64))
}

/// Whether the base plus each index is below the limit.
pub(super) fn active_lanes(b: &mut Builder, old: &Old) -> Value {
    let left = b.call(USubSat, &[old.operands[1], old.operands[0]]);
    lanes_below(b, old.instruction.ty, left, 1)
}

/// How many of the elements that are left one turn of a vector loop takes.
pub(super) fn vector_length(b: &mut Builder, old: &Old) -> Value {
    let bits = b.width(old.operands[0]).max(32);
    let [left, most] = [0, 1].map(|at| b.resize(old.operands[at], bits, false));
    let taken = b.call(UMin, &[left, most]);
    b.resize(taken, 32, false)
}

/// The lanes in which an access at the first address does not meet a later one at the second.
pub(super) fn independent_lanes(b: &mut Builder, old: &Old) -> Value {
    let [first, second] = [0, 1].map(|at| b.bits_of(old.operands[at]));
    let difference = b.sub(second, first);
    let distance = if old.is(&[ReadAfterWriteMask]) { magnitude(b, difference).0 } else { difference };
    let is_harmless = b.compare_with(IntPredicate::Sle, distance, 0);
    let unbounded = b.int(b.type_of(distance), -1);
    let limit = b.select(is_harmless, unbounded, distance);
    lanes_below(b, old.instruction.ty, limit, old.immediate(b, 2))
}

/// The index of the first enabled lane that is not zero, or else the number of lanes.
pub(super) fn first_set_lane(b: &mut Builder, old: &Old) -> Value {
    let (vector, ty) = (old.operands[0], old.instruction.ty);
    let is_set = b.compare_with(IntPredicate::Ne, vector, 0);
    let (candidates, none) = match *old.operands {
        [_, _, mask, length] => {
            let mask = b.and(is_set, mask);
            (enabled_lanes(b, mask, Some(length)), b.resize(length, b.program.lane_bits(ty), false))
        }
        _ => (b.members(is_set), b.int(ty, b.length(vector).into())),
    };
    candidates.into_iter().enumerate().rev().fold(none, |later, (at, is_candidate)| {
        let index = b.int(ty, at as i64);
        b.select(is_candidate, index, later)
    })
}

pub(super) fn last_active_lane(b: &mut Builder, old: &Old) -> Value {
    let (lanes, mask) = (b.members(old.operands[0]), b.members(old.operands[1]));
    lanes
        .into_iter()
        .zip(mask)
        .fold(old.operands[2], |earlier, (lane, is_active)| b.select(is_active, lane, earlier))
}

/// Moves the selected lanes to the front of the third operand.
pub(super) fn compress(b: &mut Builder, old: &Old) -> Value {
    let (lanes, mask) = (b.members(old.operands[0]), b.members(old.operands[1]));
    let mut packed = old.operands[2];
    let mut count = b.int(Type::I32, 0);
    for (lane, is_selected) in lanes.into_iter().zip(mask) {
        let longer = b.emit(Op::InsertElement, old.instruction.ty, &[packed, lane, count]);
        packed = b.select(is_selected, longer, packed);
        let added = b.resize(is_selected, 32, false);
        count = b.add(count, added);
    }
    packed
}

/// The selected lanes of the first vector that equal any lane of the second.
pub(super) fn match_any(b: &mut Builder, old: &Old) -> Value {
    let mut found = b.int(old.instruction.ty, 0);
    for wanted in b.members(old.operands[1]) {
        let everywhere = b.vector(old.types[0], |_, _| wanted);
        let is_equal = b.compare(IntPredicate::Eq, old.operands[0], everywhere);
        found = b.or(found, is_equal);
    }
    b.and(found, old.operands[2])
}

pub(super) fn merge(b: &mut Builder, old: &Old) -> Value {
    let is_first = enabled(b, old.operands[0], old.operands[3]);
    b.select(is_first, old.operands[1], old.operands[2])
}

/// A disabled lane divides by one, since its own divisor may be zero.
pub(super) fn divide(b: &mut Builder, old: &Old) -> Value {
    let op = match old.instruction.op {
        Op::Intrinsic(VpUDiv) => BinaryOp::UDiv,
        Op::Intrinsic(VpSDiv) => BinaryOp::SDiv,
        Op::Intrinsic(VpURem) => BinaryOp::URem,
        _ => BinaryOp::SRem,
    };
    let is_enabled = enabled(b, old.operands[2], old.operands[3]);
    let one = b.int(old.instruction.ty, 1);
    let divisor = b.select(is_enabled, old.operands[1], one);
    b.binary(op, old.operands[0], divisor)
}
