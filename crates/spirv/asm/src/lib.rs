//! SPIR-V assembly text, in the syntax of `spirv-as` and `spirv-dis`.
//!
//! Both directions are driven by the grammar. Text is bytes here, because a literal string need not
//! be UTF-8 and must survive the round trip.

mod assemble;
mod assembler;
mod blocks;
mod disassemble;
mod float;
mod graphviz;
mod hex;
mod ids;
mod lexer;
mod names;
mod number;
mod parts;
mod print;

pub use assemble::{Assembled, AssemblyOptions, assemble, assemble_module, version_comment};
pub use disassemble::{Style, disassemble, disassemble_into};
pub use graphviz::control_flow_graph;
pub use hex::read_hex_dump;
pub use names::Names;
pub use number::parse_number;
pub use print::instruction_text;
