//! Each file in `rules/` is a valid module whose comments are cases.
//!
//! `;~ TEXT` replaces the line of code above it, and `;+ TEXT` follows that line. The `;>` lines
//! after a case are its errors, or `valid`. Run with `BLESS=1` to write them.

use std::fs;
use std::path::{Path, PathBuf};

use spiracle_validate::Options;

pub struct RuleFile {
    path: PathBuf,
    pub text: String,
    pub options: Options,
}

pub fn files() -> Vec<RuleFile> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/validate/rules");
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let read = |path| {
        let text = fs::read_to_string(&path).unwrap();
        let target = text.lines().find_map(|line| line.strip_prefix("; Target: ")).unwrap();
        RuleFile { path, options: Options::new(target.parse().unwrap()), text }
    };
    paths.into_iter().map(read).collect()
}

/// The file with the verdict that each case gets today.
fn with_verdicts(file: &RuleFile) -> String {
    let lines: Vec<_> = file.text.lines().filter(|line| !line.starts_with(";>")).collect();
    let (mut out, mut code) = (String::new(), 0);
    for (number, line) in lines.iter().enumerate() {
        out += &format!("{line}\n");
        let kept = match line.as_bytes() {
            [b';', b'~', ..] => code,
            [b';', b'+', ..] => code + 1,
            [b';', ..] => continue,
            _ => {
                code = number;
                continue;
            }
        };
        let case = [&lines[..kept], &[&line[2..]], &lines[code + 1..]].concat().join("\n");
        let errors = crate::errors(&case, &file.options);
        out += &format!(";> {}\n", if errors.is_empty() { "valid".to_owned() } else { errors.join("\n;> ") });
    }
    out
}

#[test]
fn each_case_gets_its_errors() {
    for file in files() {
        let name = file.path.display();
        assert_eq!(crate::errors(&file.text, &file.options), [""; 0], "{name} itself must be valid");
        let actual = with_verdicts(&file);
        if std::env::var_os("BLESS").is_some() {
            fs::write(&file.path, actual).unwrap();
            continue;
        }
        for (number, (actual, expected)) in (1..).zip(actual.lines().zip(file.text.lines().chain([""]))) {
            assert_eq!(actual, expected, "{name}:{number}");
        }
        assert_eq!(actual.lines().count(), file.text.lines().count(), "{name} expects more errors");
    }
}
