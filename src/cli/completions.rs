//! `spiracle completions`.

use std::path::Path;

use clap::CommandFactory;

use crate::{Command, Outcome, files};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(spiracle completions bash)")]
pub struct Arguments {
    shell: clap_complete::Shell,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Command::command(), "spiracle", &mut script);
        files::write(Path::new("-"), &[script])
    }
}
