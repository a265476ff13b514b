//! Runs each entry point of a module that passes the validator.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};
use spiracle_grammar::{Decoration, Op};
use spiracle_interpret::{Image, Launch, Resource, Sampler, Slot, TexelFormat};
use spiracle_ssa::{EntryPoint, Globals, Module, Type};

fuzz_target!(|bytes: &[u8]| -> Corpus {
    let Ok(flat) = spiracle_binary::Module::from_bytes(bytes) else { return Corpus::Reject };
    if spiracle::validate_words(flat.words(), &Default::default()).is_err() {
        return Corpus::Reject;
    }
    let Ok(module) = Module::read(&flat) else { return Corpus::Reject };
    for entry in module.entry_points.iter().take(2) {
        for (checks, subgroup_size) in [(true, Some(4)), (false, None)] {
            let mut launch = Launch { checks, subgroup_size, ..launch(&module, entry) };
            let _ = spiracle_interpret::run(&module, &mut launch);
        }
    }
    Corpus::Keep
});

fuzz_mutator!(|bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
    spiracle_fuzz::mutate_word(bytes, size, max_size, seed)
});

fn launch(module: &Module, entry: &EntryPoint) -> Launch {
    let globals = &module.globals;
    let mut launch =
        Launch { groups: [3, 1, 1], max_steps: 20_000, max_memory: 256 << 20, ..Launch::default() };
    launch.entry = String::from_utf8(entry.name.clone()).ok();
    launch.resources.insert(Slot::Push, numbers(256));
    for variable in module.declarations.iter().map(|&global| globals.get(global)) {
        let number = |kind| globals.decoration(variable.attached.decorations, kind)?.first()?.as_literal();
        let pointee = variable.ty.and_then(|pointer| globals.pointee(pointer));
        if let (Some(binding), Some(pointee)) = (number(Decoration::Binding), pointee) {
            let set = number(Decoration::DescriptorSet).unwrap_or(0);
            let data = resource(globals, globals.without_arrays(pointee));
            launch
                .resources
                .extend((0..3).map(|element| (Slot::Binding { set, binding, element }, data.clone())));
        }
    }
    for kernel in module.functions.iter().filter(|function| function.head == entry.function) {
        let types = kernel.parameters.iter().filter_map(|&parameter| kernel.get(parameter).ty);
        launch.resources.extend((0..).map(Slot::Argument).zip(types.map(|ty| resource(globals, ty))));
        launch.local_size = (!kernel.parameters.is_empty()).then_some([6, 1, 1]);
    }
    launch
}

fn resource(globals: &Globals, ty: Type) -> Resource {
    let declaration = globals.get(ty);
    let sampler = Some(Sampler { is_linear: true, ..Sampler::default() });
    match (declaration.op, declaration.global(0), globals.shape(ty)) {
        (Op::TypeSampler, ..) => Resource { sampler, ..Resource::default() },
        (Op::TypeSampledImage, Some(image), _) => Resource { sampler, ..resource(globals, Type(image)) },
        (Op::TypeImage, Some(texel), _) => {
            let declared =
                TexelFormat::ALL.iter().find(|format| declaration.literal(6) == Some(format.spirv));
            let plain =
                TexelFormat::named(if globals.get(texel).op == Op::TypeInt { "r32i" } else { "rgba8" });
            let image = declared.or(plain).map(|format| Image { format, extent: [8, 1, 1] });
            Resource { image, ..numbers(image.map_or(0, Image::size) as usize) }
        }
        (.., Some(shape)) => numbers(shape.count * shape.format.width().div_ceil(8) as usize),
        _ => numbers(2048),
    }
}

/// Small words, which make good indexes and counts.
fn numbers(bytes: usize) -> Resource {
    (0u32..).flat_map(|word| (word % 5 + 1).to_le_bytes()).take(bytes).collect::<Vec<u8>>().into()
}
