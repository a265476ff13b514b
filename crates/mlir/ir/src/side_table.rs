//! Something about each operation, value or block of one function after another.

use std::marker::PhantomData;

use cranelift_entity::EntityRef;

use crate::arenas::{MOST_ARENAS, split};

const PAGE: usize = 1 << 10;
const NO_PAGE: u32 = u32::MAX;
/// So many pages stay in the processor's cache.
const FEW_PAGES: usize = 8;

/// The first pages of all arenas get the first numbers, so that a small input needs no long list of pages.
#[inline(always)]
fn page_of(handle: impl EntityRef) -> usize {
    let (arena, index) = split(handle);
    index / PAGE * (MOST_ARENAS + 1) + arena
}

/// An entry is the default until it is set. Only the pages that have entries take memory.
pub struct SideTable<K, T> {
    /// By page of handles, where its entries start.
    starts: Vec<u32>,
    entries: Vec<T>,
    /// The pages that have entries.
    pages: Vec<usize>,
    handle: PhantomData<K>,
}

impl<K, T> Default for SideTable<K, T> {
    fn default() -> Self {
        Self { starts: Vec::new(), entries: Vec::new(), pages: Vec::new(), handle: PhantomData }
    }
}

impl<K: EntityRef, T: Copy + Default> SideTable<K, T> {
    #[inline(always)]
    pub fn get(&self, handle: K) -> T {
        match self.starts.get(page_of(handle)) {
            Some(&start) if start != NO_PAGE => self.entries[start as usize + handle.index() % PAGE],
            _ => T::default(),
        }
    }

    #[inline(always)]
    pub fn at(&mut self, handle: K) -> &mut T {
        let page = page_of(handle);
        let start = self.starts.get(page).copied().filter(|&start| start != NO_PAGE);
        let start = start.unwrap_or_else(|| self.add_page(page));
        &mut self.entries[start as usize + handle.index() % PAGE]
    }

    /// Says that no entry so far will be read again, so that their memory may be reused.
    pub fn start_over(&mut self) {
        if self.pages.len() > FEW_PAGES {
            self.pages.drain(..).for_each(|page| self.starts[page] = NO_PAGE);
            self.entries.clear();
        }
    }

    #[cold]
    fn add_page(&mut self, page: usize) -> u32 {
        let start = self.entries.len();
        self.entries.resize(start + PAGE, T::default());
        self.starts.resize(self.starts.len().max(page + 1), NO_PAGE);
        self.starts[page] = start as u32;
        self.pages.push(page);
        start as u32
    }
}
