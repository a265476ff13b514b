//! Region IR in the SPIR-V dialect, to and from the flat module.
//!
//! Both directions read the same conventions: `fields` says where an op keeps each operand of its
//! instruction, `debug` how names and lines ride in locations, and `blocks` which structs get a
//! `Block` decoration that the text leaves out.

mod blocks;
mod debug;
mod export;
mod fields;
mod import;

pub use export::{ExportOptions, SourceFile, export, export_words};
pub use import::import;
