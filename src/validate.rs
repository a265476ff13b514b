//! Checks a module against the rules of SPIR-V and of its environment.

use spiracle_binary::{Id, Module};
use spiracle_model::Model;
pub use spiracle_validate::{DescriptorLayout, Limits, Options as ValidateOptions};

use crate::{ErrorKind, Errors, Input, InputKind};

/// Validates a binary of either byte order, or, with the feature `assembly`, assembly text. The
/// errors of text are in its own names and lines.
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
    input.expect(&[
        InputKind::Binary,
        #[cfg(feature = "assembly")]
        InputKind::Assembly,
    ])?;
    #[cfg(feature = "assembly")]
    if input.kind() == InputKind::Assembly {
        return input.locating(|| {
            let spiracle_asm::Assembled { module, names } =
                crate::assembly::assemble_module(input, options.target_env)?;
            validate_model(Model::new(&module), &|id| Some(names.get(&module, id)), options)
        });
    }
    validate_model(Model::new(&Module::from_bytes(input.bytes())?), &|_| None, options)
}

/// Validates a binary that is given as words, as Vulkan takes it.
///
/// ```
/// let errors = spiracle::validate_words(&[0x0723_0203, 0x0001_0000, 0, 1, 0], &Default::default());
/// assert_eq!(errors.unwrap_err().to_string(), "the module has no OpMemoryModel");
/// ```
pub fn validate_words(words: &[u32], options: &ValidateOptions) -> Result<(), Errors> {
    validate_model(Model::new(&Module::from_words(words.to_vec())?), &|_| None, options)
}

pub(crate) fn validate_model(
    model: Model<'_>,
    name_of: &dyn Fn(Id) -> Option<String>,
    options: &ValidateOptions,
) -> Result<(), Errors> {
    let diagnostics = spiracle_validate::validate_named(model, options, name_of);
    if diagnostics.is_empty() {
        Ok(())
    } else {
        Err(Errors::from(diagnostics).of_kind(ErrorKind::Validation))
    }
}
