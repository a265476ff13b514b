//! Constant-time lookup of entries, by value and by name.

use std::fmt;
use std::ops::Range;

use crate::{Category, Entry, OperandKind, hash, tables};

/// A set of entries with distinct values: the opcodes, one operand kind, or one extended set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Namespace(pub(crate) u16);

impl Namespace {
    pub const OPCODES: Self = Self(0);

    #[inline]
    fn range(self) -> Range<usize> {
        let at = usize::from(self.0);
        tables::NAMESPACE_STARTS[at].into()..tables::NAMESPACE_STARTS[at + 1].into()
    }

    /// Every entry, in the grammar's order.
    pub fn entries(self) -> &'static [Entry] {
        &tables::ENTRIES[self.range()]
    }

    /// The entry with this value. For a mask, that is one bit or zero.
    #[inline]
    pub fn get(self, value: u32) -> Option<&'static Entry> {
        if self == Self::OPCODES {
            let number = *tables::BY_OPCODE.get(value as usize)?;
            return tables::ENTRIES.get(usize::from(number).wrapping_sub(1));
        }
        probe(&tables::BY_VALUE, hash::value_slot(self.0, value))
            .find(|index| tables::ENTRIES[*index].value == value && self.range().contains(index))
            .map(|index| &tables::ENTRIES[index])
    }

    /// The entry with this name or alias.
    #[inline]
    pub fn named(self, name: &str) -> Option<&'static Entry> {
        self.named_bytes(name.as_bytes())
    }

    /// [`Self::named`] for a lexer that works on bytes.
    #[inline]
    pub fn named_bytes(self, name: &[u8]) -> Option<&'static Entry> {
        probe(&tables::BY_NAME, hash::name_slot(self.0, name))
            .map(|index| tables::SPELLINGS[index])
            .find(|&(spelling, index)| {
                self.range().contains(&index.into()) && spelling.text().as_bytes() == name
            })
            .map(|(_, index)| &tables::ENTRIES[usize::from(index)])
    }

    /// Every name and alias, with its entry.
    pub fn spellings(self) -> impl Iterator<Item = (&'static str, &'static Entry)> {
        let own = tables::SPELLINGS.iter().filter(move |(_, index)| self.range().contains(&(*index).into()));
        own.map(|&(spelling, index)| (spelling.text(), &tables::ENTRIES[usize::from(index)]))
    }

    /// The operand kind whose enumerants these are.
    pub fn operand_kind(self) -> Option<OperandKind> {
        OperandKind::ALL.get(usize::from(self.0).checked_sub(1)?).copied()
    }

    /// Writes a value's name, a mask's names joined by `|`, or the number if there is no name.
    pub fn spell(self, value: u32, out: &mut dyn fmt::Write) -> fmt::Result {
        if let Some(entry) = self.get(value) {
            return out.write_str(entry.name());
        }
        if value.count_ones() < 2 || self.operand_kind().map(OperandKind::category) != Some(Category::BitEnum)
        {
            return write!(out, "{value}");
        }
        for (index, bit) in bits_of(value).enumerate() {
            out.write_str(if index == 0 { "" } else { "|" })?;
            self.spell(bit, out)?;
        }
        Ok(())
    }
}

/// The indices in an open-addressed table from `slot` to the next empty slot.
#[inline]
fn probe(table: &'static [u16; hash::SLOTS], slot: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(slot), |&slot| Some(hash::next_slot(slot)))
        .map_while(|slot| usize::from(table[slot]).checked_sub(1))
}

/// Each set bit of a mask, lowest first: the order in which their parameters follow.
#[inline]
pub fn bits_of(mut mask: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = mask & mask.wrapping_neg();
        mask ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

/// What the open newtypes have in common.
pub trait Enumerant: Copy + From<u32> + Into<u32> {
    const NAMESPACE: Namespace;

    /// What the grammar says of this value.
    #[inline]
    fn entry(self) -> Option<&'static Entry> {
        Self::NAMESPACE.get(self.into())
    }

    #[inline]
    fn from_name(name: &str) -> Option<Self> {
        Self::NAMESPACE.named(name).map(|entry| entry.value.into())
    }
}

#[cfg(test)]
mod tests {
    use crate::*;

    #[test]
    fn every_entry_is_found_by_value_and_by_each_spelling() {
        let kinds = OperandKind::ALL.iter().map(|kind| kind.namespace());
        let sets = ExtInstSet::ALL.iter().map(|set| set.namespace());
        for namespace in kinds.chain(sets).chain([Namespace::OPCODES]) {
            for (name, entry) in namespace.spellings() {
                assert_eq!(namespace.named(name).map(Entry::name), Some(entry.name()));
                assert_eq!(namespace.get(entry.value).map(|found| found.value), Some(entry.value));
            }
        }
    }

    #[test]
    fn values_print_as_names_where_they_have_one() {
        assert_eq!(Op::IAdd.to_string(), "OpIAdd");
        assert_eq!(Dim::from_name("2D"), Some(Dim::Dim2D));
        assert_eq!((MemoryAccess::Aligned | MemoryAccess::Volatile).to_string(), "Volatile|Aligned");
        assert_eq!(StorageClass(999).to_string(), "999");
        assert_eq!(StorageClass::from_name("Shader"), None);
    }
}
