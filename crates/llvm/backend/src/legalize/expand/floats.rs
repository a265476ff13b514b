//! Floating-point operations that OpenCL lacks, or defines otherwise than LLVM does.

use spiracle_llvm::Intrinsic::*;
use spiracle_llvm::{
    BinaryOp, CastOp, Flags, FloatKind, FloatPredicate, Instruction, IntPredicate, Op, Rounding, Type, Value,
};

use super::arithmetic::magnitude;
use crate::legalize::builder::{Builder, Values};
use crate::legalize::rewrite::Old;

/// How many bits the fraction of a float has.
fn fraction_bits(b: &mut Builder, ty: Type) -> u32 {
    match b.types().float_kind(ty) {
        Some(FloatKind::Half) => 10,
        Some(FloatKind::BFloat) => 7,
        Some(FloatKind::Float) => 23,
        _ => 52,
    }
}

/// Two to the power of `exponent`, or infinity if that is too large.
fn power_of_two(b: &mut Builder, ty: Type, exponent: u32, is_negative: bool) -> Value {
    let (bits, fraction) = (b.program.lane_bits(ty), fraction_bits(b, ty));
    let infinite = (1 << (bits - fraction - 1)) - 1;
    let biased = i64::from((infinite / 2 + exponent).min(infinite));
    b.int(ty, i64::from(is_negative) << (bits - 1) | biased << fraction)
}

/// SPIR-V only converts a `bfloat`. A `float` has over twice its digits, so rounding twice does no harm.
pub(super) fn in_single_precision(b: &mut Builder, old: &Old) -> Value {
    let (ty, wide) = (old.instruction.ty, b.types().shaped_like(old.types[0], Type::FLOAT));
    let widen = |&operand: &Value| {
        if b.type_of(operand) == old.types[0] { b.cast(CastOp::FpExt, operand, wide) } else { operand }
    };
    let operands: Values = old.operands.iter().map(widen).collect();
    let result =
        b.push(Instruction { ty: if ty == old.types[0] { wide } else { ty }, ..old.instruction }, &operands);
    b.cast(CastOp::FpTrunc, result, ty)
}

/// As [`in_single_precision`], for a function of one operand that has two results.
pub(super) fn pair_in_single_precision(b: &mut Builder, old: &Old) -> Value {
    let (narrow, wide) = (old.types[0], b.types().shaped_like(old.types[0], Type::FLOAT));
    let parts: Vec<Type> = b.types().parts(old.instruction.ty).collect();
    let wide_parts = parts.iter().map(|&part| if part == narrow { wide } else { part }).collect();
    let ty = b.types().tuple(wide_parts, false);
    let x = b.cast(CastOp::FpExt, old.operands[0], wide);
    let pair = b.push(Instruction { ty, ..old.instruction }, &[x]);
    let members = [0, 1].map(|at| {
        let member = b.member(pair, at);
        b.cast(CastOp::FpTrunc, member, parts[at as usize])
    });
    b.construct(old.instruction.ty, &members)
}

/// Unlike `fmin` and `fmax`, these order the zeros, and two of them let a NaN through.
pub(super) fn extremum(b: &mut Builder, old: &Old) -> Value {
    let (x, y, is_least) = (old.operands[0], old.operands[1], old.is(&[Minimum, MinimumNum, MinNum]));
    let op = Op::Intrinsic(if is_least { MinNum } else { MaxNum });
    let chosen = b.push(Instruction { op, flags: Flags::NO_SIGNED_ZEROS, ..old.instruction }, &[x, y]);
    let (x_bits, y_bits) = (b.bits_of(x), b.bits_of(y));
    // The least is negative if either is, and the greatest if both are.
    let sign = b.binary(if is_least { BinaryOp::Or } else { BinaryOp::And }, x_bits, y_bits);
    let sign = b.bits_as(sign, old.instruction.ty);
    let copy = Instruction { op: Op::Intrinsic(CopySign), flags: Flags::default(), ..old.instruction };
    let signed = b.push(copy, &[chosen, sign]);
    let has_nan = b.compare_floats(FloatPredicate::Uno, x, y);
    let with_nan = if old.is(&[Minimum, Maximum]) { b.binary(BinaryOp::FAdd, x, y) } else { chosen };
    b.select(has_nan, with_nan, signed)
}

