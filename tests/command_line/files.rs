//! Inputs as users save them, and outputs that are whole or absent.

use std::fs;
use std::process::{Command, Output, Stdio};

use crate::{Folder, PROGRAM, SHADER};

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = Folder::new();
    folder.write("long.spvasm", "OpNop\n".repeat(100_000));
    folder.output("as long.spvasm");
    let done = without_reader(&mut folder.command(PROGRAM, "dis out.spv"));
    assert!(done.status.success() && done.stderr.is_empty());
}

#[test]
fn text_gives_the_same_module_however_it_was_saved() {
    let folder = Folder::new();
    let marked = format!("\u{feff}{}", SHADER.replace('\n', "\r\n"));
    let variants: [Vec<u8>; 6] = [
        SHADER.replace('\n', "\r\n").into(),
        SHADER.trim_end().into(),
        marked.clone().into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        [b"; caf\xe9\n", SHADER.as_bytes()].concat(),
    ];
    for subcommand in ["as", "compile"] {
        let clean = folder.output(&format!("{subcommand} shader.spvasm -o -"));
        for variant in &variants {
            folder.write("é.txt", variant);
            assert_eq!(folder.output(&format!("{subcommand} é.txt -o -")), clean);
        }
    }
}

#[test]
fn a_lone_carriage_return_ends_a_comment() {
    let folder = Folder::new();
    for text in
        ["; Version: 1.3\nOpCapability Shader\n", "; a kernel\ndefine spir_kernel void @k() {\nret void\n}\n"]
    {
        folder.write("lf.txt", text);
        folder.write("cr.txt", text.replace('\n', "\r"));
        let [lf, cr] =
            ["lf", "cr"].map(|name| folder.output(&format!("compile {name}.txt --no-validate -o -")));
        assert_eq!(lf, cr);
    }
}

#[test]
fn a_string_that_is_not_utf8_keeps_its_bytes() {
    let folder = Folder::new();
    folder.write("latin.spvasm", b"OpSourceExtension \"caf\xe9\"");
    folder.output("as latin.spvasm");
    assert_eq!(folder.output("dis out.spv --no-header --no-indent"), b"OpSourceExtension \"caf\xe9\"\n");
}

#[test]
fn either_byte_order_is_read() {
    let folder = Folder::new();
    folder.output("as shader.spvasm");
    let swapped: Vec<_> =
        folder.read("out.spv").unwrap().chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    folder.write("big.spv", swapped);
    assert_eq!(folder.text("dis big.spv"), folder.text("dis out.spv"));
}

#[test]
fn a_response_file_stands_for_its_arguments() {
    let folder = Folder::new();
    folder.write("my shader.spvasm", SHADER);
    folder.write("outer", "\u{feff}'my shader.spvasm'\r\n@inner\r\n");
    folder.write("inner", "--emit=spv\\\r\nasm # continued");
    assert_eq!(folder.output("compile @outer"), folder.output("compile shader.spvasm --emit spvasm"));
    folder.write("endless", "@endless");
    assert!(folder.run("compile @endless").errors.contains("limit"));
}

/// A limit on file size makes the kernel kill the process in the middle of its output.
#[cfg(target_os = "linux")]
#[test]
fn a_killed_run_leaves_the_old_output_and_nothing_else() {
    let folder = Folder::new();
    folder.write("large.spvasm", "OpNop\n".repeat(10_000));
    folder.write("out.spv", "old");
    let mut killed = folder.command("sh", "-c");
    assert!(
        !killed
            .arg(format!("ulimit -c 0; ulimit -f 1; '{PROGRAM}' as large.spvasm -o out.spv"))
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(folder.read("out.spv").unwrap(), b"old");
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 4);
}

#[test]
fn a_closed_pipe_hides_no_finding() {
    let folder = Folder::new();
    // It prints more than a pipe holds, and then divides by zero.
    let kernel = r#"@format = addrspace(2) constant [8 x i8] c"%4000d\0A\00"
        declare i32 @printf(ptr addrspace(2), ...)
        define spir_kernel void @k(ptr addrspace(1) %p) {
          %zero = call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @format, i32 1)
          %x = udiv i32 1, %zero
          store i32 %x, ptr addrspace(1) %p
          ret void
        }"#;
    folder.write("loud.ll", kernel);
    let done = without_reader(&mut folder.command(PROGRAM, "run loud.ll --local-size 32 --arg u32:0"));
    assert_eq!(done.status.code(), Some(1));
    assert!(String::from_utf8(done.stderr).unwrap().contains("division by zero"));
}

fn without_reader(command: &mut Command) -> Output {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    child.wait_with_output().unwrap()
}
