//! `spiracle run`, on the modules in `cases`. Their comments give flags, and after `=>` what to expect:
//!
//! - `; RUN:` succeeds and prints this, with `\n` for a new line. `; BOTH:` does so on a device too.
//! - `; FAULT:` fails with this message, at the next line that is no comment.
//! - `; REFUSED:` fails with this message. `; DEVICE REFUSES:` does so on a device.

#![cfg(feature = "cli")]

mod data;
mod races;

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/run/cases");

fn run(file: &Path, flags: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_spiracle"));
    command.arg("run").arg(file).args(flags.split_whitespace()).current_dir(CASES).output().unwrap()
}

/// Gives `judge` the output, the expected text and the place of each comment that starts with `label`.
fn check(label: &str, more_flags: &str, judge: impl Fn(&Output, &str, &str) -> bool) {
    let mut outcomes = Vec::new();
    for file in fs::read_dir(CASES).unwrap().map(|entry| entry.unwrap().file_name()) {
        let text = fs::read_to_string(Path::new(CASES).join(&file)).unwrap();
        let lines: Vec<&str> = text.lines().map(str::trim).collect();
        for (at, line) in lines.iter().enumerate() {
            let Some((flags, expected)) = line.strip_prefix(label).and_then(|rest| rest.split_once(" => "))
            else {
                continue;
            };
            let next =
                (at..).find(|&next| !lines.get(next).is_some_and(|line| line.starts_with(';'))).unwrap();
            let output = run(file.as_ref(), &format!("{flags} {more_flags}"));
            let holds = judge(&output, expected, &format!("{}:{}:", file.display(), next + 1));
            outcomes.push((!holds).then(|| format!("{}: {line}\n{output:?}", file.display())));
        }
    }
    assert!(!outcomes.is_empty());
    let failures: Vec<String> = outcomes.into_iter().flatten().collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

fn prints(output: &Output, expected: &str, _: &str) -> bool {
    output.status.success() && output.stdout.trim_ascii_end() == expected.replace("\\n", "\n").as_bytes()
}

fn fails(output: &Output, expected: &str, _: &str) -> bool {
    output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(expected)
}

#[test]
fn correct_programs_give_their_values_and_no_finding() {
    check("; RUN: ", "", prints);
    check("; BOTH: ", "", prints);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_device_gives_the_same_values() {
    check("; BOTH: ", "--device", prints);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_device_refuses_what_it_has_no_room_for() {
    check("; DEVICE REFUSES: ", "--device", fails);
}

#[test]
fn each_fault_is_found_at_its_line() {
    check("; FAULT: ", "", |output, expected, place| {
        fails(output, expected, place) && output.stderr.starts_with(place.as_bytes())
    });
}

#[test]
fn what_cannot_run_is_refused() {
    check("; REFUSED: ", "", fails);
}

#[test]
fn every_buffer_is_saved_even_if_the_module_lacks_it() {
    let folder = tempfile::tempdir().unwrap();
    let flags = "--bind 0.0=f32:1 --bind 0.1=f32:10 --bind 3.4=u8:7 --bind 3.4=u8:8 --push f32:2+u32:1,99 --spec 9=u8:0";
    let output = run(
        "../../../examples/saxpy.mlir".as_ref(),
        &format!("{flags} --save-dir {}", folder.path().display()),
    );
    assert!(output.status.success(), "{output:?}");
    let saved = ["0.0", "0.1", "3.4", "3.4.1"]
        .map(|slot| fs::read(folder.path().join(format!("{slot}.bin"))).unwrap());
    assert_eq!(saved, [&1f32.to_le_bytes()[..], &12f32.to_le_bytes(), &[7], &[8]]);
}

#[test]
fn a_finding_shows_the_source_that_the_module_holds() {
    let output = run("source.spvasm".as_ref(), "");
    let shown = String::from_utf8_lossy(&output.stderr);
    assert!(
        shown.starts_with("lost.comp:2: error: division by zero") && shown.contains("2 |   x = 1 / 0;"),
        "{shown}"
    );
}