pub(super) fn to_saturated_integer(b: &mut Builder, old: &Old) -> Value {
    let (x, float, ty, is_signed) = (old.operands[0], old.types[0], old.instruction.ty, old.is(&[FpToSiSat]));
    let bits = b.program.lane_bits(ty);
    let value_bits = bits - u32::from(is_signed);
    let (zero, ceiling) = (b.int(float, 0), power_of_two(b, float, value_bits, false));
    let floor = if is_signed { power_of_two(b, float, value_bits, true) } else { zero };
    let (is_over, is_under) =
        (b.compare_floats(FloatPredicate::Oge, x, ceiling), b.compare_floats(FloatPredicate::Ole, x, floor));
    // Only numbers in range reach the conversion. A NaN becomes zero on the way.
    let is_over_or_nan = b.compare_floats(FloatPredicate::Uge, x, ceiling);
    let is_outside = b.or(is_over_or_nan, is_under);
    let inside = b.select(is_outside, zero, x);
    let converted = b.cast(if is_signed { CastOp::FpToSi } else { CastOp::FpToUi }, inside, ty);
    let (greatest, least) = (b.mask(ty, 0..value_bits), b.mask(ty, value_bits..bits));
    let capped = b.select(is_over, greatest, converted);
    b.select(is_under, least, capped)
}

pub(super) fn round_to_integer(b: &mut Builder, old: &Old) -> Value {
    let usual = if old.is(&[LRound]) { Rounding::NearestAway } else { Rounding::NearestEven };
    let mode = old.operands.get(1).and_then(|&mode| Rounding::of(&b.program.module, mode)).unwrap_or(usual);
    let rounded = b.call(mode.to_whole_number(), &old.operands[..1]);
    b.cast(CastOp::FpToSi, rounded, old.instruction.ty)
}

/// A conversion with a rounding mode, from an integer of a width that SPIR-V lacks.
pub(super) fn convert_directed(b: &mut Builder, old: &Old) -> Value {
    let (x, is_signed) = (old.operands[0], old.is(&[DirectedSiToFp]));
    let width = b.width(x);
    if width <= 64 {
        let x = b.resize(x, width.next_power_of_two().max(8), is_signed);
        return b.push(old.instruction, &[x, old.operands[1]]);
    }
    let (top, exponent) = top_bits(b, x, is_signed);
    let converted = b.push(old.instruction, &[top, old.operands[1]]);
    let scaled = b.call(Ldexp, &[converted, exponent]);
    // Scaling overflows to infinity, but a mode that rounds toward zero stops at the greatest float.
    let (ty, fraction) = (old.instruction.ty, fraction_bits(b, old.instruction.ty));
    let sign = 1u64 << (b.program.lane_bits(ty) - 1);
    let greatest = sign - (1 << fraction) - 1;
    let bounds = [(MinNum, greatest, Rounding::Up), (MaxNum, sign | greatest, Rounding::Down)];
    let mode = Rounding::of(&b.program.module, old.operands[1]);
    bounds.into_iter().filter(|bound| Some(bound.2) != mode).fold(scaled, |value, (clamp, bound, _)| {
        let bound = b.int(ty, bound as i64);
        b.call(clamp, &[value, bound])
    })
}

pub(super) fn convert_half_bits(b: &mut Builder, old: &Old) -> Value {
    let (first, second) = if old.is(&[ToHalfBits]) {
        (CastOp::FpTrunc, CastOp::Bitcast)
    } else {
        (CastOp::Bitcast, CastOp::FpExt)
    };
    let half = b.cast(first, old.operands[0], Type::HALF);
    b.cast(second, half, old.instruction.ty)
}

pub(super) fn canonicalize(b: &mut Builder, old: &Old) -> Value {
    let one = power_of_two(b, old.instruction.ty, 0, false);
    b.binary(BinaryOp::FMul, old.operands[0], one)
}

