//! A SPIR-V compiler toolkit in pure Rust.
//!
//! No function here prints, exits or panics: a problem comes back as [`Errors`].

#![warn(missing_docs)]

mod assembly;
mod compile;
mod errors;
mod input;
#[cfg(feature = "mlir")]
mod link;
#[cfg(feature = "llvm")]
mod llvm;
#[cfg(feature = "mlir")]
mod mlir;
#[cfg(feature = "mlir")]
mod optimize;
mod requirements;
mod validate;

pub use assembly::{
    AssembleOptions, DisassembleOptions, Disassembly, assemble, control_flow_graph, disassemble,
    disassemble_into,
};
pub use compile::{CompileOptions, Compiled, compile};
pub use errors::Errors;
pub use input::{Input, InputKind};
#[cfg(feature = "mlir")]
pub use link::{LinkError, LinkOptions, Linked, RenamedEntryPoint, link};
#[cfg(feature = "llvm")]
pub use llvm::{Extensions, LlvmOptions, compile_llvm};
#[cfg(feature = "mlir")]
pub use optimize::optimize;
pub use requirements::{Feature, Needed, Requirements, requirements};
pub use spiracle_rules::TargetEnv;
pub use spiracle_support::{Diagnostic, Note, Place, Position, Severity, Span};
pub use validate::{DescriptorLayout, Limits, ValidateOptions, validate, validate_words};
