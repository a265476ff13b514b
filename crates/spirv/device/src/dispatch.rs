//! Makes the descriptor sets and the pipeline, and runs one dispatch.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::time::Duration;

use ash::vk;
use spiracle_interpret::{Interface, Launch, Slot};
use spiracle_support::ErrorKind;

use crate::device::Device;
use crate::resources::{Resources, WHOLE_IMAGE, descriptor_type};
use crate::{Doing, Fallible, Options, error};

const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;
const BIND_POINT: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;
const GENERAL: vk::ImageLayout = vk::ImageLayout::GENERAL;

/// The type and the number of descriptors, by set and binding.
type Bindings = BTreeMap<(u32, u32), (vk::DescriptorType, u32)>;

pub fn dispatch(
    device: &Device,
    resources: &Resources,
    words: &[u32],
    interface: &Interface<'_>,
    launch: &Launch,
    options: &Options,
) -> Fallible {
    let bindings = bindings(interface);
    // Surplus bytes are left out, as the device may have no room for them.
    let mut push = resources.push.clone();
    push.resize(interface.push_size().next_multiple_of(4) as usize, 0);
    check_limits(device, &bindings, push.len(), interface.local_size(), launch.groups)?;

    let set_layouts = set_layouts(device, &bindings)?;
    let sets = descriptor_sets(device, &bindings, &set_layouts, resources)?;
    let ranges = [vk::PushConstantRange { stage_flags: COMPUTE, offset: 0, size: push.len().max(4) as u32 }];
    let info =
        vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts).push_constant_ranges(&ranges);
    let vulkan = &device.vulkan;
    // SAFETY: see the crate's invariant.
    let layout = unsafe { vulkan.create_pipeline_layout(&info, None) };
    let layout = device.own("a pipeline layout", layout, ash::Device::destroy_pipeline_layout)?;
    let pipeline = pipeline(device, layout, words, interface, launch.subgroup_size)?;

    let [x, y, z] = launch.groups;
    // SAFETY: the sets and the push constants fill the pipeline's layout, and the sizes are within the limits.
    let commands = commands(device, resources, |commands| unsafe {
        vulkan.cmd_bind_pipeline(commands, BIND_POINT, pipeline);
        if !sets.is_empty() {
            vulkan.cmd_bind_descriptor_sets(commands, BIND_POINT, layout, 0, &sets, &[]);
        }
        if !push.is_empty() {
            vulkan.cmd_push_constants(commands, layout, COMPUTE, 0, &push);
        }
        vulkan.cmd_dispatch(commands, x, y, z);
    })?;
    run_and_wait(device, commands, options.timeout)
}

fn bindings(interface: &Interface<'_>) -> Bindings {
    let mut bindings = Bindings::new();
    for expected in &interface.expected {
        if let (Slot::Binding { set, binding, .. }, Some(ty)) =
            (expected.slots[0], descriptor_type(expected.usage))
        {
            let (_, count) = bindings.entry((set, binding)).or_insert((ty, 0));
            *count = (expected.slots.len() as u32).max(*count);
        }
    }
    bindings
}

fn set_count(bindings: &Bindings) -> u32 {
    bindings.last_key_value().map_or(0, |((set, _), _)| set.saturating_add(1))
}

fn check_limits(
    device: &Device,
    bindings: &Bindings,
    push_size: usize,
    local_size: [u32; 3],
    groups: [u32; 3],
) -> Fallible {
    let limits = &device.physical.limits;
    let invocations = local_size.iter().product();
    let mut rows = vec![
        ("descriptor sets", set_count(bindings), limits.max_bound_descriptor_sets),
        ("bytes of push constants", push_size as u32, limits.max_push_constants_size),
        ("invocations in a workgroup", invocations, limits.max_compute_work_group_invocations),
    ];
    for axis in 0..3 {
        rows.push(("invocations along an axis", local_size[axis], limits.max_compute_work_group_size[axis]));
        rows.push(("workgroups along an axis", groups[axis], limits.max_compute_work_group_count[axis]));
    }
    match rows.into_iter().find(|(_, wanted, limit)| wanted > limit) {
        Some((what, wanted, limit)) => {
            Err(device.physical.lacks(format_args!("room for {wanted} {what}: its limit is {limit}")))
        }
        None => Ok(()),
    }
}

