//! What an OpenCL module says of its kernel is kept on Vulkan, or refused.

use spiracle::{CompileOptions, Input};

/// The warnings and the assembly text of a kernel for Vulkan, or the error.
fn fit(declared: &str, mode: &str, types: &str, body: &str) -> String {
    let text = format!(
        r#"OpCapability Kernel  OpCapability Addresses  OpCapability Int64  {declared}
        OpMemoryModel Physical64 OpenCL  OpEntryPoint Kernel %k "k"  {mode}
        %void = OpTypeVoid  %uint = OpTypeInt 32 0  %c1 = OpConstant %uint 1  %float = OpTypeFloat 32
        %pointer = OpTypePointer CrossWorkgroup %float  %signature = OpTypeFunction %void %pointer %pointer  {types}
        %k = OpFunction %void None %signature  %to = OpFunctionParameter %pointer  %from = OpFunctionParameter %pointer
        %entry = OpLabel  {body}  OpReturn  OpFunctionEnd"#
    );
    let mut options = CompileOptions::default();
    options.target_env = "vulkan1.3".parse().unwrap();
    match spiracle::compile(&Input::new(&text), &options) {
        Ok(compiled) => {
            let mut lines: Vec<_> = compiled.warnings().iter().map(ToString::to_string).collect();
            lines.push(compiled.disassemble(&Default::default()).unwrap().to_string());
            lines.join("\n")
        }
        Err(errors) => errors.to_string(),
    }
}

#[track_caller]
fn assert_has(text: &str, times: usize, wanted: &str) {
    assert_eq!(text.matches(wanted).count(), times, "`{wanted}` in\n{text}");
}

#[test]
fn float_controls_stay() {
    let square = "%x = OpLoad %float %from  %y = OpFMul %float %x %x  OpStore %to %y";
    for mode in ["RoundingModeRTZ 32", "DenormPreserve 32", "SignedZeroInfNanPreserve 32"] {
        assert_has(&fit("", &format!("OpExecutionMode %k {mode}"), "", square), 1, mode);
    }
}

#[test]
fn a_copy_stays_volatile() {
    for operands in ["Volatile", "None Volatile", "Aligned 4 Volatile|Aligned 4"] {
        let text = fit("", "", "", &format!("OpCopyMemory %to %from {operands}"));
        assert_has(&text, 2, "Volatile|Aligned 4");
    }
}

#[test]
fn a_volatile_decoration_moves_onto_the_accesses() {
    let volatile = "OpDecorate %from Volatile";
    let chained = "%p = OpInBoundsPtrAccessChain %pointer %from %c1  %x = OpLoad %float %p  OpStore %to %x";
    assert_has(&fit("", "", "", chained), 0, "Volatile");
    assert_has(&fit("", volatile, "", chained), 1, "Volatile");
    assert_has(&fit("", volatile, "", "OpCopyMemory %to %from Aligned 4"), 2, "Volatile|Aligned 4");

    let spilled = "%slot = OpVariable %to_pointer Function  OpStore %slot %from  %p = OpLoad %pointer %slot
        %x = OpLoad %float %p Aligned 4  OpStore %p %x";
    assert_has(&fit("", volatile, "%to_pointer = OpTypePointer Function %pointer", spilled), 2, "Volatile");

    let callee = "%f = OpFunction %void None %signature  %a = OpFunctionParameter %pointer  %b = OpFunctionParameter %pointer
        %start = OpLabel  %x = OpLoad %float %b  OpStore %a %x  OpReturn  OpFunctionEnd";
    for decoration in [volatile, "OpDecorate %b Volatile"] {
        assert_has(&fit("", decoration, callee, "%done = OpFunctionCall %void %f %to %from"), 1, "Volatile");
    }

    let types = "%to_float = OpTypePointer Workgroup %float  %flag = OpVariable %to_float Workgroup";
    let body = "%x = OpLoad %float %flag  OpStore %to %x";
    assert_has(&fit("", "OpDecorate %flag Volatile", types, body), 1, "Volatile");
}

