//! Rules of SPIR-V that do not depend on how a module is stored.
//!
//! Everything here is a pure function over plain values. The binary layer and the dialect each
//! choose which rules apply, and word the violations.

pub mod clspv;
mod extensions;
mod features;
pub mod instructions;
pub mod memory_access;
mod requirement;
mod solve;
mod target_env;
pub mod types;

pub use features::Features;
pub use requirement::Requirement;
pub use solve::{Allowance, Unmet, solve};
pub use target_env::{Api, TargetEnv, UnknownTargetEnv};
