//! LLVM IR, as text or as bitcode, to SPIR-V for OpenCL.

pub use spiracle_backend::Extensions;
use spiracle_backend::{Options, Target};
use spiracle_llvm::Module;
use spiracle_support::HashSet;

use crate::{CompileOptions, Compiled, Diagnostic, Errors, Input, InputKind, Place, ValidateOptions};

/// How to compile LLVM IR.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LlvmOptions {
    /// A triple such as `spirv64v1.2-unknown-unknown`, in place of the module's own.
    pub triple: Option<String>,
    /// The extensions that the module may use.
    pub extensions: Extensions,
}

/// [`compile`](crate::compile) for an input that is taken to be LLVM IR even if it does not look like any.
///
/// ```
/// let text = "target triple = \"spirv64\"\ndefine spir_kernel void @nothing() { ret void }";
/// let compiled = spiracle::compile_llvm(&spiracle::Input::new(text), &Default::default())?;
/// assert!(compiled.disassemble(&Default::default())?.to_string().contains("OpEntryPoint Kernel"));
/// # Ok::<(), spiracle::Errors>(())
/// ```
pub fn compile_llvm(input: &Input<'_>, options: &CompileOptions) -> Result<Compiled, Errors> {
    input.expect(&[InputKind::LlvmText, InputKind::LlvmBitcode])?;
    let spiracle_backend::Compiled { module, places, warnings } = lower(input, options)?;
    if !options.skip_validation {
        let faults = spiracle_validate::validate(&module, &ValidateOptions::new(options.target_env));
        if !faults.is_empty() {
            return Err(faults.into_iter().map(|fault| places.locate(fault)).collect::<Vec<_>>().into());
        }
    }
    Ok(Compiled { module, completion: Default::default(), warnings })
}

pub(crate) fn lower(
    input: &Input<'_>,
    options: &CompileOptions,
) -> Result<spiracle_backend::Compiled, Diagnostic> {
    lower_beside(read(input)?, options, HashSet::default())
}

pub(crate) fn read(input: &Input<'_>) -> Result<Module, Diagnostic> {
    spiracle_llvm::read(match input.kind() {
        InputKind::LlvmBitcode => input.bytes(),
        _ => input.undecodable_text().unwrap_or(input.text().as_bytes()),
    })
}

/// Lowers a module that will be linked with others, which define these functions.
pub(crate) fn lower_beside(
    module: Module,
    options: &CompileOptions,
    defined_elsewhere: HashSet<Box<str>>,
) -> Result<spiracle_backend::Compiled, Diagnostic> {
    let whole = |message: String| Diagnostic::error(Place::Whole, message);
    if options.target_env.is_vulkan() {
        return Err(whole("LLVM IR compiles only for OpenCL, not for Vulkan".to_owned()));
    }
    // Without a triple, LLVM's pointers have 64 bits.
    let triple = options.llvm.triple.as_deref().or(module.triple.as_deref()).unwrap_or("spirv64");
    let target = Target::new(triple, options.target_env.max_version(), options.llvm.extensions.clone());
    let options =
        Options { environment: options.target_env, kernels: options.kernels.clone(), defined_elsewhere };
    spiracle_backend::compile(module, target.map_err(whole)?, options)
}
