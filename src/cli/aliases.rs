//! `spiracle aliases`, and the names of the tools that Spiracle can stand in for.

#[cfg(not(unix))]
use std::fs::hard_link as link;
#[cfg(unix)]
use std::os::unix::fs::symlink as link;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::report::fail;
use crate::{Outcome, Stop};

/// Each tool, and the subcommand that does its job.
const TOOLS: [(&str, &str); 6] = [
    ("mlir-opt", "opt"),
    ("mlir-translate", "translate"),
    ("llc", "llc"),
    ("spirv-val", "val"),
    ("spirv-as", "as"),
    ("spirv-dis", "dis"),
];

/// The subcommand that a program of this name stands for.
pub fn subcommand_for(program: &Path) -> Option<&'static str> {
    let name = program.file_stem()?;
    TOOLS.iter().find(|(tool, _)| name == *tool).map(|&(_, subcommand)| subcommand)
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  spiracle aliases tools && PATH=$PWD/tools:$PATH make")]
pub struct Arguments {
    /// The folder for the links, which is made if it is missing
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        self.make_links().map_err(|error| {
            fail(Stop::BadInput, format_args!("cannot make links in {}: {error}", self.folder.display()))
        })
    }

    fn make_links(&self) -> io::Result<()> {
        let program = env::current_exe()?.canonicalize()?;
        let paths =
            TOOLS.iter().map(|(tool, _)| self.folder.join(tool).with_extension(env::consts::EXE_EXTENSION));
        let missing: Vec<_> =
            paths.filter(|path| !path.canonicalize().is_ok_and(|target| target == program)).collect();
        if let Some(taken) = missing.iter().find(|path| path.symlink_metadata().is_ok()) {
            return Err(io::Error::other(format!(
                "{} exists, and is not a link to this program",
                taken.display()
            )));
        }
        fs::create_dir_all(&self.folder)?;
        missing.iter().try_for_each(|path| link(&program, path))
    }
}
