//! Compiles LLVM IR to SPIR-V for OpenCL, in three stages:
//!
//! 1. `legalize` rewrites the IR, step by step, until SPIR-V has every type and operation in it.
//! 2. `pointees` recovers the types that pointers point to, which LLVM no longer records.
//! 3. `lower` writes SPIR-V for each instruction, and `builtins` for each call of a builtin.
//!
//! No stage asks for a capability: what the module needs is deduced from what was written.

mod builtins;
mod layout;
mod legalize;
mod lower;
mod places;
mod pointees;
mod target;

pub use places::Places;
use spiracle_grammar::{Capability, Version};
use spiracle_llvm::Module;
use spiracle_model::requirements;
use spiracle_rules::Allowance;
use spiracle_support::{Diagnostic, Place};
pub use target::{Extensions, Target};

/// Why something cannot be compiled. The caller adds the place.
type Refusal = Box<str>;
type Result<T, E = Refusal> = std::result::Result<T, E>;

#[cold]
fn refuse<T>(why: impl Into<Refusal>) -> Result<T> {
    Err(why.into())
}

/// A module on its way to SPIR-V.
struct Program {
    module: Module,
    target: Target,
    layouts: layout::Layouts,
}

impl Program {
    fn new(module: Module, target: Target) -> Result<Self, Diagnostic> {
        let layouts =
            layout::Layouts::new(&module, &target).map_err(|why| Diagnostic::error(Place::Whole, why))?;
        Ok(Self { module, target, layouts })
    }
}

/// The result declares the version, capabilities and extensions that it uses. It is not validated.
pub fn compile(module: Module, target: Target) -> Result<(spiracle_binary::Module, Places), Diagnostic> {
    let mut program = Program::new(module, target.clone())?;
    legalize::program(&mut program)?;
    let places = Places::of(&program.module);
    let lowered = lower::program(program)?.finish(target.min_version);
    let allowance = Allowance {
        max_version: target.max_version,
        preferred_version: target.min_version.max(Version::V1_4),
        capability: &|capability| capability != Capability::Shader,
        extension: &|extension| target.allows(extension),
    };
    match lowered.and_then(|module| requirements::complete(module, allowance)) {
        Ok((module, _)) => Ok((module, places)),
        Err(error) if error.message.contains("extension") => {
            Err(places.locate(error).with_note(Place::Whole, "`--spirv-ext=+NAME` allows an extension"))
        }
        Err(error) => Err(places.locate(error)),
    }
}
