//! What `compile` and `link` share: how a module is finished and written.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use spiracle::{CompileOptions, Compiled, DisassembleOptions, Optimization, TargetEnv};

use crate::report::{Reporter, fail};
use crate::validation_flags::ValidationFlags;
use crate::{Outcome, Stop, files};

#[derive(clap::Args)]
pub struct ModuleFlags {
    /// Where to write the module, or `-` for standard output, which is the default for text
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to write [default: what the output's extension says, or spv]
    #[arg(long, value_name = "FORMAT")]
    emit: Option<Emit>,
    /// The environment that the module must suit, such as vulkan1.3 [default: any SPIR-V]
    #[arg(long, value_name = "ENV")]
    target_env: Option<TargetEnv>,
    /// Optimize for speed
    #[arg(short = 'O', overrides_with = "for_size")]
    for_speed: bool,
    /// Optimize for size. It is also spelled -Os
    #[arg(long = "Os")]
    for_size: bool,
    /// Leave out names, lines, source text and debug information
    #[arg(long)]
    strip_debug: bool,
    /// Write the module without validating it
    #[arg(long)]
    no_validate: bool,
    #[command(flatten)]
    llvm: crate::llc::TargetFlags,
    /// Leave out warnings, and the note on what was added to the module's declarations
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    validation: ValidationFlags,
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

impl ModuleFlags {
    pub fn options(&self) -> CompileOptions {
        let mut options = CompileOptions::default();
        options.target_env = self.target_env.unwrap_or_default();
        options.skip_validation = self.no_validate;
        options.optimization = match (self.for_speed, self.for_size) {
            (true, _) => Optimization::Speed,
            (_, true) => Optimization::Size,
            _ => Optimization::None,
        };
        options.strip_debug = self.strip_debug;
        self.validation.apply(&mut options.validation);
        options.llvm = self.llvm.options();
        options
    }

    /// spirv-link's environment only says how to read the inputs, so a library need not suit it.
    pub fn follow_spirv_link(&mut self) {
        self.output.get_or_insert_with(|| "out.spv".into());
        self.emit.get_or_insert(Emit::Spv);
        self.target_env = None;
        self.quiet = true;
    }

    /// The format that was asked for, or else the one that the output's extension names.
    pub fn format(&self) -> Emit {
        let by_extension = || Emit::from_str(self.output.as_ref()?.extension()?.to_str()?, true).ok();
        self.emit.or_else(by_extension).unwrap_or_default()
    }

    /// Where one module goes.
    pub fn output(&self) -> Outcome<&Path> {
        match &self.output {
            None if self.format() == Emit::Spv => Err(fail(Stop::BadUsage, "name the output with -o")),
            output => Ok(output.as_deref().unwrap_or(Path::new("-"))),
        }
    }

    /// Writes the module, and says what it has that its source did not declare.
    pub fn write(&self, compiled: &Compiled, output: &Path, reporter: &Reporter<'_>) -> Outcome {
        match self.format() {
            Emit::Spv => files::write_words(output, compiled.words())?,
            Emit::Mlir => {
                let module = reporter.check(compiled.to_mlir_module())?;
                files::write_streamed(output, |sink| {
                    crate::mlir::print(&module, sink);
                    Ok(())
                })?;
            }
            Emit::Spvasm => {
                let text = reporter.check(compiled.disassemble(&DisassembleOptions::default()))?;
                files::write(output, &[text.as_bytes()])?;
            }
        }
        if !self.quiet {
            reporter.show(compiled.warnings());
            if let Some(adjustments) = compiled.adjustments() {
                reporter.remark("note", adjustments);
            }
        }
        Ok(())
    }
}
