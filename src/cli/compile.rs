//! `spiracle compile`.

use std::path::PathBuf;

use spiracle::{CompileOptions, Input, TargetEnv};

use crate::report::{self, Reporter};
use crate::{Outcome, files};

/// Compile MLIR, LLVM IR or SPIR-V to a complete, valid SPIR-V binary
#[derive(clap::Args)]
pub struct Arguments {
    /// The input, or `-` for standard input
    input: PathBuf,
    /// Where to write the module, or `-` for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The environment that the module must suit, such as vulkan1.3 [default: any SPIR-V]
    #[arg(long, value_name = "ENV")]
    target_env: Option<TargetEnv>,
    /// Do not say what was added to the module's declarations
    #[arg(short, long)]
    quiet: bool,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let bytes = files::read(&self.input)?;
        let input = Input::new(&bytes);
        let mut options = CompileOptions::default();
        options.target_env = self.target_env.unwrap_or_default();
        let compiled = Reporter::new(&self.input, &input).check(spiracle::compile(&input, &options))?;
        files::write_binary(&self.output, &compiled.to_bytes())?;
        if let Some(adjustments) = compiled.adjustments().filter(|_| !self.quiet) {
            report::say(format_args!("{}: note: {adjustments}", files::name(&self.input)));
        }
        Ok(())
    }
}
