//! Deduces the version, capabilities, extensions and interfaces that a module needs.

mod complete;
mod explain;
mod memory;
mod needs;
mod operations;
mod shapes;

pub use complete::{Completion, Incomplete, Plan, complete, plan};
pub use explain::{Declaration, Explanation, Reason, explain};
pub use needs::{Need, needs, needs_so_far};
