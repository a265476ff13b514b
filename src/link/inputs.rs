//! Brings inputs of any kind to the SSA form.

use spiracle_binary::Module;
use spiracle_model::requirements;
use spiracle_rules::Allowance;
use spiracle_support::HashSet;

use crate::compile::{Lowered, lower};
use crate::{CompileOptions, Diagnostic, Errors, Input};

/// An input that is ready to be linked.
pub(super) struct Ready {
    pub module: spiracle_ssa::Module,
    pub warnings: Vec<Diagnostic>,
}

/// An input that is read, but not yet compiled if it is LLVM IR.
enum Part {
    Ready(Ready),
    #[cfg(feature = "llvm")]
    Llvm(spiracle_llvm::Module),
}

/// LLVM IR is compiled last: an undefined `sinf` is C's only if no input defines it. An error comes with the
/// index of its input.
pub(super) fn read_all(
    inputs: &[Input<'_>],
    options: &CompileOptions,
) -> Result<Vec<Ready>, (usize, Errors)> {
    let mut exported = HashSet::default();
    let mut parts = Vec::new();
    for (index, input) in inputs.iter().enumerate() {
        parts.push(read(input, options, &mut exported).map_err(|errors| (index, errors))?);
    }
    let mut all = Vec::new();
    for part in parts {
        all.push(match part {
            Part::Ready(ready) => ready,
            #[cfg(feature = "llvm")]
            Part::Llvm(module) => {
                compile(module, options, &exported).map_err(|errors| (all.len(), errors))?
            }
        });
    }
    Ok(all)
}

/// Adds the names that the input exports to `exported`.
fn read(
    input: &Input<'_>,
    options: &CompileOptions,
    exported: &mut HashSet<Box<str>>,
) -> Result<Part, Errors> {
    #[cfg(feature = "llvm")]
    if input.is_llvm() {
        let module = crate::llvm::read(input)?;
        exported.extend(crate::llvm::exported_functions(&module));
        return Ok(Part::Llvm(module));
    }
    let Lowered { module, warnings, .. } = lower(input, options)?;
    let module = to_ssa(module, options)?;
    exported.extend(spiracle_link::exported_names(&module).map(String::into_boxed_str));
    Ok(Part::Ready(Ready { module, warnings }))
}

#[cfg(feature = "llvm")]
fn compile(
    module: spiracle_llvm::Module,
    options: &CompileOptions,
    exported: &HashSet<Box<str>>,
) -> Result<Ready, Errors> {
    // Kernels are fitted to Vulkan once they are linked.
    let target_env = if options.target_env.is_vulkan() { Default::default() } else { options.target_env };
    let unfitted = CompileOptions { target_env, ..options.clone() };
    let spiracle_backend::Compiled { module, mut warnings, .. } =
        crate::llvm::lower(module, &unfitted, exported)?;
    // Another input may have the kernel or the definition that this one lacks.
    warnings.retain(|warning| warning.kind != crate::ErrorKind::Link);
    Ok(Ready { module: to_ssa(module, options)?, warnings })
}

/// Completing an input first settles its version, which decides what must be upgraded in the others.
pub(super) fn to_ssa(module: Module, options: &CompileOptions) -> Result<spiracle_ssa::Module, Errors> {
    let (module, _) = requirements::complete(module, Allowance::up_to(options.target_env.max_version()))
        .map_err(|error| *error.diagnostic)?;
    Ok(spiracle_ssa::Module::read(&module)?)
}

/// `options` with `SPV_KHR_linkonce_odr` allowed, and whether it was before.
pub(super) fn with_link_once(options: &CompileOptions) -> (CompileOptions, bool) {
    #[cfg(feature = "llvm")]
    {
        let mut options = options.clone();
        let link_once = spiracle_grammar::Extension::SPV_KHR_linkonce_odr;
        let was_allowed = !spiracle_backend::allow_extension(&mut options.llvm.extensions, link_once);
        (options, was_allowed)
    }
    #[cfg(not(feature = "llvm"))]
    (options.clone(), false)
}
