//! The commands that stand in for other tools, and the links that have their names.

use crate::{Folder, with_dead_code};

#[cfg(unix)]
#[test]
fn a_link_acts_as_its_tool_and_no_other_file_is_replaced() {
    let folder = Folder::new();
    folder.output("aliases tools");
    folder.output("aliases tools");
    let assembled =
        folder.command(folder.0.path().join("tools/spirv-as"), "shader.spvasm -o -").output().unwrap();
    assert_eq!(assembled.stdout, folder.output("as shader.spvasm -o -"));

    folder.write("llc", "the real one");
    assert_eq!(folder.run("aliases .").status, 1);
    assert_eq!((folder.read("llc").unwrap(), folder.read("mlir-opt")), (b"the real one".into(), None));
}

#[test]
fn llc_takes_the_flags_of_llc() {
    let folder = Folder::new();
    folder.write("saxpy.ll", include_str!("../../examples/saxpy.ll"));
    assert_eq!(folder.run("compile saxpy.ll -o saxpy.spv").status, 0);
    assert_eq!(folder.run("llc -O2 -verify-machineinstrs -filetype=obj saxpy.ll").status, 0);
    assert_eq!(folder.read("saxpy.o"), folder.read("saxpy.spv"));

    let text =
        String::from_utf8(folder.run("llc -mtriple=spirv32v1.2-unknown-unknown saxpy.ll -o -").out).unwrap();
    for expected in ["Version: 1.2", "OpMemoryModel Physical32 OpenCL", "OpEntryPoint Kernel %1 \"saxpy\""] {
        assert!(text.contains(expected), "{text}");
    }

    folder.write("empty.ll", "; nothing\n");
    assert_eq!(folder.run("llc -verify-machineinstrs -filetype=null empty.ll").status, 0);
    let vulkan = folder.run("llc -mtriple=spirv-unknown-vulkan-compute saxpy.ll");
    assert!(vulkan.status == 1 && vulkan.errors.contains("--target-env") && folder.read("saxpy.s").is_none());
    assert_eq!(folder.run("llc --spirv-ext=+SPV_none saxpy.ll").status, 2);

    let scripted =
        "-march=spirv64 -mcpu=generic -mattr=-a,+b -relocation-model pic -verify-each=0 -addrsig=true";
    let output =
        folder.output(&format!("llc {scripted} -verify-machineinstrs=false -filetype=obj saxpy.ll -o -"));
    assert_eq!(Some(output), folder.read("saxpy.spv"));
    assert!(
        String::from_utf8(folder.output("llc -march=spirv32 empty.ll -o -")).unwrap().contains("Physical32")
    );
}

#[cfg(unix)]
#[test]
fn a_link_names_the_release_that_it_stands_in_for() {
    let folder = Folder::new();
    folder.output("aliases tools");
    for (tool, release) in [
        ("llc", "LLVM version 22.1"),
        ("mlir-opt", "LLVM version 22.1"),
        ("spirv-opt", "SPIRV-Tools v2026.4"),
        ("spirv-cfg", "SPIRV-Tools v2026.4"),
    ] {
        let done = folder.command(folder.0.path().join("tools").join(tool), "--version").output().unwrap();
        let printed = String::from_utf8(done.stdout).unwrap();
        assert!(
            done.status.success() && printed.starts_with("spiracle") && printed.contains(release),
            "{printed}"
        );
    }
    assert!(!folder.text("llc --version").contains("LLVM"));
}

#[cfg(unix)]
#[test]
fn spirv_link_has_that_tools_defaults() {
    let folder = Folder::new();
    folder.output("aliases tools");
    let import = r#"OpMemoryModel Logical GLSL450 OpDecorate %f LinkageAttributes "missing" Import
        %void = OpTypeVoid %type = OpTypeFunction %void %f = OpFunction %void None %type OpFunctionEnd"#;
    folder.write("import.spvasm", import);
    let link =
        |arguments| folder.command(folder.0.path().join("tools/spirv-link"), arguments).output().unwrap();
    let refused = link("shader.spvasm import.spvasm");
    assert!(
        String::from_utf8(refused.stderr).unwrap().contains("`missing` is imported, but no input defines it")
    );
    assert_eq!(folder.read("out.spv"), None);
    let flags = "--allow-partial-linkage --use-highest-version --verify-ids --target-env vulkan1.1 shader.spvasm import.spvasm";
    assert!(link(flags).status.success());
    assert_eq!(folder.read("out.spv").unwrap(), folder.output("link shader.spvasm import.spvasm -o -"));
}

#[test]
fn optimize_takes_flags_from_files_and_refuses_others_by_name() {
    let folder = Folder::new();
    folder.write("dead.spvasm", with_dead_code());
    folder.write(
        "passes.cfg",
        "# no --ccp\r\n--strip-debug\r\n--set-spec-const-default-value \"0:1 1:2\" -Os\r\n",
    );
    folder.output("optimize dead.spvasm -Oconfig=passes.cfg --target-env=vulkan1.3 -o small.spv");
    let small = folder.text("dis small.spv");
    assert!(
        small.contains("OpLoopMerge") && !small.contains("OpIAdd") && !small.contains("OpName"),
        "{small}"
    );

    folder.write("self.cfg", "-Oconfig=self.cfg");
    for (flag, status, message) in [
        ("--convert-relaxed-to-half", 2, "does not have spirv-opt's --convert-relaxed-to-half"),
        ("--no-such-pass", 2, "--no-such-pass"),
        ("--switch-descriptorset=1", 2, "takes FROM:TO, not '1'"),
        ("-Oconfig=self.cfg", 2, "does it name itself?"),
        ("-O --target-env=opencl1.2", 1, "capability Shader"),
    ] {
        let run = folder.run(&format!("optimize dead.spvasm {flag} -o never.spv"));
        assert!(run.status == status && run.errors.contains(message), "{flag}: {}", run.errors);
    }
    assert_eq!(folder.read("never.spv"), None);
}
