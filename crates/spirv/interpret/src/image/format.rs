//! The formats of texels.

use spiracle_evaluate::{Float, Format};
use spiracle_grammar::{
    FPRoundingMode, ImageChannelDataType as DataType, ImageChannelOrder as Order, ImageFormat,
};

use crate::declarations::{show_float, show_list};

/// What the bits of a channel stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numeric {
    Float,
    /// From 0 to 1.
    Unorm,
    /// From -1 to 1.
    Snorm,
    Unsigned,
    Signed,
}

#[derive(Debug, PartialEq, Eq)]
pub struct TexelFormat {
    /// As GLSL's layout qualifier.
    pub name: &'static str,
    pub spirv: ImageFormat,
    pub(crate) numeric: Numeric,
    /// The bits of red, green, blue and alpha, from the lowest bit of a texel on.
    widths: &'static [u32],
}

/// The value of a channel.
#[derive(Clone, Copy)]
pub enum Channel {
    Float(f64),
    Integer(i128),
}

impl Channel {
    pub fn as_float(self) -> f64 {
        match self {
            Self::Float(number) => number,
            Self::Integer(number) => number as f64,
        }
    }

    pub fn bits(self, format: Format) -> u64 {
        match (format, self) {
            (Format::Float(float), _) => float.encode(self.as_float()),
            (_, Self::Integer(number)) => number as u64 & format.mask(),
            (_, Self::Float(number)) => number as i64 as u64 & format.mask(),
        }
    }
}

macro_rules! formats {
    ($($numeric:ident: $($name:ident $spirv:ident $widths:expr),*;)*) => {
        &[$($(TexelFormat {
            name: stringify!($name),
            spirv: ImageFormat::$spirv,
            numeric: Numeric::$numeric,
            widths: &$widths,
        },)*)*]
    };
}

