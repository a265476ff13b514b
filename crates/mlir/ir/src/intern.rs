//! Interning: equal things get equal handles, so comparing and hashing them is one word's work.

use std::hash::{BuildHasher, Hash};

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::Ir;

/// An interned string.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(u32);
entity_impl!(Name, "name");

pub(crate) struct Interner<H: EntityRef, T> {
    pub items: PrimaryMap<H, T>,
    /// The hash is kept beside the handle so that growing never hashes an item again.
    table: HashTable<(u32, H)>,
}

impl<H: EntityRef, T> Default for Interner<H, T> {
    fn default() -> Self {
        Self { items: PrimaryMap::new(), table: HashTable::new() }
    }
}

fn short_hash(key: impl Hash) -> u32 {
    FixedState::default().hash_one(key) as u32
}

/// The table reads both the low and the high bits of a hash.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<H: EntityRef, T> Interner<H, T> {
    #[inline]
    pub fn find(&self, key: impl Hash, is_match: impl Fn(&T) -> bool) -> Result<H, u32> {
        let hash = short_hash(key);
        let found =
            self.table.find(widen(hash), |&(other, handle)| other == hash && is_match(&self.items[handle]));
        found.map(|entry| entry.1).ok_or(hash)
    }

    /// Adds an item that [`Self::find`] missed, under the hash that it returned.
    pub fn insert(&mut self, hash: u32, item: T) -> H {
        let handle = self.items.push(item);
        self.table.insert_unique(widen(hash), (hash, handle), |entry| widen(entry.0));
        handle
    }

    #[inline]
    pub fn intern(&mut self, item: T) -> H
    where
        T: Hash + PartialEq,
    {
        self.find(&item, |other| *other == item).unwrap_or_else(|hash| self.insert(hash, item))
    }
}

impl Ir {
    pub fn name(&mut self, text: &str) -> Name {
        self.names
            .find(text, |other| **other == *text)
            .unwrap_or_else(|hash| self.names.insert(hash, text.into()))
    }

    #[inline]
    pub fn text(&self, name: Name) -> &str {
        &self.names.items[name]
    }
}

/// Lets a trait object be interned. Every hashable type has it.
pub trait Internable: std::any::Any + std::fmt::Debug + Send + Sync {
    fn hash_code(&self) -> u32;
    fn equals(&self, other: &dyn std::any::Any) -> bool;
}

impl<T: std::any::Any + std::fmt::Debug + Send + Sync + Hash + PartialEq> Internable for T {
    fn hash_code(&self) -> u32 {
        short_hash(self)
    }

    fn equals(&self, other: &dyn std::any::Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

macro_rules! compare_as_internable {
    ($object:ident) => {
        impl PartialEq for dyn $object {
            fn eq(&self, other: &Self) -> bool {
                self.equals(other)
            }
        }

        impl std::hash::Hash for dyn $object {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                state.write_u32(self.hash_code());
            }
        }
    };
}
pub(crate) use compare_as_internable;
