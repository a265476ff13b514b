//! Several components in one, and back. The first component always has the lowest bits.

use super::prelude::*;
use crate::Float;
use crate::format::{low_bits, sign_extend};
use crate::loops::Shared;

pub fn bitcasts(opcode: Opcode, s: &Signature<'_>) -> Option<Row> {
    match opcode {
        Core(Op::Bitcast) | Glsl(Gl::PackDouble2x32 | Gl::UnpackDouble2x32) => {
            let (from, to) = (s.first.format.width(), s.result.format.width());
            match s.first.count.cmp(&s.result.count) {
                std::cmp::Ordering::Equal if from == to => s.bits(|[x]| x),
                std::cmp::Ordering::Greater => pack(s, from, |x| x),
                _ => unpack(s, to, |x| x),
            }
        }
        _ => None,
    }
}

pub fn of_floats(opcode: Opcode, s: &Signature<'_>) -> Option<Row> {
    let Glsl(op) = opcode else { return None };
    let to_fixed = |width, least: f32, scale: f32| {
        pack(s, width, move |x| {
            (f32::from_bits(x as u32).clamp(least, 1.0) * scale).round_ties_even() as i64 as u64
        })
    };
    let from_unsigned = |width, scale: f64| unpack(s, width, move |x| x as f64 / scale);
    let from_signed =
        |width, scale: f64| unpack(s, width, move |x| (sign_extend(x, width) as f64 / scale).max(-1.0));
    match op {
        Gl::PackUnorm4x8 => to_fixed(8, 0.0, 255.0),
        Gl::PackSnorm4x8 => to_fixed(8, -1.0, 127.0),
        Gl::PackUnorm2x16 => to_fixed(16, 0.0, 65535.0),
        Gl::PackSnorm2x16 => to_fixed(16, -1.0, 32767.0),
        Gl::PackHalf2x16 => pack(s, 16, |x| Float::F16.encode(Float::F32.decode(x))),
        Gl::UnpackUnorm4x8 => from_unsigned(8, 255.0),
        Gl::UnpackSnorm4x8 => from_signed(8, 127.0),
        Gl::UnpackUnorm2x16 => from_unsigned(16, 65535.0),
        Gl::UnpackSnorm2x16 => from_signed(16, 32767.0),
        Gl::UnpackHalf2x16 => unpack(s, 16, |x| Float::F16.decode(x)),
        _ => None,
    }
}

/// How many fields of `width` bits fill `whole` bits.
fn fields_in(whole: u32, width: u32) -> Option<usize> {
    whole.is_multiple_of(width).then_some((whole / width) as usize)
}

/// Makes a field of each component of the operand.
fn pack(s: &Signature<'_>, width: u32, field: impl Fn(u64) -> u64 + Shared) -> Option<Row> {
    let fields = fields_in(s.result.format.width(), width)?;
    let count = s.result.count;
    let mask = low_bits(width.into());
    s.whole([count * fields], &[count], move |[x], out| {
        out.set_all((0..count).map(|whole| {
            let placed = |at| (field(x.bits(whole * fields + at)) & mask) << (at as u32 * width);
            (0..fields).map(placed).sum::<u64>()
        }));
    })
}

/// Makes a component of each field of the operand.
fn unpack<R: Outcome>(s: &Signature<'_>, width: u32, component: impl Fn(u64) -> R + Shared) -> Option<Row> {
    let fields = fields_in(s.first.format.width(), width)?;
    let count = s.first.count;
    let mask = low_bits(width.into());
    s.whole([count], &[count * fields], move |[x], out| {
        for (whole, bits) in x.all_bits().enumerate() {
            for at in 0..fields {
                out.set(whole * fields + at, component((bits >> (at as u32 * width)) & mask));
            }
        }
    })
}
