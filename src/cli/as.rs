//! `spiracle as`.

use std::path::PathBuf;

use spiracle::{AssembleOptions, Input, TargetEnv};

use crate::report::Reporter;
use crate::{Outcome, files};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  spiracle as --target-env vulkan1.1 shader.spvasm -o shader.spv")]
pub struct Arguments {
    /// The text, or `-` for standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// Where to write the binary, or `-` for standard output
    #[arg(short, long, value_name = "FILE", default_value = "out.spv")]
    output: PathBuf,
    /// Write this environment's newest version [default: that of a `; Version:` comment, or 1.6]
    #[arg(long, value_name = "ENV")]
    target_env: Option<TargetEnv>,
    /// Keep the numbers of ids such as %7, and let other names fill the gaps
    #[arg(long)]
    preserve_numeric_ids: bool,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let bytes = files::read(&self.input)?;
        let input = Input::new(&bytes);
        let mut options = AssembleOptions::default();
        options.target_env = self.target_env;
        options.preserve_numeric_ids = self.preserve_numeric_ids;
        let words = Reporter::new(&self.input, &input).check(spiracle::assemble(&input, &options))?;
        files::write_words(&self.output, &words)
    }
}
