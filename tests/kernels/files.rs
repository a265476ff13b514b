//! Runs the kernels in `cases` and `outlined`.
//!
//! A line `// ARGUMENT: f32:1,2 -> 3,4` gives the next argument in the syntax of `spiracle run`, and its
//! values afterwards if they change. A file with a host function has the arguments of that, and its launches run
//! in order. Any other has one kernel, which runs as one workgroup. `// NOT ON: Words Driver` leaves runs out, and
//! `// OPTIONAL ON: Driver` lets a run be refused for a feature that its machine lacks.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use spiracle::{ErrorKind, Launch, Slot};

use crate::{Machine, TARGETS, Target};

struct Argument<'a> {
    element: &'a str,
    before: Vec<u8>,
    after: Vec<u8>,
}

fn bytes_of(data: &str) -> Vec<u8> {
    Launch::default().push(data.parse().unwrap()).read(Slot::Push)
}

impl<'a> Argument<'a> {
    fn parse(line: &'a str) -> Self {
        let element = line.split([':', 'x']).next().unwrap();
        let (before, after) = line
            .split_once(" -> ")
            .map_or((line, line.to_owned()), |(before, after)| (before, format!("{element}:{after}")));
        Self { element, before: bytes_of(before), after: bytes_of(&after) }
    }

    /// The numbers in `bytes`, and how far each may be off.
    fn numbers(&self, bytes: &[u8]) -> (Vec<f64>, f64) {
        let pairs = bytes.as_chunks().0.iter();
        match self.element {
            "f16" => (pairs.map(|&pair| half::f16::from_le_bytes(pair).into()).collect(), 2e-3),
            "bf16" => (pairs.map(|&pair| half::bf16::from_le_bytes(pair).into()).collect(), 0.0),
            "f32" => {
                (bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word).into()).collect(), 2e-5)
            }
            "f64" => (bytes.as_chunks().0.iter().map(|&word| f64::from_le_bytes(word)).collect(), 1e-12),
            _ => (bytes.iter().map(|&byte| byte.into()).collect(), 0.0),
        }
    }

    fn mismatch(&self, found: &[u8]) -> Option<String> {
        let ((found, tolerance), (wanted, _)) = (self.numbers(found), self.numbers(&self.after));
        let is_close = |(found, wanted): (&f64, &f64)| {
            found == wanted
                || (found.is_nan() && wanted.is_nan())
                || (found - wanted).abs() <= tolerance * wanted.abs().clamp(1.0, 1e30)
        };
        (found.len() != wanted.len() || !found.iter().zip(&wanted).all(is_close))
            .then(|| format!("{found:?}, not {wanted:?}"))
    }
}

/// The names of the values in a piece of text.
fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split('%')
        .skip(1)
        .map(|rest| rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap())
}

/// As much of a host as outlining leaves: constants, allocations, views of them, and launches.
fn run_host(
    text: &str,
    target: Target,
    machine: Machine,
    buffers: &mut Vec<Vec<u8>>,
) -> Result<(), spiracle::Errors> {
    let mut lines = text.lines().skip_while(|line| !line.contains("func.func @main("));
    let Some(signature) = lines.next() else {
        return target.run(machine, &target.compile(text, &[]), [1; 3], buffers);
    };
    // Each launch picks its kernel, but all of them must fit in one module too.
    target.compile(text, &[]);
    let mut places: HashMap<&str, usize> = names(signature).zip(0..).collect();
    let mut constants: HashMap<&str, u32> = HashMap::new();
    for line in lines.take_while(|line| line.trim() != "return") {
        let values: Vec<&str> = names(line).collect();
        let words: Vec<&str> = line.split_whitespace().collect();
        match words[..] {
            ["gpu.launch_func", kernel, ..] => {
                let kernel = target.compile(text, &[&kernel.replace('@', "")]);
                let mut passed: Vec<_> =
                    values[6..].iter().map(|name| buffers[places[name]].clone()).collect();
                target.run(machine, &kernel, [0, 1, 2].map(|dim| constants[values[dim]]), &mut passed)?;
                values[6..].iter().zip(passed).for_each(|(name, bytes)| buffers[places[name]] = bytes);
            }
            [_, "=", "arith.constant", number, ..] => {
                constants.extend(number.parse().map(|number| (values[0], number)));
            }
            [_, "=", "memref.alloc()", ..] => {
                let extents = line.split(['<', 'x']).filter_map(|extent| extent.parse::<usize>().ok());
                places.insert(values[0], buffers.len());
                buffers.push(vec![0; 8 * extents.product::<usize>()]);
            }
            [_, "=", view, ..] if view.starts_with("memref.") => {
                _ = places.insert(values[0], places[values[1]])
            }
            _ => {}
        }
    }
    Ok(())
}

