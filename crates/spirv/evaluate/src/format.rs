//! What the bits of a value stand for.

use spiracle_grammar::{FPEncoding, Op};

use crate::Float;

/// The type of a scalar. An integer has no sign: each operation says how it reads one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// 0 or 1.
    Bool,
    /// An integer of 1 to 64 bits.
    Int(u8),
    /// A float.
    Float(Float),
}

/// The type of an operand or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// That of each component.
    pub format: Format,
    /// The number of components: 1 for a scalar, and columns times rows for a matrix.
    pub count: usize,
}

impl Format {
    /// An integer, if it fits in 64 bits.
    pub fn int(width: u32) -> Option<Self> {
        (1..=64).contains(&width).then_some(Self::Int(width as u8))
    }

    /// The format that `OpTypeBool`, `OpTypeInt` or `OpTypeFloat` declares, if the evaluator has it.
    pub fn declared(op: Op, width: u32, encoding: Option<FPEncoding>) -> Option<Self> {
        match (op, width, encoding) {
            (Op::TypeBool, ..) => Some(Self::Bool),
            (Op::TypeInt, ..) => Self::int(width),
            (Op::TypeFloat, 16, None) => Some(Self::Float(Float::F16)),
            (Op::TypeFloat, 16, Some(FPEncoding::BFloat16KHR)) => Some(Self::Float(Float::BF16)),
            (Op::TypeFloat, 32, None) => Some(Self::Float(Float::F32)),
            (Op::TypeFloat, 64, None) => Some(Self::Float(Float::F64)),
            _ => None,
        }
    }

    /// The shape of one of these.
    pub const fn scalar(self) -> Shape {
        self.vector(1)
    }

    /// The shape of `count` of these.
    pub const fn vector(self, count: usize) -> Shape {
        Shape { format: self, count }
    }

    /// The number of bits.
    #[inline]
    pub fn width(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Int(width) => width.into(),
            Self::Float(float) => float.width(),
        }
    }

    /// The bits that a value may have set.
    #[inline]
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width())
    }

    /// The bits read as a signed integer.
    #[inline]
    pub fn signed(self, bits: u64) -> i64 {
        sign_extend(bits, self.width())
    }

    pub(crate) fn as_float(self) -> Option<Float> {
        if let Self::Float(float) = self { Some(float) } else { None }
    }

    pub(crate) fn range(self, sign: Sign) -> Range {
        let half = 1 << (self.width() - 1);
        match sign {
            Sign::Signed => Range { min: -half, max: half - 1 },
            Sign::Unsigned => Range { min: 0, max: 2 * half - 1 },
        }
    }
}

/// How an operation reads an integer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sign {
    Signed,
    Unsigned,
}

impl Sign {
    #[inline]
    pub fn read(self, bits: u64, width: u32) -> i128 {
        match self {
            Self::Signed => sign_extend(bits, width).into(),
            Self::Unsigned => (bits & low_bits(width.into())).into(),
        }
    }
}

/// The numbers that an integer can hold.
#[derive(Clone, Copy)]
pub(crate) struct Range {
    pub min: i128,
    pub max: i128,
}

impl Range {
    #[inline]
    pub fn holds(self, number: i128) -> bool {
        self.min <= number && number <= self.max
    }

    #[inline]
    pub fn saturate(self, number: i128) -> i128 {
        number.max(self.min).min(self.max)
    }
}

/// `width` is 1 to 64.
#[inline]
pub(crate) fn sign_extend(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

/// The lowest `count` bits, or all if there are no more.
#[inline]
pub(crate) fn low_bits(count: u64) -> u64 {
    if count < 64 { (1 << count) - 1 } else { u64::MAX }
}
