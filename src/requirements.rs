//! What a module needs from a driver.

use std::fmt;

use spiracle_asm::{Names, instruction_text};
use spiracle_grammar::{Entry, Enumerant};
use spiracle_model::requirements::{Declaration, explain};

use crate::compile::{Lowered, lower};
use crate::{CompileOptions, Errors, Input, Place};

/// A version as (major, minor), or a capability or extension by its name in the specification.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Feature {
    /// This version of SPIR-V or a later one.
    Version(u8, u8),
    /// This version or an earlier one, because something in use was removed after it.
    VersionAtMost(u8, u8),
    /// A capability, and with it those that it implies.
    Capability(&'static str),
    /// An extension.
    Extension(&'static str),
}

impl Feature {
    pub(crate) fn of(declaration: Declaration) -> Self {
        match declaration {
            Declaration::Version(version) => Self::Version(version.major, version.minor),
            Declaration::VersionAtMost(version) => Self::VersionAtMost(version.major, version.minor),
            Declaration::Capability(capability) => {
                Self::Capability(capability.entry().map_or("", Entry::name))
            }
            Declaration::Extension(extension) => Self::Extension(extension.name()),
        }
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Version(major, minor) => write!(f, "version {major}.{minor}"),
            Self::VersionAtMost(major, minor) => write!(f, "version {major}.{minor} or older"),
            Self::Capability(name) => write!(f, "capability {name}"),
            Self::Extension(name) => write!(f, "extension {name}"),
        }
    }
}

/// A feature that a module cannot do without.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Needed {
    /// What is needed.
    pub feature: Feature,
    /// Whether the input declares it.
    pub is_declared: bool,
    /// The first instruction or type that needs it: its place in the input, and its assembly text.
    pub cause: Option<(Place, String)>,
}

/// The answer of [`requirements`](fn@requirements).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Requirements {
    /// The least version, then the capabilities, then the extensions.
    pub needed: Vec<Needed>,
    /// The capabilities and extensions that are declared, but that no instruction or type needs.
    pub unused: Vec<Feature>,
}

/// Finds the least that a module could declare. The input is anything that [`crate::compile`] takes.
///
/// ```
/// use spiracle::{Feature, Input};
///
/// let text = "OpCapability Int16  OpMemoryModel Logical GLSL450  %double = OpTypeFloat 64";
/// let found = spiracle::requirements(&Input::new(text))?;
/// assert!(found.needed.iter().any(|one| one.feature == Feature::Capability("Float64") && !one.is_declared));
/// assert_eq!(found.unused, [Feature::Capability("Int16")]);
/// # Ok::<(), spiracle::Errors>(())
/// ```
pub fn requirements(input: &Input<'_>) -> Result<Requirements, Errors> {
    let Lowered { module, names, .. } = lower(input, &CompileOptions::default())?;
    let explanation = input.locating(|| Ok(explain(&module)?))?;
    let names = names.unwrap_or_else(|| Names::friendly(&module));
    let cause = |index| (module.place(index), instruction_text(&module, &names, module.instruction(index)));
    let needed = explanation.needed.into_iter().map(|reason| Needed {
        feature: Feature::of(reason.declaration),
        is_declared: reason.is_declared,
        cause: reason.instruction.map(cause),
    });
    Ok(Requirements {
        needed: needed.collect(),
        unused: explanation.unused.into_iter().map(Feature::of).collect(),
    })
}
