//! The command line: a file for each subcommand.

mod r#as;
mod cfg;
mod compile;
mod dis;
mod files;
mod report;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

/// A SPIR-V compiler toolkit.
#[derive(Parser)]
#[command(name = "spiracle", version)]
enum Command {
    Compile(compile::Arguments),
    As(r#as::Arguments),
    Dis(dis::Arguments),
    Cfg(cfg::Arguments),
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
        Command::Cfg(arguments) => arguments.run(),
    };
    match outcome {
        Ok(()) | Err(Stop::ClosedPipe) => ExitCode::SUCCESS,
        Err(Stop::BadInput) => ExitCode::from(1),
        Err(Stop::BadUsage) => ExitCode::from(2),
    }
}

fn arguments() -> Vec<OsString> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    if arguments.get(1).is_some_and(|subcommand| LLVM_STYLE.iter().any(|name| subcommand == name)) {
        for argument in arguments.iter_mut().take_while(|argument| *argument != "--") {
            if let [b'-', b'a'..=b'z', b'a'..=b'z', ..] = argument.as_encoded_bytes() {
                *argument = OsString::from_iter([OsString::from("-"), std::mem::take(argument)]);
            }
        }
    }
    arguments
}
