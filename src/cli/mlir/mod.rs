//! What `opt` and `translate` share: MLIR's flags, split inputs and expected diagnostics.

mod expectations;

use std::ops::Range;
use std::path::PathBuf;

use spiracle::{Diagnostic, Input};
use spiracle_dialect::ReadOptions;
use spiracle_ir::print::{self, Locations, Sink};
use spiracle_ir::{Ir, Op};

use crate::report::Reporter;
use crate::{Outcome, Stop, files};

const SPLIT_MARKER: &str = "// -----";

#[derive(clap::Args)]
pub struct Flags {
    /// The input, or `-` for standard input
    #[arg(default_value = "-")]
    pub input: PathBuf,
    /// Where to write the result, or `-` for standard output
    #[arg(short, default_value = "-", value_name = "FILE")]
    pub output: PathBuf,
    /// Treat the parts between marker lines as separate inputs
    #[arg(long, value_name = "MARKER", num_args = 0..=1, require_equals = true, default_missing_value = SPLIT_MARKER)]
    split_input_file: Option<String>,
    /// Succeed if the diagnostics are exactly those that `expected-error` comments announce
    #[arg(long)]
    verify_diagnostics: bool,
    /// Take the one top-level op as it is, without a builtin.module around it
    #[arg(long)]
    no_implicit_module: bool,
    /// Accept ops of unknown dialects, in the generic form
    #[arg(long)]
    allow_unregistered_dialect: bool,
    /// Print every op in the generic form
    #[arg(long)]
    mlir_print_op_generic: bool,
    /// Print the location of every op
    #[arg(long)]
    mlir_print_debuginfo: bool,
    /// Print locations and affine maps in place, not as aliases
    #[arg(long)]
    mlir_print_local_scope: bool,
    /// Use one thread
    #[arg(long)]
    mlir_disable_threading: bool,
}

/// One part of the input, with an [`Ir`] of its own.
pub struct Part<'a> {
    pub ir: Ir,
    pub input: &'a Input<'a>,
    pub flags: &'a Flags,
    range: Range<usize>,
}

pub type Diagnosed<T> = Result<T, Vec<Diagnostic>>;

impl Part<'_> {
    /// Parses and verifies the part, and returns its top-level op.
    pub fn read(&mut self) -> Diagnosed<Op> {
        let options = ReadOptions {
            allows_unregistered: self.flags.allow_unregistered_dialect,
            has_no_implicit_module: self.flags.no_implicit_module,
        };
        spiracle_dialect::read(&mut self.ir, self.input.text(), self.range.clone(), options)
    }

    /// `locations` are those to print unless the flags ask for all.
    pub fn print(&self, op: Op, locations: Locations<'_>, sink: Sink<'_>) {
        let (flags, file) = (self.flags, &files::name(&self.flags.input));
        let all =
            Locations::All { file, text: self.input.text(), uses_aliases: !flags.mlir_print_local_scope };
        let options = print::Options {
            is_generic: flags.mlir_print_op_generic,
            is_local: flags.mlir_print_local_scope,
            locations: if flags.mlir_print_debuginfo { all } else { locations },
        };
        print::print(&self.ir, op, options, sink);
    }
}

impl Flags {
    /// Runs `job` on each part of the input, and writes the joined outputs if nothing unexpected went wrong.
    pub fn run(
        &self,
        input: &Input<'_>,
        job: impl FnMut(&mut Part<'_>, Sink<'_>) -> Diagnosed<()>,
    ) -> Outcome {
        files::write_streamed(&self.output, |sink| self.run_parts(input, job, sink))
    }

    fn run_parts(
        &self,
        input: &Input<'_>,
        mut job: impl FnMut(&mut Part<'_>, Sink<'_>) -> Diagnosed<()>,
        sink: Sink<'_>,
    ) -> Outcome {
        if self.mlir_disable_threading {
            // This fails only if threads were started already, and none were.
            let _ = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
        }
        let reporter = Reporter::new(&self.input, input);
        let mut has_failed = false;
        for (index, range) in self.parts(input.text()).into_iter().enumerate() {
            if index > 0 {
                sink(format!("{SPLIT_MARKER}\n").as_bytes());
            }
            let mut part = Part { ir: spiracle_dialect::new_ir(), input, flags: self, range };
            let mut diagnostics = job(&mut part, sink).err().unwrap_or_default();
            if self.verify_diagnostics {
                diagnostics =
                    expectations::mismatches(input.text(), part.range.clone(), reporter.lines(), diagnostics);
            }
            has_failed |= !diagnostics.is_empty() && reporter.check(Err::<(), _>(diagnostics)).is_err();
            if part.range.end == input.text().len() {
                // The process is about to end, which frees the arenas faster than dropping them.
                std::mem::forget(part);
            }
        }
        if has_failed { Err(Stop::BadInput) } else { Ok(()) }
    }

    fn parts(&self, text: &str) -> Vec<Range<usize>> {
        let marker = self.split_input_file.as_deref().filter(|marker| !marker.is_empty());
        let (mut parts, mut start) = (Vec::new(), 0);
        for (at, found) in marker.into_iter().flat_map(|marker| text.match_indices(marker)) {
            // A longer row of dashes is a comment, not a marker.
            if !text[at + found.len()..].starts_with('-') {
                parts.push(start..at);
                start = at + found.len();
            }
        }
        parts.push(start..text.len());
        parts
    }
}
