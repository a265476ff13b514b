//! The modules in `tests/cases`, several to a file, between lines of `; ---`. Comments say what to expect:
//!
//! - `; RUN: 1 2 => 3 0x4`: with these arguments after its buffer, the kernel leaves these 64-bit words there.
//! - `; RUN GRID: => 1`: the same for the last of 4x5x6 groups of 2x3x7 work-items, which overwrites the others.
//! - `; HAS: text` and `; LACKS: text`: the assembly text, with friendly names, has this or lacks it.
//! - `; ERROR: text`: it is refused with this message, at the line after the comment.
//! - `; EXTENSIONS: +NAME`: it may use these.
//! - `; KERNEL: name` and `; ENVIRONMENT: name`: as `--kernel` and `--target-env`.
//! - `; WARNING: text`: a warning has this.
//! - `; NOT FOR VULKAN: text`: Vulkan refuses it with this message. Any other case that runs must run there too.

use std::fs;

use spiracle_asm::Style;
use spiracle_backend::{Compiled, Options};
use spiracle_interpret::Launch;
use spiracle_support::Place;

use crate::{compile_with, launch, vulkan};

fn numbers(text: &str) -> Vec<u64> {
    let number = |word: &str| match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).unwrap(),
        None => word.parse::<i64>().unwrap() as u64,
    };
    text.split_whitespace().map(number).collect()
}

/// Each case starts with a comment that is its title.
pub fn cases(file: &str) -> impl Iterator<Item = &str> {
    file.split("; ---\n")
}

/// How `case` differs from what it expects.
fn differences(case: &str) -> Vec<String> {
    let comments =
        |prefix: &'static str| case.lines().filter_map(move |line| line.trim().strip_prefix(prefix));
    let options = Options {
        environment: comments("; ENVIRONMENT: ").next().map(|name| name.parse().unwrap()).unwrap_or_default(),
        kernels: comments("; KERNEL: ").map(str::to_owned).collect(),
        ..Options::default()
    };
    let extensions = comments("; EXTENSIONS: ").next().unwrap_or("");
    let for_vulkan = Options { kernels: options.kernels.clone(), ..vulkan::options() };
    let for_vulkan = comments("; RUN")
        .next()
        .filter(|_| !case.contains("-vulkan"))
        .map(|_| compile_with(case.as_bytes(), extensions, for_vulkan));
    let for_vulkan = match (for_vulkan.transpose(), comments("; NOT FOR VULKAN: ").next()) {
        (Ok(compiled), None) => compiled.map(|compiled| compiled.module),
        (Err(error), Some(expected)) if error.message.contains(expected) => None,
        (outcome, _) => return vec![format!("for Vulkan: {:?}", outcome.err())],
    };
    let Compiled { module, warnings, .. } =
        match (compile_with(case.as_bytes(), extensions, options), comments("; ERROR: ").next()) {
            (Ok(compiled), None) => compiled,
            (Ok(_), Some(expected)) => return vec![format!("no error `{expected}`")],
            (Err(error), expected) => {
                let start = if let Place::Text(span) = error.place { span.start as usize } else { 0 };
                let is_in_place =
                    case[..start].rsplit('\n').nth(1).is_some_and(|line| line.contains("; ERROR: "));
                let is_expected =
                    is_in_place && expected.is_some_and(|expected| error.message.contains(expected));
                return if is_expected { Vec::new() } else { vec![format!("{error:?}")] };
            }
        };
    assert!(comments("; RUN").chain(comments("; HAS: ")).next().is_some(), "nothing is expected of\n{case}");
    let text = String::from_utf8(spiracle_asm::disassemble(&module, Style::default()).unwrap()).unwrap();
    let missing =
        comments("; HAS: ").filter(|it| !text.contains(it)).map(|it| format!("no `{it}` in\n{text}"));
    let extra = comments("; LACKS: ").filter(|it| text.contains(it)).map(|it| format!("`{it}` in\n{text}"));
    let grid = Launch {
        groups: [4, 5, 6],
        local_size: Some([2, 3, 7]),
        subgroup_size: Some(16),
        checks: false,
        ..Launch::default()
    };
    let alone = comments("; RUN: ").map(|run| (run, Launch::default()));
    let wrong =
        alone.chain(comments("; RUN GRID: ").map(|run| (run, grid.clone()))).filter_map(|(run, sizes)| {
            let (arguments, expected) = run.split_once("=>").unwrap();
            let mut targets = [None].into_iter().chain(for_vulkan.as_ref().map(Some));
            targets.find_map(|target| {
                let found =
                    launch::run(&module, target, sizes.clone(), &numbers(arguments), numbers(expected).len());
                (found != numbers(expected))
                    .then(|| format!("`{run}` gave {found:#x?}{}", target.map_or("", |_| " for Vulkan")))
            })
        });
    let unsaid =
        comments("; WARNING: ").filter(|it| !warnings.iter().any(|warning| warning.message.contains(it)));
    missing
        .chain(extra)
        .chain(wrong)
        .chain(unsaid.map(|it| format!("no warning `{it}` in {warnings:?}")))
        .collect()
}

#[test]
fn every_case_meets_its_comments() {
    let mut failures = Vec::new();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap() {
        let path = file.unwrap().path();
        for case in cases(&fs::read_to_string(&path).unwrap()) {
            let title = case.lines().next().unwrap_or_default();
            failures.extend(
                differences(case).into_iter().map(|why| format!("{}: {title}: {why}", path.display())),
            );
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
