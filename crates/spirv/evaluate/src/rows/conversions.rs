//! Conversions that keep a number's value as well as they can.

use spiracle_grammar::FPRoundingMode as Mode;

use super::prelude::*;
use crate::Float;

pub fn of_integers(opcode: Opcode, s: &Signature<'_>) -> Option<Row> {
    let Core(op) = opcode else { return None };
    match (op, s.conversion.saturates) {
        (Op::UConvert, false) => s.bits(|[a]| a),
        (Op::SConvert, false) => s.signed(|[a]| a),
        (Op::UConvert, true) => saturate(s, Unsigned, Unsigned),
        (Op::SConvert, true) => saturate(s, Signed, Signed),
        (Op::SatConvertSToU, _) => saturate(s, Signed, Unsigned),
        (Op::SatConvertUToS, _) => saturate(s, Unsigned, Signed),
        _ => None,
    }
}

pub fn of_floats(opcode: Opcode, s: &Signature<'_>) -> Option<Row> {
    let Core(op) = opcode else { return None };
    match op {
        Op::ConvertFToU => to_integer(s, Unsigned),
        Op::ConvertFToS => to_integer(s, Signed),
        Op::ConvertUToF => from_integer(s, Unsigned),
        Op::ConvertSToF => from_integer(s, Signed),
        Op::FConvert => {
            let to = s.result.format.as_float()?;
            match s.conversion.rounding {
                None | Some(Mode::RTE) => s.floats(|[x]| x),
                Some(mode) => s.floats(move |[x]| to.round(x, mode)),
            }
        }
        Op::QuantizeToF16 => {
            let least = Float::F16.decode(Float::F16.least_normal());
            s.floats(move |[x]| match x.abs() < least {
                true => 0f64.copysign(x),
                false => Float::F16.decode(Float::F16.encode(x)),
            })
        }
        _ => None,
    }
}

fn saturate(s: &Signature<'_>, from: Sign, to: Sign) -> Option<Row> {
    let width = s.first.format.width();
    let range = s.result.format.range(to);
    s.bits(move |[a]| range.saturate(from.read(a, width)))
}

/// Out of range, this saturates and makes a NaN zero. GPUs do so even where they are not asked to.
fn to_integer(s: &Signature<'_>, sign: Sign) -> Option<Row> {
    let range = s.result.format.range(sign);
    let saturates = s.conversion.saturates;
    let mode = s.conversion.rounding.unwrap_or(Mode::RTZ);
    // The least number and the one after the greatest are powers of two or zero, and so exact.
    let (least, end) = (range.min as f64, (range.max + 1) as f64);
    s.floats(move |[x]| {
        let x = match mode {
            Mode::RTE => x.round_ties_even(),
            Mode::RTP => x.ceil(),
            Mode::RTN => x.floor(),
            // The cast truncates.
            _ => x,
        };
        let integer = match sign {
            Signed => (x as i64).max(range.min as i64).min(range.max as i64) as u64,
            Unsigned => (x as u64).min(range.max as u64),
        };
        let fits = x - least > -1.0 && x < end;
        integer.unless(!fits && !saturates, ConversionOutOfRange)
    })
}

fn from_integer(s: &Signature<'_>, sign: Sign) -> Option<Row> {
    let width = s.first.format.width();
    let to = s.result.format.as_float()?;
    match s.conversion.rounding.unwrap_or(Mode::RTE) {
        Mode::RTE if width <= f64::MANTISSA_DIGITS => s.bits(move |[a]| sign.read(a, width) as i64 as f64),
        mode => s.bits(move |[a]| to.round_integer(sign.read(a, width), mode)),
    }
}
