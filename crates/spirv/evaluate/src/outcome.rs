//! What a row gives for one component: a value, and perhaps a reason that it is undefined.

use std::fmt;

use crate::Format;

/// Why the specifications give an operation no result for some operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Undefined {
    /// An integer division or remainder by zero.
    DivisionByZero,
    /// A signed division or remainder of the least integer by -1.
    DivisionOverflow,
    /// A NaN, or a float that the integer cannot hold. OpenCL's environment lets this be any value.
    ConversionOutOfRange,
    /// `OpFRem` or `OpFMod` by zero.
    RemainderByZero,
    /// A shift by the operand's width or more.
    ShiftTooWide,
    /// A bit field that ends past the last bit.
    BitFieldOutOfRange,
    /// A clamp or a smooth step whose bounds are in the wrong order.
    CrossedBounds,
    /// An operand for which the function is not defined, such as a negative one for GLSL's `Sqrt`.
    OutsideDomain,
    /// A NaN in GLSL's `FMin`, `FMax` or `FClamp`, or a NaN or an infinity in OpenCL's `min` or `max`.
    NotFinite,
    /// A result of `Ldexp`, or a step of a saturating dot product, that its type cannot hold.
    Overflow,
    /// The inverse of a matrix that has none.
    SingularMatrix,
    /// An operand of `mul24` or `mad24` that needs more bits.
    WiderThan24Bits,
    /// A dynamic index past the last component of a vector.
    NoSuchComponent,
}

impl fmt::Display for Undefined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DivisionByZero => "division by zero",
            Self::DivisionOverflow => "signed overflow in a division",
            Self::ConversionOutOfRange => "conversion of a float that the integer cannot hold",
            Self::RemainderByZero => "remainder of a float's division by zero",
            Self::ShiftTooWide => "shift by the operand's width or more",
            Self::BitFieldOutOfRange => "bit field that ends past the last bit",
            Self::CrossedBounds => "lower bound that is not below the upper bound",
            Self::OutsideDomain => "operand outside the function's domain",
            Self::NotFinite => "minimum or maximum of a float that is not finite",
            Self::Overflow => "result too large for its type",
            Self::SingularMatrix => "inverse of a singular matrix",
            Self::WiderThan24Bits => "24-bit multiplication of a wider operand",
            Self::NoSuchComponent => "vector index out of bounds",
        })
    }
}

impl std::error::Error for Undefined {}

/// A value that may only stand in for an undefined one.
#[derive(Clone, Copy)]
pub(crate) struct Checked<T> {
    pub value: T,
    pub undefined: Option<Undefined>,
}

/// What a row may return. An integer is cut to the result's width, and a float is rounded to it.
pub(crate) trait Outcome: Copy {
    fn bits(self, format: Format) -> u64;

    #[inline(always)]
    fn undefined(self) -> Option<Undefined> {
        None
    }

    #[inline(always)]
    fn unless(self, is_undefined: bool, why: Undefined) -> Checked<Self> {
        Checked { value: self, undefined: is_undefined.then_some(why) }
    }

    #[inline(always)]
    fn encoded(self, format: Format) -> Checked<u64> {
        Checked { value: self.bits(format), undefined: self.undefined() }
    }
}

macro_rules! integer_outcomes {
    ($($integer:ty),*) => {
        $(impl Outcome for $integer {
            #[inline(always)]
            fn bits(self, format: Format) -> u64 {
                self as u64 & format.mask()
            }
        })*
    };
}

integer_outcomes!(u32, i32, u64, i64, u128, i128);

impl Outcome for bool {
    #[inline(always)]
    fn bits(self, _: Format) -> u64 {
        self.into()
    }
}

impl Outcome for f64 {
    #[inline(always)]
    fn bits(self, format: Format) -> u64 {
        format.as_float().map_or(0, |float| float.encode(self))
    }
}

impl<T: Outcome> Outcome for Checked<T> {
    #[inline(always)]
    fn bits(self, format: Format) -> u64 {
        self.value.bits(format)
    }

    #[inline(always)]
    fn undefined(self) -> Option<Undefined> {
        self.value.undefined().or(self.undefined)
    }
}
