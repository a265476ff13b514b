//! What `requirements` finds and `compile` declares, for uses that the grammar alone does not show.

#![cfg(feature = "assembly")]

use spiracle::{Feature, Input, Requirements};

const SHADER: &str = r#"OpMemoryModel Logical GLSL450  OpEntryPoint Vertex %main "main""#;
const TYPES: &str =
    "%void = OpTypeVoid  %bool = OpTypeBool  %uint = OpTypeInt 32 0  %zero = OpConstant %uint 0
    %block = OpTypeStruct %uint  %to_block = OpTypePointer StorageBuffer %block
    %to_uint = OpTypePointer StorageBuffer %uint
    %a = OpVariable %to_block StorageBuffer  %b = OpVariable %to_block StorageBuffer";

fn requirements(text: &str) -> Requirements {
    spiracle::requirements(&Input::new(text)).unwrap()
}

/// The capabilities and extensions that a shader needs besides `Shader`.
fn extras(declarations: &str, body: &str) -> String {
    let found = requirements(&format!("{declarations} {SHADER} {TYPES} {body}"));
    let names = found.needed.iter().filter_map(|needed| match needed.feature {
        Feature::Capability(name) | Feature::Extension(name) if name != "Shader" => Some(name),
        _ => None,
    });
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn uses_decide_what_is_needed() {
    let clip = "OpMemberDecorate %block 0 BuiltIn ClipDistance";
    let half = "%half = OpTypeFloat 16  %halves = OpTypeStruct %half  %p = OpTypePointer Uniform %halves
        %v = OpVariable %p Uniform";
    let cases = [
        ("%same = OpPtrEqual %bool %a %b", "VariablePointersStorageBuffer"),
        ("%p = OpSelect %to_block %c %a %a", "VariablePointersStorageBuffer"),
        ("%p = OpSelect %to_block %c %a %b", "VariablePointers"),
        ("%r = OpFunctionCall %void %f %a", "VariablePointersStorageBuffer"),
        (
            "%all = OpTypeRuntimeArray %block  %p = OpTypePointer Uniform %all  %v = OpVariable %p Uniform",
            "RuntimeDescriptorArray",
        ),
        (
            "OpDecorate %block Block  %p = OpTypePointer Workgroup %block  %v = OpVariable %p Workgroup",
            "WorkgroupMemoryExplicitLayoutKHR SPV_KHR_workgroup_memory_explicit_layout",
        ),
        (clip, ""),
        (&format!("{clip} %x = OpAccessChain %to_uint %a %zero"), "ClipDistance"),
        (&format!("OpDecorate %halves BufferBlock {half}"), "StorageBuffer16BitAccess"),
        (
            &format!("OpDecorate %block BufferBlock OpDecorate %halves Block {half}"),
            "UniformAndStorageBuffer16BitAccess",
        ),
        ("%counters = OpConstant %uint 0x408  OpMemoryBarrier %zero %counters", ""),
        ("OpDecorate %out BuiltIn Layer", "ShaderLayer"),
        (
            "%x = OpImageGather %uint %a %a %zero Bias %zero",
            "ImageGatherBiasLodAMD SPV_AMD_texture_gather_bias_lod",
        ),
    ];
    for (body, expected) in cases {
        assert_eq!(extras("", body), expected, "{body}");
    }
}

#[test]
fn a_declared_extension_stands_in_for_a_version() {
    let declarations = r#"OpCapability Shader  OpCapability DemoteToHelperInvocation
        OpExtension "SPV_EXT_demote_to_helper_invocation""#;
    let found = requirements(&format!("{declarations} {SHADER} OpDemoteToHelperInvocation"));
    assert_eq!(found.needed[0].feature, Feature::Version(1, 0));
    assert_eq!(found.needed.last().unwrap().cause.as_ref().unwrap().1, "OpDemoteToHelperInvocation");
    assert_eq!(found.unused, []);
    let bare = requirements(&format!("{SHADER} OpDemoteToHelperInvocation"));
    assert_eq!(bare.needed[0].feature, Feature::Version(1, 6));
}

#[test]
fn a_capability_whose_use_cannot_be_seen_is_not_called_unused() {
    let found =
        requirements(&format!("OpCapability SampledImageArrayDynamicIndexing OpCapability Float64 {SHADER}"));
    assert_eq!(found.unused, [Feature::Capability("Float64")]);
}
