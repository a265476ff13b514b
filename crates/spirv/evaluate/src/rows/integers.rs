//! Arithmetic on integers.

use super::prelude::*;
use crate::format::sign_extend;

pub fn arithmetic(opcode: Opcode, s: &Signature<'_>) -> Option<Row> {
    let Core(op) = opcode else { return None };
    let format = s.first.format;
    let width = format.width();
    let least = format.range(Signed).min as i64;
    match op {
        Op::SNegate => s.bits(|[a]| a.wrapping_neg()),
        Op::IAdd => s.bits(|[a, b]| a.wrapping_add(b)),
        Op::ISub => s.bits(|[a, b]| a.wrapping_sub(b)),
        Op::IMul => s.bits(|[a, b]| a.wrapping_mul(b)),
        Op::UDiv => s.bits(|[a, b]| a.checked_div(b).unwrap_or(u64::MAX).unless(b == 0, DivisionByZero)),
        Op::UMod => s.bits(|[a, b]| a.checked_rem(b).unwrap_or(u64::MAX).unless(b == 0, DivisionByZero)),
        Op::SDiv => s.signed(move |[a, b]| divide(a, b, least, i64::wrapping_div)),
        Op::SRem => s.signed(move |[a, b]| divide(a, b, least, i64::wrapping_rem)),
        Op::SMod => s.signed(move |[a, b]| divide(a, b, least, modulo)),
        Op::IAddCarry => s.pairs(move |[a, b]| halves(u128::from(a) + u128::from(b), width)),
        Op::ISubBorrow => s.pairs(|[a, b]| (a.wrapping_sub(b), a < b)),
        Op::UMulExtended => s.pairs(move |[a, b]| product(Unsigned, a, b, width)),
        Op::SMulExtended => s.pairs(move |[a, b]| product(Signed, a, b, width)),
        _ => None,
    }
}

pub fn functions(opcode: Opcode, s: &Signature<'_>) -> Option<Row> {
    let width = s.first.format.width();
    match opcode {
        Glsl(Gl::SAbs) | OpenCl(Cl::s_abs) => s.signed(|[a]| a.unsigned_abs()),
        OpenCl(Cl::u_abs) => s.bits(|[a]| a),
        Glsl(Gl::SSign) => s.signed(|[a]| a.signum()),
        Glsl(Gl::SMin) | OpenCl(Cl::s_min) => s.signed(|[a, b]| a.min(b)),
        Glsl(Gl::UMin) | OpenCl(Cl::u_min) => s.bits(|[a, b]| a.min(b)),
        Glsl(Gl::SMax) | OpenCl(Cl::s_max) => s.signed(|[a, b]| a.max(b)),
        Glsl(Gl::UMax) | OpenCl(Cl::u_max) => s.bits(|[a, b]| a.max(b)),
        Glsl(Gl::SClamp) | OpenCl(Cl::s_clamp) => s.signed(clamp),
        Glsl(Gl::UClamp) | OpenCl(Cl::u_clamp) => s.bits(clamp),
        OpenCl(Cl::s_abs_diff) => s.signed(|[a, b]| a.abs_diff(b)),
        OpenCl(Cl::u_abs_diff) => s.bits(|[a, b]| a.abs_diff(b)),
        OpenCl(Cl::s_add_sat) => saturating(s, Signed, |[a, b]| a + b),
        OpenCl(Cl::u_add_sat) => saturating(s, Unsigned, |[a, b]| a + b),
        OpenCl(Cl::s_sub_sat) => saturating(s, Signed, |[a, b]| a - b),
        OpenCl(Cl::u_sub_sat) => saturating(s, Unsigned, |[a, b]| a - b),
        OpenCl(Cl::s_mad_sat) => saturating(s, Signed, |[a, b, c]| a * b + c),
        OpenCl(Cl::u_mad_sat) => saturating(s, Unsigned, |[a, b, c]| a.saturating_mul(b).saturating_add(c)),
        OpenCl(Cl::s_hadd) => saturating(s, Signed, |[a, b]| (a + b) >> 1),
        OpenCl(Cl::u_hadd) => saturating(s, Unsigned, |[a, b]| (a + b) >> 1),
        OpenCl(Cl::s_rhadd) => saturating(s, Signed, |[a, b]| (a + b + 1) >> 1),
        OpenCl(Cl::u_rhadd) => saturating(s, Unsigned, |[a, b]| (a + b + 1) >> 1),
        OpenCl(Cl::s_mul_hi) => s.bits(move |[a, b]| product(Signed, a, b, width).1),
        OpenCl(Cl::u_mul_hi) => s.bits(move |[a, b]| product(Unsigned, a, b, width).1),
        OpenCl(Cl::s_mad_hi) => s.bits(move |[a, b, c]| product(Signed, a, b, width).1.wrapping_add(c)),
        OpenCl(Cl::u_mad_hi) => s.bits(move |[a, b, c]| product(Unsigned, a, b, width).1.wrapping_add(c)),
        OpenCl(Cl::s_mul24) => s.signed(|[a, b]| signed_mad24([a, b, 0])),
        OpenCl(Cl::u_mul24) => s.bits(|[a, b]| unsigned_mad24([a, b, 0])),
        OpenCl(Cl::s_mad24) => s.signed(signed_mad24),
        OpenCl(Cl::u_mad24) => s.bits(unsigned_mad24),
        OpenCl(Cl::s_upsample | Cl::u_upsample) => s.bits(move |[high, low]| high.unbounded_shl(width) | low),
        _ => None,
    }
}

