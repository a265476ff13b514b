//! `spiracle compile`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use indicatif::ProgressBar;
use rayon::prelude::*;
use spiracle::{CompileOptions, Compiled, DisassembleOptions, Input, TargetEnv};

use crate::report::{self, Reporter, fail};
use crate::{Outcome, Stop, files};

const EXAMPLES: &str = "\
Examples:
  spiracle compile shader.mlir --target-env vulkan1.3 -o shader.spv
  spiracle compile kernel.ll --emit spvasm
  spiracle compile kernels/*.bc --out-dir build";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The inputs, or `-` for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Where to write the module, or `-` for standard output, which is the default for text
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write each module into this folder, named after its input
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    out_dir: Option<PathBuf>,
    /// What to write [default: what the output's extension says, or spv]
    #[arg(long, value_name = "FORMAT")]
    emit: Option<Emit>,
    /// The environment that the module must suit, such as vulkan1.3 [default: any SPIR-V]
    #[arg(long, value_name = "ENV")]
    target_env: Option<TargetEnv>,
    /// Write the module without validating it
    #[arg(long)]
    no_validate: bool,
    #[command(flatten)]
    llvm: crate::llc::TargetFlags,
    /// Do not say what was added to the module's declarations
    #[arg(short, long)]
    quiet: bool,
}

/// The output formats. Each one's name is its file extension.
#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    /// A SPIR-V binary
    #[default]
    Spv,
    /// SPIR-V assembly text
    Spvasm,
    /// Text in MLIR's SPIR-V dialect
    Mlir,
}

impl Emit {
    /// The format that was asked for, or else the one that the output's extension names.
    pub fn choose(asked: Option<Self>, output: Option<&Path>) -> Self {
        let by_extension = || Self::from_str(output?.extension()?.to_str()?, true).ok();
        asked.or_else(by_extension).unwrap_or_default()
    }

    pub fn write(self, compiled: &Compiled, output: &Path, reporter: &Reporter<'_>) -> Outcome {
        match self {
            Self::Spv => files::write_words(output, compiled.words()),
            Self::Mlir => files::write(output, &[reporter.check(compiled.to_mlir())?]),
            Self::Spvasm => {
                let text = reporter.check(compiled.disassemble(&DisassembleOptions::default()))?;
                files::write(output, &[text.as_bytes()])
            }
        }
    }
}

impl Arguments {
    pub fn run(self) -> Outcome {
        match (&self.inputs[..], &self.out_dir, &self.output) {
            (_, Some(folder), _) => self.compile_all(folder),
            ([_], None, None) if self.format() == Emit::Spv => {
                Err(fail(Stop::BadUsage, "name the output with -o"))
            }
            ([input], None, output) => self.compile(input, output.as_deref().unwrap_or(Path::new("-"))),
            _ => Err(fail(Stop::BadUsage, "several inputs need --out-dir")),
        }
    }

    fn format(&self) -> Emit {
        Emit::choose(self.emit, self.output.as_deref())
    }

    fn options(&self) -> CompileOptions {
        let mut options = CompileOptions::default();
        options.target_env = self.target_env.unwrap_or_default();
        options.skip_validation = self.no_validate;
        options.llvm = self.llvm.options();
        options
    }

    fn compile(&self, path: &Path, output: &Path) -> Outcome {
        let bytes = files::read(path)?;
        let input = Input::new(&bytes);
        let reporter = Reporter::new(path, &input);
        let compiled = reporter.check(spiracle::compile(&input, &self.options()))?;
        self.format().write(&compiled, output, &reporter)?;
        if let Some(adjustments) = compiled.adjustments().filter(|_| !self.quiet) {
            report::say(format_args!("{}: note: {adjustments}", files::name(path)));
        }
        Ok(())
    }

    /// One input's failure does not stop the others.
    fn compile_all(&self, folder: &Path) -> Outcome {
        let outputs = self.outputs_in(folder)?;
        fs::create_dir_all(folder).map_err(|error| {
            fail(Stop::BadInput, format_args!("cannot make {}: {error}", folder.display()))
        })?;
        let progress = ProgressBar::new(outputs.len() as u64);
        let jobs = self.inputs.par_iter().zip(&outputs);
        let jobs = jobs.map(|(input, output)| report::holding_messages(|| self.compile(input, output)));
        let done: Vec<_> = jobs.inspect(|_| progress.inc(1)).collect();
        progress.finish_and_clear();
        done.iter().flat_map(|(_, messages)| messages).for_each(report::say);
        match done.iter().filter(|(outcome, _)| outcome.is_err()).count() {
            0 => Ok(()),
            failed => Err(fail(Stop::BadInput, format_args!("{failed} of {} inputs failed", done.len()))),
        }
    }

    fn outputs_in(&self, folder: &Path) -> Outcome<Vec<PathBuf>> {
        let extension = self.format().to_possible_value().unwrap_or_default();
        let mut sources = BTreeMap::new();
        let output_for = |input| {
            let name =
                Path::file_name(input).filter(|_| !files::is_standard_stream(input)).ok_or_else(|| {
                    fail(
                        Stop::BadUsage,
                        format_args!("{} has no file name to give its output", files::name(input)),
                    )
                })?;
            let output = folder.join(name).with_extension(extension.get_name());
            let Some(first) = sources.insert(output.clone(), input) else { return Ok(output) };
            let [first, second, output] = [first, input, &output].map(Path::display);
            Err(fail(Stop::BadUsage, format_args!("{first} and {second} would both be written to {output}")))
        };
        self.inputs.iter().map(PathBuf::as_path).map(output_for).collect()
    }
}
