//! The one account of how far a module has expanded, from reading it to legalizing it.

use spiracle_support::limits::LLVM_EXPANSION;

/// Counts the items that a module holds though its input does not spell them out: lanes, words, bytes,
/// instructions and operands. Each takes a few bytes and a few nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    limit: u64,
    spent: u64,
}

impl Default for Budget {
    fn default() -> Self {
        Self { limit: LLVM_EXPANSION, spent: 0 }
    }
}

impl Budget {
    /// Up to this many items are as much as any line or record of the input may cost.
    const FREE: u64 = 16;

    /// Records the items, for a later [`Self::check`] to judge.
    #[inline]
    pub fn spend(&mut self, items: u64) {
        self.spent = self.spent.saturating_add(items);
    }

    /// Records what one line or record expands to, if that is more than usual.
    #[inline]
    pub fn spend_excess(&mut self, items: u64) {
        self.spend(items.saturating_sub(Self::FREE));
    }

    /// Fails unless `more` items would still be within the limit.
    #[inline]
    pub fn check(self, more: u64) -> Result<(), String> {
        if self.spent.saturating_add(more) > self.limit { Err(exceeded()) } else { Ok(()) }
    }

    /// An equal part of what is left, for one of `parts` threads.
    #[must_use]
    pub fn share(self, parts: usize) -> Self {
        Self { limit: self.limit.saturating_sub(self.spent) / parts as u64, spent: 0 }
    }

    /// Records what was spent from a share.
    pub(crate) fn settle(&mut self, share: Self) {
        self.spend(share.spent);
    }
}

#[cold]
fn exceeded() -> String {
    format!("the module expands past the limit of {LLVM_EXPANSION} lanes, bytes, instructions and operands")
}
