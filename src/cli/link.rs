//! `spiracle link`.

use std::path::{Path, PathBuf};

use spiracle::{Input, LinkOptions, RenamedEntryPoint};

use crate::module_flags::ModuleFlags;
use crate::report::Reporter;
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
    /// Fail if no input defines an import
    #[arg(long, overrides_with = "allow_partial_linkage")]
    require_definitions: bool,
    /// Keep the imports that no input defines, which is the default
    #[arg(long)]
    allow_partial_linkage: bool,
    /// What the link named spirv-link passes: it writes a binary to out.spv, and has no client API
    #[arg(long, hide = true)]
    as_spirv_link: bool,
    #[command(flatten)]
    always_done: AlwaysDone,
    #[command(flatten)]
    flags: ModuleFlags,
}

/// What spirv-link does only when it is asked to.
#[derive(clap::Args)]
#[command(next_help_heading = "Flags of spirv-link that are always in effect")]
struct AlwaysDone {
    /// Bind an import whose pointers point to other types than its definition's
    #[arg(long)]
    allow_pointer_mismatch: bool,
    /// Give the result the highest version among the inputs
    #[arg(long)]
    use_highest_version: bool,
    /// Check that the ids of the result are unique
    #[arg(long)]
    verify_ids: bool,
}

impl Arguments {
    pub fn run(mut self) -> Outcome {
        if self.as_spirv_link {
            self.flags.follow_spirv_link();
        }
        let output = self.flags.output()?;
        let mut options = LinkOptions::default();
        options.compile = self.flags.options();
        options.create_library = self.create_library;
        options.require_definitions = self.require_definitions;

        let contents = self.inputs.iter().map(|path| files::read(path)).collect::<Outcome<Vec<_>>>()?;
        let named = |(bytes, path): (_, &PathBuf)| Input::new(bytes).with_name(files::name(path));
        let inputs: Vec<_> = contents.iter().zip(&self.inputs).map(named).collect();
        let no_text = Input::new("");
        let reporter = |input: Option<usize>| match input {
            Some(index) => Reporter::new(&self.inputs[index], &inputs[index]),
            None => Reporter::new(Path::new("<linked module>"), &no_text),
        };
        let linked = spiracle::link(&inputs, &options)
            .or_else(|error| reporter(error.input).check(Err(error.errors)))?;
        for RenamedEntryPoint { input, old, new, .. } in linked.renamed_entry_points {
            reporter(Some(input))
                .remark("warning", format_args!("the entry point '{old}' is now named '{new}'"));
        }
        self.flags.write(&linked.module, output, &reporter(None))
    }
}
