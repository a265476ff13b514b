//! The main job: any input in, a complete and valid SPIR-V module out.

use spiracle_binary::Module;
use spiracle_binary::requirements::{self, Completion};
use spiracle_rules::Allowance;

use crate::{Diagnostic, Errors, Input, InputKind, Place, TargetEnv};

/// How to [`compile`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CompileOptions {
    /// The environment that the module must suit.
    pub target_env: TargetEnv,
}

/// A finished module.
#[derive(Clone, Debug)]
pub struct Compiled {
    module: Module,
    completion: Completion,
}

impl Compiled {
    /// The module as the words that Vulkan takes.
    pub fn words(&self) -> &[u32] {
        self.module.words()
    }

    /// The module as the contents of a `.spv` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.module.to_bytes()
    }

    /// One line on what the input left undeclared and the module now declares, if anything.
    pub fn adjustments(&self) -> Option<String> {
        (!self.completion.is_empty()).then(|| self.completion.to_string())
    }
}

/// Compiles `input` to a module that declares the version, capabilities, extensions and interface
/// variables that it uses.
pub fn compile(input: &Input<'_>, options: &CompileOptions) -> Result<Compiled, Errors> {
    input.expect(&[input.kind()])?;
    let module = match input.kind() {
        InputKind::Binary => Module::from_bytes(input.bytes())?,
        kind => {
            return Err(
                Diagnostic::error(Place::Whole, format!("cannot compile this input: it is {kind}")).into()
            );
        }
    };
    let (module, completion) =
        requirements::complete(module, Allowance::up_to(options.target_env.max_version()))?;
    Ok(Compiled { module, completion })
}
