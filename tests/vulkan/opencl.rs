//! What an OpenCL module says of its kernel is kept on Vulkan, or refused.

use spiracle::{CompileOptions, Input};

/// The assembly text of a kernel for Vulkan, or the error.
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
        Ok(compiled) => compiled.disassemble(&Default::default()).unwrap().to_string(),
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
fn what_vulkan_cannot_have_is_refused() {
    let size = "OpExecutionModeId %k LocalSizeId %n %c1 %c1  OpDecorate %n SpecId 9";
    assert_has(&fit("", size, "%n = OpSpecConstant %uint 4", ""), 1, "cannot be specialized");
    assert_has(
        &fit("", "OpExecutionMode %k RoundingModeRTPINTEL 32", "", ""),
        1,
        "nothing like RoundingModeRTPINTEL",
    );

    let declared = r#"OpCapability LongVectorEXT  OpExtension "SPV_EXT_long_vector""#;
    let types = "%six = OpTypeVector %float 6  %to_six = OpTypePointer CrossWorkgroup %six";
    let body = "%p = OpBitcast %to_six %to  %x = OpLoad %six %p  %y = OpFAdd %six %x %x  OpStore %p %y";
    assert_has(&fit(declared, "", types, body), 1, "a multiple of 4, not 6");
}
