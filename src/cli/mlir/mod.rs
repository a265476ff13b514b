//! What `opt` and `translate` share: MLIR's flags, split inputs and expected diagnostics.

mod expectations;
mod script_flags;

use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;

use expectations::Strictness;
pub use script_flags::with_optional_value;
use spiracle::{Errors, Input, MlirLocations, MlirModule, MlirOptions};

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
    /// The line between the outputs of those parts
    #[arg(long, value_name = "MARKER", default_value = SPLIT_MARKER)]
    output_split_marker: String,
    /// Succeed if the diagnostics are exactly those that `expected-error` comments announce
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    verify_diagnostics: Option<Strictness>,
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
    #[command(flatten)]
    _ignored: crate::ignored::Ignored<script_flags::MlirFlags>,
}

/// Where a job's output goes. Whoever made it sees the errors of writing.
pub type Sink<'a> = &'a mut (dyn FnMut(&[u8]) + Send);

pub fn print(module: &MlirModule<'_>, sink: Sink<'_>) {
    struct Writer<'a>(Sink<'a>);

    impl Write for Writer<'_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            (self.0)(bytes);
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    module.write_to(&mut Writer(sink)).expect("a sink takes everything");
}

impl Flags {
    /// `locations` are those to print unless the flags ask for all.
    pub fn options(&self, locations: MlirLocations) -> MlirOptions {
        let mut options = MlirOptions::default();
        options.allow_unregistered_dialect = self.allow_unregistered_dialect;
        options.no_implicit_module = self.no_implicit_module;
        options.print_op_generic = self.mlir_print_op_generic;
        options.print_local_scope = self.mlir_print_local_scope;
        options.print_locations = if self.mlir_print_debuginfo { MlirLocations::All } else { locations };
        options.file_name = files::name(&self.input).into_owned();
        options
    }

    pub fn read_input(&self) -> Outcome<files::Contents> {
        if self.mlir_disable_threading {
            crate::threads::forbid();
        }
        files::read_for_ir(&self.input)
    }

    /// Drops a module, unless the process is about to end, which frees it faster.
    pub fn discard(&self, module: MlirModule<'_>) {
        if self.split_input_file.is_none() {
            std::mem::forget(module);
        }
    }

    /// Runs `job` on each part of the input, and writes the joined outputs if nothing unexpected went wrong.
    pub fn run(
        &self,
        input: &Input<'_>,
        job: impl Fn(Range<usize>, Sink<'_>) -> Result<(), Errors>,
    ) -> Outcome {
        let reporter = Reporter::new(&self.input, input);
        let strictness = self.verify_diagnostics.filter(|&asked| asked != Strictness::Off);
        if self.split_input_file.is_none() && strictness.is_none() {
            // A job writes only once nothing can go wrong.
            return files::write_streamed(&self.output, |sink| {
                reporter.check(job(0..input.text().len(), sink))
            });
        }
        let mut output = Vec::new();
        let mut has_failed = false;
        for (index, part) in self.parts(input.text()).into_iter().enumerate() {
            if index > 0 && !self.output_split_marker.is_empty() {
                output.extend(format!("{}\n", self.output_split_marker).bytes());
            }
            let errors = job(part.clone(), &mut |piece| output.extend_from_slice(piece)).err();
            let mut diagnostics = errors.map_or(Vec::new(), |errors| errors.diagnostics().to_vec());
            if let Some(strictness) = strictness {
                diagnostics = expectations::mismatches(input.text(), part, strictness, diagnostics);
            }
            reporter.show(&diagnostics);
            has_failed |= !diagnostics.is_empty();
        }
        if has_failed { Err(Stop::BadInput) } else { files::write(&self.output, &[output]) }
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
