//! The flags of `compile`, and many inputs at once.

use crate::{Folder, with_dead_code, with_double};

#[test]
fn compile_writes_text_when_asked_or_when_the_name_says_so() {
    let folder = Folder::new();
    folder.write("double.spvasm", with_double());
    let text = folder.text("compile double.spvasm --emit spvasm");
    assert!(text.contains("OpCapability Float64"));
    let run = folder.run("compile double.spvasm -o complete.spvasm");
    assert_eq!(run.errors, "double.spvasm: note: added capability Float64\n");
    assert_eq!(folder.read("complete.spvasm").unwrap(), text.as_bytes());
}

#[test]
fn many_inputs_speak_in_order_and_one_failure_does_not_stop_the_rest() {
    let folder = Folder::new();
    let mut names: Vec<_> = (0..20).map(|number| format!("{number}.spvasm")).collect();
    names.iter().for_each(|name| folder.write(name, with_double()));
    names.insert(7, "bad.spvasm".into());
    let run = folder.run(&format!("compile {} --out-dir new/folder", names.join(" ")));
    let speakers: Vec<_> = run.errors.lines().filter_map(|line| Some(line.split_once(':')?.0)).collect();
    assert_eq!((run.status, &speakers[..21]), (1, &names.iter().map(String::as_str).collect::<Vec<_>>()[..]));
    assert_eq!(folder.read("new/folder/19.spv"), Some(folder.output("compile 19.spvasm -o -")));
    assert_eq!(folder.read("new/folder/bad.spv"), None);
}

#[test]
fn outputs_that_would_collide_are_refused_before_any_is_written() {
    let folder = Folder::new();
    folder.output("as shader.spvasm -o shader.spv");
    let run = folder.run("compile shader.spvasm shader.spv --out-dir out");
    assert!(run.status == 2 && run.errors.contains("would both be written"));
    assert_eq!(folder.read("out/shader.spv"), None);
}

const FOR_A_HOST: &str = r#"target triple = "x86_64-unknown-linux-gnu"
declare float @tanhf(float)
declare void @log_it()
define void @first(ptr %p) {
  %x = call float @tanhf(float 1.0)
  store float %x, ptr %p
  ret void
}
define void @second() {
  ret void
}
define void @third() {
  call void @log_it()
  ret void
}"#;

#[test]
fn kernels_are_named_and_the_messages_say_how() {
    let folder = Folder::new();
    folder.write("host.ll", FOR_A_HOST);
    let said = |flags: &str| {
        let run = folder.run(&format!("compile host.ll -o host.spv {flags}"));
        (run.status, run.errors)
    };
    assert!(matches!(said(""), (1, errors) if errors.contains("`--mtriple spirv64`")));
    let (status, warnings) = said("--mtriple spirv64");
    assert!(
        status == 0 && warnings.contains("`--kernel NAME`") && warnings.contains("`log_it`"),
        "{warnings}"
    );
    assert_eq!(said("--mtriple spirv64 -q"), (0, String::new()));
    let misspelt = said("--mtriple spirv64 --kernel frist");
    assert!(matches!(misspelt, (1, errors) if errors.contains("`first`, `second`, `third`")));
    assert_eq!(said("--mtriple spirv64 --kernel first --kernel second"), (0, String::new()));
    let output =
        folder.output("llc -mtriple=spirv64 -kernel=first -kernel=second -filetype=obj host.ll -o -");
    assert_eq!(Some(output), folder.read("host.spv"));
    let text = String::from_utf8(folder.output("dis host.spv")).unwrap();
    assert!(text.matches("OpEntryPoint").count() == 2 && !text.contains("third"), "{text}");
    assert_eq!(folder.run("llc -mtriple=spirv64 -fatal-warnings -filetype=null host.ll").status, 1);
    folder.write("clock.ll", "declare i64 @_Z17clock_read_devicev()\ndefine void @f() { call i64 @_Z17clock_read_devicev()\nret void }");
    assert!(folder.run("llc clock.ll").errors.contains("`--spirv-ext=+SPV_KHR_shader_clock`"));
    assert_eq!(folder.run("compile shader.spvasm --kernel main -o shader.spv").status, 1);
}

#[test]
fn compile_takes_the_flags_of_val() {
    let folder = Folder::new();
    let packed = r#"OpMemoryModel Logical GLSL450 OpEntryPoint Vertex %main "main"
        OpDecorate %block Block OpMemberDecorate %block 0 Offset 8
        %void = OpTypeVoid %type = OpTypeFunction %void %float = OpTypeFloat 32 %vec3 = OpTypeVector %float 3
        %block = OpTypeStruct %vec3 %pointer = OpTypePointer PushConstant %block %push = OpVariable %pointer PushConstant
        %main = OpFunction %void None %type %entry = OpLabel OpReturn OpFunctionEnd"#;
    folder.write("packed.spvasm", packed);
    assert!(folder.run("compile packed.spvasm --target-env vulkan1.2 -o -").errors.contains("straddles"));
    folder.output("compile packed.spvasm --target-env vulkan1.2 --scalar-block-layout -o -");
}

#[test]
fn compile_optimizes_and_strips_only_when_asked() {
    let folder = Folder::new();
    folder.write("dead.spvasm", with_dead_code());
    let has = |flags, word| folder.text(&format!("compile dead.spvasm --emit spvasm {flags}")).contains(word);
    assert!(has("", "OpIAdd") && !has("-O", "OpIAdd") && !has("-Os", "OpIAdd"));
    assert!(has("-O", "OpName") && !has("--strip-debug", "OpName") && has("--strip-debug", "OpIAdd"));
}
