//! Integer arithmetic: overflow, saturation, wide division and reductions.

use spiracle_llvm::Intrinsic::*;
use spiracle_llvm::{BinaryOp, Instruction, IntPredicate, Op, Type, Value};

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

/// The product of two numbers that have as many bits of fraction as the third operand says.
pub(super) fn multiply_fixed(b: &mut Builder, old: &Old) -> Value {
    let (bits, is_signed) = (b.width(old.operands[0]), old.is(&[SMulFixed, SMulFixedSat]));
    let [x, y] = [0, 1].map(|at| b.resize(old.operands[at], 2 * bits, is_signed));
    let (product, scale) = (b.mul(x, y), b.program.module.bits(old.operands[2]).unwrap_or(0) as u32);
    let mut scaled = b.with(if is_signed { BinaryOp::AShr } else { BinaryOp::LShr }, product, scale);
    let (wide, value_bits) = (b.type_of(scaled), bits - u32::from(is_signed));
    if old.is(&[SMulFixedSat]) {
        let least = b.mask(wide, value_bits..2 * bits);
        scaled = b.call(SMax, &[scaled, least]);
    }
    if old.is(&[SMulFixedSat, UMulFixedSat]) {
        let greatest = b.mask(wide, 0..value_bits);
        scaled = b.call(if is_signed { SMin } else { UMin }, &[scaled, greatest]);
    }
    b.resize(scaled, bits, false)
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

/// Combines the lanes in order, after the start value if there is one.
pub(super) fn reduce(b: &mut Builder, old: &Old) -> Value {
    let op = match old.instruction.op {
        Op::Intrinsic(ReduceAdd) => Op::Binary(BinaryOp::Add),
        Op::Intrinsic(ReduceMul) => Op::Binary(BinaryOp::Mul),
        Op::Intrinsic(ReduceAnd) => Op::Binary(BinaryOp::And),
        Op::Intrinsic(ReduceOr) => Op::Binary(BinaryOp::Or),
        Op::Intrinsic(ReduceXor) => Op::Binary(BinaryOp::Xor),
        Op::Intrinsic(ReduceFAdd) => Op::Binary(BinaryOp::FAdd),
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
    let terms: Values = old.operands.iter().flat_map(|&operand| b.members(operand)).collect();
    let step = Instruction { op, origin: b.origin, ..old.instruction };
    terms[1..].iter().fold(terms[0], |so_far, &term| b.push(step, &[so_far, term]))
}
