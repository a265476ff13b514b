//! Operations on bits and booleans, and choices between values.

use super::prelude::*;
use crate::format::{low_bits, sign_extend};

pub fn all(opcode: Opcode, s: &Signature<'_>) -> Option<Row> {
    let format = s.first.format;
    let width = format.width();
    match opcode {
        Core(Op::Not | Op::LogicalNot) => s.bits(|[a]| !a),
        Core(Op::BitwiseAnd | Op::LogicalAnd) => s.bits(|[a, b]| a & b),
        Core(Op::BitwiseOr | Op::LogicalOr) => s.bits(|[a, b]| a | b),
        Core(Op::BitwiseXor) => s.bits(|[a, b]| a ^ b),
        Core(Op::ShiftLeftLogical) => s.bits(move |[a, by]| shift(by, width, |by| a << by)),
        Core(Op::ShiftRightLogical) => s.bits(move |[a, by]| shift(by, width, |by| a >> by)),
        Core(Op::ShiftRightArithmetic) => {
            s.bits(move |[a, by]| shift(by, width, |by| (sign_extend(a, width) >> by) as u64))
        }
        OpenCl(Cl::rotate) => s.bits(move |[a, by]| {
            let by = (by % u64::from(width)) as u32;
            a << by | a.unbounded_shr(width - by)
        }),

        Core(Op::BitFieldInsert) => s.bits(move |[base, insert, offset, count]| {
            field(offset, count, width, |offset, count| {
                let mask = low_bits(count.into()) << offset;
                (base & !mask) | ((insert << offset) & mask)
            })
        }),
        Core(Op::BitFieldUExtract) => s.bits(move |[base, offset, count]| {
            field(offset, count, width, |offset, count| (base >> offset) & low_bits(count.into()))
        }),
        Core(Op::BitFieldSExtract) => s.bits(move |[base, offset, count]| {
            field(offset, count, width, |offset, count| match count {
                0 => 0,
                _ => sign_extend(base >> offset, count) as u64,
            })
        }),

        Core(Op::BitReverse) => s.bits(move |[a]| a.reverse_bits() >> (64 - width)),
        Core(Op::BitCount) | OpenCl(Cl::popcount) => s.bits(|[a]| a.count_ones()),
        OpenCl(Cl::clz) => s.bits(move |[a]| (a << (64 - width)).leading_zeros().min(width)),
        OpenCl(Cl::ctz) => s.bits(move |[a]| a.trailing_zeros().min(width)),
        Glsl(Gl::FindILsb) => s.bits(|[a]| highest_bit(a & a.wrapping_neg())),
        Glsl(Gl::FindUMsb) => s.bits(|[a]| highest_bit(a)),
        Glsl(Gl::FindSMsb) => s.signed(|[a]| highest_bit(if a < 0 { !a } else { a } as u64)),

        Core(Op::Select) => s.bits(|[condition, yes, no]| if condition != 0 { yes } else { no }),
        OpenCl(Cl::bitselect) => s.bits(|[no, yes, mask]| (no & !mask) | (yes & mask)),
        OpenCl(Cl::select) => {
            // Of a vector's component only the top bit counts.
            let tested = if s.result.count == 1 { u64::MAX } else { 1 << (width - 1) };
            s.bits(move |[no, yes, condition]| if condition & tested != 0 { yes } else { no })
        }
        _ => None,
    }
}

/// Hardware takes a distance that is too great modulo the width.
#[inline]
fn shift(by: u64, width: u32, operation: impl Fn(u64) -> u64) -> Checked<u64> {
    let is_too_wide = by >= width.into();
    operation(if is_too_wide { by % u64::from(width) } else { by }).unless(is_too_wide, ShiftTooWide)
}

/// `operation` gets an offset below the width, and a count that ends within it.
#[inline]
fn field(offset: u64, count: u64, width: u32, operation: impl Fn(u32, u32) -> u64) -> Checked<u64> {
    let width = u64::from(width);
    let start = if offset < width { offset } else { offset % width };
    let value = operation(start as u32, count.min(width - start) as u32);
    value.unless(offset.saturating_add(count) > width, BitFieldOutOfRange)
}

#[inline]
fn highest_bit(bits: u64) -> i64 {
    bits.checked_ilog2().map_or(-1, i64::from)
}
