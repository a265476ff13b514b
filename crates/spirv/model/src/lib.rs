//! Answers questions about a flat module: its types, constants, decorations, buffer layout, entry
//! points, control flow and requirements.
//!
//! A [`Model`] is built in one sweep and never changes. Every query is total, so a module need not be
//! valid: the validator itself asks the model before it has checked anything.

mod bit_set;
mod cfg;
mod constructs;
mod decorations;
mod index;
pub mod layout;
mod model;
mod names;
pub mod requirements;
mod stages;
mod types;
mod uses;
pub mod want;
mod workgroup_size;

pub use cfg::{Block, Cfg};
pub use constructs::{Construct, ConstructKind, Constructs};
pub use decorations::{Decorated, Decorations};
pub use model::{Def, EntryPoint, Function, Model, Role};
pub use names::DebugNames;
pub use stages::Stages;
pub use types::{ByType, Holds, Ty, TypeInfo};
pub use workgroup_size::Extent;