impl TexelFormat {
    pub const ALL: &[Self] = formats! {
        Float: rgba32f Rgba32f [32; 4], rg32f Rg32f [32; 2], r32f R32f [32], rgba16f Rgba16f [16; 4],
            rg16f Rg16f [16; 2], r16f R16f [16], r11f_g11f_b10f R11fG11fB10f [11, 11, 10];
        Unorm: rgba16 Rgba16 [16; 4], rg16 Rg16 [16; 2], r16 R16 [16], rgba8 Rgba8 [8; 4], rg8 Rg8 [8; 2],
            r8 R8 [8], rgb10_a2 Rgb10A2 [10, 10, 10, 2];
        Snorm: rgba16_snorm Rgba16Snorm [16; 4], rg16_snorm Rg16Snorm [16; 2], r16_snorm R16Snorm [16],
            rgba8_snorm Rgba8Snorm [8; 4], rg8_snorm Rg8Snorm [8; 2], r8_snorm R8Snorm [8];
        Unsigned: rgba32ui Rgba32ui [32; 4], rg32ui Rg32ui [32; 2], r32ui R32ui [32], rgba16ui Rgba16ui [16; 4],
            rg16ui Rg16ui [16; 2], r16ui R16ui [16], rgba8ui Rgba8ui [8; 4], rg8ui Rg8ui [8; 2], r8ui R8ui [8],
            rgb10_a2ui Rgb10a2ui [10, 10, 10, 2], r64ui R64ui [64];
        Signed: rgba32i Rgba32i [32; 4], rg32i Rg32i [32; 2], r32i R32i [32], rgba16i Rgba16i [16; 4],
            rg16i Rg16i [16; 2], r16i R16i [16], rgba8i Rgba8i [8; 4], rg8i Rg8i [8; 2], r8i R8i [8],
            r64i R64i [64];
    };

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|format| format.name == name)
    }

    /// The bytes of a texel: 1, 2, 4, 8 or 16.
    pub fn size(&self) -> usize {
        self.widths.iter().sum::<u32>() as usize / 8
    }

    /// The first bit and the width of each channel.
    fn fields(&self) -> impl Iterator<Item = (u32, u32)> {
        self.widths.iter().scan(0, |end, &width| Some((std::mem::replace(end, *end + width), width)))
    }

    pub(crate) fn channels(&self) -> usize {
        self.widths.len()
    }

    /// The channels that it lacks are 0, and a missing alpha is 1.
    pub(crate) fn decode(&self, texel: u128) -> [Channel; 4] {
        let mut channels = [0, 0, 0, 1].map(Channel::Integer);
        for (channel, (start, width)) in channels.iter_mut().zip(self.fields()) {
            let field = Format::Int(width as u8);
            let bits = (texel >> start) as u64 & field.mask();
            *channel = match (self.numeric, width) {
                (Numeric::Unsigned, _) => Channel::Integer(bits.into()),
                (Numeric::Signed, _) => Channel::Integer(field.signed(bits).into()),
                (Numeric::Unorm, _) => Channel::Float(bits as f64 / field.mask() as f64),
                (Numeric::Snorm, _) => {
                    Channel::Float((field.signed(bits) as f64 / (field.mask() >> 1) as f64).max(-1.0))
                }
                (Numeric::Float, 32) => Channel::Float(Float::F32.decode(bits)),
                (Numeric::Float, 16) => Channel::Float(Float::F16.decode(bits)),
                // These are halves without the sign and the last digits.
                (Numeric::Float, _) => Channel::Float(Float::F16.decode(bits << (15 - width))),
            };
        }
        channels
    }

    /// `components` have the given format. What a channel cannot hold saturates.
    pub(crate) fn encode(&self, components: [u64; 4], format: Format) -> u128 {
        let field = |(start, width): (u32, u32), bits: u64| {
            let mask = Format::Int(width as u8).mask();
            let number = if let Format::Float(float) = format { float.decode(bits) } else { bits as f64 };
            let greatest = (mask >> 1) as i64;
            let bits = match (self.numeric, width) {
                (Numeric::Unsigned, _) => bits.min(mask),
                (Numeric::Signed, _) => format.signed(bits).clamp(-greatest - 1, greatest) as u64,
                (Numeric::Unorm, _) => (number.clamp(0.0, 1.0) * mask as f64).round_ties_even() as u64,
                (Numeric::Snorm, _) => {
                    (number.clamp(-1.0, 1.0) * greatest as f64).round_ties_even() as i64 as u64
                }
                (Numeric::Float, 32) => Float::F32.encode(number),
                (Numeric::Float, 16) => Float::F16.encode(number),
                (Numeric::Float, _) if number <= 0.0 => 0,
                (Numeric::Float, _) => Float::F16.round(number, FPRoundingMode::RTZ) >> (15 - width),
            };
            u128::from(bits & mask) << start
        };
        self.fields().zip(components).map(|(place, bits)| field(place, bits)).sum()
    }

    pub(crate) fn show_all(&self, bytes: &[u8]) -> String {
        show_list(bytes.chunks(self.size()).map(|texel| self.show(texel)))
    }

    fn show(&self, bytes: &[u8]) -> String {
        let texel = bytes.iter().rev().fold(0, |texel, &byte| texel << 8 | u128::from(byte));
        let show = |channel: &Channel| match *channel {
            Channel::Float(number) => show_float(Float::F32, Float::F32.encode(number)),
            Channel::Integer(number) => number.to_string(),
        };
        match &self.decode(texel)[..self.widths.len()] {
            [only] => show(only),
            channels => format!("[{}]", channels.iter().map(show).collect::<Vec<_>>().join(", ")),
        }
    }

    pub(crate) fn channel_order(&self) -> Order {
        [Order::R, Order::RG, Order::RGB, Order::RGBA][self.widths.len() - 1]
    }

    pub(crate) fn channel_type(&self) -> DataType {
        match (self.numeric, self.widths[0]) {
            (Numeric::Float, 32) => DataType::Float,
            (Numeric::Float, _) => DataType::HalfFloat,
            (Numeric::Unorm, 8) => DataType::UnormInt8,
            (Numeric::Unorm, 10) => DataType::UnormInt101010_2,
            (Numeric::Unorm, _) => DataType::UnormInt16,
            (Numeric::Snorm, 8) => DataType::SnormInt8,
            (Numeric::Snorm, _) => DataType::SnormInt16,
            (Numeric::Unsigned, 8) => DataType::UnsignedInt8,
            (Numeric::Unsigned, 16) => DataType::UnsignedInt16,
            (Numeric::Unsigned, _) => DataType::UnsignedInt32,
            (Numeric::Signed, 8) => DataType::SignedInt8,
            (Numeric::Signed, 16) => DataType::SignedInt16,
            (Numeric::Signed, _) => DataType::SignedInt32,
        }
    }
}
