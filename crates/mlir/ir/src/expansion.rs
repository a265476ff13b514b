//! One budget for all that a short text can expand to: aliases as it is parsed, and splats as it is exported.

use std::fmt;
use std::sync::atomic::Ordering;

use spiracle_support::limits::MLIR_EXPANSION_BYTES;

use crate::Ir;

/// The budget is spent.
#[derive(Clone, Copy, Debug)]
pub struct Overspent;

impl fmt::Display for Overspent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limit = MLIR_EXPANSION_BYTES >> 20;
        write!(f, "written out, the aliases and splats of this input pass the limit of {limit} MiB")
    }
}

impl Ir {
    /// Takes `bytes` from the budget.
    pub fn expand_by(&self, bytes: usize) -> Result<(), Overspent> {
        let add = |spent: usize| spent.checked_add(bytes).filter(|&total| total <= MLIR_EXPANSION_BYTES);
        self.context
            .expansion
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, add)
            .map(drop)
            .map_err(|_| Overspent)
    }
}
