//! The entry points as a set: their names, repeated modes, workgroup sizes and call graphs.

use spiracle_binary::{Id, Instruction};
use spiracle_grammar::{BuiltIn, Capability as C, Decoration, ExecutionMode as M, Op};
use spiracle_model::{EntryPoint, Stages};
use spiracle_support::HashSet;

use crate::Context;
use crate::fault::{Amend, Check, Faults};

pub fn check(cx: &Context<'_>, faults: &mut Faults) {
    if cx.entry_points.is_empty() && !cx.has_any(&[C::Linkage, C::GraphARM]) {
        faults.add(Err(fault!("a module without the capability Linkage needs an OpEntryPoint")));
    }
    let mut built_ins = cx.decorations.of_kind(Decoration::BuiltIn);
    let size = built_ins.find(|row| row.value::<BuiltIn>() == BuiltIn::WorkgroupSize).map(|row| row.target);
    let (mut names, mut stages) = (HashSet::default(), Stages::NONE);
    for entry_point in &cx.entry_points {
        let EntryPoint { index, model, ref name, .. } = *entry_point;
        if cx.module.instruction(index).op() == Op::EntryPoint && !names.insert((model, name)) {
            faults.at(index, Err(fault!("there is already a {model} entry point named {name:?}")));
        }
        faults.at(index, workgroup_size(cx, entry_point, size));
        stages |= Stages::of(model);
    }
    if cx.is_vulkan
        && stages.any(Stages::TASK_NV | Stages::MESH_NV)
        && stages.any(Stages::TASK_EXT | Stages::MESH_EXT)
    {
        faults
            .add(Err(fault!(["MeshEXT-07102"], "a module cannot mix the NV and EXT task and mesh shaders")));
    }
    repeated_modes(cx, faults);
    if cx.is_vulkan {
        faults.add(recursion(cx));
    }
}

fn repeated_modes(cx: &Context<'_>, faults: &mut Faults) {
    let is_mode =
        |instruction: &Instruction<'_>| matches!(instruction.op(), Op::ExecutionMode | Op::ExecutionModeId);
    let mut seen = HashSet::default();
    let first = cx.entry_points.last().map_or(0, |last| last.index.0 + 1);
    for instruction in cx.module.instructions_in(first..cx.module.instruction_count()).take_while(is_mode) {
        let mode = instruction.input(1);
        let is_per_type = (M::DenormPreserve..=M::RoundingModeRTZ).contains(&mode)
            || (M::RoundingModeRTPINTEL..=M::FloatingPointModeIEEEINTEL).contains(&mode)
            || mode == M::FPFastMathDefault;
        if !seen.insert(instruction.inputs().get(..2 + usize::from(is_per_type))) {
            faults.at(instruction.index(), Err(fault!("the entry point already has this {mode}")));
        }
    }
}

fn workgroup_size(cx: &Context<'_>, entry_point: &EntryPoint<'_>, built_in: Option<Id>) -> Check {
    let mode = |mode| cx.mode(entry_point.function, mode);
    let of_ids = |ids: &[u32]| [0, 1, 2].map(|at| cx.constant(Id(*ids.get(at)?)));
    let sizes = [
        mode(M::LocalSize).map(|mode| [2, 3, 4].map(|at| Some(mode.input::<u32>(at).into()))),
        mode(M::LocalSizeId).map(|mode| of_ids(mode.inputs_from(2))),
        built_in
            .map(|size| of_ids(cx.defined_by(size, Op::ConstantComposite).map_or(&[], |size| size.inputs()))),
    ];
    forbid!(
        cx.is_vulkan
            && Stages::of(entry_point.model).any(Stages::WORKGROUP)
            && sizes == [None; 3]
            && mode(M::TileShadingRateQCOM).is_none(),
        ["None-10685"],
        "it needs the execution mode LocalSize or LocalSizeId, or the built-in WorkgroupSize"
    );
    forbid!(
        sizes.iter().flatten().any(|size| size.contains(&Some(0))),
        "a dimension of the workgroup size cannot be 0"
    );
    // The built-in overrides the modes.
    if let Some(&size) = sizes.iter().flatten().last() {
        if mode(M::DerivativeGroupQuadsKHR).is_some() {
            let is_even = size[..2].iter().flatten().all(|length| length % 2 == 0);
            ensure!(
                is_even,
                ["DerivativeGroupQuadsKHR-10151"],
                "quads need an even workgroup size in x and y"
            );
        }
        if let ([Some(x), Some(y), Some(z)], Some(_)) = (size, mode(M::DerivativeGroupLinearKHR)) {
            let total = x.wrapping_mul(y).wrapping_mul(z);
            ensure!(
                total % 4 == 0,
                ["DerivativeGroupLinearKHR-10152"],
                "{total} invocations do not make groups of 4"
            );
        }
    }
    Ok(())
}

/// Removes the functions that nothing calls, again and again. What remains is in or below a cycle.
fn recursion(cx: &Context<'_>) -> Check {
    let reached =
        || (0..cx.functions.len()).filter(|&function| cx.functions[function].stages != Stages::NONE);
    let mut callers = vec![0_usize; cx.functions.len()];
    reached().flat_map(|function| cx.callees(function)).for_each(|callee| callers[callee] += 1);
    let mut free: Vec<_> = reached().filter(|&function| callers[function] == 0).collect();
    while let Some(function) = free.pop() {
        for callee in cx.callees(function) {
            callers[callee] -= 1;
            free.extend((callers[callee] == 0).then_some(callee));
        }
    }
    match callers.iter().position(|&count| count > 0) {
        Some(function) => Err(fault!(
            ["None-04634"],
            "in Vulkan, calls cannot be recursive, but a cycle of calls leads here"
        ))
        .at(cx.def(cx.functions[function].id).index),
        None => Ok(()),
    }
}
