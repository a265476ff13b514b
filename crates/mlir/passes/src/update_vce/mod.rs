//! `--spirv-update-vce`: declares what a module uses, out of what its `spirv.target_env` allows.
//!
//! The choices and their order are MLIR's: the first alternative that the target allows, and an
//! extension before a later version. What MLIR overlooks comes last, and only where it is still unmet.

mod overlooked;

use spiracle_dialect::attributes::Vce;
use spiracle_dialect::enums;
use spiracle_dialect::types::Types;
use spiracle_grammar::{Capability, Extension, Version};
use spiracle_rules::types::TypeWalk;
use spiracle_rules::{Features, Requirement};

use crate::availability;
use crate::prelude::*;

pub fn run(ir: &mut Ir, module: Op) -> Outcome {
    let vce = deduce(ir, module).map_err(|error| vec![*error])?;
    let vce = ir.make_dialect_attr(vce);
    ir.set_attr(module, key::VCE, vce);
    Ok(())
}

fn deduce(ir: &Ir, module: Op) -> Checked<Vce> {
    let target = scope::target_env(ir, module)
        .ok_or_else(|| ir.error(module, "missing 'spirv.target_env' attribute"))?;
    let mut allowed = target.vce.features();
    let implied = target.vce.capabilities.iter().flat_map(|&capability| availability::implied(capability));
    implied.for_each(|capability| allowed.add_capability(capability));
    let mut solver = Solver { allowed, chosen: Features::new(Version::V1_0) };

    let mut ops = Vec::new();
    scope::walk_inside_out(ir, module, &mut |op| ops.push(op));
    let blame =
        |op: Op| move |message: String| ir.error(op, format_args!("'{}' requires {message}", ir.op_name(op)));
    let (mut walk, mut seen) = (TypeWalk::default(), HashSet::default());
    for &op in &ops {
        let mut requirements = availability::of_op(ir, op);
        types_of(ir, op).for_each(|ty| require_type(ir, &mut walk, ty, &mut requirements));
        requirements.retain(|&requirement| requirement != Requirement::NOTHING && seen.insert(requirement));
        solver.meet_all(&mut requirements).map_err(blame(op))?;
    }
    let mut scan = overlooked::Scan::new(ir, module);
    for &op in &ops {
        for requirement in scan.requirements(op, &solver.allowed) {
            if !solver.chosen.meets_capabilities(&requirement) {
                solver.meet_all(&mut [requirement]).map_err(blame(op))?;
            } else if !solver.chosen.meets_version(&requirement) && requirement.capabilities.is_empty() {
                solver.make_available(&requirement).map_err(blame(op))?;
            }
        }
    }
    for capability in solver.chosen.capabilities().to_vec() {
        for implied in availability::implied(capability) {
            // To name an implied capability may take an extension, which leaving it implied does not.
            if solver.make_available(&availability::to_declare(implied)).is_ok() {
                solver.chosen.add_capability(implied);
            }
        }
    }
    Ok(Vce::from(&solver.chosen))
}

/// The types of an op's operands, results and block arguments, and the one that it declares.
fn types_of(ir: &Ir, op: Op) -> impl Iterator<Item = Type> {
    let (inputs, results) = ir.signature(op).unwrap_or_default();
    let arguments =
        ir.regions(op).iter().flat_map(|&region| ir.blocks(region)).flat_map(|&block| ir.arguments(block));
    let values = ir.operands(op).iter().copied().chain(ir.results(op)).chain(arguments.copied());
    values
        .map(|value| ir.type_of(value))
        .chain(ir.symbol_type(op))
        .chain(inputs.iter().chain(results).copied())
}

/// MLIR lists what the contents of a pointer or a tensor need before what it needs itself.
fn require_type(ir: &Ir, walk: &mut TypeWalk<Type>, ty: Type, found: &mut Vec<Requirement>) {
    let contents = match ir.spirv_type(ty) {
        Some(&SpirvType::Pointer { pointee, storage }) => Some((pointee, Some(storage))),
        Some(&(SpirvType::Tensor { element, .. } | SpirvType::CooperativeMatrix { element, .. })) => {
            Some((element, None))
        }
        _ => None,
    };
    for (ty, storage) in contents.into_iter().chain([(ty, None)]) {
        walk.require(&Types(ir), ty, storage, &mut |requirement| found.push(requirement));
    }
}