#[test]
fn a_warning_names_what_is_left_to_the_host() {
    assert_has(&fit("", "OpExecutionMode %k VecTypeHint 5", "", ""), 0, "the host must");
    for (mode, warning) in [
        ("SubgroupSize 16", "`k` requires sub-groups of 16"),
        ("SubgroupsPerWorkgroup 2", "`k` requires a number of sub-groups"),
        ("Initializer", "`k` is an initializer"),
        ("Finalizer", "`k` is a finalizer"),
    ] {
        assert_has(&fit("", &format!("OpExecutionMode %k {mode}"), "", ""), 1, warning);
    }
}

#[test]
fn an_image_that_is_read_and_written_is_coherent() {
    let types = "%image = OpTypeImage %void 2D 0 0 0 0 Unknown ReadWrite  %takes_image = OpTypeFunction %void %image
        %j = OpFunction %void None %takes_image  %canvas = OpFunctionParameter %image  %start = OpLabel
        %at = OpUndef %pair  %texel = OpImageRead %float4 %canvas %at  OpImageWrite %canvas %at %texel  OpReturn  OpFunctionEnd";
    let types = format!("%pair = OpTypeVector %uint 2  %float4 = OpTypeVector %float 4  {types}");
    assert_has(&fit("", r#"OpEntryPoint Kernel %j "j""#, &types, ""), 1, " Coherent");
}

#[test]
fn what_vulkan_cannot_have_is_refused() {
    let size = "OpExecutionModeId %k LocalSizeId %n %c1 %c1  OpDecorate %n SpecId 9";
    assert_has(&fit("", size, "%n = OpSpecConstant %uint 4", ""), 1, "cannot be specialized");
    assert_has(
        &fit("", "OpExecutionMode %k RoundingModeRTPINTEL 32", "", ""),
        1,
        "nothing like RoundingModeRTPINTEL",
    );

    let types = "%ushort = OpTypeInt 16 0  %c2 = OpConstant %uint 2  %relaxed = OpConstant %uint 0  %half = OpConstant %ushort 1
        %to_float = OpTypePointer Workgroup %float  %to_ushort = OpTypePointer Workgroup %ushort  %sum = OpVariable %to_float Workgroup";
    let body = "%x = OpLoad %float %from  %old = OpAtomicFAddEXT %float %sum %c2 %relaxed %x
        %p = OpBitcast %to_ushort %sum  OpStore %p %half";
    assert_has(&fit("", "", types, body), 1, "stored to in smaller pieces");

    let declared = r#"OpCapability LongVectorEXT  OpExtension "SPV_EXT_long_vector""#;
    let types = "%six = OpTypeVector %float 6  %to_six = OpTypePointer CrossWorkgroup %six";
    let body = "%p = OpBitcast %to_six %to  %x = OpLoad %six %p  %y = OpFAdd %six %x %x  OpStore %p %y";
    assert_has(&fit(declared, "", types, body), 1, "a multiple of 4, not 6");
}

#[cfg(feature = "llvm")]
#[test]
fn a_table_may_be_longer_than_one_instruction() {
    use spiracle::{Data, Launch, Slot};

    let table: String = (0..70_001u32).map(|at| char::from(b'a' + (at % 23) as u8)).collect();
    let text = format!(
        r#"target triple = "spirv64"
        @table = internal addrspace(2) constant [70001 x i8] c"{table}"
        define spir_kernel void @k(ptr addrspace(1) %out, i64 %at) {{
          %from = getelementptr i8, ptr addrspace(2) @table, i64 %at
          %letter = load i8, ptr addrspace(2) %from
          store i8 %letter, ptr addrspace(1) %out
          ret void
        }}"#
    );
    let mut options = CompileOptions::default();
    options.target_env = "vulkan1.3".parse().unwrap();
    let kernel = spiracle::compile(&Input::new(&text), &options).unwrap();
    for at in [0, 35_000, 35_001, 70_000] {
        let mut launch = Launch::default();
        launch.argument(Data::new(&[0u8])).argument(Data::new(&[at as u64])).run(&kernel).unwrap();
        assert_eq!(launch.read::<u8>(Slot::Argument(0)), [table.as_bytes()[at]]);
    }
}
