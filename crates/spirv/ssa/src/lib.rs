//! The form of a SPIR-V module that can be changed.
//!
//! A [`Module`] is [read](Module::read) from a flat one and [written](Module::write) back. In between:
//!
//! - Handles stand in for ids, which are dealt only when the module is written.
//! - Everything outside a function's body is a [`Global`]. Types and constants are interned.
//! - Each [`Function`] has an arena of its own, so that [functions change in parallel](Module::map_functions).
//! - An [`Instruction`] carries its decorations, names and source line as [`Notes`].
//! - A merge or continue target is a field of its header block.

mod build;
mod effects;
mod flow;
mod fold;
mod footprint;
mod function;
mod globals;
mod handles;
mod instruction;
mod make;
mod merge_equal;
mod module;
mod notes;
mod read;
mod show;
mod types;
mod write;

pub use build::Builder;
pub use effects::Effects;
pub use flow::{Flow, Uses};
pub use footprint::{Footprint, round_up};
pub use function::{BlockData, Function, Merge};
pub use globals::Globals;
pub use handles::{Block, Global, Inst, Operand, Type, Value};
pub use instruction::{Attached, Instruction};
pub use module::{EntryPoint, Module};
pub use notes::{Note, Notes, SourceLine, string_of, string_operands};
pub use spiracle_evaluate as evaluate;
