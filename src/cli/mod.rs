//! The command line: a file for each subcommand.

mod aliases;
mod arguments;
mod r#as;
mod cfg;
mod compile;
mod completions;
mod dis;
mod draft;
mod files;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod heap;
mod ignored;
mod link;
mod llc;
mod mlir;
mod module_flags;
mod opt;
mod optimize;
mod reflect;
mod report;
mod requirements;
mod run;
mod threads;
mod translate;
mod val;
mod validation_flags;

use std::process::ExitCode;

use clap::Parser;

const EXAMPLES: &str = "\
Examples:
  spiracle compile shader.mlir -o shader.spv
  spiracle val --target-env vulkan1.3 shader.spv
  spiracle dis shader.spv

Exit status: 0 for success, 1 for bad input, 2 for bad usage.";

/// A SPIR-V compiler toolkit.
#[derive(Parser)]
#[command(name = "spiracle", bin_name = "spiracle", version, propagate_version = true, after_help = EXAMPLES)]
// Only the chosen subcommand's flags are built, so its summary must be on its variant here.
#[command(defer = true, args_override_self = true)]
enum Command {
    /// Compile MLIR, LLVM IR or SPIR-V to a complete, valid SPIR-V binary
    Compile(compile::Arguments),
    /// Check SPIR-V binaries or assembly text against the rules of SPIR-V and of an environment, like spirv-val
    Val(val::Arguments),
    /// Make a SPIR-V module smaller and faster, or legal after an HLSL front end, like spirv-opt
    Optimize(optimize::Arguments),
    /// Read, verify, transform and print MLIR text, like mlir-opt
    Opt(opt::Arguments),
    /// Convert between the SPIR-V dialect and binaries, like mlir-translate
    Translate(translate::Arguments),
    /// Compile LLVM IR to SPIR-V for OpenCL or Vulkan, like llc
    Llc(llc::Arguments),
    /// Join modules into one, with their imports resolved, like spirv-link
    Link(link::Arguments),
    /// Run a compute shader or a kernel on the CPU, and report undefined behaviour
    Run(Box<run::Arguments>),
    /// Assemble SPIR-V text into a binary, like spirv-as
    As(r#as::Arguments),
    /// Disassemble a SPIR-V binary into text, like spirv-dis
    Dis(dis::Arguments),
    /// List the least version, capabilities and extensions that a module needs, and why
    Requirements(requirements::Arguments),
    /// Describe a module's entry points, bindings, constants and block layouts
    Reflect(reflect::Arguments),
    /// Draw control flow as a Graphviz graph, with dashed merge edges and dotted continue edges
    Cfg(cfg::Arguments),
    /// Make links named after mlir-opt, llc, spirv-val and the other tools, which act as those
    Aliases(aliases::Arguments),
    /// Print the completion script for a shell
    Completions(completions::Arguments),
}

/// Why a subcommand stopped. What the user needs to know is already on standard error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stop {
    BadInput,
    BadUsage,
    /// Whoever read the output has seen enough, which is no error.
    ClosedPipe,
}

type Outcome<T = ()> = Result<T, Stop>;

impl Command {
    fn run(self) -> Outcome {
        match self {
            Self::Compile(arguments) => arguments.run(),
            Self::Val(arguments) => arguments.run(),
            Self::Optimize(arguments) => arguments.run(),
            Self::Opt(arguments) => arguments.run(),
            Self::Llc(arguments) => arguments.run(),
            Self::Translate(arguments) => arguments.run(),
            Self::Link(arguments) => arguments.run(),
            Self::Run(arguments) => arguments.run(),
            Self::As(arguments) => arguments.run(),
            Self::Dis(arguments) => arguments.run(),
            Self::Requirements(arguments) => arguments.run(),
            Self::Reflect(arguments) => arguments.run(),
            Self::Cfg(arguments) => arguments.run(),
            Self::Aliases(arguments) => arguments.run(),
            Self::Completions(arguments) => arguments.run(),
        }
    }
}

fn main() -> ExitCode {
    match arguments::parse().and_then(Command::run) {
        Ok(()) | Err(Stop::ClosedPipe) => ExitCode::SUCCESS,
        Err(Stop::BadInput) => ExitCode::from(1),
        Err(Stop::BadUsage) => ExitCode::from(2),
    }
}
