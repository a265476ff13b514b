//! Compiled shaders give the right numbers, on the interpreter and on a real driver.

#![cfg(all(feature = "mlir", feature = "device"))]

mod opencl;

use std::time::Duration;

use spiracle::{CompileOptions, Compiled, Data, Input, Launch, Slot};

type Runner = fn(&mut Launch, &Compiled);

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

fn saxpy_updates_only_the_elements_in_range(run: Runner) {
    // Small integers, so that the sum is exact whether or not the driver fuses it.
    let (a, count) = (3.0_f32, 100);
    let floats = |of: &dyn Fn(f32) -> f32| (0..128_u8).map(|i| of(i.into()).to_bits()).collect::<Vec<_>>();
    let expected = floats(&|i| if i < count as f32 { a * i + (7.0 - i) } else { 7.0 - i });
    for (variant, shader) in variants(include_str!("../../examples/saxpy.mlir")) {
        let mut launch = Launch::default();
        launch.bind(0, 0, Data::new(&floats(&|i| i))).bind(0, 1, Data::new(&floats(&|i| 7.0 - i)));
        run(launch.push(Data::new(&[a.to_bits(), count])).groups([2, 1, 1]), &shader);
        assert_eq!(launch.read::<u32>(Slot::binding(0, 1)), expected, "{variant}");
    }
}

fn each_workgroup_sums_its_elements(run: Runner) {
    let values: Vec<u32> = (0..256).map(|i| i * i % 1009).collect();
    let expected: Vec<u32> = values.chunks(64).map(|group| group.iter().sum()).collect();
    for (variant, shader) in variants(include_str!("../../examples/reduction.mlir")) {
        let mut launch = Launch::default();
        run(
            launch.bind(0, 0, Data::new(&values)).bind(0, 1, Data::new(&[0u32; 4])).groups([4, 1, 1]),
            &shader,
        );
        assert_eq!(launch.read::<u32>(Slot::binding(0, 1)), expected, "{variant}");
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

fn nested_loops_with_break_continue_and_switch_keep_their_numbers(run: Runner) {
    let expected: Vec<u32> = (0..64).map(walk).collect();
    for (variant, shader) in variants(include_str!("loops.spvasm")) {
        let mut launch = Launch::default();
        run(launch.bind(0, 0, Data::new(&[0u32; 64])), &shader);
        assert_eq!(launch.read::<u32>(Slot::binding(0, 0)), expected, "{variant}");
    }
}

fn all(run: Runner) {
    saxpy_updates_only_the_elements_in_range(run);
    each_workgroup_sums_its_elements(run);
    nested_loops_with_break_continue_and_switch_keep_their_numbers(run);
}

#[test]
fn shaders_give_their_numbers_on_the_interpreter() {
    all(|launch, shader| launch.run(shader).unwrap());
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn shaders_give_their_numbers_on_a_device() {
    all(|launch, shader| launch.run_on_device(shader, 0, Duration::from_secs(60)).unwrap());
}
