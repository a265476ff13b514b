//! The size of a work-group and the number of dimensions.

use spiracle_grammar::{ClspvReflectionOp as Clspv, Decoration, ExecutionMode, Op, StorageClass, Version};
use spiracle_ssa::{Function, Global, Instruction, Module, Operand};
use spiracle_support::{Diagnostic, HashMap};

use super::entry_points::take_modes;
use super::record::Record;
use super::work_items::Launch;
use crate::rewrite::unsupported;
use crate::specialization::{
    SIZE_IDS, size_every_workgroup, specialization_constant, specialized_workgroup_size,
};

const DIMENSIONS_ID: u32 = 3;
pub(super) const FIRST_LOCAL_ID: u32 = 4;

pub(super) struct Launches {
    specialized: Launch,
    required: HashMap<Global, Launch>,
}

impl Launches {
    pub fn of(&self, function: Global) -> Launch {
        self.required.get(&function).copied().unwrap_or(self.specialized)
    }
}

/// Gives each kernel its size of work-group: the one that it requires, or else one that the host sets.
pub(super) fn declare(module: &mut Module, record: &mut Record) -> Result<Launches, Diagnostic> {
    let sizes = take_modes(module)?;
    let globals = &module.globals;
    let is_set_by_host = |global: &&Global| {
        globals.has_decoration(globals.get(**global).attached.decorations, Decoration::SpecId)
    };
    let own: Vec<Global> = module.declarations.iter().filter(is_set_by_host).copied().collect();
    let kernels: Vec<Global> = module.entry_points.iter().map(|entry| entry.function).collect();
    refuse_taken_ids(module, &own, &kernels)?;

    let dimensions = specialization_constant(module, DIMENSIONS_ID, 1, "work_dimensions");
    record.add(&mut module.globals, Clspv::SpecConstantWorkDim, &[], &[DIMENSIONS_ID], None);
    let mut launches =
        Launches { specialized: Launch { size: [dimensions; 3], dimensions }, required: HashMap::default() };
    if kernels.iter().any(|kernel| !sizes.contains_key(kernel)) {
        launches.specialized.size = specialized_workgroup_size(module);
        record.add(&mut module.globals, Clspv::SpecConstantWorkgroupSize, &[], &SIZE_IDS, None);
    }
    let specialized = launches.specialized.size.map(Operand::from);
    if sizes.is_empty() {
        size_every_workgroup(module, launches.specialized.size);
    }

    for kernel in kernels {
        let (op, mode, size) = match sizes.get(&kernel) {
            Some(size) => {
                launches.required.insert(
                    kernel,
                    Launch { size: size.map(|size| module.globals.word_constant(size)), dimensions },
                );
                record.add_for_kernel(
                    &mut module.globals,
                    Clspv::PropertyRequiredWorkgroupSize,
                    kernel,
                    size,
                    None,
                );
                (Op::ExecutionMode, ExecutionMode::LocalSize, size.map(Operand::Literal))
            }
            None if sizes.is_empty() => continue,
            None if module.version >= Version::V1_6 => {
                (Op::ExecutionModeId, ExecutionMode::LocalSizeId, specialized)
            }
            None => {
                let why = "before Vulkan 1.3, either all kernels of a module require a work-group size or none does";
                return Err(unsupported(&module.globals, module.globals.get(kernel).attached, why));
            }
        };
        let operands = [&[kernel.into(), Operand::literal(mode)], &size[..]].concat();
        module.modes.push(module.globals.add(Instruction::new(op, None, &operands)));
    }
    Ok(launches)
}

/// The calling convention has the lowest ids.
fn refuse_taken_ids(module: &Module, own: &[Global], kernels: &[Global]) -> Result<(), Diagnostic> {
    let globals = &module.globals;
    let locals = |function: &Function| {
        let classes = function
            .parameters
            .iter()
            .filter_map(|&parameter| globals.storage_class(function.get(parameter).ty?));
        classes.filter(|&class| class == StorageClass::Workgroup).count() as u32
    };
    let first_free = FIRST_LOCAL_ID
        + module
            .functions
            .iter()
            .filter(|it| !own.is_empty() && kernels.contains(&it.head))
            .map(locals)
            .max()
            .unwrap_or(0);
    for attached in own.iter().map(|&constant| globals.get(constant).attached) {
        let id = globals.decoration_literal::<u32>(attached.decorations, Decoration::SpecId);
        if id.is_some_and(|id| id < first_free) {
            return Err(unsupported(
                globals,
                attached,
                format!(
                    "on Vulkan, this module's own specialization constants must have ids from {first_free} on"
                ),
            ));
        }
    }
    Ok(())
}
