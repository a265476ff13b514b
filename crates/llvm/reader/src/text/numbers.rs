//! The notations of integers and floats.

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use crate::FloatKind;

/// The low `bits` of an integer in two's complement, in words from the least significant on.
pub(super) fn integer(text: &[u8], bits: u32) -> Option<Vec<u64>> {
    let (digits, radix) = match text {
        [b'u' | b's', b'0', b'x', digits @ ..] => (digits, 16),
        [b'-', digits @ ..] | digits => (digits, 10),
    };
    digits.first()?;
    let mut words = vec![0u64; bits.div_ceil(64) as usize];
    for &digit in digits {
        multiply_add(&mut words, radix, (digit as char).to_digit(radix)?);
    }
    if text[0] == b's' {
        extend_sign(&mut words, active_bits(digits));
    }
    if text[0] == b'-' {
        words.iter_mut().for_each(|word| *word = !*word);
        multiply_add(&mut words, 1, 1);
    }
    Some(words)
}

/// How many bits hexadecimal digits have, from the highest that is set on.
fn active_bits(digits: &[u8]) -> usize {
    let Some(first) = digits.iter().position(|&digit| digit != b'0') else { return 0 };
    let leading = (digits[first] as char).to_digit(16).unwrap_or(1);
    4 * (digits.len() - first - 1) + leading.ilog2() as usize + 1
}

/// The highest bit that `s0x` sets is its sign, whatever zeros lead it: `s0x01` is -1.
fn extend_sign(words: &mut [u64], active_bits: usize) {
    if active_bits == 0 {
        return;
    }
    for (at, word) in words.iter_mut().enumerate().skip(active_bits / 64) {
        *word |= u64::MAX << active_bits.saturating_sub(64 * at);
    }
}

fn multiply_add(words: &mut [u64], factor: u32, addend: u32) {
    let mut carry = u128::from(addend);
    for word in words {
        carry += u128::from(*word) * u128::from(factor);
        *word = carry as u64;
        carry >>= 64;
    }
}

/// The bits of a float. Unless a letter names its format, the text is a double that fits exactly.
pub(super) fn float(text: &[u8], kind: FloatKind) -> Option<u128> {
    let text = std::str::from_utf8(text).ok()?;
    let double = match text.strip_prefix("0x") {
        None if text.contains('.') => text.parse::<f64>().ok()?.to_bits(),
        None => return None,
        Some(digits) => match (digits.as_bytes().first()?, kind) {
            (b'H', FloatKind::Half) | (b'R', FloatKind::BFloat) | (b'K', FloatKind::X86Fp80) => {
                return u128::from_str_radix(&digits[1..], 16).ok();
            }
            // These have their low word first.
            (b'L', FloatKind::Fp128) | (b'M', FloatKind::PpcFp128) => {
                return u128::from_str_radix(&digits[1..], 16).ok().map(|bits| bits.rotate_left(64));
            }
            _ => u64::from_str_radix(digits, 16).ok()?,
        },
    };
    match kind {
        FloatKind::Double => Some(double.into()),
        FloatKind::Float => narrow::<Single>(double),
        FloatKind::Half => narrow::<Half>(double),
        FloatKind::BFloat => narrow::<BFloat>(double),
        _ => None,
    }
}

fn narrow<T: Float>(bits: u64) -> Option<u128>
where
    Double: FloatConvert<T>,
{
    let double = Double::from_bits(bits.into());
    let mut is_inexact = false;
    let narrowed: T = double.convert(&mut is_inexact).value;
    // Conversion sets the quiet bit of a NaN, which a constant must keep as written.
    let quiet = u128::from(double.is_signaling()) << (T::PRECISION - 2);
    (!is_inexact).then(|| narrowed.to_bits() & !quiet)
}
