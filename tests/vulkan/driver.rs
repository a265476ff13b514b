//! Runs a compute shader on the first Vulkan device.

use ash::vk;

/// Dispatches `groups` workgroups of `main`. Buffer N is binding N of set 0, and is read back.
pub fn dispatch(shader: &[u32], push_constants: &[u32], buffers: &mut [&mut [u32]], groups: u32) {
    // SAFETY: every handle comes from the device that it is used with, and is destroyed only after the
    // queue is idle. Each mapping is as long as the slice that is copied to and from it.
    unsafe {
        let entry = ash::Entry::load().expect("a Vulkan loader");
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
        let instance = entry
            .create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)
            .unwrap();
        let physical = *instance.enumerate_physical_devices().unwrap().first().expect("a Vulkan device");
        let families = instance.get_physical_device_queue_family_properties(physical);
        let family =
            families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE)).unwrap()
                as u32;
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let device = instance
            .create_device(physical, &vk::DeviceCreateInfo::default().queue_create_infos(&queues), None)
            .unwrap();
        let memory_types = instance.get_physical_device_memory_properties(physical).memory_types;

        let storage = vk::DescriptorType::STORAGE_BUFFER;
        let compute = vk::ShaderStageFlags::COMPUTE;
        let binding = |index| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(index)
                .descriptor_type(storage)
                .descriptor_count(1)
                .stage_flags(compute)
        };
        let bindings: Vec<_> = (0..buffers.len() as u32).map(binding).collect();
        let set_layouts = [device
            .create_descriptor_set_layout(
                &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
                None,
            )
            .unwrap()];
        let sizes = [vk::DescriptorPoolSize { ty: storage, descriptor_count: buffers.len() as u32 }];
        let pool = device
            .create_descriptor_pool(
                &vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes),
                None,
            )
            .unwrap();
        let sets = device
            .allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&set_layouts),
            )
            .unwrap();

        let mut mapped = Vec::new();
        for (index, words) in (0..).zip(buffers.iter()) {
            let size = size_of_val(*words) as u64;
            let buffer = device
                .create_buffer(
                    &vk::BufferCreateInfo::default().size(size).usage(vk::BufferUsageFlags::STORAGE_BUFFER),
                    None,
                )
                .unwrap();
            let needs = device.get_buffer_memory_requirements(buffer);
            let shared = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            let suits = |&kind: &u32| {
                needs.memory_type_bits >> kind & 1 == 1
                    && memory_types[kind as usize].property_flags.contains(shared)
            };
            let allocation = vk::MemoryAllocateInfo::default()
                .allocation_size(needs.size)
                .memory_type_index((0..32).find(suits).unwrap());
            let memory = device.allocate_memory(&allocation, None).unwrap();
            device.bind_buffer_memory(buffer, memory, 0).unwrap();
            let start =
                device.map_memory(memory, 0, size, vk::MemoryMapFlags::empty()).unwrap().cast::<u32>();
            start.copy_from(words.as_ptr(), words.len());
            let range = [vk::DescriptorBufferInfo { buffer, offset: 0, range: size }];
            let write = vk::WriteDescriptorSet::default()
                .dst_set(sets[0])
                .dst_binding(index)
                .descriptor_type(storage)
                .buffer_info(&range);
            device.update_descriptor_sets(&[write], &[]);
            mapped.push((buffer, memory, start));
        }

        let pushed = [vk::PushConstantRange { stage_flags: compute, offset: 0, size: 128 }];
        let layout =
            vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts).push_constant_ranges(&pushed);
        let layout = device.create_pipeline_layout(&layout, None).unwrap();
        let module =
            device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(shader), None).unwrap();
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(compute).module(module).name(c"main");
        let pipeline = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
        let pipeline =
            device.create_compute_pipelines(vk::PipelineCache::null(), &[pipeline], None).unwrap()[0];

        let command_pool = device
            .create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None)
            .unwrap();
        let commands = device
            .allocate_command_buffers(
                &vk::CommandBufferAllocateInfo::default().command_pool(command_pool).command_buffer_count(1),
            )
            .unwrap();
        device.begin_command_buffer(commands[0], &vk::CommandBufferBeginInfo::default()).unwrap();
        device.cmd_bind_pipeline(commands[0], vk::PipelineBindPoint::COMPUTE, pipeline);
        device.cmd_bind_descriptor_sets(commands[0], vk::PipelineBindPoint::COMPUTE, layout, 0, &sets, &[]);
        for (index, word) in (0..).zip(push_constants) {
            device.cmd_push_constants(commands[0], layout, compute, 4 * index, &word.to_ne_bytes());
        }
        device.cmd_dispatch(commands[0], groups, 1, 1);
        let to_host = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::SHADER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        let (from, to) = (vk::PipelineStageFlags::COMPUTE_SHADER, vk::PipelineStageFlags::HOST);
        device.cmd_pipeline_barrier(
            commands[0],
            from,
            to,
            vk::DependencyFlags::empty(),
            &[to_host],
            &[],
            &[],
        );
        device.end_command_buffer(commands[0]).unwrap();
        let queue = device.get_device_queue(family, 0);
        device
            .queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&commands)], vk::Fence::null())
            .unwrap();
        device.queue_wait_idle(queue).unwrap();

        for (words, (buffer, memory, start)) in buffers.iter_mut().zip(mapped) {
            start.copy_to(words.as_mut_ptr(), words.len());
            device.destroy_buffer(buffer, None);
            device.free_memory(memory, None);
        }
        device.destroy_command_pool(command_pool, None);
        device.destroy_pipeline(pipeline, None);
        device.destroy_shader_module(module, None);
        device.destroy_pipeline_layout(layout, None);
        device.destroy_descriptor_pool(pool, None);
        device.destroy_descriptor_set_layout(set_layouts[0], None);
        device.destroy_device(None);
        instance.destroy_instance(None);
    }
}
