//! The named values and blocks of one function.
//!
//! The table of a huge function outgrows the processor's cache, so it is visited as seldom as can be. A name
//! gets its entry at its first mention, so that a use before the definition need not be looked up again. New
//! entries go into the table a batch at a time, so that their cache misses overlap.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::Value;

const BATCH: usize = 16;

/// A name that has been mentioned, and perhaps defined.
#[derive(Clone, Copy)]
pub(super) struct Name(u32);

#[derive(Clone)]
struct Entry<'a> {
    text: Cow<'a, [u8]>,
    hash: u32,
    /// [`Value::NONE`] until the name is defined.
    value: Value,
}

#[derive(Clone, Default)]
pub(super) struct Names<'a> {
    /// In the order of their first mention. Most uses are of the last few.
    entries: Vec<Entry<'a>>,
    /// The hash and the position of each entry before the current batch.
    table: HashTable<(u32, Name)>,
    hasher: RandomState,
}

/// The table takes bits from both ends of a hash.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<'a> Names<'a> {
    pub fn mention(&mut self, text: Cow<'a, [u8]>) -> Name {
        let hash = self.hasher.hash_one(&*text) as u32;
        if let Some(name) = self.find(hash, &text) {
            return name;
        }
        if self.entries.len() - self.table.len() == BATCH {
            for at in self.table.len()..self.entries.len() {
                let hash = self.entries[at].hash;
                self.table.insert_unique(widen(hash), (hash, Name(at as u32)), |&(hash, _)| widen(hash));
            }
        }
        self.entries.push(Entry { text, hash, value: Value::NONE });
        Name(self.entries.len() as u32 - 1)
    }

    fn find(&self, hash: u32, text: &[u8]) -> Option<Name> {
        let batch = &self.entries[self.table.len()..];
        if let Some(at) = batch.iter().rposition(|entry| entry.hash == hash && *entry.text == *text) {
            return Some(Name((self.table.len() + at) as u32));
        }
        let is_it =
            |&(other, name): &(u32, Name)| other == hash && *self.entries[name.0 as usize].text == *text;
        self.table.find(widen(hash), is_it).map(|&(_, name)| name)
    }

    pub fn value(&self, name: Name) -> Option<Value> {
        Some(self.entries[name.0 as usize].value).filter(|&value| value != Value::NONE)
    }

    /// Returns whether the name had no value yet.
    pub fn define(&mut self, text: Cow<'a, [u8]>, value: Value) -> bool {
        let name = self.mention(text);
        std::mem::replace(&mut self.entries[name.0 as usize].value, value) == Value::NONE
    }

    pub fn clear(&mut self) {
        // Clearing the table would take time in proportion to the largest function so far.
        self.table = HashTable::new();
        self.entries.clear();
    }
}
