//! Makes a module fit Vulkan.
//!
//! [`fit`] takes kernels and shaders in OpenCL's flavour, with its free pointers and jumps, through the same steps:
//!
//! | step | what it does |
//! |---|---|
//! | `calls` | inlines the functions that share pointers, and promotes variables |
//! | `kernel` or `shader` | declares what a host binds, and replaces the instructions that are OpenCL's alone |
//! | `math` | computes OpenCL.std with GLSL.std.450 |
//! | `memory` | makes pointers logical, or buffer device addresses |
//! | `vectors` | splits vectors of 8 and 16 lanes |
//! | `structure` | turns jumps into selections and loops |
//! | `finish` | drops what only OpenCL has a use for |
//!
//! The result declares no capability yet: those are deduced from it.

mod calls;
mod descriptors;
mod finish;
mod kernel;
mod marks;
mod math;
mod memory;
mod rewrite;
mod shader;
mod special_values;
mod specialization;
mod structure;
mod sweep;
mod synchronization;
mod term;
mod vectors;

use std::ops::RangeInclusive;

use spiracle_grammar::{Extension, Version};
use spiracle_ssa::Module;
use spiracle_support::{Diagnostic, Place, limits};

pub use marks::{MARKS, Mark};
pub use math::expand_math;
pub use memory::{ADDRESSED_AS, TEXEL_BYTES};
pub use special_values::keep_special_values;
pub use specialization::{size_every_workgroup, specialized_workgroup_size};
pub use structure::structurize;

/// What kind of program a module was written as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// OpenCL's kernels, from any producer.
    Kernel,
    /// What a front end made of a shader, with [marks](Mark) for its resources.
    Shader,
}

/// The extensions that the result may need whatever its source uses, before the version that has them all.
pub const EXTENSIONS: [Extension; 7] = [
    Extension::SPV_KHR_float_controls,
    Extension::SPV_KHR_physical_storage_buffer,
    Extension::SPV_KHR_storage_buffer_storage_class,
    Extension::SPV_KHR_8bit_storage,
    Extension::SPV_KHR_16bit_storage,
    Extension::SPV_KHR_non_semantic_info,
    Extension::SPV_EXT_descriptor_indexing,
];

/// The result has the oldest of `versions`, and may need the newest. `warnings` gets what is left to the host.
pub fn fit(
    flat: &spiracle_binary::Module,
    source: Source,
    versions: RangeInclusive<Version>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<spiracle_binary::Module, Diagnostic> {
    let mut module = Module::read(flat)?;
    if module.nesting() > limits::NESTING {
        let why = format!("types or constants nest deeper than the limit of {} levels", limits::NESTING);
        return Err(Diagnostic::error(Place::Whole, why));
    }
    module.version = *versions.end();
    match source {
        Source::Kernel => warnings.extend(kernel::fit_kernels(&mut module)?),
        Source::Shader => shader::fit_shaders(&mut module)?,
    }
    module.version = *versions.start();
    module.write()
}
