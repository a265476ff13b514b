//! Linking modules that differ in version, in the types of their pointers, or in what they define twice.

#![cfg(all(feature = "llvm", feature = "mlir"))]

use spiracle::{ErrorKind, Input, LinkError, LinkOptions};

fn link_with(texts: &[&[u8]], options: &LinkOptions) -> Result<String, LinkError> {
    let inputs: Vec<_> =
        texts.iter().zip('a'..).map(|(text, name)| Input::new(text).with_name(name)).collect();
    Ok(spiracle::link(&inputs, options)?.module.disassemble(&Default::default()).unwrap().to_string())
}

fn link(texts: &[&str]) -> String {
    link_with(&texts.iter().map(|text| text.as_bytes()).collect::<Vec<_>>(), &LinkOptions::default()).unwrap()
}

const CALLER: &str = "@table = external addrspace(1) global [0 x i8]
    declare spir_func ptr addrspace(1) @next(ptr addrspace(1))
    define spir_kernel void @start(ptr addrspace(1) %p) {
      %q = call spir_func ptr addrspace(1) @next(ptr addrspace(1) %p)
      %byte = load i8, ptr addrspace(1) @table
      store i8 %byte, ptr addrspace(1) %q
      ret void
    }";
const CALLEE: &str = "@table = addrspace(1) global [2 x i32] [i32 1, i32 2]
    define spir_func ptr addrspace(1) @next(ptr addrspace(1) %p) {
      store float 1.0, ptr addrspace(1) %p
      %q = getelementptr float, ptr addrspace(1) %p, i64 1
      ret ptr addrspace(1) %q
    }";

#[test]
fn a_pointer_crosses_between_text_and_between_binaries() {
    let [caller, callee] = [CALLER, CALLEE]
        .map(|text| spiracle::compile(&Input::new(text), &Default::default()).unwrap().to_bytes());
    for linked in [link(&[CALLER, CALLEE]), link_with(&[&callee, &caller], &Default::default()).unwrap()] {
        assert!(!linked.contains(" Import") && linked.matches("OpVariable").count() == 1, "{linked}");
        assert_eq!(linked.matches("\"next\"\n").count(), 1, "{linked}");
        assert!(linked.contains("OpSpecConstantOp") && linked.contains("OpConstant %float 1"), "{linked}");
    }
}

#[test]
fn inline_functions_are_merged_and_a_strong_definition_wins() {
    let defines = |linkage: &str, value: u32, kernel: &str| {
        format!(
            "define {linkage} spir_func i32 @shared() {{ ret i32 {value} }}
             define spir_kernel void @{kernel}(ptr addrspace(1) %p) {{
               %v = call spir_func i32 @shared()
               store i32 %v, ptr addrspace(1) %p
               ret void
             }}"
        )
    };
    for (first, second, value) in
        [("linkonce_odr", "linkonce_odr", 1), ("weak_odr", "linkonce_odr", 1), ("weak_odr", "", 2)]
    {
        let linked = link(&[&defines(first, 1, "one"), &defines(second, 2, "two")]);
        assert_eq!(linked.matches("OpReturnValue").count(), 1, "{linked}");
        assert!(
            linked.contains(&format!("OpReturnValue %uint_{value}")) && !linked.contains("linkonce"),
            "{linked}"
        );
    }
    let twice = [defines("", 1, "one"), defines("", 2, "two")];
    let error = link_with(&twice.each_ref().map(|text| text.as_bytes()), &Default::default()).unwrap_err();
    assert_eq!(error.errors.kind(), ErrorKind::Link);
    assert!(
        error.to_string().starts_with("in b: 1:")
            && error.to_string().ends_with("`shared` is already exported by a"),
        "{error}"
    );
}

#[test]
fn a_recursive_struct_matches_under_another_name() {
    let module = |name: &str, linkage: &str, body: &str| {
        format!(
            r#"OpMemoryModel PhysicalStorageBuffer64 GLSL450 OpName %node "{name}" OpMemberDecorate %node 0 Offset 0
            OpDecorate %f LinkageAttributes "visit" {linkage} OpDecorate %p Aliased
            OpTypeForwardPointer %next PhysicalStorageBuffer %node = OpTypeStruct %next
            %next = OpTypePointer PhysicalStorageBuffer %node %void = OpTypeVoid %type = OpTypeFunction %void %next
            %f = OpFunction %void None %type %p = OpFunctionParameter %next {body} OpFunctionEnd"#
        )
    };
    let linked =
        link(&[&module("Node", "Import", ""), &module("Link", "Export", "%entry = OpLabel OpReturn")]);
    assert_eq!(
        ["OpTypeStruct", "OpTypeForwardPointer", "OpFunctionEnd"].map(|op| linked.matches(op).count()),
        [1; 3],
        "{linked}"
    );
}

