//! What the kernels of a module share, and what is left to do once all are written.

use spiracle_grammar::BuiltIn;
use spiracle_ssa::{Global, Module};
use spiracle_support::{Diagnostic, ErrorKind};

use crate::prelude::*;

/// What each kernel leaves to the later ones, and to [`finish`].
#[derive(Default)]
pub struct Leftovers {
    pub built_ins: HashMap<BuiltIn, Global>,
    /// The specialization constants for the kernels whose block size is open.
    pub specialized_size: Option<[Global; 3]>,
    /// The stand-ins for what the calling convention does not pass, each with the error for needing it.
    pub unknowns: HashMap<Global, String>,
    pub has_branches: bool,
    /// The lanes and instructions that count against the module's limit.
    pub spent: usize,
}

/// Removes dead code, makes the module fit its target, and writes it.
pub fn finish(emitter: Emitter, leftovers: Leftovers) -> Checked<spiracle_binary::Module> {
    let (mut module, target) = emitter.into_parts();
    if leftovers.has_branches && !target.is_opencl {
        spiracle_vulkan::structurize(&mut module)?;
    }
    let optimizing = spiracle_optimize::Target::of(&module);
    spiracle_optimize::for_each_body(&mut module, &optimizing, |body| body.remove_dead_code());
    check_unknowns(&module, &leftovers.unknowns)?;
    if target.is_opencl {
        // Only a shader must have structure, and only whole.
        let blocks = module.functions.iter_mut().flat_map(|function| function.blocks.values_mut());
        blocks.for_each(|block| block.merge = None);
    } else {
        if target.allows(Capability::SignedZeroInfNanPreserve) {
            spiracle_vulkan::keep_special_values(&mut module);
        }
        spiracle_vulkan::expand_math(&mut module);
    }
    target.complete(module.write()?)
}

/// Only a stand-in that is still used once dead code is gone is an error.
fn check_unknowns(module: &Module, unknowns: &HashMap<Global, String>) -> Checked {
    let functions = module.functions.iter().filter(|_| !unknowns.is_empty());
    for instruction in functions.flat_map(|function| function.insts().map(|inst| function.get(inst))) {
        if let Some(message) = instruction.globals().find_map(|global| unknowns.get(&global)) {
            return Err(Diagnostic::error(instruction.attached.origin, message)
                .of_kind(ErrorKind::Unsupported)
                .into());
        }
    }
    Ok(())
}
