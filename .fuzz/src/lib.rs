//! Takes one input through every stage that accepts it. An error is a fine result; a panic, a hang
//! or a huge allocation is not.

use libfuzzer_sys::Corpus;
use spiracle::{CompileOptions, DisassembleOptions, Input, InputKind, ValidateOptions};

const PIPELINES: &[&str] = &[
    "inline, canonicalize, cse, spirv-canonicalize-gl, spirv-rewrite-inserts, spirv-webgpu-prepare",
    "decorate-spirv-composite-type-layout, spirv-unify-aliased-resource, spirv-promote-to-replicated-constants",
    "spirv-lower-abi-attrs, spirv-update-vce",
];

pub fn run(bytes: &[u8], kind: InputKind) -> Corpus {
    let input = Input::new(bytes);
    if input.kind() != kind {
        return Corpus::Reject;
    }
    match kind {
        InputKind::Binary => inspect(&input),
        InputKind::Assembly => drop(spiracle::assemble(&input, &Default::default())),
        InputKind::Mlir => PIPELINES.iter().for_each(|pipeline| drop(spiracle::optimize(&input, pipeline))),
        _ => {}
    }
    // Without validation, a damaged module reaches the later stages too.
    let mut options = CompileOptions::default();
    options.skip_validation = true;
    if let Ok(compiled) = spiracle::compile(&input, &options) {
        if kind != InputKind::Binary {
            inspect(&Input::new(&compiled.to_bytes()));
        }
        if let Ok(text) = compiled.to_mlir() {
            let _ = spiracle::compile(&Input::new(&text), &options);
        }
    }
    Corpus::Keep
}

/// Everything that reads a binary, but for compiling it.
fn inspect(binary: &Input<'_>) {
    for env in ["spv1.6", "vulkan1.4", "opencl2.2"] {
        let _ = spiracle::validate(binary, &ValidateOptions::new(env.parse().expect("a known environment")));
    }
    let mut style = DisassembleOptions::default();
    (style.nested_indent, style.reorder_blocks, style.comments) = (true, true, true);
    if let Ok(text) = spiracle::disassemble(binary, &style) {
        let _ = spiracle::assemble(&Input::new(text.as_bytes()), &Default::default());
    }
    let _ = spiracle::requirements(binary);
    let _ = spiracle::reflect(binary);
    let _ = spiracle::link(&[binary.clone(), binary.clone()], &Default::default());
    let _ = spiracle::control_flow_graph(binary, None);
}
