//! What every layer of Spiracle shares: diagnostics, limits, graphs and parallel loops.

mod diagnostic;
mod dominators;
mod frontiers;
mod graph;
pub mod limits;
mod loops;
#[cfg_attr(not(feature = "threads"), path = "serial.rs")]
pub mod parallel;
mod reach;
mod source;
pub mod suggest;
pub mod wording;

pub use diagnostic::{Diagnostic, ErrorKind, Note, Place, Severity};
pub use dominators::DominatorTree;
pub use frontiers::DominanceFrontiers;
pub use graph::Graph;
pub use loops::LoopForest;
pub use source::{LineIndex, Position, Span};

/// A hash map with a fast hasher. Its iteration order must never reach any output.
pub type HashMap<K, V> = hashbrown::HashMap<K, V, foldhash::fast::FixedState>;
/// A hash set with a fast hasher. Its iteration order must never reach any output.
pub type HashSet<T> = hashbrown::HashSet<T, foldhash::fast::FixedState>;
