//! The command line: a file for each subcommand.

mod aliases;
#[cfg(target_os = "linux")]
mod allocator;
mod r#as;
mod cfg;
mod compile;
mod completions;
mod dis;
mod files;
mod link;
mod llc;
mod mlir;
mod module_flags;
mod opt;
mod report;
mod requirements;
mod translate;
mod val;

use std::ffi::OsString;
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
    /// Read, verify, transform and print MLIR text, like mlir-opt
    Opt(opt::Arguments),
    /// Convert between the SPIR-V dialect and binaries, like mlir-translate
    Translate(translate::Arguments),
    /// Compile LLVM IR to SPIR-V for OpenCL, like llc
    Llc(llc::Arguments),
    /// Join modules into one, with their imports resolved and their colliding names changed
    Link(link::Arguments),
    /// Assemble SPIR-V text into a binary, like spirv-as
    As(r#as::Arguments),
    /// Disassemble a SPIR-V binary into text, like spirv-dis
    Dis(dis::Arguments),
    /// List the least version, capabilities and extensions that a module needs, and why
    Requirements(requirements::Arguments),
    /// Draw control flow as a Graphviz graph, with dashed merge edges and dotted continue edges
    Cfg(cfg::Arguments),
    /// Make links named mlir-opt, mlir-translate, llc, spirv-val, spirv-as and spirv-dis that act as those tools
    Aliases(aliases::Arguments),
    /// Print the completion script for a shell
    Completions(completions::Arguments),
}

/// The subcommands that follow LLVM's tools, where a long flag takes one dash or two.
const LLVM_STYLE: [&str; 3] = ["opt", "translate", "llc"];

/// Why a subcommand stopped. What the user needs to know is already on standard error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stop {
    BadInput,
    BadUsage,
    /// Whoever read the output has seen enough, which is no error.
    ClosedPipe,
}

type Outcome<T = ()> = Result<T, Stop>;

fn main() -> ExitCode {
    let outcome = match Command::parse_from(arguments()) {
        Command::Compile(arguments) => arguments.run(),
        Command::Val(arguments) => arguments.run(),
        Command::Opt(arguments) => arguments.run(),
        Command::Llc(arguments) => arguments.run(),
        Command::Translate(arguments) => arguments.run(),
        Command::Link(arguments) => arguments.run(),
        Command::As(arguments) => arguments.run(),
        Command::Dis(arguments) => arguments.run(),
        Command::Requirements(arguments) => arguments.run(),
        Command::Cfg(arguments) => arguments.run(),
        Command::Aliases(arguments) => arguments.run(),
        Command::Completions(arguments) => arguments.run(),
    };
    match outcome {
        Ok(()) | Err(Stop::ClosedPipe) => ExitCode::SUCCESS,
        Err(Stop::BadInput) => ExitCode::from(1),
        Err(Stop::BadUsage) => ExitCode::from(2),
    }
}

/// The command line as clap should see it.
fn arguments() -> Vec<OsString> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    if let Some(subcommand) = arguments.first().and_then(|program| aliases::subcommand_for(program.as_ref()))
    {
        arguments.insert(1, subcommand.into());
    }
    if arguments.get(1).is_some_and(|subcommand| LLVM_STYLE.iter().any(|name| subcommand == name)) {
        for argument in arguments.iter_mut().take_while(|argument| *argument != "--") {
            if let [b'-', b'a'..=b'z', b'a'..=b'z', ..] = argument.as_encoded_bytes() {
                *argument = OsString::from_iter([OsString::from("-"), std::mem::take(argument)]);
            }
        }
    }
    arguments
}