#[inline]
fn divide(a: i64, b: i64, least: i64, operation: impl Fn(i64, i64) -> i64) -> impl Outcome {
    let value = if b == 0 { -1 } else { operation(a, b) };
    value.unless(b == 0, DivisionByZero).unless(a == least && b == -1, DivisionOverflow)
}

/// The remainder that has the sign of `b`.
#[inline]
fn modulo(a: i64, b: i64) -> i64 {
    match a.wrapping_rem(b) {
        rest if rest != 0 && (rest < 0) != (b < 0) => rest + b,
        rest => rest,
    }
}

/// The low half and the high half.
#[inline]
fn halves(whole: u128, width: u32) -> (u64, u64) {
    (whole as u64, (whole >> width) as u64)
}

#[inline]
fn product(sign: Sign, a: u64, b: u64, width: u32) -> (u64, u64) {
    halves(sign.read(a, width).wrapping_mul(sign.read(b, width)) as u128, width)
}

#[inline]
fn clamp<T: Outcome + Ord>([x, low, high]: [T; 3]) -> Checked<T> {
    x.max(low).min(high).unless(low > high, CrossedBounds)
}

/// Computes with bits to spare, and gives the nearest number that the result can hold.
fn saturating<const N: usize>(s: &Signature<'_>, sign: Sign, row: fn([i128; N]) -> i128) -> Option<Row> {
    let width = s.first.format.width();
    let range = s.result.format.range(sign);
    s.bits(move |operands: [u64; N]| range.saturate(row(operands.map(|bits| sign.read(bits, width)))))
}

#[inline]
fn signed_mad24([a, b, c]: [i64; 3]) -> Checked<i64> {
    let [low_a, low_b] = [a, b].map(|factor| sign_extend(factor as u64, 24));
    (low_a * low_b).wrapping_add(c).unless(low_a != a || low_b != b, WiderThan24Bits)
}

#[inline]
fn unsigned_mad24([a, b, c]: [u64; 3]) -> Checked<u64> {
    let [low_a, low_b] = [a, b].map(|factor| factor & 0xff_ffff);
    (low_a * low_b).wrapping_add(c).unless(low_a != a || low_b != b, WiderThan24Bits)
}
