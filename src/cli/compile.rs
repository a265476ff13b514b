//! `spiracle compile`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use indicatif::ProgressBar;
use rayon::prelude::*;
use spiracle::Input;

use crate::module_flags::ModuleFlags;
use crate::report::{self, Reporter, fail};
use crate::{Outcome, Stop, files, threads};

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
    /// Write each module into this folder, named after its input
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    out_dir: Option<PathBuf>,
    #[command(flatten)]
    kernels: crate::llc::KernelFlags,
    #[command(flatten)]
    flags: ModuleFlags,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        match (&self.inputs[..], &self.out_dir) {
            (_, Some(folder)) => self.compile_all(folder),
            ([input], None) => self.compile(input, self.flags.output()?),
            _ => Err(fail(Stop::BadUsage, "several inputs need --out-dir")),
        }
    }

    fn compile(&self, path: &Path, output: &Path) -> Outcome {
        let bytes = files::read_for_ir(path)?;
        let input = Input::new(&bytes).with_name(files::name(path));
        let reporter = Reporter::new(path, &input);
        let mut options = self.flags.options();
        options.kernels.clone_from(&self.kernels.names);
        let compiled = reporter.check(spiracle::compile(&input, &options))?;
        self.flags.write(&compiled, output, &reporter)
    }

    /// One input's failure does not stop the others.
    fn compile_all(&self, folder: &Path) -> Outcome {
        let outputs = self.outputs_in(folder)?;
        files::make_folder(folder)?;
        threads::start();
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
        let extension = self.flags.format().to_possible_value().unwrap_or_default();
        let mut sources = BTreeMap::new();
        let mut outputs = Vec::new();
        for input in &self.inputs {
            let Some(name) = input.file_name().filter(|_| !files::is_standard_stream(input)) else {
                let problem = format!("{} has no file name to give its output", files::name(input));
                return Err(fail(Stop::BadUsage, problem));
            };
            let output = folder.join(name).with_extension(extension.get_name());
            if let Some(first) = sources.insert(output.clone(), input) {
                let [first, second, output] = [first, input, &output].map(|path| path.display());
                let problem = format!("{first} and {second} would both be written to {output}");
                return Err(fail(Stop::BadUsage, problem));
            }
            outputs.push(output);
        }
        Ok(outputs)
    }
}
