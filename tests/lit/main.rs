//! Runs the `RUN:` lines of each file in this folder, and compares what they print with `FILE.out`.
//!
//! A line is `spiracle` commands joined by `|`, without the program's name: `RUN: opt --cse %s | opt`.
//! `%s` is the file and `%t` a scratch path. The last command must fail if `not` comes before it, and any
//! other must succeed. A file that prints nothing has no `.out`, and `inputs` folders hold no tests.
//!
//! `BLESS=1 cargo test --test lit` writes the results instead of comparing them.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};
use similar::TextDiff;

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lit");
    let entries = walkdir::WalkDir::new(&root).min_depth(2).sort_by_file_name().into_iter();
    let files =
        entries.filter_entry(|entry| entry.file_name() != "inputs").map(|entry| entry.unwrap().into_path());
    let tests =
        files.filter(|path| path.is_file() && path.extension().is_none_or(|extension| extension != "out"));
    let trial = |path: PathBuf| {
        Trial::test(path.strip_prefix(&root).unwrap().display().to_string(), move || check(&path))
    };
    libtest_mimic::run(&Arguments::from_args(), tests.map(trial).collect()).exit();
}

fn check(test: &Path) -> Result<(), Failed> {
    let (text, scratch) = (fs::read_to_string(test)?, tempfile::tempdir()?);
    let lines: Vec<&str> = text.lines().filter_map(|line| Some(line.split_once("RUN:")?.1.trim())).collect();
    if lines.is_empty() {
        return Err("the file has no RUN line".into());
    }
    let mut found = String::new();
    for line in &lines {
        let printed = run(line, test, &scratch.path().join("t"))?;
        if lines.len() > 1 && !printed.is_empty() {
            found += &format!("$ {line}\n");
        }
        found += &printed;
    }

    let blessed = PathBuf::from(format!("{}.out", test.display()));
    let expected = fs::read_to_string(&blessed).unwrap_or_default();
    if found == expected {
        Ok(())
    } else if env::var_os("BLESS").is_none() {
        Err(TextDiff::from_lines(&expected, &found).unified_diff().header("blessed", "found").into())
    } else if found.is_empty() {
        Ok(fs::remove_file(blessed)?)
    } else {
        Ok(fs::write(blessed, found)?)
    }
}

/// The messages of every command, and then the output of the last.
fn run(line: &str, test: &Path, scratch: &Path) -> Result<String, Failed> {
    let (name, scratch) = (test.file_name().unwrap().to_string_lossy(), scratch.to_string_lossy());
    let words = shlex::split(line).ok_or("the RUN line has an open quote")?;
    let (mut messages, mut piped) = (String::new(), Vec::new());
    for command in words.split(|word| word == "|") {
        let must_fail = command.first().is_some_and(|word| word == "not");
        let mut input = tempfile::tempfile()?;
        input.write_all(&piped).and_then(|()| input.rewind())?;
        let output = Command::new(env!("CARGO_BIN_EXE_spiracle"))
            .args(
                command[usize::from(must_fail)..]
                    .iter()
                    .map(|word| word.replace("%s", &name).replace("%t", &scratch)),
            )
            .current_dir(test.parent().unwrap())
            .env("NO_COLOR", "1")
            .stdin(input)
            .output()?;
        messages += &String::from_utf8_lossy(&output.stderr).replace(&*scratch, "%t");
        if !matches!((output.status.code(), must_fail), (Some(0), false) | (Some(1 | 2), true)) {
            return Err(format!("`{}` ended with {}\n{messages}", command.join(" "), output.status).into());
        }
        piped = output.stdout;
    }
    Ok(messages + &String::from_utf8_lossy(&piped))
}
