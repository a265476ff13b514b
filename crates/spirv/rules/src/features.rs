//! What a module declares: a version, capabilities and extensions.

use spiracle_grammar::{Capability, Enumerant, Extension, Version};

use crate::Requirement;

/// A version with sets of capabilities and extensions, which keep the order of declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Features {
    pub version: Version,
    capabilities: Vec<Capability>,
    extensions: Vec<Extension>,
    /// A bit for each known capability that is declared or implied.
    enabled: Vec<u64>,
}

impl Features {
    pub fn new(version: Version) -> Self {
        Self { version, capabilities: Vec::new(), extensions: Vec::new(), enabled: Vec::new() }
    }

    /// The declared capabilities, without those that they imply.
    pub fn capabilities(&self) -> &[Capability] {
        &self.capabilities
    }

    pub fn extensions(&self) -> &[Extension] {
        &self.extensions
    }

    /// A capability that the grammar lacks enables nothing, and is not kept.
    pub fn add_capability(&mut self, capability: Capability) {
        if capability.entry().is_some() && !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
            self.enable(capability);
        }
    }

    fn enable(&mut self, capability: Capability) {
        let word = capability.0 as usize / 64;
        self.enabled.resize(self.enabled.len().max(word + 1), 0);
        self.enabled[word] |= 1 << (capability.0 % 64);
        for &implied in Requirement::of_value(capability).capabilities {
            self.enable(implied);
        }
    }

    pub fn add_extension(&mut self, extension: Extension) {
        if !self.has_extension(extension) {
            self.extensions.push(extension);
        }
    }

    /// Whether the capability is declared or implied.
    #[inline]
    pub fn has(&self, capability: Capability) -> bool {
        self.enabled.get(capability.0 as usize / 64).is_some_and(|word| word >> (capability.0 % 64) & 1 == 1)
    }

    #[inline]
    pub fn has_extension(&self, extension: Extension) -> bool {
        self.extensions.contains(&extension)
    }

    #[inline]
    pub fn meets_capabilities(&self, requirement: &Requirement) -> bool {
        requirement.capabilities.is_empty() || requirement.capabilities.iter().any(|&one| self.has(one))
    }

    /// Whether the version is in range, or an extension stands in for it.
    #[inline]
    pub fn meets_version(&self, requirement: &Requirement) -> bool {
        let is_core = requirement.version.is_some_and(|first| first <= self.version);
        requirement.last_version.is_none_or(|last| self.version <= last)
            && (is_core || requirement.extensions.iter().any(|&one| self.has_extension(one)))
    }

    #[inline]
    pub fn meets(&self, requirement: &Requirement) -> bool {
        self.meets_capabilities(requirement) && self.meets_version(requirement)
    }
}
