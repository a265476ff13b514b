//! `spiracle optimize`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use spiracle::{DisassembleOptions, Input, OptimizeOptions, TargetEnv};
use spiracle_optimize::Step;

use crate::report::{Reporter, fail};
use crate::validation_flags::ValidationFlags;
use crate::{Outcome, Stop, files};

const EXAMPLES: &str = "\
Examples:
  spiracle optimize -O shader.spv -o small.spv
  spiracle optimize --legalize-hlsl -O --target-env=vulkan1.1 hlsl.spv -o legal.spv
  spiracle optimize --set-spec-const-default-value '0:64 1:true' --freeze-spec-const -O in.spv -o out.spv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, after_long_help = format!("{}\n{EXAMPLES}", Step::help()))]
pub struct Arguments {
    /// A binary or assembly text, or `-` for standard input
    #[arg(default_value = "-", value_name = "INPUT")]
    input: PathBuf,
    /// Where to write the module, or `-` for standard output. A name that ends in .spvasm gets text
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// A pass, which can also be given by itself: -O, -Os, --legalize-hlsl, or another that --help lists
    #[arg(long = PASS, value_name = "FLAG", allow_hyphen_values = true)]
    passes: Vec<String>,
    /// The environment whose rules apply, such as vulkan1.3 [default: any SPIR-V]
    #[arg(long, value_name = "ENV")]
    target_env: Option<TargetEnv>,
    /// Trust the input to be valid. The result is validated all the same
    #[arg(long)]
    skip_validation: bool,
    /// Keep the descriptors and push constants that nothing uses
    #[arg(long)]
    preserve_bindings: bool,
    /// Keep every variable that an entry point lists. Inputs and outputs are always kept
    #[arg(long)]
    preserve_interface: bool,
    /// Keep the specialization constants that nothing uses, which is always done
    #[arg(long)]
    preserve_spec_constants: bool,
    /// Validate the module after each pass
    #[arg(long)]
    validate_after_all: bool,
    #[command(flatten)]
    validation: ValidationFlags,
}

const PASS: &str = "pass";

/// More files than this can only be some that name each other.
const MOST_CONFIG_FILES: usize = 100;

impl Arguments {
    pub fn run(self) -> Outcome {
        let mut options = OptimizeOptions::default();
        for flag in &self.passes {
            options.add_flag(flag).map_err(|errors| fail(Stop::BadUsage, errors))?;
        }
        options.validation.target_env = self.target_env.unwrap_or_default();
        self.validation.apply(&mut options.validation);
        options.skip_input_validation = self.skip_validation;
        options.validate_after_each = self.validate_after_all;
        options.preserve_bindings = self.preserve_bindings;
        options.preserve_interface = self.preserve_interface;

        let bytes = files::read_for_ir(&self.input)?;
        let input = Input::new(&bytes);
        let reporter = Reporter::new(&self.input, &input);
        let optimized = reporter.check(spiracle::optimize_module(&input, &options))?;
        reporter.show(optimized.warnings());
        if self.output.extension().is_some_and(|extension| extension == "spvasm") {
            let text = reporter.check(optimized.disassemble(&DisassembleOptions::default()))?;
            return files::write(&self.output, &[text.as_bytes()]);
        }
        files::write_words(&self.output, optimized.words())
    }
}

/// Passes run in the order of their flags, so each becomes a value of one option. `-Oconfig=FILE` stands for the
/// flags in that file.
pub fn with_passes_named(mut pending: Vec<OsString>) -> Outcome<Vec<OsString>> {
    let mut arguments = Vec::with_capacity(pending.len());
    let mut files_read = 0;
    pending.reverse();
    while let Some(argument) = pending.pop() {
        let text = argument.to_str().unwrap_or_default();
        if text == "--" {
            arguments.push(argument);
            arguments.extend(pending.drain(..).rev());
        } else if text == "-o" || text.strip_prefix("--") == Some(PASS) {
            // Its value stays a value, whatever it looks like.
            arguments.push(argument);
            arguments.extend(pending.pop());
        } else if let Some(path) = text.strip_prefix("-Oconfig=") {
            files_read += 1;
            if files_read > MOST_CONFIG_FILES {
                let problem = format_args!(
                    "{path} is past the limit of {MOST_CONFIG_FILES} files of flags; does it name itself?"
                );
                return Err(fail(Stop::BadUsage, problem));
            }
            pending.extend(files::read_arguments(Path::new(path))?.into_iter().rev());
        } else if Step::is_flag(text) {
            let is_value_next = Step::needs_value(text);
            let value =
                pending.pop_if(|_| is_value_next).map(|value| format!("={}", value.to_string_lossy()));
            arguments.push(format!("--{PASS}={text}{}", value.unwrap_or_default()).into());
        } else {
            arguments.push(argument);
        }
    }
    Ok(arguments)
}
