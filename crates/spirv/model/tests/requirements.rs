//! Completing modules: what is declared, and which of several ways is taken.

use spiracle_asm::AssemblyOptions;
use spiracle_binary::Module;
use spiracle_grammar::{Capability, Extension, Version};
use spiracle_model::Model;
use spiracle_model::requirements::{Completion, complete};
use spiracle_rules::Allowance;
use spiracle_support::{Diagnostic, Place};

/// A shader that declares nothing. `entry` is its entry point, and `body` the code of `%main`.
fn shader(entry: &str, declarations: &str, body: &str) -> String {
    format!(
        "OpMemoryModel Logical GLSL450\nOpEntryPoint {entry}\n%void = OpTypeVoid\n%fn = OpTypeFunction %void\n\
         {declarations}\n%main = OpFunction %void None %fn\n%entry = OpLabel\n{body}\nOpReturn\nOpFunctionEnd"
    )
}

fn loads_a_byte(interface: &str, more: &str) -> String {
    let buffer = "%byte = OpTypeInt 8 0  %pointer = OpTypePointer StorageBuffer %byte
                  %buffer = OpVariable %pointer StorageBuffer";
    shader(
        &format!("GLCompute %main \"main\" {interface}"),
        buffer,
        &format!("%x = OpLoad %byte %buffer {more}"),
    )
}

fn completed(text: &str, from: Version, up_to: Version) -> Result<(Module, Completion), Diagnostic> {
    let options = AssemblyOptions { version: Some(from), preserve_numeric_ids: false };
    complete(spiracle_asm::assemble_module(text.as_bytes(), options)?.module, Allowance::up_to(up_to))
        .map_err(|error| *error.diagnostic)
}

#[test]
fn completion_adds_what_is_used_and_no_more() {
    let (module, _) = completed(&loads_a_byte("", ""), Version::V1_4, Version::LATEST).unwrap();
    let model = Model::new(&module);
    assert_eq!(model.features.capabilities(), [Capability::Shader, Capability::StorageBuffer8BitAccess]);
    assert_eq!(module.version(), Version::V1_5);
    assert_eq!(model.entry_points[0].interface().collect::<Vec<_>>(), model.globals);
}

#[test]
fn an_old_target_gets_extensions_and_a_trimmed_interface() {
    let (module, completion) = completed(&loads_a_byte("%buffer", ""), Version::V1_0, Version::V1_0).unwrap();
    let model = Model::new(&module);
    assert_eq!(model.entry_points[0].interface, []);
    assert!(model.features.has_extension(Extension::SPV_KHR_storage_buffer_storage_class));
    assert!(completion.to_string().ends_with("trimmed 1 interface variable"), "{completion}");
}

#[test]
fn an_unmet_need_points_at_its_origin() {
    let text = loads_a_byte("", "%y = OpCopyLogical %byte %x");
    let error = completed(&text, Version::V1_0, Version::V1_3).unwrap_err();
    assert_eq!(error.message, "OpCopyLogical needs SPIR-V 1.4, which the target does not allow");
    let Place::Text(span) = error.place else { panic!("no place in the text") };
    assert!(text[span.start as usize..].starts_with("%y"));
}

#[test]
fn the_cure_for_a_missing_memory_model_is_named() {
    let error =
        completed(&loads_a_byte("", "NonPrivatePointer"), Version::V1_5, Version::LATEST).unwrap_err();
    let expected =
        "OpLoad NonPrivatePointer needs the Vulkan memory model; change the module's from GLSL450 to Vulkan";
    assert_eq!(error.message, expected);
}
