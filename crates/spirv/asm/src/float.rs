//! Floating-point literals in every width and encoding.
//!
//! Hexadecimal literals spell any bit pattern: the exponent after the largest finite one stands for
//! infinities and NaNs. Digits that do not fit are cut off, as `spirv-as` does.

use spiracle_grammar::FPEncoding;

use crate::number::{BadNumber, split_sign};

/// How a float's bits encode its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatFormat {
    Binary(Layout),
    /// An unsigned power of two in eight bits.
    PowerOfTwo,
    /// A signed byte that counts sixty-fourths.
    FixedPoint,
}

/// A sign, a biased exponent and a fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    exponent_bits: u8,
    fraction_bits: u8,
    top: Top,
}

/// What the largest exponent means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Top {
    InfinityAndNans,
    /// Finite values, but for the last pattern.
    OneNan,
    Finite,
}

const SINGLE: Layout = Layout { exponent_bits: 8, fraction_bits: 23, top: Top::InfinityAndNans };
const DOUBLE: Layout = Layout { exponent_bits: 11, fraction_bits: 52, top: Top::InfinityAndNans };
const POWER_OF_TWO_BIAS: i64 = 127;
const FIXED_POINT_BITS: i64 = 6;

/// The value `significand * 2^exponent`.
#[derive(Clone, Copy)]
struct Scaled {
    negative: bool,
    significand: u64,
    exponent: i64,
}

impl FloatFormat {
    pub const SINGLE: Self = Self::Binary(SINGLE);

    /// The format that `OpTypeFloat`'s operands select, and its friendly name. An encoding selects one
    /// whatever the width.
    pub fn new(width: u32, encoding: Option<FPEncoding>) -> Option<(Self, &'static str)> {
        let binary =
            |exponent_bits, fraction_bits, top| Self::Binary(Layout { exponent_bits, fraction_bits, top });
        Some(match encoding {
            None if width == 16 => (binary(5, 10, Top::InfinityAndNans), "half"),
            None if width == 32 => (Self::SINGLE, "float"),
            None if width == 64 => (Self::Binary(DOUBLE), "double"),
            Some(FPEncoding::BFloat16KHR) => (binary(8, 7, Top::InfinityAndNans), "bfloat16"),
            Some(FPEncoding::Float8E4M3EXT) => (binary(4, 3, Top::OneNan), "fp8e4m3"),
            Some(FPEncoding::Float8E5M2EXT) => (binary(5, 2, Top::InfinityAndNans), "fp8e5m2"),
            Some(FPEncoding::Float6E2M3EXT) => (binary(2, 3, Top::Finite), "fp6e2m3"),
            Some(FPEncoding::Float6E3M2EXT) => (binary(3, 2, Top::Finite), "fp6e3m2"),
            Some(FPEncoding::Float4E2M1EXT) => (binary(2, 1, Top::Finite), "fp4e2m1"),
            Some(FPEncoding::Float8UnsignedE8M0EXT) => (Self::PowerOfTwo, "fp8e8m0"),
            Some(FPEncoding::MXInt8EXT) => (Self::FixedPoint, "mxint8"),
            _ => return None,
        })
    }

    pub fn width(self) -> u32 {
        match self {
            Self::Binary(layout) => layout.sign_bit().trailing_zeros() + 1,
            Self::PowerOfTwo | Self::FixedPoint => 8,
        }
    }

    pub fn print(self, bits: u64) -> String {
        match self {
            Self::Binary(SINGLE) if SINGLE.is_plain(bits) => decimal(f32::from_bits(bits as u32).into(), 9),
            Self::Binary(DOUBLE) if DOUBLE.is_plain(bits) => decimal(f64::from_bits(bits), 17),
            Self::Binary(layout) => layout.decode(bits).hexadecimal(),
            Self::PowerOfTwo => format!("0x1p{:+}", i64::from(bits as u8) - POWER_OF_TWO_BIAS),
            Self::FixedPoint => {
                let (negative, significand) = ((bits as i8) < 0, (bits as i8).unsigned_abs().into());
                Scaled { negative, significand, exponent: -FIXED_POINT_BITS }.hexadecimal()
            }
        }
    }

    pub fn parse(self, text: &[u8]) -> Result<u64, BadNumber> {
        let (negative, unsigned) = split_sign(text);
        let is_hexadecimal = matches!(unsigned, [b'0', b'x' | b'X', ..]);
        let value = if is_hexadecimal {
            Scaled::from_hexadecimal(negative, &unsigned[2..]).ok_or(BadNumber::Syntax)?
        } else if self == Self::Binary(DOUBLE) {
            DOUBLE.decode(parse_decimal::<f64>(text)?.to_bits())
        } else {
            SINGLE.decode(parse_decimal::<f32>(text)?.to_bits().into())
        };
        let bits = match self {
            Self::Binary(layout) if is_hexadecimal => {
                let infinity = layout.infinity() | if negative { layout.sign_bit() } else { 0 };
                layout.encode(value).or((layout.top == Top::InfinityAndNans).then_some(infinity))
            }
            Self::Binary(layout) => layout.encode(value).filter(|&bits| layout.is_in_range(bits, value)),
            Self::PowerOfTwo => {
                let biased = value.leading_exponent() + POWER_OF_TWO_BIAS;
                u8::try_from(biased)
                    .ok()
                    .filter(|_| value.significand.is_power_of_two() && !negative)
                    .map(u64::from)
            }
            Self::FixedPoint => {
                let is_exact = value.significand == 0
                    || value.lowest_exponent() >= -FIXED_POINT_BITS && value.leading_exponent() <= 1;
                let steps = is_exact
                    .then(|| value.in_units(-FIXED_POINT_BITS) as i64 * if negative { -1 } else { 1 });
                steps.and_then(|steps| i8::try_from(steps).ok()).map(|steps| u64::from(steps as u8))
            }
        };
        bits.ok_or(BadNumber::Range)
    }
}

