//! Entry points and their execution modes.

use spiracle_binary::Id;
use spiracle_grammar::{
    Capability as C, Category, Enumerant, ExecutionMode as M, ExecutionModel, FPFastMathMode as Fast, Op,
};
use spiracle_model::Stages;
use spiracle_model::want::*;
use spiracle_rules::Api;

use super::annotations;
use crate::Inst;
use crate::fault::{Amend, Check, Limit, any_of};

pub fn check(i: &Inst<'_>) -> Check {
    match i.op {
        Op::EntryPoint => entry_point(i),
        Op::ExecutionMode | Op::ExecutionModeId => execution_mode(i),
        _ => Ok(()),
    }
}

/// Groups of modes of which an entry point has at most one, and whether it must have one.
const CHOICES: &[(Stages, bool, &[M])] = &[
    (Stages::FRAGMENT, true, &[M::OriginUpperLeft, M::OriginLowerLeft]),
    (Stages::FRAGMENT, false, &[M::DepthGreater, M::DepthLess, M::DepthUnchanged]),
    (Stages::FRAGMENT, false, Stages::INTERLOCK_MODES),
    (
        Stages::FRAGMENT,
        false,
        &[M::StencilRefUnchangedFrontAMD, M::StencilRefLessFrontAMD, M::StencilRefGreaterFrontAMD],
    ),
    (
        Stages::FRAGMENT,
        false,
        &[M::StencilRefUnchangedBackAMD, M::StencilRefLessBackAMD, M::StencilRefGreaterBackAMD],
    ),
    (Stages::TESSELLATION, false, &[M::SpacingEqual, M::SpacingFractionalEven, M::SpacingFractionalOdd]),
    (Stages::TESSELLATION, false, &[M::Triangles, M::Quads, M::Isolines]),
    (Stages::TESSELLATION, false, &[M::VertexOrderCw, M::VertexOrderCcw]),
    (
        Stages::GEOMETRY,
        true,
        &[M::InputPoints, M::InputLines, M::InputLinesAdjacency, M::Triangles, M::InputTrianglesAdjacency],
    ),
    (Stages::GEOMETRY, true, &[M::OutputPoints, M::OutputLineStrip, M::OutputTriangleStrip]),
    (Stages::MESH_EXT, true, &[M::OutputPoints, M::OutputLinesEXT, M::OutputTrianglesEXT]),
    (Stages::MESH_EXT, true, &[M::OutputPrimitivesEXT]),
    (Stages::MESH_EXT, true, &[M::OutputVertices]),
];

fn entry_point(i: &Inst<'_>) -> Check {
    let cx = i.cx;
    let model: ExecutionModel = i.input(0);
    let function: Id = i.input(1);
    i.refers_to(1, Op::Function)?;
    forbid!(
        model != ExecutionModel::Kernel && cx.signature(function).parts(1).len() > 0,
        ["None-04633"],
        "the entry point {function} cannot have parameters"
    );
    ensure!(cx.type_of(function).is_void(), ["None-04633"], "the entry point {function} must return void");
    for &(_, is_required, modes) in CHOICES.iter().filter(|choice| choice.0.any(Stages::of(model))) {
        let count = cx.count_modes(function, modes);
        forbid!(
            count == 0 && is_required,
            "a {model} entry point needs the execution mode {}",
            any_of(modes)
        );
        forbid!(count > 1, "a {model} entry point has at most one of the execution modes {}", any_of(modes));
    }
    Ok(())
}

/// The execution models that a mode is for.
fn stages(mode: M) -> Stages {
    match mode {
        M::Invocations
        | M::InputPoints
        | M::InputLines
        | M::InputLinesAdjacency
        | M::InputTrianglesAdjacency => Stages::GEOMETRY,
        M::OutputLineStrip | M::OutputTriangleStrip => Stages::GEOMETRY,
        M::OutputPoints => Stages::GEOMETRY | Stages::MESH,
        M::SpacingEqual | M::SpacingFractionalEven | M::SpacingFractionalOdd => Stages::TESSELLATION,
        M::VertexOrderCw | M::VertexOrderCcw | M::PointMode | M::Quads | M::Isolines => Stages::TESSELLATION,
        M::Triangles => Stages::GEOMETRY | Stages::TESSELLATION,
        M::OutputVertices => Stages::GEOMETRY | Stages::TESSELLATION | Stages::MESH,
        M::OutputLinesEXT | M::OutputTrianglesEXT | M::OutputPrimitivesEXT => Stages::MESH,
        M::PostDepthCoverage | M::StencilRefReplacingEXT => Stages::FRAGMENT,
        M::QuadDerivativesKHR => Stages::FRAGMENT | Stages::COMPUTE,
        M::PixelCenterInteger | M::OriginUpperLeft | M::OriginLowerLeft | M::EarlyFragmentTests => {
            Stages::FRAGMENT
        }
        M::EarlyAndLateFragmentTestsAMD | M::RequireFullQuadsKHR | M::NonCoherentTileAttachmentReadQCOM => {
            Stages::FRAGMENT
        }
        _ if (M::DepthReplacing..=M::DepthUnchanged).contains(&mode)
            || (M::NonCoherentColorAttachmentReadEXT..=M::NonCoherentStencilAttachmentReadEXT)
                .contains(&mode)
            || (M::StencilRefUnchangedFrontAMD..=M::StencilRefLessBackAMD).contains(&mode)
            || Stages::INTERLOCK_MODES.contains(&mode) =>
        {
            Stages::FRAGMENT
        }
        M::LocalSizeHint | M::LocalSizeHintId | M::VecTypeHint | M::ContractionOff => Stages::KERNEL,
        M::LocalSize | M::LocalSizeId => Stages::KERNEL | Stages::WORKGROUP,
        M::TileShadingRateQCOM => Stages::COMPUTE,
        _ => Stages::ALL,
    }
}