fn set_layouts(device: &Device, bindings: &Bindings) -> Fallible<Vec<vk::DescriptorSetLayout>> {
    let of_set = |set| {
        let row = |(&(_, binding), &(ty, count))| {
            let row = vk::DescriptorSetLayoutBinding::default().binding(binding).stage_flags(COMPUTE);
            row.descriptor_type(ty).descriptor_count(count)
        };
        let rows: Vec<_> = bindings.range((set, 0)..=(set, u32::MAX)).map(row).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&rows);
        // SAFETY: see the crate's invariant.
        let layout = unsafe { device.vulkan.create_descriptor_set_layout(&info, None) };
        device.own("a descriptor set layout", layout, ash::Device::destroy_descriptor_set_layout)
    };
    (0..set_count(bindings)).map(of_set).collect()
}

fn descriptor_sets(
    device: &Device,
    bindings: &Bindings,
    layouts: &[vk::DescriptorSetLayout],
    resources: &Resources,
) -> Fallible<Vec<vk::DescriptorSet>> {
    if layouts.is_empty() {
        return Ok(Vec::new());
    }
    let sizes: Vec<_> = bindings
        .values()
        .map(|&(ty, descriptor_count)| vk::DescriptorPoolSize { ty, descriptor_count })
        .collect();
    let info = vk::DescriptorPoolCreateInfo::default().max_sets(layouts.len() as u32).pool_sizes(&sizes);
    let vulkan = &device.vulkan;
    // SAFETY: see the crate's invariant. A write reads only the one of its three arrays that suits its type.
    unsafe {
        let pool = vulkan.create_descriptor_pool(&info, None);
        let pool = device.own("a descriptor pool", pool, ash::Device::destroy_descriptor_pool)?;
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(layouts);
        let sets = vulkan.allocate_descriptor_sets(&info).doing("make descriptor sets")?;
        for (&(set, binding), &(ty, count)) in bindings {
            for element in 0..count {
                let made = &resources.slots[&Slot::Binding { set, binding, element }];
                let buffer =
                    [vk::DescriptorBufferInfo { buffer: made.buffer, offset: 0, range: vk::WHOLE_SIZE }];
                let image = [vk::DescriptorImageInfo {
                    sampler: made.sampler,
                    image_view: made.image_view,
                    image_layout: GENERAL,
                }];
                let view = [made.buffer_view];
                let write =
                    vk::WriteDescriptorSet::default().dst_set(sets[set as usize]).dst_binding(binding);
                let write = write.dst_array_element(element).descriptor_type(ty);
                let write = write.buffer_info(&buffer).image_info(&image).texel_buffer_view(&view);
                vulkan.update_descriptor_sets(&[write], &[]);
            }
        }
        Ok(sets)
    }
}

fn pipeline(
    device: &Device,
    layout: vk::PipelineLayout,
    words: &[u32],
    interface: &Interface<'_>,
    subgroup_size: Option<u32>,
) -> Fallible<vk::Pipeline> {
    let mut entries = Vec::new();
    let mut data = Vec::new();
    for (&constant_id, bytes) in &interface.constants {
        entries.push(vk::SpecializationMapEntry {
            constant_id,
            offset: data.len() as u32,
            size: bytes.len(),
        });
        data.extend(bytes);
    }
    let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
    let name = CString::new(&interface.entry.name[..]).unwrap_or_default();
    let mut stage = vk::PipelineShaderStageCreateInfo::default()
        .stage(COMPUTE)
        .name(&name)
        .specialization_info(&specialization);

    let physical = &device.physical;
    let mut required = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default();
    if let Some(size) = subgroup_size {
        let is_chosen = physical.v13.required_subgroup_size_stages.contains(COMPUTE);
        if is_chosen && (physical.v13.min_subgroup_size..=physical.v13.max_subgroup_size).contains(&size) {
            required.required_subgroup_size = size;
            stage = stage.push_next(&mut required);
        } else if size != physical.v11.subgroup_size {
            let own = physical.v11.subgroup_size;
            return Err(physical.lacks(format_args!("subgroups of {size}: it has {own}")));
        }
    }
    let vulkan = &device.vulkan;
    // SAFETY: the module is valid for Vulkan, and the device has the features that it needs.
    unsafe {
        let module = vulkan.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None);
        let module = device.own("a shader module", module, ash::Device::destroy_shader_module)?;
        let info = vk::ComputePipelineCreateInfo::default().stage(stage.module(module)).layout(layout);
        let made = vulkan.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
        let made = made.map(|all| all[0]).map_err(|(_, code)| code);
        device.own("a pipeline", made, ash::Device::destroy_pipeline)
    }
}

