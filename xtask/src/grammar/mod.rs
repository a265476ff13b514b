//! Turns the Khronos grammar files into the tables of `spiracle-grammar`.

mod model;
mod names;
mod tables;

use std::fs;
use std::path::Path;

use anyhow::Result;

const BANNER: &str =
    "// Written by `cargo xtask grammar` from the Khronos SPIR-V grammar (MIT licence). Do not edit.\n\n";

pub fn generate(headers: &Path, output: &Path) -> Result<()> {
    let grammar = model::Grammar::read(headers)?;
    fs::write(output.join("names.rs"), BANNER.to_owned() + &names::write(&grammar)?)?;
    fs::write(output.join("tables.rs"), BANNER.to_owned() + &tables::write(&grammar)?)?;
    Ok(())
}
