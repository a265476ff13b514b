//! The `target datalayout` string: how the front end took types to lie in memory.

use std::collections::BTreeMap;

/// The width and the alignment of the pointers into one address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerLayout {
    pub bits: u32,
    pub align: u32,
}

/// Alignments are in bytes, and are those that the ABI requires, not those that it prefers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    pub is_big_endian: bool,
    /// The least alignment of a struct that is not packed.
    pub struct_align: u32,
    /// Alignments by width.
    integers: BTreeMap<u32, u32>,
    floats: BTreeMap<u32, u32>,
    vectors: BTreeMap<u32, u32>,
    pointers: BTreeMap<u32, PointerLayout>,
    /// Address spaces by name. `A` is that of an `alloca`, `G` of variables and `P` of functions.
    spaces: BTreeMap<String, u32>,
}

/// The smallest power of two that holds `bits` bits, in bytes.
fn natural_align(bits: u32) -> u32 {
    bits.div_ceil(8).next_power_of_two()
}

impl DataLayout {
    /// What LLVM assumes of everything that a string leaves out.
    fn defaults() -> Self {
        Self {
            is_big_endian: false,
            struct_align: 1,
            integers: [(8, 1), (16, 2), (32, 4), (64, 4)].into(),
            floats: BTreeMap::new(),
            vectors: BTreeMap::new(),
            pointers: [(0, PointerLayout { bits: 64, align: 8 })].into(),
            spaces: ["A", "G", "P"].map(|name| (name.to_owned(), 0)).into(),
        }
    }

    /// The layout of the SPIR and SPIR-V targets, which is OpenCL C's.
    pub fn opencl(pointer_bits: u32) -> Self {
        let mut layout = Self::defaults();
        layout.integers.insert(64, 8);
        layout.pointers.insert(0, PointerLayout { bits: pointer_bits, align: pointer_bits / 8 });
        layout
    }

    /// An empty string states no layout.
    pub(crate) fn parse(text: &str) -> Result<Option<Self>, String> {
        if text.is_empty() {
            return Ok(None);
        }
        let mut layout = Self::defaults();
        for item in text.split('-') {
            layout.add(item).ok_or_else(|| format!("`{item}` in the data layout is malformed"))?;
        }
        Ok(Some(layout))
    }

    fn add(&mut self, item: &str) -> Option<()> {
        let (letter, rest) = item.split_at_checked(1)?;
        let mut fields = rest.split(':');
        let subject = fields.next()?;
        let mut number = || fields.next()?.parse::<u32>().ok();
        let bytes = |bits: u32| (bits.is_power_of_two() && (8..1 << 16).contains(&bits)).then_some(bits / 8);
        match letter {
            "e" | "E" => self.is_big_endian = letter == "E",
            "i" => _ = self.integers.insert(subject.parse().ok()?, bytes(number()?)?),
            "f" => _ = self.floats.insert(subject.parse().ok()?, bytes(number()?)?),
            "v" => _ = self.vectors.insert(subject.parse().ok()?, bytes(number()?)?),
            "a" => self.struct_align = bytes(number()?.max(8))?,
            "A" | "G" | "P" => _ = self.spaces.insert(letter.to_owned(), subject.parse().ok()?),
            "p" => {
                let space = self.named_space(subject.trim_start_matches(['u', 'e']))?;
                self.pointers.insert(space, PointerLayout { bits: number()?, align: bytes(number()?)? });
            }
            // The stack, function pointers, mangling and native widths move no byte.
            "S" | "s" | "F" | "m" | "n" => {}
            _ => return None,
        }
        Some(())
    }

    /// `3`, `3(name)`, or nothing for address space 0.
    fn named_space(&mut self, text: &str) -> Option<u32> {
        let (number, name) = text.split_once('(').unwrap_or((text, ""));
        let space = if number.is_empty() { 0 } else { number.parse().ok()? };
        if !name.is_empty() {
            self.spaces.insert(name.strip_suffix(')')?.to_owned(), space);
        }
        Some(space)
    }

    pub(crate) fn space(&self, name: &str) -> Option<u32> {
        self.spaces.get(name).copied()
    }

    /// That of the narrowest listed integer that is wide enough, or else of the widest.
    pub fn integer_align(&self, bits: u32) -> u32 {
        self.integers.range(bits..).next().or(self.integers.last_key_value()).map_or(1, |(_, &align)| align)
    }

    pub fn float_align(&self, bits: u32) -> u32 {
        self.floats.get(&bits).copied().unwrap_or(natural_align(bits))
    }

    /// `bits` is the width of all lanes together.
    pub fn vector_align(&self, bits: u32) -> u32 {
        self.vectors.get(&bits).copied().unwrap_or(natural_align(bits))
    }

    pub fn pointer(&self, space: u32) -> PointerLayout {
        self.pointers.get(&space).copied().unwrap_or(self.pointers[&0])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_listed_follows_the_rules_of_llvm() {
        let layout = DataLayout::parse("e-m:e-p:32:32-pu3(shared):16:16:32-i128:128-v96:32-a:0:32-n8:16-A5");
        let layout = layout.unwrap().unwrap();
        assert_eq!([1, 24, 64, 65, 256].map(|bits| layout.integer_align(bits)), [1, 4, 4, 16, 16]);
        assert_eq!([24, 96, 192].map(|bits| layout.vector_align(bits)), [4, 4, 32]);
        assert_eq!([0, 1, 3].map(|space| layout.pointer(space).bits), [32, 32, 16]);
        assert_eq!(
            ["A", "G", "shared", "other"].map(|it| layout.space(it)),
            [Some(5), Some(0), Some(3), None]
        );
    }

    #[test]
    fn a_malformed_item_is_named() {
        for item in ["i64:48", "p:64", "x", "v:8", "Ax"] {
            assert!(DataLayout::parse(&format!("e-{item}")).unwrap_err().contains(item));
        }
    }
}
