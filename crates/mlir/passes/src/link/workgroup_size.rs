//! A constant that is the `WorkgroupSize` built-in sets the size of every entry point in its module.
//! Linking must not extend that to the entry points of other modules.

use spiracle_dialect::generic::{Instruction, Operand};
use spiracle_dialect::{enums, new_op};
use spiracle_grammar::{ExecutionMode, ExecutionModel};

use super::LinkError;
use crate::prelude::*;

fn is_size(ir: &Ir, attributes: Attr) -> bool {
    ir.entry(attributes, key::BUILT_IN).and_then(|name| ir.as_bytes(name)) == Some(b"WorkgroupSize")
}

/// The functions of the entry points that run in workgroups.
fn kernels(ir: &Ir, module: Op) -> Vec<Attr> {
    use ExecutionModel as M;
    let has_workgroups = |&op: &Op| {
        let model = ir.enum_of(op, key::EXECUTION_MODEL);
        matches!(model, Some(M::GLCompute | M::Kernel | M::TaskNV | M::MeshNV | M::TaskEXT | M::MeshEXT))
    };
    let mut seen = HashSet::default();
    let functions = ir.children(module).filter(has_workgroups).filter_map(|op| ir.attr(op, key::FUNCTION));
    functions.filter(|&function| seen.insert(function)).collect()
}

/// Where several modules have such entry points, turns each one's constant into `LocalSize` modes.
pub(super) fn confine(ir: &mut Ir, modules: &[Op]) -> Result<(), LinkError> {
    let kernels: Vec<Vec<Attr>> = modules.iter().map(|&module| kernels(ir, module)).collect();
    let sized_modules = kernels.iter().filter(|own| !own.is_empty()).count();
    for (number, (&module, own)) in modules.iter().zip(kernels).enumerate() {
        if sized_modules > usize::from(!own.is_empty()) {
            let size = take_size(ir, module).map_err(|error| (number, error))?;
            size.into_iter().for_each(|size| set_local_size(ir, module, &own, &size));
        }
    }
    Ok(())
}

/// Removes the decoration, and returns the constant that had it.
fn take_size(ir: &mut Ir, module: Op) -> Checked<Option<Vec<u32>>> {
    let (unused, others): (Vec<Attr>, Vec<Attr>) =
        ir.array_of(module, key::DECORATED_CONSTANTS).iter().partition(|&&entry| is_size(ir, entry));
    let others = (!others.is_empty()).then(|| ir.array_attr(&others));
    ir.set_attr(module, key::DECORATED_CONSTANTS, others);
    let mut value = unused.first().and_then(|&entry| ir.entry(entry, key::VALUE));
    for op in scope::deep_ops(ir, module) {
        if !is_size(ir, ir.dictionary(op)) || ir.code(op) == Pseudo::GlobalVariable.into() {
            continue;
        } else if ir.code(op) != Opcode::Constant.into() {
            let message = "a specialized WorkgroupSize would apply to the entry points of every module; use LocalSizeId";
            return Err(ir.error(op, message));
        }
        value = ir.attr(op, key::VALUE);
        ir.set_attr(op, key::BUILT_IN, None);
    }
    let Some(AttrData::Dense { elements, .. }) = value.map(|value| ir.attr_data(value)) else {
        return Ok(None);
    };
    Ok(Some(elements.iter().cycle().take(3).map(|&extent| extent as u32).collect()))
}

fn set_local_size(ir: &mut Ir, module: Op, functions: &[Attr], size: &[u32]) {
    let is_overridden = |&op: &Op| {
        let by_ids = Instruction::of(ir, op).filter(|found| found.opcode == Opcode::ExecutionModeId);
        ir.enum_of(op, key::EXECUTION_MODE) == Some(ExecutionMode::LocalSize)
            || matches!(by_ids.map(|found| &found.operands[..]), Some([_, Operand::Named(_, mode), ..]) if *mode == ExecutionMode::LocalSizeId.0)
    };
    ir.children(module).filter(is_overridden).collect::<Vec<_>>().into_iter().for_each(|op| ir.detach(op));
    let (mode, values) =
        (ir.enum_attr(enums::EXECUTION_MODE, ExecutionMode::LocalSize), ir.i32_array_attr(size));
    for &function in functions {
        let mut state = new_op(ir, Opcode::ExecutionMode, Default::default());
        for (name, value) in [(key::FUNCTION, function), (key::EXECUTION_MODE, mode), (key::VALUES, values)] {
            state.set_attr(ir, name, value);
        }
        let op = ir.create(&state);
        ir.body(module).into_iter().for_each(|body| ir.append(body, op));
    }
}
