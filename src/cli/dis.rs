//! `spiracle dis`.

use std::path::PathBuf;

use anstream::{AutoStream, ColorChoice};
use spiracle::{DisassembleOptions, Input};

use crate::report::Reporter;
use crate::{Outcome, files};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  spiracle dis --nested-indent --comment shader.spv")]
pub struct Arguments {
    /// The binary or a hexadecimal dump of one, or `-` for standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// Where to write the text, or `-` for standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Colour standard output even if it is not a terminal
    #[arg(long, overrides_with = "no_color")]
    color: bool,
    /// Never use colour
    #[arg(long)]
    no_color: bool,
    /// Do not line up the opcodes
    #[arg(long)]
    no_indent: bool,
    /// Leave out the comments that show the header
    #[arg(long)]
    no_header: bool,
    /// Show ids as numbers, not friendly names
    #[arg(long)]
    raw_id: bool,
    /// Indent blocks by their depth in structured control flow
    #[arg(long)]
    nested_indent: bool,
    /// Print blocks in the order of structured control flow
    #[arg(long)]
    reorder_blocks: bool,
    /// Show each instruction's byte offset
    #[arg(long)]
    offsets: bool,
    /// Add section headings, and show decorations beside what they decorate
    #[arg(long)]
    comment: bool,
    /// Print unknown instructions as OpUnknown instead of failing
    #[arg(long)]
    handle_unknown_opcodes: bool,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let bytes = files::read(&self.input)?;
        let input = Input::new(&bytes);
        let mut options = DisassembleOptions::default();
        options.raw_ids = self.raw_id;
        options.no_header = self.no_header;
        options.no_indent = self.no_indent;
        options.nested_indent = self.nested_indent;
        options.reorder_blocks = self.reorder_blocks;
        options.offsets = self.offsets;
        options.comments = self.comment;
        options.unknown_opcodes = self.handle_unknown_opcodes;
        options.colour = files::is_standard_stream(&self.output)
            && !self.no_color
            && (self.color || AutoStream::choice(&std::io::stdout()) != ColorChoice::Never);
        files::write_streamed(&self.output, |sink| {
            Reporter::new(&self.input, &input).check(spiracle::disassemble_into(&input, &options, sink))
        })
    }
}
