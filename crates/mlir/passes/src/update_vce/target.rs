//! What a `spirv.target_env` allows, and how MLIR chooses from it.

use spiracle_dialect::attributes::Vce;
use spiracle_dialect::enums;
use spiracle_grammar::{Capability, Extension, Version};
use spiracle_rules::{Allowance, Features, Requirement, Unmet, solve};

use crate::availability;

pub struct Target(Features);

impl Target {
    pub fn new(vce: &Vce) -> Self {
        let mut allowed = vce.features();
        let implied = vce.capabilities.iter().flat_map(|&capability| availability::implied(capability));
        implied.for_each(|capability| allowed.add_capability(capability));
        Self(allowed)
    }

    pub fn solve(&self, start: Features, requirements: &[Requirement]) -> Result<Features, (usize, Unmet)> {
        let allowance = Allowance {
            max_version: self.0.version,
            preferred_version: Version::V1_0,
            capability: &|capability| self.0.has(capability),
            extension: &|extension| self.offers(extension),
        };
        solve(start, requirements, allowance)
    }

    fn offers(&self, extension: Extension) -> bool {
        let is_absorbed = |&(version, absorbed): &(Version, &[Extension])| {
            version <= self.0.version && absorbed.contains(&extension)
        };
        self.0.has_extension(extension) || ABSORBED_EXTENSIONS.iter().any(is_absorbed)
    }

    pub fn must_meet(&self, requirement: &Requirement) -> bool {
        !availability::is_optional(requirement) || self.0.meets_capabilities(requirement)
    }

    pub fn capability_for(&self, requirement: &Requirement) -> Option<Capability> {
        availability::choices(requirement).into_iter().find(|&capability| self.0.has(capability))
    }

    /// A requirement with its first extension that the target offers, in place of any other way.
    pub fn pinned(&self, requirement: Requirement) -> Requirement {
        let offered = requirement.extensions.iter().find(|&&extension| self.offers(extension));
        match offered.filter(|_| requirement.version != Some(Version::V1_0)) {
            Some(extension) => {
                Requirement { version: None, extensions: std::slice::from_ref(extension), ..requirement }
            }
            None => requirement,
        }
    }

    /// What a requirement comes to once its capability is chosen. One that cannot be met stays as it is.
    pub fn pinned_parts(&self, requirement: Requirement) -> Vec<Requirement> {
        let Some(capability) = self.capability_for(&requirement) else {
            return vec![self.pinned(requirement)];
        };
        let declaring = availability::to_declare(capability);
        let mut parts = Vec::new();
        // An extension that brings the capability also brings what the capability enables.
        if !requirement.extensions.is_empty() || declaring.extensions.is_empty() {
            parts.push(self.pinned(Requirement { capabilities: &[], ..requirement }));
        }
        parts.push(self.pinned(declaring));
        parts.push(Requirement::any_of(availability::alone(&requirement, capability)));
        let own_version = declaring
            .version
            .filter(|&own| own <= self.0.version && availability::raises_version(capability));
        parts.extend(own_version.map(Requirement::version));
        parts
    }

    /// In MLIR's words, which complete "requires ...".
    pub fn lack(&self, unmet: Unmet) -> String {
        let none_allowed = |noun: &str, names: Vec<String>| {
            format!("at least one {noun} in [{}] but none allowed in target environment", names.join(", "))
        };
        match unmet {
            Unmet::Capability(any) => {
                let choices = availability::choices(&Requirement::any_of(any));
                none_allowed(
                    "capability",
                    choices.into_iter().map(|one| enums::spell(enums::CAPABILITY, one)).collect(),
                )
            }
            Unmet::VersionOrExtension(Some(version), []) => {
                format!("min version v{version} but target environment allows up to v{}", self.0.version)
            }
            Unmet::VersionOrExtension(_, any) => {
                none_allowed("extension", any.iter().map(Extension::to_string).collect())
            }
            Unmet::VersionAtMost(_) => unmet.to_string(),
        }
    }
}

/// A target offers these once its version has absorbed them, without naming them.
const ABSORBED_EXTENSIONS: [(Version, &[Extension]); 4] = {
    use Extension::*;
    [
        (
            Version::V1_3,
            &[
                SPV_KHR_shader_draw_parameters,
                SPV_KHR_device_group,
                SPV_KHR_multiview,
                SPV_KHR_16bit_storage,
                SPV_KHR_storage_buffer_storage_class,
                SPV_KHR_variable_pointers,
            ],
        ),
        (
            Version::V1_4,
            &[
                SPV_KHR_no_integer_wrap_decoration,
                SPV_GOOGLE_decorate_string,
                SPV_GOOGLE_hlsl_functionality1,
                SPV_KHR_float_controls,
            ],
        ),
        (
            Version::V1_5,
            &[
                SPV_KHR_8bit_storage,
                SPV_EXT_descriptor_indexing,
                SPV_EXT_shader_viewport_index_layer,
                SPV_EXT_physical_storage_buffer,
                SPV_KHR_physical_storage_buffer,
                SPV_KHR_vulkan_memory_model,
            ],
        ),
        (
            Version::V1_6,
            &[
                SPV_KHR_non_semantic_info,
                SPV_KHR_integer_dot_product,
                SPV_KHR_terminate_invocation,
                SPV_EXT_demote_to_helper_invocation,
            ],
        ),
    ]
};
