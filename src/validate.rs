//! Checks a module against the rules of SPIR-V and of its environment.

use spiracle_asm::Names;
use spiracle_binary::Module;
pub use spiracle_validate::{DescriptorLayout, Limits, Options as ValidateOptions};

use crate::{Errors, Input, InputKind, assembly};

/// Validates a binary of either byte order, or assembly text. The errors of text are in its own
/// names and lines.
///
/// ```
/// use spiracle::{Input, ValidateOptions};
///
/// let library = Input::new("OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450");
/// spiracle::validate(&library, &ValidateOptions::default())?;
///
/// let vulkan = ValidateOptions::new("vulkan1.3".parse()?);
/// let errors = spiracle::validate(&library, &vulkan).unwrap_err();
/// assert!(errors.to_string().contains("vulkan1.3 does not have the capability Linkage"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn validate(input: &Input<'_>, options: &ValidateOptions) -> Result<(), Errors> {
    input.expect(&[InputKind::Binary, InputKind::Assembly])?;
    if input.kind() == InputKind::Assembly {
        let assembled = assembly::assemble_module(input, options.target_env)?;
        return validate_module(&assembled.module, Some(&assembled.names), options);
    }
    validate_module(&Module::from_bytes(input.bytes())?, None, options)
}

/// Validates a binary that is given as words, as Vulkan takes it.
///
/// ```
/// let errors = spiracle::validate_words(&[0x0723_0203, 0x0001_0000, 0, 1, 0], &Default::default());
/// assert_eq!(errors.unwrap_err().to_string(), "the module has no OpMemoryModel");
/// ```
pub fn validate_words(words: &[u32], options: &ValidateOptions) -> Result<(), Errors> {
    validate_module(&Module::from_words(words.to_vec())?, None, options)
}

pub(crate) fn validate_module(
    module: &Module,
    names: Option<&Names>,
    options: &ValidateOptions,
) -> Result<(), Errors> {
    let name_of = |id| names.map(|names| names.get(module, id));
    let diagnostics = spiracle_validate::validate_named(module, options, &name_of);
    if diagnostics.is_empty() { Ok(()) } else { Err(diagnostics.into()) }
}