fn failures(folder: &str, machine: Machine) -> Vec<String> {
    let mut failures = Vec::new();
    for entry in
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/kernels").join(folder)).unwrap()
    {
        let path = entry.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let lines = |key: &'static str| text.lines().filter_map(move |line| line.strip_prefix(key));
        let arguments: Vec<Argument<'_>> = lines("// ARGUMENT: ").map(Argument::parse).collect();
        assert!(
            arguments.iter().any(|argument| argument.before != argument.after),
            "{path:?} expects nothing"
        );
        for target in
            TARGETS.into_iter().filter(|&target| machine == Machine::Interpreter || target != Target::OpenCl)
        {
            let run = [format!("{target:?}"), format!("{machine:?}")];
            let is_marked = |key| {
                lines(key).flat_map(str::split_whitespace).any(|word| run.iter().any(|own| own == word))
            };
            if is_marked("// NOT ON: ") {
                continue;
            }
            let mut buffers = arguments.iter().map(|argument| argument.before.clone()).collect();
            let error = run_host(&text, target, machine, &mut buffers).err();
            if is_marked("// OPTIONAL ON: ")
                && error.as_ref().is_some_and(|errors| errors.kind() == ErrorKind::Target)
            {
                continue;
            }
            let error = error.map(|errors| errors.to_string());
            let wrong =
                || arguments.iter().zip(&buffers).find_map(|(argument, found)| argument.mismatch(found));
            failures
                .extend(error.or_else(wrong).map(|why| format!("{} for {target:?}: {why}", path.display())));
        }
    }
    failures
}

fn check(folder: &str, machine: Machine) {
    let failures = failures(folder, machine);
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn outlined_programs_give_what_mlir_computes_on_the_cpu() {
    check("outlined", Machine::Interpreter);
}

#[test]
fn each_case_gives_its_values() {
    check("cases", Machine::Interpreter);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_driver_gives_the_same_values() {
    check("outlined", Machine::Driver);
    check("cases", Machine::Driver);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn the_matmul_example_multiplies_on_a_driver() {
    const SIZE: usize = 64;
    let matrix = |seed: usize| (0..SIZE * SIZE).map(|at| (at * seed % 11) as f32 - 5.0).collect::<Vec<_>>();
    let (a, b, c) = (matrix(3), matrix(7), matrix(1));
    let dot = |at: usize| (0..SIZE).map(|k| a[at / SIZE * SIZE + k] * b[k * SIZE + at % SIZE]).sum::<f32>();
    let expected: Vec<f32> = (0..SIZE * SIZE).map(|at| c[at] + dot(at)).collect();

    let kernel = Target::Any.compile(include_str!("../../examples/matmul.mlir"), &[]);
    let mut buffers = [&a, &b, &c].map(|floats| bytemuck::cast_slice(floats).to_vec());
    Target::Any.run(Machine::Driver, &kernel, [8, 8, 1], &mut buffers).unwrap();
    assert_eq!(
        buffers[2].as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect::<Vec<_>>(),
        expected
    );
}
