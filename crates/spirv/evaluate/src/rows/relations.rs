//! Comparisons, and tests of what kind a float is.

use std::cmp::Ordering::{Equal, Greater, Less};

use super::prelude::*;

pub fn of_integers(opcode: Opcode, s: &Signature<'_>) -> Option<Row> {
    let Core(op) = opcode else { return None };
    match op {
        Op::IEqual | Op::LogicalEqual => s.bits(|[a, b]| a == b),
        Op::INotEqual | Op::LogicalNotEqual => s.bits(|[a, b]| a != b),
        Op::ULessThan => s.bits(|[a, b]| a < b),
        Op::ULessThanEqual => s.bits(|[a, b]| a <= b),
        Op::UGreaterThan => s.bits(|[a, b]| a > b),
        Op::UGreaterThanEqual => s.bits(|[a, b]| a >= b),
        Op::SLessThan => s.signed(|[a, b]| a < b),
        Op::SLessThanEqual => s.signed(|[a, b]| a <= b),
        Op::SGreaterThan => s.signed(|[a, b]| a > b),
        Op::SGreaterThanEqual => s.signed(|[a, b]| a >= b),
        _ => None,
    }
}

pub fn of_floats(opcode: Opcode, s: &Signature<'_>) -> Option<Row> {
    let Core(op) = opcode else { return None };
    let float = s.float()?;
    match op {
        Op::FOrdEqual => s.floats(|[x, y]| x == y),
        Op::FOrdNotEqual | Op::LessOrGreater => {
            s.floats(|[x, y]| matches!(x.partial_cmp(&y), Some(Less | Greater)))
        }
        Op::FOrdLessThan => s.floats(|[x, y]| x < y),
        Op::FOrdLessThanEqual => s.floats(|[x, y]| x <= y),
        Op::FOrdGreaterThan => s.floats(|[x, y]| x > y),
        Op::FOrdGreaterThanEqual => s.floats(|[x, y]| x >= y),
        Op::FUnordEqual => s.floats(|[x, y]| matches!(x.partial_cmp(&y), None | Some(Equal))),
        Op::FUnordNotEqual => s.floats(|[x, y]| x != y),
        Op::FUnordLessThan => s.floats(|[x, y]| x < y || is_unordered(x, y)),
        Op::FUnordLessThanEqual => s.floats(|[x, y]| x <= y || is_unordered(x, y)),
        Op::FUnordGreaterThan => s.floats(|[x, y]| x > y || is_unordered(x, y)),
        Op::FUnordGreaterThanEqual => s.floats(|[x, y]| x >= y || is_unordered(x, y)),
        Op::Ordered => s.floats(|[x, y]| !is_unordered(x, y)),
        Op::Unordered => s.floats(|[x, y]| is_unordered(x, y)),
        Op::IsNan => s.floats(|[x]| x.is_nan()),
        Op::IsInf => s.floats(|[x]| x.is_infinite()),
        Op::IsFinite => s.floats(|[x]| x.is_finite()),
        Op::IsNormal => {
            s.bits(move |[x]| (float.least_normal()..float.infinity()).contains(&(x & !float.sign_bit())))
        }
        Op::SignBitSet => s.bits(move |[x]| x & float.sign_bit() != 0),
        _ => None,
    }
}

#[inline]
pub fn is_unordered(x: f64, y: f64) -> bool {
    x.is_nan() || y.is_nan()
}
