//! `spiracle opt`.

use spiracle::{Input, InputKind};
use spiracle_ir::print::Locations;

use crate::report::Reporter;
use crate::{Outcome, files, mlir};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    flags: mlir::Flags,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let bytes = files::read(&self.flags.input)?;
        let input = Input::new(&bytes);
        Reporter::new(&self.flags.input, &input).check(input.expect(&[InputKind::Mlir]))?;
        let output = self.flags.run(&input, |part| {
            let root = part.read()?;
            let mut pieces = part.print(root, Locations::None);
            pieces.push(b"\n".into());
            Ok(pieces)
        })?;
        files::write(&self.flags.output, &output)
    }
}
