//! From the command line as scripts write it to the one that clap parses.

use std::ffi::OsString;
use std::path::Path;

use clap::Parser;
use clap::error::ErrorKind;
use spiracle_support::wording::escaped;

use crate::aliases::{self, Tool};
use crate::report::fail;
use crate::{Command, Outcome, Stop, files};

/// The subcommands that follow LLVM's tools, where a long flag takes one dash or two.
const LLVM_STYLE: [&str; 3] = ["opt", "translate", "llc"];

/// The subcommands for which `@FILE` stands for the arguments in that file.
const WITH_RESPONSE_FILES: [&str; 5] = ["compile", "link", "opt", "translate", "llc"];

/// More files than this can only be some that name each other.
const MOST_RESPONSE_FILES: usize = 10_000;

/// Ends the process for `--help`, `--version` and a usage error.
pub fn parse() -> Outcome<Command> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    let tool = arguments.first().and_then(|program| aliases::tool_for(program.as_ref()));
    if let Some(tool) = tool {
        arguments.splice(1..1, tool.arguments.iter().map(OsString::from));
    }
    let subcommand = arguments.get(1).cloned().unwrap_or_default();
    if WITH_RESPONSE_FILES.iter().any(|&name| subcommand == name) {
        arguments = with_response_files(arguments)?;
    }
    if subcommand == "compile" || subcommand == "link" {
        let flags = arguments.iter_mut().take_while(|argument| *argument != "--");
        flags.filter(|argument| *argument == "-Os").for_each(|argument| *argument = "--Os".into());
    } else if subcommand == "optimize" {
        arguments = crate::optimize::with_passes_named(arguments)?;
    }
    if LLVM_STYLE.iter().any(|&name| subcommand == name) {
        arguments.iter_mut().take_while(|argument| *argument != "--").for_each(double_the_dash);
    }
    Command::try_parse_from(&arguments).or_else(|error| match tool {
        Some(tool) if error.kind() == ErrorKind::DisplayVersion => version(tool, &error),
        _ => {
            // The message quotes an argument, so it is made again from ones that are safe to show.
            let shown = arguments.iter().map(|argument| escaped(&argument.to_string_lossy()));
            Command::try_parse_from(shown).err().unwrap_or(error).exit()
        }
    })
}

fn version(tool: &Tool, own: &clap::Error) -> Outcome<Command> {
    files::write(Path::new("-"), &[format!("{own}Stands in for {} of {}\n", tool.name, tool.release)])?;
    std::process::exit(0)
}

fn double_the_dash(argument: &mut OsString) {
    if let [b'-', b'a'..=b'z', b'a'..=b'z', ..] = argument.as_encoded_bytes() {
        *argument = OsString::from_iter([OsString::from("-"), std::mem::take(argument)]);
    }
}

/// A file whose own name starts with `@` is still that file.
fn with_response_files(mut pending: Vec<OsString>) -> Outcome<Vec<OsString>> {
    let mut expanded = Vec::with_capacity(pending.len());
    let mut files_read = 0;
    pending.reverse();
    while let Some(argument) = pending.pop() {
        let named = argument.to_str().and_then(|argument| argument.strip_prefix('@'));
        let Some(path) = named.filter(|&path| Path::new(path).is_file() && !Path::new(&argument).exists())
        else {
            expanded.push(argument);
            continue;
        };
        files_read += 1;
        if files_read > MOST_RESPONSE_FILES {
            let problem = format_args!(
                "{path} is past the limit of {MOST_RESPONSE_FILES} response files; does it name itself?"
            );
            return Err(fail(Stop::BadUsage, problem));
        }
        pending.extend(files::read_arguments(Path::new(path))?.into_iter().rev());
    }
    Ok(expanded)
}