#[test]
fn an_old_shader_is_respelled_for_the_newest_version() {
    let old = r#"; Version: 1.0
        OpMemoryModel Logical GLSL450 OpEntryPoint Vertex %main "old" OpName %buffer "buffer"
        OpDecorate %block BufferBlock OpMemberDecorate %block 0 Offset 0
        OpDecorate %buffer DescriptorSet 0 OpDecorate %buffer Binding 0
        %void = OpTypeVoid %type = OpTypeFunction %void %bool = OpTypeBool %yes = OpConstantTrue %bool
        %uint = OpTypeInt 32 0 %zero = OpConstant %uint 0 %block = OpTypeStruct %uint
        %to_block = OpTypePointer Uniform %block %to_uint = OpTypePointer Uniform %uint
        %buffer = OpVariable %to_block Uniform
        %image = OpTypeImage %uint Buffer 0 0 0 1 Unknown %sampled = OpTypeSampledImage %image %texels = OpUndef %sampled
        %main = OpFunction %void None %type %entry = OpLabel
        OpSelectionMerge %join None OpBranchConditional %yes %join %join
        %join = OpLabel %value = OpPhi %uint %zero %entry
        %plain = OpImage %image %texels
        %member = OpAccessChain %to_uint %buffer %zero OpStore %member %value OpReturn OpFunctionEnd"#;
    let new = r#"; Version: 1.6
        OpMemoryModel Logical GLSL450 OpEntryPoint Fragment %main "new" OpExecutionMode %main OriginUpperLeft
        %void = OpTypeVoid %type = OpTypeFunction %void
        %one = OpTypeStruct %other = OpTypeStruct %empty = OpConstantNull %one
        %main = OpFunction %void None %type %entry = OpLabel %copy = OpCopyLogical %other %empty OpTerminateInvocation OpFunctionEnd"#;
    let mut options = LinkOptions::default();
    options.compile.target_env = "vulkan1.3".parse().unwrap();
    let linked = link_with(&[old.as_bytes(), new.as_bytes()], &options).unwrap();
    for expected in ["Version: 1.6", r#""old" %buffer"#, "OpAccessChain %_ptr_StorageBuffer_uint %buffer"] {
        assert!(linked.contains(expected), "{linked}");
    }
}

#[test]
fn an_input_that_is_invalid_on_its_own_is_blamed_at_its_line() {
    let good = "OpMemoryModel Logical GLSL450";
    let bad = "OpMemoryModel Logical GLSL450 %float = OpTypeFloat 32\n%yes = OpConstantTrue %float";
    let error = link_with(&[good.as_bytes(), bad.as_bytes()], &Default::default()).unwrap_err();
    assert!(error.to_string().starts_with("in b: 2:1: "), "{error}");
}

#[test]
fn a_function_is_cs_only_if_no_input_defines_it() {
    let caller = "declare float @tanhf(float)
        define spir_kernel void @k(ptr addrspace(1) %p) {
          %y = call float @tanhf(float 1.0)
          store float %y, ptr addrspace(1) %p
          ret void
        }";
    let own = "define float @tanhf(float %x) { ret float 5.0 }";
    let compiled = spiracle::compile(&Input::new(own), &Default::default()).unwrap().to_bytes();
    assert!(link(&[caller]).contains(" tanh "));
    for linked in
        [link(&[caller, own]), link_with(&[caller.as_bytes(), &compiled], &Default::default()).unwrap()]
    {
        assert!(!linked.contains(" tanh ") && linked.contains("OpFunctionCall %float %tanhf"), "{linked}");
    }
}

const VERTEX_MODULE: &str = "spirv.module Logical GLSL450 {\n  spirv.func @main() \"None\" { spirv.Return }\n  spirv.EntryPoint \"Vertex\" @main\n}\n";

#[test]
fn the_modules_of_one_text_are_linked() {
    let compiled = spiracle::compile(&Input::new(&VERTEX_MODULE.repeat(2)), &Default::default()).unwrap();
    let text = compiled.disassemble(&Default::default()).unwrap().to_string();
    assert!(
        text.contains("OpEntryPoint Vertex %main \"main\"")
            && text.contains("OpEntryPoint Vertex %main_1 \"main_1\""),
        "{text}"
    );
    assert_eq!(compiled.warnings()[0].to_string(), "5:1: the entry point 'main' is now named 'main_1'");
}

#[test]
fn the_warnings_of_an_input_are_kept_unless_linking_mends_their_cause() {
    let warnings = |texts: &[&str], target_env: &str| {
        let inputs: Vec<_> = texts.iter().map(Input::new).collect();
        let mut options = LinkOptions::default();
        options.compile.target_env = target_env.parse().unwrap();
        let linked = spiracle::link(&inputs, &options).unwrap().module;
        linked.warnings().iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
    };
    assert_eq!(warnings(&[CALLER, CALLEE], "spv1.4"), "");
    let fenced = warnings(&[CALLEE, "define spir_kernel void @k() { fence seq_cst\nret void }"], "opencl1.2");
    assert!(
        fenced.starts_with("in input 2: 1:") && fenced.contains("only within its work-group"),
        "{fenced}"
    );
    let renamed = warnings(&[&VERTEX_MODULE.repeat(2)], "spv1.4");
    assert_eq!(renamed, "in input 1: 5:1: the entry point 'main' is now named 'main_1'");
}
