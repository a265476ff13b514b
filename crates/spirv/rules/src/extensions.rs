//! What an extension needs, which the grammar leaves to the "Dependencies" of its specification.

use spiracle_grammar::Extension::{self, *};
use spiracle_grammar::Version;

use crate::Requirement;

impl Requirement {
    /// The version that it takes to declare an extension.
    pub fn to_enable(extension: Extension) -> Self {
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

    /// The other extensions that an extension builds on.
    pub fn dependencies(extension: Extension) -> impl Iterator<Item = &'static Self> {
        DEPENDENCIES.iter().filter(move |row| row.0 == extension).map(|row| &row.1)
    }
}

const RAY_TRACING: Requirement = Requirement::extension(&[SPV_KHR_ray_tracing]);
const ANY_RAYS: Requirement = Requirement::extension(&[SPV_KHR_ray_tracing, SPV_KHR_ray_query]);
const COOPERATIVE_MATRIX: Requirement = Requirement::extension(&[SPV_KHR_cooperative_matrix]);
const STORAGE_BUFFER: Requirement =
    Requirement::version(Version::V1_3).or_extension(&[SPV_KHR_storage_buffer_storage_class]);
const ADDRESSES: Requirement = Requirement::version(Version::V1_5)
    .or_extension(&[SPV_KHR_physical_storage_buffer, SPV_EXT_physical_storage_buffer]);

/// A row is met by any one of its extensions, or by the version that took it in. A dependency of only some
/// of an extension's capabilities is not here: it comes with the types and operands that those use.
const DEPENDENCIES: &[(Extension, Requirement)] = &[
    (SPV_ARM_cooperative_matrix_layouts, COOPERATIVE_MATRIX),
    (SPV_ARM_graph, Requirement::extension(&[SPV_ARM_tensors])),
    (SPV_EXT_cooperative_matrix_maintenance1, COOPERATIVE_MATRIX),
    (SPV_EXT_descriptor_heap, Requirement::extension(&[SPV_KHR_untyped_pointers])),
    (SPV_EXT_ocp_microscaling_types, Requirement::extension(&[SPV_EXT_float8])),
    (SPV_EXT_opacity_micromap, ANY_RAYS),
    (SPV_EXT_shader_atomic_float16_add, Requirement::extension(&[SPV_EXT_shader_atomic_float_add])),
    (SPV_EXT_shader_invocation_reorder, RAY_TRACING),
    (SPV_EXT_shader_invocation_reorder, ADDRESSES),
    (SPV_KHR_8bit_storage, STORAGE_BUFFER),
    (SPV_KHR_abort, Requirement::extension(&[SPV_KHR_constant_data])),
    (SPV_KHR_opacity_micromap, ANY_RAYS),
    (SPV_KHR_quad_control, Requirement::extension(&[SPV_KHR_maximal_reconvergence])),
    (SPV_KHR_ray_cull_mask, RAY_TRACING),
    (SPV_KHR_ray_tracing_position_fetch, ANY_RAYS),
    (
        SPV_KHR_relaxed_extended_instruction,
        Requirement::version(Version::V1_6).or_extension(&[SPV_KHR_non_semantic_info]),
    ),
    (SPV_KHR_variable_pointers, STORAGE_BUFFER),
    (
        SPV_NV_cooperative_matrix,
        Requirement::version(Version::V1_5).or_extension(&[SPV_KHR_vulkan_memory_model]),
    ),
    (SPV_NV_cooperative_matrix2, COOPERATIVE_MATRIX),
    (SPV_NV_cooperative_matrix_decode_vector, Requirement::extension(&[SPV_NV_cooperative_matrix2])),
    (SPV_NV_ray_tracing_motion_blur, RAY_TRACING),
    (SPV_NV_shader_invocation_reorder, RAY_TRACING),
    (SPV_NV_shader_invocation_reorder, ADDRESSES),
    (SPV_QCOM_cooperative_matrix_conversion, COOPERATIVE_MATRIX),
];
