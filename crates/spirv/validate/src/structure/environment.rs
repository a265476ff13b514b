//! The capabilities, extensions and models that a module may declare in its environment.

use spiracle_grammar::{
    AddressingModel, Capability as C, Enumerant, ExecutionModel, Extension, MemoryModel, Op, Version,
};
use spiracle_rules::{Api, Requirement};

use crate::Context;
use crate::fault::{Check, Faults};

pub fn check(cx: &Context<'_>, faults: &mut Faults) {
    for instruction in cx.declarations().take_while(|instruction| instruction.op() != Op::EntryPoint) {
        let check = match instruction.op() {
            Op::Capability => capability(cx, instruction.input(0)),
            Op::Extension => extension(cx, &instruction.string(0).0),
            Op::MemoryModel => models(cx),
            _ => continue,
        };
        faults.at(instruction.index(), check);
    }
}

fn capability(cx: &Context<'_>, capability: C) -> Check {
    let env = cx.options.target_env;
    let extensions = capability.entry().map_or(&[][..], |entry| entry.extensions());
    let is_allowed = match env.api() {
        _ if extensions.iter().any(|&extension| cx.has_extension(extension)) => true,
        Api::Vulkan(_, minor) => first_vulkan(capability).is_some_and(|first| first <= minor),
        Api::OpenCl(major, minor) => is_in_opencl(cx, capability, (major, minor)),
        Api::OpenClEmbedded(major, minor) => {
            capability != C::Int64 && is_in_opencl(cx, capability, (major, minor))
        }
        Api::Universal | Api::OpenGl(..) => true,
    };
    ensure!(is_allowed, "{env} does not have the capability {capability}, unless an extension gives it");
    match capability {
        C::CooperativeMatrixKHR if cx.is_shader => ensure!(
            cx.has(C::VulkanMemoryModel),
            "a shader with cooperative matrices needs the capability VulkanMemoryModel; change its memory model from {} to Vulkan",
            cx.memory_model
        ),
        C::TileShadingQCOM if cx.is_vulkan => {
            let is_tiled = |model| matches!(model, ExecutionModel::GLCompute | ExecutionModel::Fragment);
            ensure!(
                cx.entry_points.iter().all(|entry_point| is_tiled(entry_point.model)),
                ["TileShadingQCOM-10686"],
                "only compute and fragment shaders may have the capability TileShadingQCOM"
            );
        }
        _ => {}
    }
    Ok(())
}

/// The minor version of Vulkan from which a device may have the capability without an extension.
fn first_vulkan(capability: C) -> Option<u8> {
    Some(match capability {
        C::ImageRect | C::SampledRect | C::AtomicStorage => return None,
        C::Matrix | C::Float16 | C::Float64 | C::Int64 | C::Int64Atomics | C::Int16 | C::Int8 => 0,
        C::Sampled1D | C::Image1D | C::SampledBuffer | C::ImageBuffer => 0,
        // Of the capabilities of SPIR-V 1.0, Vulkan has those of shaders.
        _ if capability <= C::MultiViewport => return is_for_shaders(capability).then_some(0),
        _ if (C::GroupNonUniform..=C::GroupNonUniformQuad).contains(&capability) => 1,
        _ if (C::StorageBuffer16BitAccess..=C::VariablePointers).contains(&capability) => 1,
        C::DrawParameters => 1,
        _ if (C::StorageBuffer8BitAccess..=C::StoragePushConstant8).contains(&capability) => 2,
        _ if (C::DenormPreserve..=C::RoundingModeRTZ).contains(&capability) => 2,
        _ if (C::ShaderNonUniform..=C::StorageTexelBufferArrayNonUniformIndexing).contains(&capability) => 2,
        _ if (C::VulkanMemoryModel..=C::PhysicalStorageBufferAddresses).contains(&capability) => 2,
        C::ShaderLayer | C::ShaderViewportIndex => 2,
        _ if (C::DotProductInputAll..=C::DotProduct).contains(&capability) => 3,
        C::DemoteToHelperInvocation => 3,
        C::UniformDecoration | C::ExpectAssumeKHR | C::GroupNonUniformRotateKHR | C::FloatControls2 => 4,
        _ => return None,
    })
}

fn is_for_shaders(capability: C) -> bool {
    let implied = |&capability: &C| capability.entry()?.capabilities().first().copied();
    std::iter::successors(Some(capability), implied).any(|capability| capability == C::Shader)
}

fn is_in_opencl(cx: &Context<'_>, capability: C, version: (u8, u8)) -> bool {
    match capability {
        C::Addresses | C::Float16Buffer | C::Int8 | C::Int16 | C::Int64 | C::Kernel | C::Linkage => true,
        C::Vector16 | C::ImageBasic | C::Float64 | C::Float16 => true,
        C::DeviceEnqueue | C::GenericPointer | C::Groups | C::Pipes => version >= (2, 0),
        C::SubgroupDispatch => version >= (2, 2),
        C::PipeStorage => version == (2, 2),
        // Nearly all of OpenCL 3.0 is optional, so its environment has what Khronos's extensions add too.
        C::Int64Atomics | C::ImageMipmap | C::NamedBarrier => version >= (3, 0),
        C::DotProduct | C::DotProductInput4x8Bit | C::DotProductInput4x8BitPacked => version >= (3, 0),
        _ if (C::GroupNonUniform..=C::GroupNonUniformClustered).contains(&capability) => version >= (3, 0),
        C::LiteralSampler | C::Sampled1D | C::Image1D | C::SampledBuffer | C::ImageBuffer => {
            cx.has(C::ImageBasic)
        }
        C::ImageReadWrite => cx.has(C::ImageBasic) && version >= (2, 0),
        _ => false,
    }
}

fn extension(cx: &Context<'_>, name: &str) -> Check {
    let first = match Extension::from_name(name) {
        // Drivers and other validators accept this one in any version, whatever its specification says.
        None | Some(Extension::SPV_KHR_ray_tracing) => return Ok(()),
        Some(known) => Requirement::to_enable(known).version.unwrap_or(Version::V1_0),
    };
    ensure!(cx.since(first), "{name} needs SPIR-V {first}");
    Ok(())
}

fn models(cx: &Context<'_>) -> Check {
    let (addressing, env) = (cx.addressing, cx.options.target_env);
    forbid!(
        cx.has(C::VulkanMemoryModel) && cx.memory_model != MemoryModel::Vulkan,
        "the module has the capability VulkanMemoryModel, so change its memory model from {} to Vulkan",
        cx.memory_model
    );
    if cx.is_opencl {
        let is_physical = matches!(addressing, AddressingModel::Physical32 | AddressingModel::Physical64);
        ensure!(is_physical, "{env} needs Physical32 or Physical64 addressing, not {addressing}");
        ensure!(
            cx.memory_model == MemoryModel::OpenCL,
            "{env} needs the OpenCL memory model, not {}",
            cx.memory_model
        );
    }
    forbid!(cx.is_vulkan && !cx.is_logical(), ["None-04635"], "{env} does not have {addressing} addressing");
    Ok(())
}
