//! What a client must know of a module to make a pipeline of it.

use crate::reflection::Reflection;
use crate::{Compiled, Errors, Input};

/// Describes the entry points, bindings, constants and blocks of anything that [`compile`](crate::compile()) takes.
///
/// ```
/// use spiracle::reflection::DescriptorKind;
///
/// let text = "OpMemoryModel Logical GLSL450  OpDecorate %s DescriptorSet 1  OpDecorate %s Binding 4
///     %sampler = OpTypeSampler  %pointer = OpTypePointer UniformConstant %sampler
///     %s = OpVariable %pointer UniformConstant";
/// let binding = &spiracle::reflect(&spiracle::Input::new(text))?.bindings[0];
/// assert_eq!((binding.set, binding.binding, binding.kind), (1, 4, DescriptorKind::Sampler));
/// # Ok::<(), spiracle::Errors>(())
/// ```
pub fn reflect(input: &Input<'_>) -> Result<Reflection, Errors> {
    Ok(crate::compile(input, &Default::default())?.reflect())
}

impl Compiled {
    /// [`reflect`] for a module that is compiled already.
    pub fn reflect(&self) -> Reflection {
        spiracle_reflect::reflect(&self.module)
    }
}
