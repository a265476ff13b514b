//! Takes binaries to the SSA form and back, and says how long that took beside validating them.
//!
//! `cargo run --release -p spiracle-ssa --example round_trip -- OUT_DIR IN.spv...`

use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{env, fs};

use spiracle_binary::Module;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut paths = env::args_os().skip(1).map(PathBuf::from);
    let folder = paths.next().ok_or("expected a folder for the results, and then the modules")?;
    let mut there_and_back = Duration::ZERO;
    let mut validating = Duration::ZERO;
    for path in paths {
        let flat = Module::from_bytes(&fs::read(&path)?)?;
        let start = Instant::now();
        spiracle_validate::validate(&flat, &Default::default());
        validating += start.elapsed();

        let start = Instant::now();
        let written = spiracle_ssa::Module::read(&flat).and_then(|module| module.write());
        there_and_back += start.elapsed();
        match written {
            Ok(written) => fs::write(folder.join(path.file_name().unwrap_or_default()), written.to_bytes())?,
            Err(error) => eprintln!("{}: {error}", path.display()),
        }
    }
    println!("there and back: {there_and_back:.1?}, validating: {validating:.1?}");
    Ok(())
}
