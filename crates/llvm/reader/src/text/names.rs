//! The named values of one function.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::Value;

/// A map whose table holds only hashes and positions, so that a huge function's still fits in the cache.
/// The names lie in the order of their definition, and most uses are of the last few.
#[derive(Clone, Default)]
pub(super) struct Names<'a> {
    table: HashTable<(u32, u32)>,
    entries: Vec<(Cow<'a, [u8]>, Value)>,
    hasher: RandomState,
}

/// The table takes bits from both ends of a hash.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<'a> Names<'a> {
    fn find(&self, hash: u32, name: &[u8]) -> Option<Value> {
        let &(_, at) = self
            .table
            .find(widen(hash), |&(other, at)| other == hash && *self.entries[at as usize].0 == *name)?;
        Some(self.entries[at as usize].1)
    }

    pub fn get(&self, name: &[u8]) -> Option<Value> {
        self.find(self.hasher.hash_one(name) as u32, name)
    }

    /// Returns whether the name is new.
    pub fn define(&mut self, name: Cow<'a, [u8]>, value: Value) -> bool {
        let hash = self.hasher.hash_one(&*name) as u32;
        let is_new = self.find(hash, &name).is_none();
        if is_new {
            self.table.insert_unique(widen(hash), (hash, self.entries.len() as u32), |entry| widen(entry.0));
            self.entries.push((name, value));
        }
        is_new
    }

    pub fn clear(&mut self) {
        // Clearing the table would take time in proportion to the largest function so far.
        self.table = HashTable::new();
        self.entries.clear();
    }
}
