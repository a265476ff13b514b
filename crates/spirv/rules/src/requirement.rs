//! What one instruction, enumerant or type needs from its module.

use spiracle_grammar::{Capability, Entry, Enumerant, Extension, Version};

/// Met by a version in range or one of the extensions, together with one of the capabilities.
/// An empty list of capabilities asks for none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Requirement {
    /// The first version that needs no extension. `None` if every version needs one.
    pub version: Option<Version>,
    pub last_version: Option<Version>,
    pub capabilities: &'static [Capability],
    pub extensions: &'static [Extension],
}

impl Requirement {
    pub const NOTHING: Self = Self::version(Version::V1_0);

    pub const fn version(version: Version) -> Self {
        Self { version: Some(version), last_version: None, capabilities: &[], extensions: &[] }
    }

    pub const fn any_of(capabilities: &'static [Capability]) -> Self {
        Self { capabilities, ..Self::NOTHING }
    }

    /// Met only by one of these extensions.
    pub const fn extension(extensions: &'static [Extension]) -> Self {
        Self { version: None, extensions, ..Self::NOTHING }
    }

    pub const fn or_extension(self, extensions: &'static [Extension]) -> Self {
        Self { extensions, ..self }
    }

    /// What it takes to use an instruction or an enumerant other than a capability.
    #[inline]
    pub fn of(entry: &Entry) -> Self {
        let extensions = entry.extensions();
        // With neither a version nor an extension, the capability alone is the gate.
        let version = entry.version.or(extensions.is_empty().then_some(Version::V1_0));
        Self { version, last_version: entry.last_version, capabilities: entry.capabilities(), extensions }
    }

    /// [`Self::of`] a value. One that the grammar lacks needs nothing.
    pub fn of_value(value: impl Enumerant) -> Self {
        value.entry().map_or(Self::NOTHING, Self::of)
    }

    /// What it takes to declare a capability.
    pub fn to_declare(capability: Capability) -> Self {
        Self { capabilities: &[], ..Self::of_value(capability) }
    }
}
