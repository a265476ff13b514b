//! Conversions that saturate or that round in a given direction, which Vulkan does not have.

use spiracle_grammar::{FPRoundingMode as Mode, GlslOp, Op};
use spiracle_ssa::evaluate::{Conversion, Format};

use super::integers::bit_length;
use crate::term::{SINGLE, Term, WORD};

pub(super) fn is_conversion(op: Op) -> bool {
    matches!(
        op,
        Op::ConvertFToS
            | Op::ConvertFToU
            | Op::ConvertSToF
            | Op::ConvertUToF
            | Op::FConvert
            | Op::SConvert
            | Op::UConvert
    ) || always_saturates(op)
}

pub(super) fn always_saturates(op: Op) -> bool {
    matches!(op, Op::SatConvertSToU | Op::SatConvertUToS)
}

pub(super) fn convert(op: Op, x: Term<'_>, to: Format, conversion: Conversion) -> Term<'_> {
    let Conversion { rounding: mode, saturates } = conversion;
    let directed = mode.filter(|&mode| mode != Mode::RTE);
    let highest = to.mask() >> u32::from(matches!(op, Op::SConvert | Op::SatConvertUToS));
    let can_exceed = highest < x.format.mask();
    let at_most_highest = |x| if can_exceed { Term::min_unsigned(x, highest) } else { x };
    match (op, directed) {
        (Op::ConvertFToS | Op::ConvertFToU, _) => {
            let whole = mode.map_or(x, |mode| rounded(x, mode));
            if saturates { saturated(whole, to, op == Op::ConvertFToS) } else { whole.apply(op, to, &[]) }
        }
        (Op::ConvertSToF, Some(mode)) => from_integer(x.abs(), x.less(0), to, mode),
        (Op::ConvertUToF, Some(mode)) => from_integer(x, x.less_unsigned(0), to, mode),
        (Op::FConvert, Some(mode)) => narrowed(x, to, mode),
        (Op::SConvert, _) if saturates && to.width() < x.width() => x.clamp(!highest, highest).convert(to),
        (Op::UConvert, _) if saturates => at_most_highest(x).convert_unsigned(to),
        (Op::SatConvertUToS, _) => at_most_highest(x).convert_unsigned(to),
        (Op::SatConvertSToU, _) => at_most_highest(x.max(0)).convert_unsigned(to),
        _ => x.apply(op, to, &[]),
    }
}

fn rounded(x: Term<'_>, mode: Mode) -> Term<'_> {
    match mode {
        Mode::RTE => x.round_even(),
        Mode::RTP => x.glsl(GlslOp::Ceil, &[]),
        Mode::RTN => x.floor(),
        _ => x.trunc(),
    }
}

fn saturated(x: Term<'_>, to: Format, is_signed: bool) -> Term<'_> {
    let x = if x.width() == 16 { x.convert(SINGLE) } else { x };
    let bits = to.width() as i32 - i32::from(is_signed);
    let is_too_large = x.at_least(2f64.powi(bits));
    let lowest = if is_signed { -(2f64.powi(bits)) } else { 0.0 };
    let in_range = x.max(lowest).unless(is_too_large | x.is_nan(), 0);
    let converted = if is_signed { in_range.convert(to) } else { in_range.convert_unsigned(to) };
    converted.unless(is_too_large, to.mask() >> u32::from(is_signed))
}

/// Whether `mode` makes the magnitude of an inexact number larger.
fn rounds_outward(is_negative: Term<'_>, mode: Mode) -> Term<'_> {
    match mode {
        Mode::RTP => !is_negative,
        Mode::RTN => is_negative,
        _ => is_negative.constant(0),
    }
}

/// The digits that fit convert exactly. The others decide on one more unit.
fn from_integer<'c>(magnitude: Term<'c>, is_negative: Term<'c>, to: Format, mode: Mode) -> Term<'c> {
    let wide = if to.width() == 16 { SINGLE } else { to };
    let like = Term::scalar(magnitude.code, wide, 0);
    let dropped = (bit_length(magnitude) - like.digits()).max(0);
    let kept = magnitude >> dropped << dropped;
    let truncated = kept.convert_unsigned(wide);
    let grows = kept.differs(magnitude) & rounds_outward(is_negative, mode);
    let result = truncated.unless(grows, truncated + truncated.power_of_two(dropped)).negated_if(is_negative);
    narrowed(result, to, mode)
}

/// Whichever neighbour the device picks, the way back shows if it was the wrong one.
fn narrowed(x: Term<'_>, to: Format, mode: Mode) -> Term<'_> {
    let near = x.convert(to);
    if to.width() >= x.width() {
        return near;
    }
    let back = near.convert(x.format).abs();
    let outward = rounds_outward(x.has_sign(), mode);
    let bits = near.bits();
    let bits = bits
        .unless(outward & back.less(x.abs()), bits + 1)
        .unless(!outward & back.greater(x.abs()), bits - 1);
    bits.cast(to)
}

/// The bits of the half that `x` rounds to, in a word. It needs no arithmetic on halves.
pub(crate) fn half_bits(x: Term<'_>, mode: Mode) -> Term<'_> {
    const INFINITY: u32 = 0x7c00;
    let exponent = x.stored_exponent().clamp(-14, 16);
    // In units of the half's last digit. A finite number that is too large only needs to stay so.
    let units = rounded(x.clamp(-131_071, 131_071) * x.power_of_two(-exponent + 10), mode).abs();
    let bits = ((exponent + 14) << 10) + units.convert_unsigned(WORD);
    let overflows = if mode == Mode::RTE { !x.is_nan() } else { rounds_outward(x.has_sign(), mode) };
    let most = overflows.pick(bits.constant(INFINITY), INFINITY - 1);
    let bits = bits.min_unsigned(most).unless(x.is_infinite(), INFINITY).unless(x.is_nan(), INFINITY | 0x200);
    bits | (x.has_sign().convert(WORD) << 15)
}
