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

    /// What it takes to declare an extension, which only its specification says.
    pub fn to_enable(extension: Extension) -> Self {
        use Extension::*;
        Self::version(match extension {
            SPV_KHR_vulkan_memory_model | SPV_QCOM_cooperative_matrix_conversion => Version::V1_3,
            SPV_KHR_workgroup_memory_explicit_layout
            | SPV_KHR_opacity_micromap
            | SPV_KHR_ray_tracing
            | SPV_EXT_mesh_shader
            | SPV_EXT_shader_invocation_reorder
            | SPV_NV_shader_invocation_reorder
            | SPV_NV_cluster_acceleration_structure
            | SPV_NV_linear_swept_spheres
            | SPV_QCOM_image_processing
            | SPV_QCOM_image_processing2 => Version::V1_4,
            _ => Version::V1_0,
        })
    }
}
