//! `spiracle requirements`.

use std::path::{Path, PathBuf};

use spiracle::Input;
use spiracle_support::wording::printable;

use crate::report::Reporter;
use crate::{Outcome, files};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  spiracle requirements shader.spv")]
pub struct Arguments {
    /// Anything that `compile` takes, or `-` for standard input
    #[arg(default_value = "-")]
    input: PathBuf,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let bytes = files::read(&self.input)?;
        let input = Input::new(&bytes);
        let reporter = Reporter::new(&self.input, &input);
        let found = reporter.check(spiracle::requirements(&input))?;
        let needed = found.needed.iter().map(|needed| {
            let missing = if needed.is_declared { "" } else { " (not declared)" };
            let cause = needed.cause.as_ref().map(|(place, text)| {
                format!("  {}: {}\n", reporter.input().describe(place), printable(text))
            });
            format!("needs {}{missing}\n{}", needed.feature, cause.unwrap_or_default())
        });
        let unused = found.unused.iter().map(|feature| format!("unused {feature}\n"));
        files::write(Path::new("-"), &needed.chain(unused).collect::<Vec<_>>())
    }
}
