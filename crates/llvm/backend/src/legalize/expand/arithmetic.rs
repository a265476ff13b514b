//! Integer arithmetic: overflow, saturation, wide division and reductions.

use spiracle_llvm::Intrinsic::*;
use spiracle_llvm::{BinaryOp, IntPredicate, Op, Type, Value};

use crate::legalize::builder::{Builder, Values};
use crate::legalize::rewrite::Old;

/// SPIR-V's booleans are not numbers, so arithmetic on `i1` is done on bytes.
pub(super) fn in_bytes(b: &mut Builder, old: &Old) -> Value {
    let op = old.instruction.op;
    let is_signed = matches!(op, Op::ICmp(predicate) if predicate.is_signed());
    let widen = |&operand: &Value| {
        if operand.as_block().is_some() { operand } else { b.resize(operand, 8, is_signed) }
    };
    let mut operands: Values = old.operands.iter().map(widen).collect();
    let Op::Binary(op) = op else {
        return b.push(old.instruction, &operands);
    };
    operands[0] = b.binary(op, operands[0], operands[1]);
    b.resize(operands[0], 1, false)
}

/// The absolute value, and whether the number was negative.
pub(super) fn magnitude(b: &mut Builder, x: Value) -> (Value, Value) {
    let is_negative = b.is_negative(x);
    (b.negate_if(is_negative, x), is_negative)
}

pub(super) fn extremum(b: &mut Builder, old: &Old) -> Value {
    let predicate = match old.instruction.op {
        Op::Intrinsic(SMax) => IntPredicate::Sgt,
        Op::Intrinsic(SMin) => IntPredicate::Slt,
        Op::Intrinsic(UMax) => IntPredicate::Ugt,
        _ => IntPredicate::Ult,
    };
    let is_first = b.compare(predicate, old.operands[0], old.operands[1]);
    b.select(is_first, old.operands[0], old.operands[1])
}

pub(super) fn three_way_compare(b: &mut Builder, old: &Old) -> Value {
    let less = if old.is(&[SCompare]) { IntPredicate::Slt } else { IntPredicate::Ult };
    let bits = b.program.lane_bits(old.instruction.ty);
    let [is_greater, is_less] = [(1, 0), (0, 1)].map(|(x, y)| {
        let holds = b.compare(less, old.operands[x], old.operands[y]);
        b.resize(holds, bits, false)
    });
    b.sub(is_greater, is_less)
}

pub(super) fn multiply_high(b: &mut Builder, old: &Old) -> Value {
    let bits = b.width(old.operands[0]);
    let [x, y] = [0, 1].map(|at| b.resize(old.operands[at], 2 * bits, old.is(&[SMulHigh])));
    let product = b.mul(x, y);
    b.field(product, bits, bits)
}

/// The product or the quotient of two numbers that have as many bits of fraction as the third operand
/// says. It is rounded down, as in LLVM's own code.
pub(super) fn fixed_point(b: &mut Builder, old: &Old) -> Value {
    let (bits, scale) = (b.width(old.operands[0]), old.immediate(b, 2) as u32);
    let is_signed = old.is(&[SMulFixed, SMulFixedSat, SDivFixed, SDivFixedSat]);
    let [x, y] = [0, 1].map(|at| b.resize(old.operands[at], 2 * bits, is_signed));
    let mut exact = if old.is(&[SMulFixed, SMulFixedSat, UMulFixed, UMulFixedSat]) {
        let product = b.mul(x, y);
        b.with(if is_signed { BinaryOp::AShr } else { BinaryOp::LShr }, product, scale)
    } else {
        let dividend = b.with(BinaryOp::Shl, x, scale);
        if is_signed { divide_down(b, dividend, y) } else { b.binary(BinaryOp::UDiv, dividend, y) }
    };
    let (wide, value_bits) = (b.type_of(exact), bits - u32::from(is_signed));
    if old.is(&[SMulFixedSat, SDivFixedSat]) {
        let least = b.mask(wide, value_bits..2 * bits);
        exact = b.call(SMax, &[exact, least]);
    }
    if old.is(&[SMulFixedSat, UMulFixedSat, SDivFixedSat, UDivFixedSat]) {
        let greatest = b.mask(wide, 0..value_bits);
        exact = b.call(if is_signed { SMin } else { UMin }, &[exact, greatest]);
    }
    b.resize(exact, bits, false)
}

/// A signed quotient, rounded toward negative infinity.
fn divide_down(b: &mut Builder, x: Value, y: Value) -> Value {
    let quotient = b.binary(BinaryOp::SDiv, x, y);
    let restored = b.mul(quotient, y);
    let is_inexact = b.compare(IntPredicate::Ne, restored, x);
    let signs = b.xor(x, y);
    let is_negative = b.is_negative(signs);
    let was_raised = b.and(is_inexact, is_negative);
    let excess = b.resize(was_raised, b.width(x), false);
    b.sub(quotient, excess)
}

/// Whether a loop runs at all, with its count if that is asked for.
pub(super) fn test_counter(b: &mut Builder, old: &Old) -> Value {
    let runs = b.compare_with(IntPredicate::Ne, old.operands[0], 0);
    if old.is(&[TestCounter]) { runs } else { b.construct(old.instruction.ty, &[old.operands[0], runs]) }
}