fn execution_mode(i: &Inst<'_>) -> Check {
    let cx = i.cx;
    let function: Id = i.input(0);
    let mode: M = i.input(1);
    let models = cx.entry_models(function);
    ensure!(models != Stages::NONE, "{function} is not an entry point");
    let parameters = mode.entry().map_or(&[][..], |entry| entry.operands());
    let takes_ids = parameters.iter().any(|parameter| parameter.kind.category() == Category::Id);
    let op = if takes_ids { Op::ExecutionModeId } else { Op::ExecutionMode };
    ensure!(i.op == op, "{mode} must be declared with {op}");
    match mode {
        M::FPFastMathDefault => fast_math_default(i)?,
        M::OpacityMicromapIdKHR => i.takes(2, BOOL.constant())?,
        _ if takes_ids => (2..i.count()).try_for_each(|at| i.takes_constant(at))?,
        _ => {}
    }
    let in_stage = models.limit(stages(mode), format_args!("the execution mode {mode}"));
    match mode {
        M::NonCoherentTileAttachmentReadQCOM => in_stage.vuid(vuid!("Execution-10687"))?,
        M::TileShadingRateQCOM => {
            in_stage.vuid(vuid!("Execution-10688"))?;
            ensure!(
                i.inputs[2..4].iter().all(|rate| rate.is_power_of_two()),
                "the x and y rates must be powers of two"
            );
        }
        _ => in_stage?,
    }
    if cx.is_vulkan { in_vulkan(i, mode) } else { Ok(()) }
}

fn in_vulkan(i: &Inst<'_>, mode: M) -> Check {
    let cx = i.cx;
    let env = i.cx.options.target_env;
    let is_empty_mesh = cx.has(C::MeshShadingEXT) && i.input::<u32>(2) == 0;
    match mode {
        M::OriginLowerLeft => {
            fail!(["OriginLowerLeft-04653"], "Vulkan does not have the execution mode {mode}")
        }
        M::PixelCenterInteger => {
            fail!(["PixelCenterInteger-04654"], "Vulkan does not have the execution mode {mode}")
        }
        M::OutputVertices => forbid!(is_empty_mesh, ["MeshEXT-07330"], "{mode} must be above 0"),
        M::OutputPrimitivesEXT => forbid!(is_empty_mesh, ["MeshEXT-07331"], "{mode} must be above 0"),
        M::LocalSizeId => ensure!(
            cx.options.allow_local_size_id || matches!(env.api(), Api::Vulkan(_, 3..)),
            "{env} has LocalSizeId only with the maintenance4 feature (--allow-localsizeid)"
        ),
        M::TileShadingRateQCOM => ensure!(
            cx.count_modes(i.input(0), &[M::LocalSize, M::LocalSizeId]) == 0,
            ["TileShadingRateQCOM-10692"],
            "{mode} excludes LocalSize and LocalSizeId"
        ),
        _ => {}
    }
    Ok(())
}

fn fast_math_default(i: &Inst<'_>) -> Check {
    ensure!(i.type_named(2).is(FLOAT), "the target type must be {FLOAT}");
    let Some(flags): Option<Fast> = i.cx.constant_word(i.input(3)) else {
        fail!("the default must be a 32-bit integer constant that cannot be specialized");
    };
    let is_known = spiracle_grammar::bits_of(flags.0).all(|bit| Fast(bit).entry().is_some());
    ensure!(is_known && !flags.contains(Fast::Fast), "{flags} cannot be the default");
    annotations::fast_math(flags)?;
    let rivals = [M::ContractionOff, M::SignedZeroInfNanPreserve];
    ensure!(i.cx.count_modes(i.input(0), &rivals) == 0, "FPFastMathDefault excludes {}", any_of(rivals));
    Ok(())
}