/// Each class is a range of magnitudes, and for all but the NaNs a sign too.
pub(super) fn is_class(b: &mut Builder, old: &Old) -> Value {
    let wanted = b.program.module.bits(old.operands[1]).unwrap_or(0);
    let (bits, fraction) = (b.bits_of(old.operands[0]), fraction_bits(b, old.types[0]));
    let sign = 1u64 << (b.width(bits) - 1);
    let (normal, infinity) = (1 << fraction, sign - (1 << fraction));
    let quiet = infinity + normal / 2;
    // The bit of the class for positive numbers, that for negative numbers, and the magnitudes.
    let classes = [
        (6, 5, 0..1),
        (7, 4, 1..normal),
        (8, 3, normal..infinity),
        (9, 2, infinity..infinity + 1),
        (0, 0, infinity + 1..quiet),
        (1, 1, quiet..sign),
    ];
    let (magnitude, mut result) =
        (b.with(BinaryOp::And, bits, (sign - 1) as i64), b.int(old.instruction.ty, 0));
    for (positive, negative, range) in classes {
        let (subject, start) = match (wanted >> positive & 1, wanted >> negative & 1) {
            (0, 0) => continue,
            (0, _) => (bits, range.start | sign),
            (_, 0) => (bits, range.start),
            _ => (magnitude, range.start),
        };
        let distance = b.with(BinaryOp::Sub, subject, start as i64);
        let is_within = b.compare_with(IntPredicate::Ult, distance, (range.end - range.start) as i64);
        result = b.or(result, is_within);
    }
    result
}

/// OpenCL's exponents have 32 bits. A larger one is clamped to a bound of the same parity.
pub(super) fn with_32_bit_exponent(b: &mut Builder, old: &Old) -> Value {
    let mut exponent = old.operands[1];
    if b.width(exponent) > 32 {
        let parity = b.with(BinaryOp::And, exponent, 1);
        for (clamp, bound) in [(SMin, i32::MAX - 1), (SMax, i32::MIN)] {
            let bound = b.with(BinaryOp::Or, parity, bound);
            exponent = b.call(clamp, &[exponent, bound]);
        }
    }
    let exponent = b.resize(exponent, 32, true);
    b.push(old.instruction, &[old.operands[0], exponent])
}

/// Shifts the significand of the float into place.
pub(super) fn to_wide_integer(b: &mut Builder, old: &Old) -> Value {
    let (mut x, width) = (old.operands[0], b.program.lane_bits(old.instruction.ty));
    if b.width(x) < 32 {
        let float = b.types().shaped_like(old.types[0], Type::FLOAT);
        x = b.cast(CastOp::FpExt, x, float);
    }
    let (bits, fraction) = (b.bits_of(x), fraction_bits(b, b.type_of(x)));
    let (ty, last) = (b.type_of(bits), b.width(bits) - 1);
    let exponent_mask = (1u32 << (last - fraction)) - 1;
    let exponent = b.with(BinaryOp::LShr, bits, fraction);
    let exponent = b.with(BinaryOp::And, exponent, exponent_mask);
    let significand = b.with(BinaryOp::And, bits, (1i64 << fraction) - 1);
    let significand = b.with(BinaryOp::Or, significand, 1i64 << fraction);
    // At this exponent the significand is the number itself.
    let neutral = b.int(ty, (exponent_mask / 2 + fraction).into());
    let [down, up] = [([neutral, exponent], last), ([exponent, neutral], width - 1)].map(|(pair, most)| {
        let (distance, most) = (b.call(USubSat, &pair), b.int(ty, most.into()));
        b.call(UMin, &[distance, most])
    });
    let whole = b.lshr(significand, down);
    let (whole, up) = (b.resize(whole, width, false), b.resize(up, width, false));
    let (whole, is_negative) = (b.shl(whole, up), b.is_negative(bits));
    b.negate_if(is_negative, whole)
}

/// A wide integer as 64 bits and a power of two. The last bit stands for all below it, so that the
/// number rounds as the whole would.
fn top_bits(b: &mut Builder, x: Value, is_signed: bool) -> (Value, Value) {
    let kept = if is_signed { 63 } else { 64 };
    let significant = if is_signed { magnitude(b, x).0 } else { x };
    let zeros = b.call(LeadingZeros, &[significant]);
    let excess = b.int(b.type_of(x), (b.width(x) - kept).into());
    let dropped = b.call(USubSat, &[excess, zeros]);
    let top = b.binary(if is_signed { BinaryOp::AShr } else { BinaryOp::LShr }, x, dropped);
    let restored = b.shl(top, dropped);
    let is_inexact = b.compare(IntPredicate::Ne, restored, x);
    let top = b.resize(top, 64, false);
    (b.deposit(top, is_inexact, 0), b.resize(dropped, 32, false))
}

pub(super) fn from_wide_integer(b: &mut Builder, old: &Old) -> Value {
    let (x, is_signed) = (old.operands[0], old.instruction.op == Op::Cast(CastOp::SiToFp));
    let (top, exponent) = top_bits(b, x, is_signed);
    let converted = b.push(old.instruction, &[top]);
    b.call(Ldexp, &[converted, exponent])
}
