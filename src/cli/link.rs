//! `spiracle link`.

use std::path::{Path, PathBuf};

use spiracle::{Input, LinkOptions, RenamedEntryPoint};

use crate::module_flags::ModuleFlags;
use crate::report::{self, Reporter};
use crate::{Outcome, files};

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
    /// Keep the exports even if the module has entry points
    #[arg(long)]
    create_library: bool,
    #[command(flatten)]
    flags: ModuleFlags,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (output, result) = (self.flags.output()?, Path::new("<linked module>"));
        let mut options = LinkOptions::default();
        options.compile = self.flags.options();
        options.create_library = self.create_library;

        let contents = self.inputs.iter().map(|path| files::read(path)).collect::<Outcome<Vec<_>>>()?;
        let (inputs, no_text): (Vec<_>, _) = (contents.iter().map(Input::new).collect(), Input::new(""));
        let reporter = |input: Option<usize>| match input {
            Some(index) => Reporter::new(&self.inputs[index], &inputs[index]),
            None => Reporter::new(result, &no_text),
        };
        let linked = spiracle::link(&inputs, &options)
            .or_else(|error| reporter(error.input).check(Err(error.errors)))?;
        for RenamedEntryPoint { input, old, new, .. } in linked.renamed_entry_points {
            let name = files::name(&self.inputs[input]);
            report::say(format_args!("{name}: warning: the entry point '{old}' is now named '{new}'"));
        }
        self.flags.write(&linked.module, output, result, &reporter(None))
    }
}
