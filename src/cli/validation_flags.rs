//! The flags that say what a device allows, which every command that validates takes.

use spiracle::{DescriptorLayout, ValidateOptions};

#[derive(clap::Args)]
pub struct ValidationFlags {
    #[command(flatten)]
    features: Features,
    #[command(flatten)]
    limits: Limits,
}

impl ValidationFlags {
    pub fn apply(&self, options: &mut ValidateOptions) {
        self.limits.apply(&mut options.limits);
        Features {
            relax_logical_pointer: options.relax_logical_pointer,
            relax_block_layout: options.relax_block_layout,
            uniform_buffer_standard_layout: options.uniform_buffer_standard_layout,
            scalar_block_layout: options.scalar_block_layout,
            workgroup_scalar_block_layout: options.workgroup_scalar_block_layout,
            skip_block_layout: options.skip_block_layout,
            relax_struct_store: options.relax_struct_store,
            allow_local_size_id: options.allow_local_size_id,
            allow_offset_texture_operand: options.allow_offset_texture_operand,
            allow_vulkan_32_bit_bitwise: options.allow_vulkan_32_bit_bitwise,
            before_hlsl_legalization: options.before_hlsl_legalization,
            buffer_descriptor_layout: options.buffer_descriptor_layout,
            image_descriptor_layout: options.image_descriptor_layout,
            sampler_descriptor_layout: options.sampler_descriptor_layout,
            tensor_descriptor_layout: options.tensor_descriptor_layout,
        } = self.features;
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Features of the environment")]
struct Features {
    /// Let logical pointers be stored, returned and passed freely
    #[arg(long)]
    relax_logical_pointer: bool,
    /// Apply VK_KHR_relaxed_block_layout, as Vulkan 1.1 and later always do
    #[arg(long)]
    relax_block_layout: bool,
    /// Apply VK_KHR_uniform_buffer_standard_layout
    #[arg(long)]
    uniform_buffer_standard_layout: bool,
    /// Apply VK_EXT_scalar_block_layout
    #[arg(long)]
    scalar_block_layout: bool,
    /// Apply the scalar layout to Workgroup blocks
    #[arg(long)]
    workgroup_scalar_block_layout: bool,
    /// Do not check offsets and strides
    #[arg(long)]
    skip_block_layout: bool,
    /// Let a struct be stored through a pointer to another struct of the same layout
    #[arg(long)]
    relax_struct_store: bool,
    /// Allow LocalSizeId before Vulkan 1.3
    #[arg(long = "allow-localsizeid")]
    allow_local_size_id: bool,
    /// Allow the Offset image operand outside gathers in Vulkan
    #[arg(long)]
    allow_offset_texture_operand: bool,
    /// Allow bit-field instructions on any integer width in Vulkan
    #[arg(long)]
    allow_vulkan_32_bit_bitwise: bool,
    /// Allow what an HLSL front end writes before legalization
    #[arg(long)]
    before_hlsl_legalization: bool,
    /// The layout of buffer and acceleration structure descriptors in a heap
    #[arg(long, value_name = "SIZE:ALIGN")]
    buffer_descriptor_layout: Option<DescriptorLayout>,
    /// The layout of image descriptors in a heap
    #[arg(long, value_name = "SIZE:ALIGN")]
    image_descriptor_layout: Option<DescriptorLayout>,
    /// The layout of sampler descriptors in a heap
    #[arg(long, value_name = "SIZE:ALIGN")]
    sampler_descriptor_layout: Option<DescriptorLayout>,
    /// The layout of tensor descriptors in a heap
    #[arg(long, value_name = "SIZE:ALIGN")]
    tensor_descriptor_layout: Option<DescriptorLayout>,
}

/// Declares a flag for each limit, whose default is the library's.
macro_rules! limits {
    ($(#[doc = $help:literal] $field:ident = $flag:literal,)*) => {
        #[derive(clap::Args)]
        #[command(next_help_heading = "Limits")]
        struct Limits {
            $(
                #[doc = $help]
                #[arg(long = $flag, value_name = "N", default_value_t = spiracle::Limits::default().$field)]
                $field: u32,
            )*
        }

        impl Limits {
            fn apply(&self, limits: &mut spiracle::Limits) {
                $(limits.$field = self.$field;)*
            }
        }
    };
}

limits! {
    /// The most members of a struct
    struct_members = "max-struct-members",
    /// The deepest nesting of structs
    struct_depth = "max-struct-depth",
    /// The most variables in a function
    local_variables = "max-local-variables",
    /// The most variables outside functions
    global_variables = "max-global-variables",
    /// The most cases in a switch
    switch_branches = "max-switch-branches",
    /// The most parameters of a function
    function_arguments = "max-function-args",
    /// The deepest nesting of structured constructs
    control_flow_nesting_depth = "max-control-flow-nesting-depth",
    /// The most indexes in an access chain
    access_chain_indexes = "max-access-chain-indexes",
    /// The largest id bound in the header
    id_bound = "max-id-bound",
}
