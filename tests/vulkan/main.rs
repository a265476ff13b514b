//! Compiled shaders give the CPU's numbers on a real driver.

#![cfg(feature = "mlir")]

#[expect(unsafe_code, reason = "Vulkan is a C interface")]
mod driver;

use spiracle::{CompileOptions, Compiled, Input};

fn compile(text: &str) -> Compiled {
    let mut options = CompileOptions::default();
    options.target_env = "vulkan1.2".parse().unwrap();
    spiracle::compile(&Input::new(text), &options).unwrap_or_else(|errors| panic!("{errors}\n{text}"))
}

/// The shader as it is, after a round trip through dialect text, and then optimized.
fn variants(text: &str) -> [(&'static str, Compiled); 3] {
    let direct = compile(text);
    let imported = direct.to_mlir().unwrap();
    let optimized = spiracle::optimize(&Input::new(&imported), "inline, canonicalize, cse").unwrap();
    [("direct", direct), ("round trip", compile(&imported)), ("optimized", compile(&optimized))]
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn saxpy_updates_only_the_elements_in_range() {
    // Small integers, so that the sum is exact whether or not the driver fuses it.
    let (a, count) = (3.0_f32, 100);
    let floats = |of: &dyn Fn(f32) -> f32| (0..128_u8).map(|i| of(i.into()).to_bits()).collect::<Vec<_>>();
    let expected = floats(&|i| if i < count as f32 { a * i + (7.0 - i) } else { 7.0 - i });
    for (variant, shader) in variants(include_str!("../../examples/saxpy.mlir")) {
        let (mut x, mut y) = (floats(&|i| i), floats(&|i| 7.0 - i));
        driver::dispatch(shader.words(), &[a.to_bits(), count], &mut [&mut x, &mut y], 2);
        assert_eq!(y, expected, "{variant}");
    }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn each_workgroup_sums_its_elements() {
    let mut values: Vec<u32> = (0..256).map(|i| i * i % 1009).collect();
    let expected: Vec<u32> = values.chunks(64).map(|group| group.iter().sum()).collect();
    for (variant, shader) in variants(include_str!("../../examples/reduction.mlir")) {
        let mut sums = [0; 4];
        driver::dispatch(shader.words(), &[], &mut [&mut values, &mut sums], 4);
        assert_eq!(sums[..], expected, "{variant}");
    }
}

/// What `loops.spvasm` computes.
fn walk(n: u32) -> u32 {
    let mut total = n;
    for i in 0..n % 7 + 1 {
        if i == 2 {
            continue;
        }
        for j in 0..10 {
            if j > i + n % 3 {
                break;
            }
            total = match (total + j) % 4 {
                0 => total + 5,
                1 => total * 3 + 1,
                2 => total + 1,
                _ => continue,
            } % 1000;
        }
    }
    if total > 500 { total - 500 } else { total * 2 }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn nested_loops_with_break_continue_and_switch_keep_their_numbers() {
    let expected: Vec<u32> = (0..64).map(walk).collect();
    for (variant, shader) in variants(include_str!("loops.spvasm")) {
        let mut results = [0; 64];
        driver::dispatch(shader.words(), &[], &mut [&mut results], 1);
        assert_eq!(results[..], expected, "{variant}");
    }
}
