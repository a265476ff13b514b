//! Interning: equal things get equal handles, so comparing and hashing them is one word's work.
//!
//! While threads work side by side, each has a fork of the table, and locks the one that they share only
//! for what it has not seen yet. Which thread is first decides a handle's number, so no output may depend
//! on that number.

use std::hash::{BuildHasher, Hash};
use std::ops::Index;
use std::sync::{Arc, Mutex, PoisonError};

use cranelift_entity::{EntityRef, entity_impl};
use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::Ir;

/// An interned string.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(u32);
entity_impl!(Name, "name");

pub(crate) struct Interner<H, T: ?Sized> {
    /// By handle. A fork lacks those that only other forks have asked for.
    items: Vec<Option<Arc<T>>>,
    /// The hash is kept beside the handle so that growing never hashes an item again.
    table: HashTable<(u32, H)>,
    /// Of a fork, the table that deals the handles.
    shared: Option<Arc<Mutex<Self>>>,
}

impl<H, T: ?Sized> Default for Interner<H, T> {
    fn default() -> Self {
        Self { items: Vec::new(), table: HashTable::new(), shared: None }
    }
}

impl<H: Clone, T: ?Sized> Clone for Interner<H, T> {
    fn clone(&self) -> Self {
        Self { items: self.items.clone(), table: self.table.clone(), shared: self.shared.clone() }
    }
}

fn short_hash(key: impl Hash) -> u32 {
    FixedState::default().hash_one(key) as u32
}

/// The table reads both the low and the high bits of a hash.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<H: EntityRef, T: PartialEq + ?Sized> Interner<H, T> {
    /// The handle of the item that matches, or else the hash to [`Self::insert`] it under.
    #[inline]
    pub fn find(&self, key: impl Hash, is_match: impl Fn(&T) -> bool) -> Result<H, u32> {
        let hash = short_hash(key);
        self.find_hashed(hash, is_match).ok_or(hash)
    }

    #[inline]
    fn find_hashed(&self, hash: u32, is_match: impl Fn(&T) -> bool) -> Option<H> {
        let found = self.table.find(widen(hash), |&(other, handle)| other == hash && is_match(&self[handle]));
        found.map(|entry| entry.1)
    }

    /// Adds an item that [`Self::find`] missed, under the hash that it returned.
    pub fn insert(&mut self, hash: u32, item: Arc<T>) -> H {
        let handle = match &self.shared {
            None => H::new(self.items.len()),
            Some(shared) => {
                let mut shared = shared.lock().unwrap_or_else(PoisonError::into_inner);
                let known = shared.find_hashed(hash, |other| *other == *item);
                known.unwrap_or_else(|| shared.insert(hash, item.clone()))
            }
        };
        self.items.resize(self.items.len().max(handle.index() + 1), None);
        self.items[handle.index()] = Some(item);
        self.table.insert_unique(widen(hash), (hash, handle), |entry| widen(entry.0));
        handle
    }

    #[inline]
    pub fn intern(&mut self, item: T) -> H
    where
        T: Hash + Sized,
    {
        self.find(&item, |other| *other == item).unwrap_or_else(|hash| self.insert(hash, item.into()))
    }

    pub fn iter(&self) -> impl Iterator<Item = (H, &T)> {
        self.items.iter().enumerate().filter_map(|(index, item)| Some((H::new(index), item.as_deref()?)))
    }

    /// Makes this and all its clones into forks.
    pub fn start_sharing(&mut self) {
        self.shared = Some(Arc::new(Mutex::new(self.clone())));
    }

    /// Learns all that the forks have added.
    pub fn stop_sharing(&mut self) {
        if let Some(shared) = self.shared.take() {
            *self = std::mem::take(&mut shared.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }
}

impl<H: EntityRef, T: ?Sized> Index<H> for Interner<H, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, handle: H) -> &T {
        self.items[handle.index()].as_deref().expect("a fork uses only the handles that it has seen")
    }
}

impl Ir {
    pub fn name(&mut self, text: &str) -> Name {
        let names = &mut self.context.names;
        names.find(text, |other| other == text).unwrap_or_else(|hash| names.insert(hash, text.into()))
    }

    #[inline]
    pub fn text(&self, name: Name) -> &str {
        &self.context.names[name]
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
