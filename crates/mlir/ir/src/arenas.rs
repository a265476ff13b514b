//! The tables that hold operations, values, blocks and regions.
//!
//! A handle is the number of an arena and an index in it. A thread fills arenas of its own, so their
//! handles stay valid when the arenas join those of other threads, and joining copies nothing.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use cranelift_entity::EntityRef;

const INDEX_BITS: u32 = 24;
const CAPACITY: usize = 1 << INDEX_BITS;

/// The last number is left out, since its last handle stands for none.
pub(crate) const MOST_ARENAS: usize = (u32::MAX >> INDEX_BITS) as usize;

#[inline(always)]
pub(crate) fn split(handle: impl EntityRef) -> (usize, usize) {
    (handle.index() >> INDEX_BITS, handle.index() % CAPACITY)
}

pub(crate) struct Arenas<K, T> {
    /// By number. Those of other threads are empty here.
    all: Vec<Vec<T>>,
    /// The one that is being filled.
    current: usize,
    /// Of a fork, how many arenas are copies.
    inherited: usize,
    /// How many numbers this table and its forks have taken.
    taken: Arc<AtomicUsize>,
    handle: PhantomData<K>,
}

impl<K, T> Default for Arenas<K, T> {
    fn default() -> Self {
        Self {
            all: vec![Vec::new()],
            current: 0,
            inherited: 0,
            taken: Arc::new(1.into()),
            handle: PhantomData,
        }
    }
}

impl<K: EntityRef, T> Arenas<K, T> {
    pub fn len(&self) -> usize {
        self.all.iter().map(Vec::len).sum()
    }

    pub fn arena_count(&self) -> usize {
        self.all.len()
    }

    pub fn reserve(&mut self, additional: usize) {
        self.all[self.current].reserve(additional.min(CAPACITY));
    }

    /// The handle that the next item will have, and an arena that has room for `count` in a row.
    #[inline(always)]
    pub fn room_for(&mut self, count: usize) -> (K, &mut Vec<T>) {
        if self.all[self.current].len() + count >= CAPACITY {
            self.start_arena();
        }
        let arena = &mut self.all[self.current];
        (K::new(self.current << INDEX_BITS | arena.len()), arena)
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) -> K {
        let (handle, arena) = self.room_for(1);
        arena.push(item);
        handle
    }

    #[cold]
    fn start_arena(&mut self) {
        self.current = self.taken.fetch_add(1, Ordering::Relaxed);
        assert!(self.current < MOST_ARENAS, "the limit on the input's size keeps handles within 32 bits");
        self.all.resize_with(self.current + 1, Vec::new);
    }

    #[inline(always)]
    pub fn run(&self, first: K, count: usize) -> &[T] {
        let (arena, index) = split(first);
        &self.all[arena][index..index + count]
    }

    pub fn run_mut(&mut self, first: K, count: usize) -> &mut [T] {
        let (arena, index) = split(first);
        &mut self.all[arena][index..index + count]
    }

    /// A copy that puts new items in arenas of its own.
    pub fn fork(&self) -> Self
    where
        T: Clone,
    {
        let mut fork =
            Self { all: self.all.clone(), inherited: self.all.len(), taken: self.taken.clone(), ..*self };
        fork.start_arena();
        fork
    }

    /// Takes the arenas that `fork` has filled.
    pub fn join(&mut self, fork: Self) {
        for (number, arena) in fork.all.into_iter().enumerate().skip(fork.inherited) {
            self.all.resize_with(self.all.len().max(number + 1), Vec::new);
            if !arena.is_empty() {
                self.all[number] = arena;
            }
        }
    }
}

impl<K: EntityRef, T> Index<K> for Arenas<K, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, handle: K) -> &T {
        let (arena, index) = split(handle);
        &self.all[arena][index]
    }
}

impl<K: EntityRef, T> IndexMut<K> for Arenas<K, T> {
    #[inline(always)]
    fn index_mut(&mut self, handle: K) -> &mut T {
        let (arena, index) = split(handle);
        &mut self.all[arena][index]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Value;

    #[test]
    fn handles_outlive_a_full_arena_and_a_join() {
        let mut table = Arenas::<Value, u8>::default();
        let old = table.push(1);
        let (mut first, mut second) = (table.fork(), table.fork());
        first.room_for(0).1.resize(CAPACITY - 2, 0);
        let (run, arena) = first.room_for(3);
        arena.extend([2, 3, 4]);
        let other = second.push(5);
        assert_eq!(second[old], 1);

        table.join(first);
        table.join(second);
        let new = table.push(6);
        assert_eq!(table.run(run, 3), [2, 3, 4]);
        assert_eq!([old, other, new].map(|handle| table[handle]), [1, 5, 6]);
    }
}
