//! The optimizer: a few strong passes on the SSA form.
//!
//! [`optimize`] runs them all. For less, a [`Target`] describes the module, and [`for_each_body`] or
//! [`Body::new`] gives each function's [`Body`], whose methods are the passes. They take control flow that is
//! structured or not, and a module need not be valid if its functions are in SSA form.
//!
//! No decision of any pass depends on debug information, so the code is the same with and without it.

mod body;
mod calls;
mod copy;
mod dead;
mod flags;
mod flow;
mod legalize;
mod loops;
mod memory;
mod pipeline;
mod rewrite;
mod steps;
mod target;
mod types;
mod values;
mod variables;

pub use body::Body;
pub use calls::PastLimit;
pub use dead::{Kept, remove_dead_functions, remove_dead_globals};
pub use pipeline::{Goal, for_each_body, inline, optimize};
pub use rewrite::{Aggregates, Rewrite, mark_volatile_accesses};
pub use steps::{Pass, Step};
pub use target::Target;
pub use variables::localize_privates;
