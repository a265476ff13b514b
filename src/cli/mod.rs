//! The command line: a file for each subcommand.

mod aliases;
mod r#as;
mod cfg;
mod compile;
mod completions;
mod dis;
mod files;
mod report;
mod requirements;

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
#[command(args_override_self = true)]
enum Command {
    Compile(compile::Arguments),
    As(r#as::Arguments),
    Dis(dis::Arguments),
    Requirements(requirements::Arguments),
    Cfg(cfg::Arguments),
    Aliases(aliases::Arguments),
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
