//! The Khronos SPIR-V grammar as static tables.
//!
//! An instruction, an enumerant and an extended instruction are all an [`Entry`] of some
//! [`Namespace`]. Code names them through open newtypes, such as [`Op::IAdd`] and
//! [`StorageClass::Function`], which also hold values that the grammar does not know.

#[macro_use]
mod macros;
mod entry;
pub mod hash;
mod kinds;
mod namespace;
mod opcodes;
mod version;

#[allow(non_upper_case_globals, non_camel_case_types)]
mod names {
    use crate::{Enumerant, Namespace};
    include!("generated/names.rs");
}

mod tables {
    use crate::entry::Quantifier::{Any, One, Optional};
    use crate::entry::{Entry, OperandSpec, Run, Yields, entry, operand};
    use crate::{Capability, Category, Extension, OpClass, OperandKind as K, Version};
    include!("generated/tables.rs");
}

pub use entry::{Entry, OperandSpec, Quantifier, Yields};
pub use kinds::{Category, generator, is_non_semantic_import};
pub use names::*;
pub use namespace::{Enumerant, Namespace, bits_of};
pub use opcodes::{
    class_of, is_constant, is_extended, is_spec_constant, is_terminator, is_type, is_variable,
};
pub use version::Version;
