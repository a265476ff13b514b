//! A constant that is the `WorkgroupSize` built-in sets the size of every entry point in its module.
//! Linking must not extend that to the entry points of other modules.

use spiracle_grammar::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op, is_constant};
use spiracle_ssa::{Global, Instruction, Module, Operand};
use spiracle_support::HashSet;

use crate::{Error, Input};

/// Where another input has entry points with workgroups, turns an input's constant into execution modes.
pub fn confine(inputs: &mut [Input]) -> Result<(), Error> {
    let kernels: Vec<Vec<Global>> = inputs.iter().map(|input| kernels(&input.module)).collect();
    let with_kernels = kernels.iter().filter(|own| !own.is_empty()).count();
    for (index, (Input { module, .. }, own)) in inputs.iter_mut().zip(kernels).enumerate() {
        if with_kernels > usize::from(!own.is_empty())
            && let Some(size) = take_size(module)
        {
            let (op, operands) = mode_for(module, size).ok_or_else(|| {
                let message =
                    "this WorkgroupSize would apply to the entry points of every input; use LocalSizeId";
                Error::new(index, module.globals.get(size).attached.origin, message)
            })?;
            set_size(module, &own, op, &operands);
        }
    }
    Ok(())
}

/// The functions of the entry points that run in workgroups.
fn kernels(module: &Module) -> Vec<Global> {
    use ExecutionModel as M;
    let has_workgroups =
        |model| matches!(model, M::GLCompute | M::Kernel | M::TaskNV | M::MeshNV | M::TaskEXT | M::MeshEXT);
    let mut seen = HashSet::default();
    let functions =
        module.entry_points.iter().filter(|entry| has_workgroups(entry.model)).map(|entry| entry.function);
    functions.filter(|&function| seen.insert(function)).collect()
}

/// Removes the decoration, and returns the constant that had it.
fn take_size(module: &mut Module) -> Option<Global> {
    let mut size = None;
    for global in module.declarations.clone() {
        let declaration = module.globals.get(global);
        let decorations = declaration.attached.decorations;
        let built_in = module.globals.decoration_literal(decorations, Decoration::BuiltIn);
        if is_constant(declaration.op) && built_in == Some(BuiltIn::WorkgroupSize) {
            module.attached_mut(global).decorations =
                module.globals.without_decoration(decorations, Decoration::BuiltIn);
            size = size.or(Some(global));
        }
    }
    size
}

/// The opcode of the mode that gives `size`, and its operands after the function.
fn mode_for(module: &Module, size: Global) -> Option<(Op, Vec<Operand>)> {
    let size = module.globals.get(size);
    let extents = match (size.op, size.operands) {
        (Op::ConstantComposite | Op::SpecConstantComposite, &[x, y, z]) => [x, y, z],
        (Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT, &[all]) => [all; 3],
        _ => return None,
    };
    let literal =
        |extent: &Operand| Some(Operand::Literal(module.globals.constant_bits(extent.as_global()?)? as u32));
    let (op, mode, extents) = match extents.iter().map(literal).collect::<Option<Vec<_>>>() {
        Some(literals) => (Op::ExecutionMode, ExecutionMode::LocalSize, literals),
        None => (Op::ExecutionModeId, ExecutionMode::LocalSizeId, extents.into()),
    };
    Some((op, [Operand::literal(mode)].into_iter().chain(extents).collect()))
}

fn set_size(module: &mut Module, functions: &[Global], op: Op, operands: &[Operand]) {
    let globals = &mut module.globals;
    module.modes.retain(|&mode| {
        !matches!(globals.get(mode).literal(1), Some(ExecutionMode::LocalSize | ExecutionMode::LocalSizeId))
    });
    for &function in functions {
        module.modes.push(globals.add(Instruction::new(op, None, &[&[function.into()], operands].concat())));
    }
}