impl Layout {
    fn sign_bit(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    fn infinity(self) -> u64 {
        self.sign_bit() - (1 << self.fraction_bits)
    }

    /// The exponent of the smallest subnormal value.
    fn least_exponent(self) -> i64 {
        2 - (1 << (self.exponent_bits - 1)) - i64::from(self.fraction_bits)
    }

    /// Whether the value is zero or normal, which decimal text holds well.
    fn is_plain(self, bits: u64) -> bool {
        let magnitude = bits & (self.sign_bit() - 1);
        magnitude == 0 || (1 << self.fraction_bits..self.infinity()).contains(&magnitude)
    }

    /// Whether `value`, cut down to `bits`, is a finite number of this format.
    fn is_in_range(self, bits: u64, value: Scaled) -> bool {
        let magnitude = bits & (self.sign_bit() - 1);
        let largest = match self.top {
            Top::InfinityAndNans => return magnitude < self.infinity(),
            Top::OneNan => self.sign_bit() - 2,
            Top::Finite => self.sign_bit() - 1,
        };
        magnitude < largest || magnitude == largest && value.lowest_exponent() >= self.decode(bits).exponent
    }

    fn decode(self, bits: u64) -> Scaled {
        let magnitude = bits & (self.sign_bit() - 1);
        let scale = (magnitude >> self.fraction_bits).saturating_sub(1);
        Scaled {
            negative: bits & self.sign_bit() != 0,
            significand: magnitude - (scale << self.fraction_bits),
            exponent: self.least_exponent() + scale as i64,
        }
    }

    /// Rounds toward zero. There is no answer if the exponent does not fit.
    fn encode(self, value: Scaled) -> Option<u64> {
        let sign = if value.negative { self.sign_bit() } else { 0 };
        if value.significand == 0 {
            return Some(sign);
        }
        let unit = (value.leading_exponent() - i64::from(self.fraction_bits)).max(self.least_exponent());
        let scale = (unit - self.least_exponent()) as u64;
        (scale + 1 < 1 << self.exponent_bits)
            .then(|| sign | ((scale << self.fraction_bits) + value.in_units(unit)))
    }
}

impl Scaled {
    fn leading_exponent(self) -> i64 {
        self.exponent + 63 - i64::from(self.significand.leading_zeros())
    }

    fn lowest_exponent(self) -> i64 {
        self.exponent + i64::from(self.significand.trailing_zeros())
    }

    /// How many whole times `2^unit` fits in the magnitude.
    fn in_units(self, unit: i64) -> u64 {
        let distance = self.exponent.abs_diff(unit).min(64) as u32;
        let shift = if self.exponent >= unit { u64::unbounded_shl } else { u64::unbounded_shr };
        shift(self.significand, distance)
    }

    /// Reads what follows `0x`.
    fn from_hexadecimal(negative: bool, text: &[u8]) -> Option<Self> {
        let (digits, exponent) = str::from_utf8(text).ok()?.split_once(['p', 'P'])?;
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
        let mut significand = 0;
        for digit in whole.chars().chain(fraction.chars()) {
            let digit = u64::from(digit.to_digit(16)?);
            if significand >> 60 == 0 {
                significand = significand << 4 | digit;
            } else {
                exponent += 4;
            }
        }
        (whole.len() + fraction.len() > 0).then_some(Self { negative, significand, exponent })
    }

    fn hexadecimal(self) -> String {
        let sign = if self.negative { "-" } else { "" };
        if self.significand == 0 {
            return format!("{sign}0x0p+0");
        }
        let fraction = format!(".{:016x}", self.significand << self.significand.leading_zeros() << 1);
        format!("{sign}0x1{}p{:+}", without_trailing_zeros(&fraction), self.leading_exponent())
    }
}

fn parse_decimal<F: std::str::FromStr + Into<f64> + Copy>(text: &[u8]) -> Result<F, BadNumber> {
    // Rust also reads `inf` and `nan`, which are not assembly.
    let text = str::from_utf8(text).ok().filter(|text| !text.contains(['n', 'N']));
    let value: F = text.and_then(|text| text.parse().ok()).ok_or(BadNumber::Syntax)?;
    if value.into().is_finite() { Ok(value) } else { Err(BadNumber::Range) }
}

/// C's `%.*g`.
fn decimal(value: f64, digits: usize) -> String {
    if value.fract() == 0.0 && value.abs() < 1e9 {
        return value.to_string();
    }
    let scientific = format!("{value:.0$e}", digits - 1);
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
    let exponent: isize = exponent.parse().unwrap_or_default();
    if (-4..digits as isize).contains(&exponent) {
        without_trailing_zeros(&format!("{value:.0$}", (digits as isize - 1 - exponent) as usize)).to_owned()
    } else {
        format!("{}e{exponent:+03}", without_trailing_zeros(mantissa))
    }
}

fn without_trailing_zeros(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}
