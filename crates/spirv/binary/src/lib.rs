//! The flat SPIR-V module: its words as they are in the file, with an index over them.
//!
//! It keeps ids, order, unknown opcodes and invalid input, which is what a validator and a
//! disassembler need. Both front ends write one through the [`Builder`].

mod builder;
mod instruction;
mod module;
pub mod operands;
mod renumber;
mod section;
mod stream;

pub use builder::Builder;
pub use instruction::{Id, Instruction, InstructionIndex, decode_string, encode_string};
pub use module::{BOUND_WORD, GENERATOR, HEADER_WORDS, Header, MAGIC, Module};
pub use section::Section;
pub use stream::{Origin, Pending, Stream};
