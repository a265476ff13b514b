//! `spiracle llc`.

mod ignored;

use std::path::PathBuf;

use clap::ValueEnum;
use spiracle::{CompileOptions, DisassembleOptions, Extensions, Input, LlvmOptions};

use crate::report::{Reporter, fail};
use crate::{Outcome, Stop, files};

#[derive(clap::Args)]
#[command(
    mut_args = crate::mlir::with_optional_value,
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
    #[command(flatten)]
    kernels: KernelFlags,
    /// The architecture, such as spirv32, in place of that in the triple
    #[arg(long, value_name = "NAME")]
    march: Option<String>,
    /// Accepted as llc accepts it; the output is the same at every level
    #[arg(short = 'O', value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(0..=3))]
    level: Option<u8>,
    /// Validate the module, as `compile` does
    #[arg(long)]
    verify_machineinstrs: bool,
    /// Leave out warnings
    #[arg(long)]
    no_warn: bool,
    /// Fail if there is a warning
    #[arg(long)]
    fatal_warnings: bool,
    #[command(flatten)]
    _ignored: crate::ignored::Ignored<ignored::LlcFlags>,
    /// The kind of the input, which its contents tell
    #[arg(short = 'x', value_parser = ["ir"], hide = true)]
    _language: Option<String>,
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

// The flag that `compile` shares, and `link` does not.
#[derive(clap::Args)]
pub struct KernelFlags {
    /// Compile only this kernel and what it reaches; any function of LLVM IR may be one; may be repeated
    #[arg(long = "kernel", value_name = "NAME")]
    pub names: Vec<String>,
}

impl TargetFlags {
    pub fn options(&self) -> LlvmOptions {
        let mut options = LlvmOptions::default();
        options.triple.clone_from(&self.mtriple);
        options.extensions = self.spirv_ext.clone().unwrap_or_default();
        options
    }
}

/// A triple that already starts with the architecture keeps its version of SPIR-V.
fn with_architecture(triple: Option<&str>, architecture: &str) -> String {
    match triple {
        Some(triple) if triple.starts_with(architecture) => triple.to_owned(),
        _ => architecture.to_owned(),
    }
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let bytes = files::read_for_ir(&self.input)?;
        let input = Input::new(&bytes);
        let reporter = Reporter::new(&self.input, &input);
        let mut options = CompileOptions::default();
        options.llvm = self.target.options();
        if let Some(architecture) = &self.march {
            options.llvm.triple = Some(with_architecture(options.llvm.triple.as_deref(), architecture));
        }
        options.kernels.clone_from(&self.kernels.names);
        options.skip_validation = !self.verify_machineinstrs;
        let compiled = reporter.check(spiracle::compile_llvm(&input, &options))?;
        if !self.no_warn && !compiled.warnings().is_empty() {
            reporter.show(compiled.warnings());
            if self.fatal_warnings {
                return Err(fail(Stop::BadInput, "there are warnings, and --fatal-warnings was given"));
            }
        }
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
