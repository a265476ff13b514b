//! `spiracle reflect`.

mod tables;

use std::path::PathBuf;

use clap::ValueEnum;
use spiracle::Input;

use crate::report::{Reporter, fail};
use crate::{Outcome, Stop, files};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  spiracle reflect shader.spv\n  spiracle reflect shader.spv --format json -o shader.json"
)]
pub struct Arguments {
    /// Anything that `compile` takes, or `-` for standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// Where to write the report, or `-` for standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// How to report
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Tables for people
    Text,
    /// One JSON object
    Json,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let bytes = files::read(&self.input)?;
        let input = Input::new(&bytes);
        let reflection = Reporter::new(&self.input, &input).check(spiracle::reflect(&input))?;
        let text = match self.format {
            Format::Text => tables::of(&reflection),
            Format::Json => serde_json::to_vec_pretty(&reflection)
                .map(|json| [&json[..], b"\n"].concat())
                .map_err(Into::into),
        };
        files::write(&self.output, &[text.map_err(|error| fail(Stop::BadInput, error))?])
    }
}