/// The wrapped result, and whether it differs from the true one.
fn overflowing(b: &mut Builder, op: BinaryOp, is_signed: bool, x: Value, y: Value) -> [Value; 2] {
    let result = b.binary(op, x, y);
    let overflowed = match (op, is_signed) {
        (BinaryOp::Add, false) => b.compare(IntPredicate::Ult, result, x),
        (BinaryOp::Sub, false) => b.compare(IntPredicate::Ult, x, y),
        // The result must lie on the side of `x` that the sign of `y` calls for.
        (BinaryOp::Add | BinaryOp::Sub, true) => {
            let moved =
                b.compare(if op == BinaryOp::Add { IntPredicate::Slt } else { IntPredicate::Sgt }, result, x);
            let is_negative = b.is_negative(y);
            b.xor(moved, is_negative)
        }
        (BinaryOp::Shl, _) => {
            let restored = b.binary(if is_signed { BinaryOp::AShr } else { BinaryOp::LShr }, result, y);
            b.compare(IntPredicate::Ne, restored, x)
        }
        (_, false) => {
            let high = b.call(UMulHigh, &[x, y]);
            b.compare_with(IntPredicate::Ne, high, 0)
        }
        (_, true) => {
            let (high, sign) = (b.call(SMulHigh, &[x, y]), b.with(BinaryOp::AShr, result, b.width(x) - 1));
            b.compare(IntPredicate::Ne, high, sign)
        }
    };
    [result, overflowed]
}

/// The operator behind an overflowing or saturating intrinsic, and whether it is signed.
fn operator(old: &Old) -> (BinaryOp, bool) {
    let op = match old.instruction.op {
        Op::Intrinsic(SAddOverflow | UAddOverflow | SAddSat | UAddSat) => BinaryOp::Add,
        Op::Intrinsic(SSubOverflow | USubOverflow | SSubSat | USubSat) => BinaryOp::Sub,
        Op::Intrinsic(SShlSat | UShlSat) => BinaryOp::Shl,
        _ => BinaryOp::Mul,
    };
    (op, old.is(&[SAddOverflow, SSubOverflow, SMulOverflow, SAddSat, SSubSat, SShlSat]))
}

pub(super) fn with_overflow(b: &mut Builder, old: &Old) -> Value {
    let (op, is_signed) = operator(old);
    let pair = overflowing(b, op, is_signed, old.operands[0], old.operands[1]);
    b.construct(old.instruction.ty, &pair)
}

pub(super) fn saturating(b: &mut Builder, old: &Old) -> Value {
    let ((op, is_signed), ty, x) = (operator(old), old.instruction.ty, old.operands[0]);
    let [result, overflowed] = overflowing(b, op, is_signed, x, old.operands[1]);
    let limit = if is_signed {
        let sign_bit = b.width(x) - 1;
        let (sign, greatest) = (b.with(BinaryOp::AShr, x, sign_bit), b.mask(ty, 0..sign_bit));
        b.xor(sign, greatest)
    } else {
        b.int(ty, if op == BinaryOp::Sub { 0 } else { -1 })
    };
    b.select(overflowed, limit, result)
}

/// Long division, a bit at a time.
pub(super) fn divide(b: &mut Builder, old: &Old) -> Value {
    let (op, ty) = (old.instruction.op, old.instruction.ty);
    let is_signed = matches!(op, Op::Binary(BinaryOp::SDiv | BinaryOp::SRem));
    let positive = b.int_like(ty, 1);
    let [(x, x_is_negative), (y, y_is_negative)] = [0, 1].map(|at| {
        if is_signed { magnitude(b, old.operands[at]) } else { (old.operands[at], b.int(positive, 0)) }
    });
    let (bits, zero) = (b.width(x), b.int(ty, 0));
    let turns = b.int(Type::I32, bits.into());
    // The bits of the dividend leave `shifting` at the top as those of the quotient enter it.
    let [quotient, remainder, _] = b.repeat([x, zero, turns], |b, [shifting, remainder, turns]| {
        let (outgrows, next_bit) = (b.is_negative(remainder), b.with(BinaryOp::LShr, shifting, bits - 1));
        let remainder = b.deposit(next_bit, remainder, 1);
        let is_enough = b.compare(IntPredicate::Uge, remainder, y);
        let (goes, reduced) = (b.or(outgrows, is_enough), b.sub(remainder, y));
        let (quotient_bit, turns) = (b.resize(goes, bits, false), b.with(BinaryOp::Sub, turns, 1));
        let state = [b.deposit(quotient_bit, shifting, 1), b.select(goes, reduced, remainder), turns];
        (state, b.compare_with(IntPredicate::Ne, turns, 0))
    });
    if matches!(op, Op::Binary(BinaryOp::URem | BinaryOp::SRem)) {
        return b.negate_if(x_is_negative, remainder);
    }
    let is_negative = b.xor(x_is_negative, y_is_negative);
    b.negate_if(is_negative, quotient)
}
