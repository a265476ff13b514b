//! Literal numbers, whose syntax and size depend on their type.

use std::fmt;

use spiracle_binary::{Id, Module};
use spiracle_grammar::{FPEncoding, Op};

use crate::float::FloatFormat;

/// A scalar type as far as its literals are concerned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NumberType {
    Unsigned(u8),
    Signed(u8),
    Float(FloatFormat),
    /// A width or an encoding that has no literals, so that only `!` words can spell its values.
    Unspellable,
}

/// Why a word is not a number of some type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BadNumber {
    Syntax,
    Range,
}

impl NumberType {
    pub const WORD: Self = Self::Unsigned(32);

    /// The type that an instruction declares, given the words after its result.
    pub fn declared_by(op: Op, inputs: &[u32]) -> Option<Self> {
        match (op, inputs) {
            (Op::TypeInt, &[width @ 1..=64, 0]) => Some(Self::Unsigned(width as u8)),
            (Op::TypeInt, &[width @ 1..=64, _]) => Some(Self::Signed(width as u8)),
            (Op::TypeInt, _) => Some(Self::Unspellable),
            (Op::TypeFloat, [width, encoding @ ..]) => {
                let format = FloatFormat::new(*width, encoding.first().copied().map(FPEncoding));
                let format = format.filter(|(format, _)| format.width() == *width);
                Some(format.map_or(Self::Unspellable, |(format, _)| Self::Float(format)))
            }
            _ => None,
        }
    }

    pub fn of(module: &Module, ty: Id) -> Option<Self> {
        module.definition(ty).and_then(|ty| Self::declared_by(ty.op(), ty.inputs()))
    }

    /// How many words a literal takes.
    pub fn words(self) -> Option<usize> {
        match self {
            Self::Unsigned(width) | Self::Signed(width) => Some(width.div_ceil(32).into()),
            Self::Float(format) => Some(format.width().div_ceil(32) as usize),
            Self::Unspellable => None,
        }
    }

    /// The bits of a literal. A signed one is extended to all 64.
    pub fn parse(self, text: &[u8]) -> Result<u64, BadNumber> {
        let (width, is_signed) = match self {
            Self::Unsigned(width) => (width, false),
            Self::Signed(width) => (width, true),
            Self::Float(format) => return format.parse(text),
            Self::Unspellable => return Err(BadNumber::Range),
        };
        let (negative, unsigned) = split_sign(text);
        let (radix, digits) = match unsigned {
            [b'0', b'x' | b'X', digits @ ..] => (16, digits),
            [b'0', ..] => (8, unsigned),
            _ => (10, unsigned),
        };
        if digits.is_empty() {
            return Err(BadNumber::Syntax);
        }
        let magnitude = digits.iter().try_fold(0u64, |sum, &digit| {
            let digit = char::from(digit).to_digit(radix).ok_or(BadNumber::Syntax)?;
            sum.checked_mul(radix.into())
                .and_then(|sum| sum.checked_add(digit.into()))
                .ok_or(BadNumber::Range)
        })?;
        let (spare, sign_bit) = (64 - width, 1 << (width - 1));
        let fits = magnitude <= u64::MAX >> spare;
        match (is_signed, negative) {
            (false, false) if fits => Ok(magnitude),
            (true, true) if magnitude <= sign_bit => Ok(magnitude.wrapping_neg()),
            // Hexadecimal gives the bit pattern, so it may set the sign.
            (true, false) if magnitude < sign_bit || fits && radix == 16 => {
                Ok(((magnitude << spare) as i64 >> spare) as u64)
            }
            _ => Err(BadNumber::Range),
        }
    }

    /// Appends a literal, which must have [`Self::words`] words.
    pub fn print(self, words: &[u32], out: &mut Vec<u8>) {
        let bits = words.iter().rfold(0, |bits: u64, &word| bits << 32 | u64::from(word));
        match self {
            Self::Unsigned(_) => print_integer(bits, out),
            Self::Signed(..=32) => print_integer(bits as i32, out),
            Self::Signed(_) => print_integer(bits as i64, out),
            Self::Float(format) => out.extend(format.print(bits).into_bytes()),
            Self::Unspellable => {}
        }
    }
}

impl fmt::Display for NumberType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsigned(width) => write!(f, "an unsigned {width}-bit integer"),
            Self::Signed(width) => write!(f, "a signed {width}-bit integer"),
            Self::Float(format) => write!(f, "a float of {} bits", format.width()),
            Self::Unspellable => f.write_str("this type, whose values must be written as `!` words"),
        }
    }
}

/// Whether the number is negative, and its text after any sign.
pub(crate) fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

#[inline]
pub(crate) fn print_integer(value: impl itoa::Integer, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}
