//! The layouts of the floating-point formats that `f32` holds exactly.

use crate::FloatKind;

/// Which encodings are no numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Specials {
    /// The greatest exponent is for infinities and NaNs.
    Ieee,
    /// Only the greatest magnitude is NaN.
    AllOnesIsNan,
    NegativeZeroIsNan,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NarrowFloat {
    pub exponent_bits: u32,
    /// A format with none has no sign, no zero and no subnormal numbers either.
    pub fraction_bits: u32,
    pub bias: i32,
    pub specials: Specials,
}

impl FloatKind {
    pub fn narrow(self) -> Option<NarrowFloat> {
        use Specials::{AllOnesIsNan, Ieee, NegativeZeroIsNan};
        let (exponent_bits, fraction_bits, bias, specials) = match self.name() {
            "f16" => (5, 10, 15, Ieee),
            "bf16" => (8, 7, 127, Ieee),
            "f8E5M2" => (5, 2, 15, Ieee),
            "f8E4M3" => (4, 3, 7, Ieee),
            "f8E3M4" => (3, 4, 3, Ieee),
            "f8E4M3FN" => (4, 3, 7, AllOnesIsNan),
            "f8E8M0FNU" => (8, 0, 127, AllOnesIsNan),
            "f8E5M2FNUZ" => (5, 2, 16, NegativeZeroIsNan),
            "f8E4M3FNUZ" => (4, 3, 8, NegativeZeroIsNan),
            "f8E4M3B11FNUZ" => (4, 3, 11, NegativeZeroIsNan),
            "f6E2M3FN" => (2, 3, 1, Specials::None),
            "f6E3M2FN" => (3, 2, 3, Specials::None),
            "f4E2M1FN" => (2, 1, 1, Specials::None),
            _ => return None,
        };
        Some(NarrowFloat { exponent_bits, fraction_bits, bias, specials })
    }
}

impl NarrowFloat {
    /// The bits below the sign.
    pub fn magnitude_mask(self) -> u64 {
        (1 << (self.exponent_bits + self.fraction_bits)) - 1
    }

    pub fn sign_bit(self) -> u64 {
        if self.fraction_bits == 0 { 0 } else { self.magnitude_mask() + 1 }
    }

    /// The bits of the greatest finite number.
    pub fn greatest(self) -> u64 {
        match self.specials {
            Specials::Ieee => self.magnitude_mask() - (1 << self.fraction_bits),
            Specials::AllOnesIsNan => self.magnitude_mask() - 1,
            Specials::NegativeZeroIsNan | Specials::None => self.magnitude_mask(),
        }
    }

    /// What a magnitude beyond the greatest becomes.
    pub fn overflow(self) -> u64 {
        self.greatest() + u64::from(self.specials != Specials::None)
    }

    /// What a NaN becomes.
    pub fn nan(self) -> u64 {
        match self.specials {
            Specials::Ieee => self.overflow() | 1 << (self.fraction_bits - 1),
            _ => self.overflow(),
        }
    }

    /// The value of a magnitude, as if no encoding were special.
    fn magnitude(self, bits: u64) -> f64 {
        let exponent = (bits >> self.fraction_bits) as i32;
        let fraction = (bits & ((1 << self.fraction_bits) - 1)) as f64 / f64::from(1 << self.fraction_bits);
        match exponent {
            0 if self.fraction_bits > 0 => fraction * 2f64.powi(1 - self.bias),
            _ => (1.0 + fraction) * 2f64.powi(exponent - self.bias),
        }
    }

    pub fn value_of(self, bits: u64) -> f64 {
        let magnitude = match bits & self.magnitude_mask() {
            0 if bits != 0 && self.specials == Specials::NegativeZeroIsNan => f64::NAN,
            own if own <= self.greatest() => self.magnitude(own),
            own if own == self.overflow() && self.specials == Specials::Ieee => f64::INFINITY,
            _ => f64::NAN,
        };
        if bits & self.sign_bit() == 0 { magnitude } else { -magnitude }
    }

    /// The bits of the nearest value, with ties to even. It searches, and so suits few bits.
    pub(crate) fn nearest(self, value: f64) -> u64 {
        let is_nearest = |&bits: &u64| {
            let halfway = (self.magnitude(bits) + self.magnitude(bits + 1)) / 2.0;
            value.abs() < halfway || (value.abs() == halfway && bits % 2 == 0)
        };
        let magnitude = (0..=self.greatest()).find(is_nearest).unwrap_or(self.overflow());
        let has_sign =
            value.is_sign_negative() && (magnitude != 0 || self.specials != Specials::NegativeZeroIsNan);
        if has_sign { magnitude | self.sign_bit() } else { magnitude }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layouts_agree_with_the_software_floats() {
        for kind in [FloatKind::F8E4M3FN, FloatKind::F8E5M2] {
            let narrow = kind.narrow().unwrap();
            for bits in 0..256 {
                let value = narrow.value_of(bits);
                let expected = kind.value_of(bits).unwrap();
                assert!(value == expected || (value.is_nan() && expected.is_nan()), "{kind:?} {bits:#x}");
                for near in [0.93, 1.0, 1.0625, 1.125]
                    .map(|factor| value * factor)
                    .into_iter()
                    .filter(|near| !near.is_nan())
                {
                    assert_eq!(Some(narrow.nearest(near)), kind.bits_of(near), "{kind:?} {near}");
                }
            }
        }
    }
}