/// Its errors complete "requires ...".
struct Solver {
    allowed: Features,
    chosen: Features,
}

impl Solver {
    fn meet_all(&mut self, requirements: &mut [Requirement]) -> Result<(), String> {
        for requirement in &*requirements {
            let declaring = self.capability_for(requirement).ok().flatten().map(availability::to_declare);
            // An extension that brings the capability also brings what the capability enables.
            if !requirement.extensions.is_empty() || declaring.is_none_or(|need| need.extensions.is_empty()) {
                self.make_available(requirement)?;
            }
            declaring.map_or(Ok(()), |need| self.make_available(&need))?;
        }
        requirements.sort_by_key(availability::is_listed_last);
        for requirement in requirements {
            let Some(capability) = self.capability_for(requirement)? else { continue };
            self.chosen.add_capability(capability);
            let own_version =
                Requirement::to_declare(capability).version.filter(|&own| own <= self.allowed.version);
            if let Some(version) = own_version.filter(|_| availability::raises_version(capability)) {
                self.raise_version(version)?;
            }
        }
        Ok(())
    }

    fn capability_for(&self, requirement: &Requirement) -> Result<Option<Capability>, String> {
        let choices = availability::choices(requirement);
        match choices.iter().find(|&&capability| self.allowed.has(capability)) {
            None if !choices.is_empty() && !availability::is_optional(requirement) => Err(none_allowed(
                "capability",
                choices.iter().map(|&one| enums::spell(enums::CAPABILITY, one)),
            )),
            found => Ok(found.copied()),
        }
    }

    fn make_available(&mut self, requirement: &Requirement) -> Result<(), String> {
        if requirement.version == Some(Version::V1_0) {
            return Ok(());
        }
        let core = requirement.version.filter(|&version| version <= self.allowed.version);
        let is_allowed = |&extension: &Extension| {
            self.allowed.has_extension(extension)
                || core.is_some() && ABSORBED_EXTENSIONS.contains(&extension)
        };
        if requirement.extensions.iter().any(|&extension| self.chosen.has_extension(extension)) {
            return Ok(());
        }
        match (requirement.extensions.iter().copied().find(is_allowed), requirement.version) {
            (Some(extension), _) => {
                self.chosen.add_extension(extension);
                let needed = Requirement::to_enable(extension).version.unwrap_or(Version::V1_0);
                self.raise_version(needed.min(self.allowed.version))
            }
            (None, Some(version)) if core.is_some() || requirement.extensions.is_empty() => {
                self.raise_version(version)
            }
            _ => {
                Err(none_allowed("extension", requirement.extensions.iter().map(|one| one.name().to_owned())))
            }
        }
    }

    fn raise_version(&mut self, version: Version) -> Result<(), String> {
        if version > self.allowed.version {
            return Err(format!(
                "min version v{version} but target environment allows up to v{}",
                self.allowed.version
            ));
        }
        self.chosen.version = self.chosen.version.max(version);
        Ok(())
    }
}

/// A target offers these once its version has absorbed them, without naming them.
const ABSORBED_EXTENSIONS: &[Extension] = {
    use Extension::*;
    &[
        SPV_KHR_shader_draw_parameters,
        SPV_KHR_device_group,
        SPV_KHR_multiview,
        SPV_KHR_16bit_storage,
        SPV_KHR_storage_buffer_storage_class,
        SPV_KHR_variable_pointers,
        SPV_KHR_no_integer_wrap_decoration,
        SPV_GOOGLE_decorate_string,
        SPV_GOOGLE_hlsl_functionality1,
        SPV_KHR_float_controls,
        SPV_KHR_8bit_storage,
        SPV_EXT_descriptor_indexing,
        SPV_EXT_shader_viewport_index_layer,
        SPV_EXT_physical_storage_buffer,
        SPV_KHR_physical_storage_buffer,
        SPV_KHR_vulkan_memory_model,
        SPV_KHR_non_semantic_info,
        SPV_KHR_integer_dot_product,
        SPV_KHR_terminate_invocation,
        SPV_EXT_demote_to_helper_invocation,
    ]
};

fn none_allowed(noun: &str, names: impl Iterator<Item = String>) -> String {
    let names: Vec<_> = names.collect();
    format!("at least one {noun} in [{}] but none allowed in target environment", names.join(", "))
}
