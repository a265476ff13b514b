//! What the module may use.

use spiracle_binary::Module;
use spiracle_dialect::{attributes, enums, key};
use spiracle_grammar::{AddressingModel, Extension, MemoryModel, Version};
use spiracle_model::requirements;
use spiracle_rules::{Allowance, Api, Features, Requirement, TargetEnv};
use spiracle_support::ErrorKind;

use crate::Options;
use crate::prelude::*;
use crate::resources::ResourceLimits;

pub struct Target {
    pub is_opencl: bool,
    /// Matrices need it. Memory is then shared only where an access says so.
    pub has_vulkan_memory_model: bool,
    pub limits: ResourceLimits,
    env: TargetEnv,
    has_wide_index: Option<bool>,
    /// Those of the module's `#spirv.target_env`. Without one, a kernel gets what it needs.
    declared: Option<Features>,
}

fn is_for_opencl(target: &attributes::TargetEnv) -> bool {
    let features = target.vce.features();
    Some(target.api) == enums::CLIENT_API.parse("OpenCL")
        || (features.has(Capability::Kernel) && !features.has(Capability::Shader))
}

/// The `#spirv.target_env`s on a `gpu.module` itself.
pub fn own_targets(ir: &Ir, module: Op) -> impl Iterator<Item = ir::Attr> {
    let all = ir.array_of(module, "targets").iter().copied().chain(ir.attr(module, key::TARGET_ENV));
    all.filter(|&attr| ir.dialect_attr::<attributes::TargetEnv>(attr).is_some())
}

impl Target {
    /// Of the module's own targets and then those of the ops around it, the first that suits `env` counts.
    pub fn new(ir: &Ir, module: Op, options: Options<'_>, has_matrices: bool) -> Checked<Self> {
        let Options { target_env: env, has_wide_index, .. } = options;
        let around = std::iter::successors(ir.parent_op(module), |&op| ir.parent_op(op));
        let attributes = own_targets(ir, module).chain(around.filter_map(|op| ir.attr(op, key::TARGET_ENV)));
        let targets: Vec<&attributes::TargetEnv> =
            attributes.filter_map(|attr| ir.dialect_attr(attr)).collect();
        let suits = |target: &&attributes::TargetEnv| match env.api() {
            Api::Universal => true,
            _ if env.is_opencl() => target.vce.features().has(Capability::Kernel),
            _ => target.vce.features().has(Capability::Shader),
        };
        let chosen = targets.iter().copied().find(suits);
        if chosen.is_none() && !targets.is_empty() {
            let error = ir.op_error(module, format_args!("has no `#spirv.target_env` that suits {env}"));
            return Err(error.of_kind(ErrorKind::Target).into());
        }
        let is_opencl = env.is_opencl() || (env.api() == Api::Universal && chosen.is_some_and(is_for_opencl));
        let declared = chosen.map(|target| target.vce.features());
        Ok(Self {
            is_opencl,
            has_vulkan_memory_model: has_matrices && !is_opencl,
            limits: chosen.map(|target| ResourceLimits::of(ir, target.limits)).unwrap_or_default(),
            env,
            has_wide_index,
            declared,
        })
    }

    pub fn max_version(&self) -> Version {
        self.declared.iter().map(|declared| declared.version).fold(self.env.max_version(), Ord::min)
    }

    pub fn allows(&self, capability: Capability) -> bool {
        self.declared.is_none() || self.offers(capability)
    }

    /// Whether the target names it. What has a portable substitute is used only then.
    pub fn offers(&self, capability: Capability) -> bool {
        let needs = Requirement::to_declare(capability);
        let is_core = needs.version.is_some_and(|first| first <= self.max_version());
        self.declared.as_ref().is_some_and(|declared| {
            declared.has(capability)
                && (is_core || needs.extensions.iter().any(|&one| declared.has_extension(one)))
        })
    }

    fn allows_extension(&self, extension: Extension) -> bool {
        self.declared.as_ref().is_none_or(|declared| declared.has_extension(extension))
    }

    pub fn index_width(&self) -> u32 {
        if self.has_wide_index.unwrap_or(self.is_opencl && self.allows(Capability::Int64)) { 64 } else { 32 }
    }

    /// Where the buffers that the host passes are.
    pub fn buffer_class(&self) -> StorageClass {
        let has_class = self.max_version() >= Version::V1_3
            || self.allows_extension(Extension::SPV_KHR_storage_buffer_storage_class);
        match (self.is_opencl, has_class) {
            (true, _) => StorageClass::CrossWorkgroup,
            (false, true) => StorageClass::StorageBuffer,
            (false, false) => StorageClass::Uniform,
        }
    }

    /// Whether specialization constants can size one entry point's workgroups, and not those of all.
    pub fn has_local_size_ids(&self) -> bool {
        let api = self.env.api();
        self.max_version() >= Version::V1_2 && matches!(api, Api::Universal | Api::Vulkan(1, 3..))
    }

    /// OpenCL 1.2 has only relaxed atomics.
    pub fn has_ordered_atomics(&self) -> bool {
        !matches!(self.env.api(), Api::OpenCl(1, _) | Api::OpenClEmbedded(1, _))
    }

    pub fn empty_module(&self) -> spiracle_ssa::Module {
        let (addressing, memory_model) = match (self.is_opencl, self.index_width()) {
            (true, 64) => (AddressingModel::Physical64, MemoryModel::OpenCL),
            (true, _) => (AddressingModel::Physical32, MemoryModel::OpenCL),
            _ if self.has_vulkan_memory_model => (AddressingModel::Logical, MemoryModel::Vulkan),
            _ => (AddressingModel::Logical, MemoryModel::GLSL450),
        };
        let version = if self.is_opencl { Version::V1_0 } else { self.max_version().min(Version::V1_3) };
        let mut module = spiracle_ssa::Module::new(version, addressing, memory_model);
        module.capabilities.push(if self.is_opencl { Capability::Kernel } else { Capability::Shader });
        module
    }

    /// Declares what the module uses. The error is at the first op that needs what the target lacks.
    pub fn complete(&self, module: Module) -> Checked<Module> {
        let allowance = Allowance {
            capability: &|capability| self.declared.as_ref().is_none_or(|declared| declared.has(capability)),
            extension: &|extension| self.allows_extension(extension),
            ..Allowance::up_to(self.max_version())
        };
        requirements::complete(module, allowance).map(|(module, _)| module).map_err(|error| error.diagnostic)
    }
}
