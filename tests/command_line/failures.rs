//! Exit statuses, and messages that name the cause and the place.

use crate::{Folder, PROGRAM, SHADER};

#[test]
fn each_failure_has_its_status_and_leaves_the_output_alone() {
    let folder = Folder::new();
    folder.output("as shader.spvasm");
    folder.write("cut.spv", &folder.read("out.spv").unwrap()[..32]);
    folder.write("source.glsl", "#version 450\nvoid main() {}");
    let cases = [
        (
            "as bad.spvasm",
            1,
            "bad.spvasm:2:16: error: expected a known Capability, but found `Shadre`; did you mean `Shader`?",
        ),
        ("compile bad.spvasm", 1, "bad.spvasm:2:16: error"),
        ("as missing.spvasm", 1, "cannot read missing.spvasm"),
        ("as out.spv", 1, "expected SPIR-V assembly text, but this is a SPIR-V binary"),
        ("dis shader.spvasm", 1, "expected a SPIR-V binary, but this is SPIR-V assembly text"),
        (
            "compile source.glsl",
            1,
            "source.glsl:1:1: error: cannot compile this input: it is not MLIR, LLVM IR or SPIR-V",
        ),
        ("dis cut.spv", 1, "cut.spv: word 7: error"),
        ("cfg shader.spvasm --function mian", 1, "did you mean `main`?"),
        ("dis --raw-ids out.spv", 2, "'--raw-id'"),
        ("as --target-env vulkan9 shader.spvasm", 2, "vulkan1.3"),
        ("compile shader.spvasm out.spv", 2, "several inputs need --out-dir"),
    ];
    for (arguments, status, message) in cases {
        folder.write("kept", "precious");
        let run = folder.run(&format!("{arguments} -o kept"));
        assert_eq!(run.status, status, "{arguments}");
        assert!(run.errors.contains(message) && !run.errors.contains('\x1b'), "{arguments}: {}", run.errors);
        assert_eq!(folder.read("kept").unwrap(), b"precious");
    }
}

#[test]
fn what_cannot_be_seen_is_named() {
    let folder = Folder::new();
    let cases = [
        ("", "the input is empty"),
        ("OpCapability\u{a0}Shader", "U+00A0"),
        ("module {\u{a0}}", "U+00A0"),
        ("// pasted\n  \u{1b}[1mmodule {}", "U+001B"),
        ("define void @f() {\n\u{1b}[1mret void }", "U+001B"),
    ];
    for (text, cause) in cases {
        folder.write("odd.txt", text);
        let errors = folder.run("compile odd.txt -o odd.spv").errors;
        assert!(errors.contains(cause), "{errors}");
    }
}

#[test]
fn an_invalid_module_is_not_written_and_its_error_names_both_lines() {
    let folder = Folder::new();
    let text = SHADER.replace("OpName %head", "%file = OpString \"a.glsl\" OpName %head");
    folder.write("odd.spvasm", text.replace("OpReturn", "OpLine %file 7 3\nOpKill"));
    for command in ["val odd.spvasm", "compile odd.spvasm -o odd.spv"] {
        let run = folder.run(command);
        assert_eq!(run.status, 1);
        assert!(
            run.errors.contains("odd.spvasm:17:1") && run.errors.contains("a.glsl:7:3"),
            "{}",
            run.errors
        );
    }
    assert_eq!(folder.read("odd.spv"), None);
    assert_eq!(folder.run("compile odd.spvasm -o odd.spv --no-validate").status, 0);
}

#[test]
fn a_name_or_a_path_cannot_drive_the_terminal() {
    let folder = Folder::new();
    folder.write("long.spvasm", format!("OpCapability Sha\u{1b}[2J{}", "x".repeat(100_000)));
    for arguments in [
        "as long.spvasm -o out",
        "as no\u{1b}[2Jfile",
        "as shader.spvasm -o no\u{1b}[2J/out",
        "as --no\u{1b}[2Jflag",
    ] {
        let done = folder.command(PROGRAM, arguments).env("CLICOLOR_FORCE", "1").output().unwrap();
        let errors = String::from_utf8(done.stderr).unwrap();
        assert!(
            errors.contains(r"\u{1b}[2J") && !errors.contains("\u{1b}[2J") && errors.len() < 2000,
            "{errors}"
        );
    }
}

#[test]
fn a_write_error_names_the_users_path() {
    let errors = Folder::new().run("as shader.spvasm -o nowhere/out.spv").errors;
    assert!(
        errors.starts_with("error: cannot write nowhere/out.spv: ") && !errors.contains(".tmp"),
        "{errors}"
    );
}
