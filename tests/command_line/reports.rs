//! The commands that only report.

use std::fs;

use crate::{Folder, with_double};

#[test]
fn requirements_name_their_cause_and_what_is_unused() {
    let folder = Folder::new();
    folder.write("in", format!("OpCapability Int64\n{}", with_double()));
    let expected = "\
needs version 1.0
needs capability Shader
  in:3:1: OpMemoryModel Logical GLSL450
needs capability Float64 (not declared)
  in:8:1: %double = OpTypeFloat 64
unused capability Int64
";
    assert_eq!(folder.text("requirements in"), expected);
}

#[test]
fn the_graph_has_structural_edges_and_escaped_names() {
    let graph = Folder::new().text("cfg shader.spvasm");
    for line in [
        r#"2 [label="é \"head\"\n\\N"];"#,
        "2 -> 6 [style=dashed, label=merge];",
        "2 -> 2 [style=dotted, label=continue];",
    ] {
        assert!(graph.contains(line), "{graph}");
    }
}

#[test]
fn help_has_examples_and_completions_know_the_flags() {
    let folder = Folder::new();
    assert!(folder.text("compile --help").contains("Examples:"));
    assert!(folder.text("completions bash").contains("--preserve-numeric-ids"));
}

#[test]
fn val_searches_a_folder_and_speaks_in_order() {
    let folder = Folder::new();
    fs::create_dir_all(folder.0.path().join("modules/deep")).unwrap();
    assert_eq!(folder.run("as shader.spvasm -o modules/good.spv").status, 0);
    let good = folder.read("modules/good.spv").unwrap();
    folder.write("modules/deep/cut.spv", &good[..24]);
    folder.write("modules/notes.txt", "not a module");
    let run = folder.run("val modules");
    assert_eq!(run.status, 1);
    assert!(run.errors.contains("cut.spv: word 5: error: OpCapability claims 2 words"), "{}", run.errors);
    assert!(run.errors.ends_with("1 of 2 modules are not valid\n"), "{}", run.errors);

    let lines = String::from_utf8(folder.run("val --format json modules").out).unwrap();
    let verdicts: Vec<serde_json::Value> = lines.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!([&verdicts[0]["valid"], &verdicts[1]["valid"]], [false, true]);
    assert_eq!(verdicts[0]["errors"][0]["place"]["word"], 5);
}