/// The commands that `record` records, between the copies to and from the images.
fn commands(
    device: &Device,
    resources: &Resources,
    record: impl FnOnce(vk::CommandBuffer),
) -> Fallible<vk::CommandBuffer> {
    use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
    let vulkan = &device.vulkan;
    let images = resources.slots.values().filter_map(|made| Some((made.buffer, made.image?)));
    let accesses = Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ;
    let everything =
        [vk::MemoryBarrier::default().src_access_mask(Access::MEMORY_WRITE).dst_access_mask(accesses)];
    let start = vk::ImageMemoryBarrier::default()
        .new_layout(GENERAL)
        .dst_access_mask(accesses)
        .subresource_range(WHOLE_IMAGE);
    let starts: Vec<_> = images.clone().map(|(_, (image, _))| start.image(image)).collect();
    // SAFETY: see the crate's invariant.
    unsafe {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(device.queue_family);
        let pool = vulkan.create_command_pool(&info, None);
        let pool = device.own("a command pool", pool, ash::Device::destroy_command_pool)?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = vulkan.allocate_command_buffers(&info).doing("make a command buffer")?[0];
        let barrier = |images: &[vk::ImageMemoryBarrier<'_>]| {
            let (from, to) = (Stage::ALL_COMMANDS, Stage::ALL_COMMANDS | Stage::HOST);
            vulkan.cmd_pipeline_barrier(commands, from, to, Default::default(), &everything, &[], images);
        };
        vulkan.begin_command_buffer(commands, &Default::default()).doing("record commands")?;
        barrier(&starts);
        for (buffer, (image, all)) in images.clone() {
            vulkan.cmd_copy_buffer_to_image(commands, buffer, image, GENERAL, &[all]);
        }
        barrier(&[]);
        record(commands);
        barrier(&[]);
        for (buffer, (image, all)) in images {
            vulkan.cmd_copy_image_to_buffer(commands, image, GENERAL, buffer, &[all]);
        }
        barrier(&[]);
        vulkan.end_command_buffer(commands).doing("record commands")?;
        Ok(commands)
    }
}

fn run_and_wait(device: &Device, commands: vk::CommandBuffer, timeout: Duration) -> Fallible {
    let vulkan = &device.vulkan;
    let nanoseconds = timeout.as_nanos().try_into().unwrap_or(u64::MAX);
    // SAFETY: see the crate's invariant. The device is marked as busy until the fence is signalled.
    let waited = unsafe {
        let fence = vulkan.create_fence(&Default::default(), None);
        let fence = device.own("a fence", fence, ash::Device::destroy_fence)?;
        let queue = vulkan.get_device_queue(device.queue_family, 0);
        let info = vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&commands));
        vulkan.queue_submit(queue, &[info], fence).doing("start the run")?;
        device.is_busy.set(true);
        vulkan.wait_for_fences(&[fence], true, nanoseconds)
    };
    if waited == Err(vk::Result::TIMEOUT) {
        let message = format!("the device has not finished within {timeout:?} (`--timeout`)");
        return Err(error(ErrorKind::default(), message));
    }
    waited.doing("finish the run")?;
    device.is_busy.set(false);
    Ok(())
}
