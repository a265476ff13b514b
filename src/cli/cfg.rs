//! `spiracle cfg`.

use std::path::PathBuf;

use spiracle::Input;

use crate::report::Reporter;
use crate::{Outcome, files};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  spiracle cfg shader.spv --function main | dot -Tsvg > main.svg")]
pub struct Arguments {
    /// Anything that `compile` takes, or `-` for standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// Where to write the graph, or `-` for standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Draw only the function with this name
    #[arg(short, long, value_name = "NAME")]
    function: Option<String>,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let bytes = files::read(&self.input)?;
        let input = Input::new(&bytes);
        let graph = spiracle::control_flow_graph(&input, self.function.as_deref());
        files::write(&self.output, &[Reporter::new(&self.input, &input).check(graph)?])
    }
}
