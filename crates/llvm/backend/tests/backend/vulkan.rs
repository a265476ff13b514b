//! Kernels for Vulkan, on the interpreter. The same kernels for OpenCL are the reference.

use spiracle_backend::Options;
use spiracle_binary::Module;
use spiracle_interpret::{Launch, Link, Slot};
use spiracle_reflect::report::{Base, Content, Passing};

use crate::compile_with;

pub fn options() -> Options {
    Options { environment: "vulkan1.3".parse().unwrap(), ..Options::default() }
}

pub fn compile(text: &str) -> Module {
    compile_with(text.as_bytes(), "", options()).unwrap_or_else(|error| panic!("{error:?} in\n{text}")).module
}

/// Runs the first kernel as `reflect` says to. `launch` has its arguments as OpenCL takes them.
pub fn run(module: &Module, launch: &mut Launch) {
    let reflection = spiracle_reflect::reflect(module);
    let entry = &reflection.entry_points[0];
    launch.entry = Some(entry.name.clone());
    launch.constants.insert(3, launch.dimensions.to_le_bytes().to_vec());
    for (index, argument) in (0..).zip(&entry.arguments) {
        let given = launch.bytes(Slot::Argument(index)).to_vec();
        let (slot, offset) = match argument.passing.clone().unwrap() {
            Passing::Pushed { offset, .. } => (Slot::Push, offset as usize),
            Passing::Buffered { set, binding, offset, .. } => (Slot::binding(set, binding), offset as usize),
            Passing::Sized { specialization_id, .. } => {
                launch.constants.insert(specialization_id, (given.len() as u32).to_le_bytes().to_vec());
                continue;
            }
            other => panic!("{other:?}"),
        };
        let block = launch.resources.entry(slot).or_default();
        let bytes = block.bytes.get_or_insert_with(|| vec![0; 1024]);
        match argument.ty.base {
            Base::Pointer { .. } => block.links.push(Link { offset, target: Slot::Argument(index) }),
            _ => bytes[offset..][..given.len()].copy_from_slice(&given),
        }
    }
    for supplied in &reflection.supplied {
        let Content::Bytes { hex, .. } = &supplied.content else { continue };
        let bytes = (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap());
        launch.set(Slot::binding(supplied.set, supplied.binding), bytes.chain([0; 1024]).collect::<Vec<_>>());
    }
    spiracle_interpret::run(&spiracle_ssa::Module::read(module).unwrap(), launch)
        .unwrap_or_else(|error| panic!("{error:?}"));
}

/// The buffers that a kernel leaves, for OpenCL and for Vulkan.
pub fn both(text: &str, launch: &Launch) -> [Launch; 2] {
    let mut launches = [launch.clone(), launch.clone()];
    let opencl = crate::compile(text.as_bytes(), "").unwrap_or_else(|error| panic!("{error:?} in\n{text}"));
    spiracle_interpret::run(&spiracle_ssa::Module::read(&opencl).unwrap(), &mut launches[0])
        .unwrap_or_else(|error| panic!("{error:?} in\n{text}"));
    run(&compile(text), &mut launches[1]);
    launches
}

/// Checks that a kernel leaves the same in its first argument either way.
pub fn must_agree(text: &str, launch: &Launch) {
    let [opencl, vulkan] = both(text, launch);
    assert!(opencl.changed.contains(&Slot::Argument(0)), "nothing is written by\n{text}");
    assert_eq!(opencl.bytes(Slot::Argument(0)), vulkan.bytes(Slot::Argument(0)), "in\n{text}");
}
