//! `examples/kernel.rs`, through the installed rustc and the backend to its numbers.

use std::process::Command;

use spiracle_backend::Options;

use crate::compile_with;
use crate::interpreter::{self, Argument};

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../examples/kernel.rs");

fn bytes(numbers: [f32; 4]) -> Vec<u8> {
    numbers.into_iter().flat_map(f32::to_le_bytes).collect()
}

#[test]
fn the_rust_example_computes_saxpy() {
    for flags in [&["-O", "--emit=llvm-bc"][..], &["-g", "--emit=llvm-ir"]] {
        let common = ["--crate-type=lib", "-C", "panic=abort", SOURCE, "-o", "-"];
        let mut rustc = Command::new("rustc");
        let output =
            rustc.current_dir(env!("CARGO_TARGET_TMPDIR")).args(flags).args(common).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let options = Options { kernels: vec!["saxpy".to_owned()], ..Options::default() };
        let compiled = compile_with(&output.stdout, "", options).unwrap();
        assert_eq!(compiled.warnings, []);

        // The fourth work-item is past the end, and its panic must leave the last number alone.
        let (mut x, mut y) = (bytes([1.0, 2.0, 3.0, 4.0]), bytes([10.0, 20.0, 30.0, 40.0]));
        let a = Argument::Bits(2.5f32.to_bits().into());
        let mut arguments = [a, Argument::Buffer(&mut x), Argument::Buffer(&mut y), Argument::Bits(3)];
        (0..4).for_each(|item| interpreter::launch(&compiled.module, &mut arguments, item));
        assert_eq!(y, bytes([12.5, 25.0, 37.5, 40.0]), "{flags:?}");
    }
}
