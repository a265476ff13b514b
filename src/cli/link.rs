//! `spiracle link`.

use std::path::{Path, PathBuf};

use spiracle::{Input, LinkOptions, RenamedEntryPoint, TargetEnv};

use crate::compile::Emit;
use crate::report::{self, Reporter, fail};
use crate::{Outcome, Stop, files};

const EXAMPLES: &str = "\
Examples:
  spiracle link vertex.spv fragment.spv -o pipeline.spv
  spiracle link main.mlir library.spv --emit mlir";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The inputs, each of any kind that `compile` takes
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Where to write the module, or `-` for standard output, which is the default for text
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to write [default: what the output's extension says, or spv]
    #[arg(long, value_name = "FORMAT")]
    emit: Option<Emit>,
    /// The environment that the module must suit, such as vulkan1.3 [default: any SPIR-V]
    #[arg(long, value_name = "ENV")]
    target_env: Option<TargetEnv>,
    /// Keep the exports even if the module has entry points
    #[arg(long)]
    create_library: bool,
    /// Write the module without validating it
    #[arg(long)]
    no_validate: bool,
    /// Do not say what was added to the module's declarations
    #[arg(short, long)]
    quiet: bool,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let format = Emit::choose(self.emit, self.output.as_deref());
        let output = match &self.output {
            None if format == Emit::Spv => return Err(fail(Stop::BadUsage, "name the output with -o")),
            output => output.as_deref().unwrap_or(Path::new("-")),
        };
        let mut options = LinkOptions::default();
        options.compile.target_env = self.target_env.unwrap_or_default();
        options.compile.skip_validation = self.no_validate;
        options.create_library = self.create_library;

        let contents = self.inputs.iter().map(|path| files::read(path)).collect::<Outcome<Vec<_>>>()?;
        let (inputs, no_text): (Vec<_>, _) = (contents.iter().map(Input::new).collect(), Input::new(""));
        let reporter = |input: Option<usize>| match input {
            Some(index) => Reporter::new(&self.inputs[index], &inputs[index]),
            None => Reporter::new(Path::new("<linked module>"), &no_text),
        };
        let linked = spiracle::link(&inputs, &options)
            .or_else(|error| reporter(error.input).check(Err(error.errors)))?;
        format.write(&linked.module, output, &reporter(None))?;
        for RenamedEntryPoint { input, old, new, .. } in linked.renamed_entry_points {
            let name = files::name(&self.inputs[input]);
            report::say(format_args!("{name}: warning: the entry point '{old}' is now named '{new}'"));
        }
        if let Some(adjustments) = linked.module.adjustments().filter(|_| !self.quiet) {
            report::say(format_args!("<linked module>: note: {adjustments}"));
        }
        Ok(())
    }
}
