//! A table by id.

use spiracle_binary::{Id, Module};

/// It is made of pages, so that one with few entries takes little memory.
pub struct ById<T>(Vec<Option<Box<[Option<T>; PAGE]>>>);

const PAGE: usize = 64;

impl<T: Copy> ById<T> {
    pub fn new(module: &Module) -> Self {
        Self(vec![None; module.id_count().div_ceil(PAGE)])
    }

    #[inline]
    pub fn get(&self, id: Id) -> Option<T> {
        self.0.get(id.index() / PAGE)?.as_ref()?[id.index() % PAGE]
    }

    /// An id far past those that the module defines has no entry to set.
    #[inline]
    pub fn set(&mut self, id: Id, value: impl Into<Option<T>>) {
        if let Some(page) = self.0.get_mut(id.index() / PAGE) {
            page.get_or_insert_with(|| Box::new([None; PAGE]))[id.index() % PAGE] = value.into();
        }
    }
}
