//! SPIR-V versions.

use std::fmt;

/// A version of SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// The number before the dot.
    pub major: u8,
    /// The number after the dot.
    pub minor: u8,
}

impl Version {
    pub const V1_0: Self = Self { major: 1, minor: 0 };
    pub const V1_1: Self = Self { major: 1, minor: 1 };
    pub const V1_2: Self = Self { major: 1, minor: 2 };
    pub const V1_3: Self = Self { major: 1, minor: 3 };
    pub const V1_4: Self = Self { major: 1, minor: 4 };
    pub const V1_5: Self = Self { major: 1, minor: 5 };
    pub const V1_6: Self = Self { major: 1, minor: 6 };
    pub const LATEST: Self = Self::V1_6;

    /// Reads the second word of a module's header.
    pub const fn from_word(word: u32) -> Self {
        Self { major: (word >> 16) as u8, minor: (word >> 8) as u8 }
    }

    /// The second word of a module's header.
    pub const fn word(self) -> u32 {
        (self.major as u32) << 16 | (self.minor as u32) << 8
    }

    /// Reads a published version, such as `1.3`.
    pub fn parse(text: &str) -> Option<Self> {
        let [b'1', b'.', digit @ b'0'..=b'9'] = *text.as_bytes() else { return None };
        Some(Self { major: 1, minor: digit - b'0' }).filter(|&version| version <= Self::LATEST)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
