//! The execution models in which each storage class exists.

use spiracle_grammar::StorageClass as S;
use spiracle_model::Stages;

use crate::Inst;
use crate::fault::{Amend, Check, Limit};

/// Checks a use of a pointer into `class`.
#[inline]
pub fn storage_class(i: &Inst<'_>, class: S) -> Check {
    let is_vulkan = i.cx.is_vulkan;
    let (allowed, vuid) = match class {
        S::Output if is_vulkan => (Stages::ALL.without(Stages::COMPUTE | Stages::RAY), vuid!("None-04644")),
        S::Workgroup if is_vulkan => (Stages::WORKGROUP, vuid!("None-04645")),
        S::TileImageEXT if is_vulkan => (Stages::FRAGMENT, vuid!("None-08720")),
        S::CallableDataKHR => (Stages::TRACING | Stages::CALLABLE, vuid!("CallableDataKHR-04704")),
        S::IncomingCallableDataKHR => (Stages::CALLABLE, vuid!("IncomingCallableDataKHR-04705")),
        S::RayPayloadKHR => (Stages::TRACING, vuid!("RayPayloadKHR-04698")),
        S::HitAttributeKHR => (Stages::INTERSECTION | Stages::HIT, vuid!("HitAttributeKHR-04701")),
        S::IncomingRayPayloadKHR => (Stages::HIT | Stages::MISS, vuid!("IncomingRayPayloadKHR-04699")),
        S::ShaderRecordBufferKHR => (Stages::RAY, vuid!("ShaderRecordBufferKHR-07119")),
        S::TaskPayloadWorkgroupEXT => return i.stages().limit(Stages::TASK_EXT | Stages::MESH_EXT, class),
        S::HitObjectAttributeNV | S::HitObjectAttributeEXT => {
            return i.stages().limit(Stages::TRACING, class);
        }
        _ => return Ok(()),
    };
    i.stages().limit(allowed, format_args!("the storage class {class}")).vuid(vuid)
}
