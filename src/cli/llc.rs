//! `spiracle llc`.

use std::path::PathBuf;

use clap::ValueEnum;
use spiracle::{CompileOptions, DisassembleOptions, Extensions, Input, LlvmOptions};

use crate::report::{Reporter, fail};
use crate::{Outcome, Stop, files};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  spiracle llc -filetype=obj --spirv-ext=+SPV_INTEL_subgroups kernel.bc -o kernel.spv"
)]
pub struct Arguments {
    /// The text or bitcode, or `-` for standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// Where to write, or `-` for standard output [default: the input, ending in .s or .o]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to write
    #[arg(long, value_name = "TYPE", default_value = "asm")]
    filetype: FileType,
    #[command(flatten)]
    target: TargetFlags,
    /// Accepted as llc accepts it; the output is the same at every level
    #[arg(short = 'O', value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(0..=3))]
    level: Option<u8>,
    /// Validate the module, as `compile` does
    #[arg(long)]
    verify_machineinstrs: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum FileType {
    /// SPIR-V assembly text
    Asm,
    /// A SPIR-V binary
    Obj,
    /// Nothing
    Null,
}

// The flags that `compile` shares.
#[derive(clap::Args)]
pub struct TargetFlags {
    /// Compile LLVM IR for this triple, such as spirv64v1.2-unknown-unknown [default: the module's]
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
    /// The extensions that LLVM IR may use, such as +SPV_KHR_bit_instructions or all,-SPV_INTEL_subgroups
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    spirv_ext: Option<Extensions>,
}

impl TargetFlags {
    pub fn options(&self) -> LlvmOptions {
        let mut options = LlvmOptions::default();
        options.triple.clone_from(&self.mtriple);
        options.extensions = self.spirv_ext.clone().unwrap_or_default();
        options
    }
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let bytes = files::read(&self.input)?;
        let input = Input::new(&bytes);
        let reporter = Reporter::new(&self.input, &input);
        let mut options = CompileOptions::default();
        options.llvm = self.target.options();
        options.skip_validation = !self.verify_machineinstrs;
        let compiled = reporter.check(spiracle::compile_llvm(&input, &options))?;
        match self.filetype {
            FileType::Null => Ok(()),
            FileType::Obj => files::write_words(&self.output("o")?, compiled.words()),
            FileType::Asm => {
                let mut style = DisassembleOptions::default();
                style.raw_ids = true;
                files::write(&self.output("s")?, &[reporter.check(compiled.disassemble(&style))?.as_bytes()])
            }
        }
    }

    fn output(&self, extension: &str) -> Outcome<PathBuf> {
        match &self.output {
            Some(output) => Ok(output.clone()),
            None if files::is_standard_stream(&self.input) => Ok(self.input.clone()),
            None if self.input.extension().is_some_and(|own| own == extension) => {
                Err(fail(Stop::BadUsage, "the output would replace the input; name another with -o"))
            }
            None => Ok(self.input.with_extension(extension)),
        }
    }
}
