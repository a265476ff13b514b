//! OpenCL C's rule for the size and the alignment of a type, from those of its parts.
//!
//! It lays out whatever has no offsets and strides of its own. The sums saturate, so a type that is too large
//! for any memory has the greatest size.

/// The room that a type takes in memory, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Footprint {
    /// The distance between two in an array.
    pub size: u64,
    /// Where its last scalar ends.
    pub extent: u64,
    pub alignment: u64,
}

impl Footprint {
    /// A struct before its first member.
    pub const EMPTY: Self = Self::scalar(0);

    pub const fn scalar(bytes: u64) -> Self {
        Self { size: bytes, extent: bytes, alignment: if bytes == 0 { 1 } else { bytes } }
    }

    /// An array of these.
    pub fn array(self, length: u64, stride: u64) -> Self {
        let last = length.checked_sub(1).map(|last| last.saturating_mul(stride));
        let extent = last.map_or(0, |last| last.saturating_add(self.extent));
        Self { size: length.saturating_mul(stride), extent, alignment: self.alignment }
    }

    /// A vector of these. One of three takes the room of four, and is aligned to all of that.
    pub fn vector(self, length: u64, stride: u64) -> Self {
        let whole = Self::scalar(length.next_power_of_two().saturating_mul(self.size));
        Self { extent: self.array(length, stride).extent, ..whole }
    }

    /// Adds a member to a struct, and returns its offset: the `stated` one, or else the next that suits it.
    pub fn add_member(&mut self, member: Self, stated: Option<u64>, is_packed: bool) -> u64 {
        let alignment = if is_packed { 1 } else { member.alignment };
        let offset = stated.unwrap_or(round_up(self.size, alignment));
        self.size = self.size.max(offset.saturating_add(member.size));
        self.extent = self.extent.max(offset.saturating_add(member.extent));
        self.alignment = self.alignment.max(alignment);
        offset
    }

    /// A struct with the padding after its last member.
    pub fn padded(self) -> Self {
        Self { size: round_up(self.size, self.alignment), ..self }
    }
}

/// The next multiple of `alignment`, or the greatest number if there is none.
pub fn round_up(size: u64, alignment: u64) -> u64 {
    size.checked_next_multiple_of(alignment).unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::Footprint;

    #[test]
    fn a_vector_of_three_is_aligned_like_one_of_four() {
        // struct { char a; float3 b; short c[3]; }
        let members =
            [Footprint::scalar(1), Footprint::scalar(4).vector(3, 4), Footprint::scalar(2).array(3, 2)];
        let lay_out = |is_packed| {
            let mut whole = Footprint::EMPTY;
            (members.map(|member| whole.add_member(member, None, is_packed)), whole.padded())
        };
        assert_eq!(lay_out(false), ([0, 16, 32], Footprint { size: 48, extent: 38, alignment: 16 }));
        assert_eq!(lay_out(true), ([0, 1, 17], Footprint { size: 23, extent: 23, alignment: 1 }));
    }
}
