//! Qualcomm's image processing, and its conversions between arrays and cooperative matrices.

use spiracle_binary::Id;
use spiracle_grammar::{
    Capability as C, CooperativeMatrixUse as Use, Decoration as D, Enumerant, GatherModes, Op,
};
use spiracle_model::Ty;
use spiracle_model::want::*;

use crate::fault::Check;
use crate::{Context, Inst};

pub fn check(i: &Inst<'_>) -> Check {
    match i.op {
        Op::ImageSampleWeightedQCOM => decorated(i, 2, D::WeightTextureQCOM),
        Op::ImageBlockMatchSSDQCOM
        | Op::ImageBlockMatchSADQCOM
        | Op::ImageBlockMatchGatherSSDQCOM
        | Op::ImageBlockMatchGatherSADQCOM => {
            [0, 2].into_iter().try_for_each(|at| decorated(i, at, D::BlockMatchTextureQCOM))
        }
        Op::ImageBlockMatchWindowSSDQCOM | Op::ImageBlockMatchWindowSADQCOM => {
            [0, 2].into_iter().try_for_each(|at| {
                decorated(i, at, D::BlockMatchTextureQCOM)?;
                decorated(i, at, D::BlockMatchSamplerQCOM)
            })
        }
        Op::BitCastArrayQCOM => {
            let (to, from) = (plain_array(i.ty)?, plain_array(i.type_of(0))?);
            let bits = |array: Ty<'_>| u64::from(array.length) * u64::from(array.element().width);
            forbid!(
                bits(to) != bits(from) && bits(to) != 0 && bits(from) != 0,
                "{from} and {to} differ in size"
            );
            Ok(())
        }
        Op::ExtractSubArrayQCOM => {
            let (to, from) = (plain_array(i.ty)?, plain_array(i.type_of(0))?);
            ensure!(to.element() == from.element(), "{from} and {to} must have the same element type");
            i.takes(1, I32)
        }
        Op::CompositeConstructCoopMatQCOM => matrix_of_arrays(i.cx, i.ty, i.type_of(0)),
        Op::CompositeExtractCoopMatQCOM => matrix_of_arrays(i.cx, i.type_of(0), i.ty),
        _ => Ok(()),
    }
}

/// The variable that an image or a sampled image is loaded from; `part` picks the image or the sampler.
fn source(cx: &Context<'_>, value: Id, part: usize) -> Option<Id> {
    let loaded = cx.defined_by(value, Op::SampledImage).map_or(value, |combined| combined.input(part));
    cx.defined_by(loaded, Op::Load).map(|load| load.input(0))
}

fn decorated(i: &Inst<'_>, at: usize, decoration: D) -> Check {
    let variable = source(i.cx, i.input(at), usize::from(decoration == D::BlockMatchSamplerQCOM));
    ensure!(
        variable.is_some_and(|variable| i.cx.decorations.has(variable, decoration)),
        "{} must be loaded from a variable decorated {decoration}",
        i.name(at)
    );
    Ok(())
}

/// A texture that is decorated for image processing has no other use.
pub fn ordinary_use(i: &Inst<'_>) -> Check {
    let cx = i.cx;
    let is_processing = (Op::ImageSampleWeightedQCOM..=Op::ImageBlockMatchGatherSADQCOM).contains(&i.op);
    if is_processing
        || i.op == Op::SampledImage
        || !cx.has_any(&[C::TextureSampleWeightedQCOM, C::TextureBlockMatchQCOM, C::TextureBlockMatch2QCOM])
    {
        return Ok(());
    }
    for variable in [0, 1].into_iter().filter_map(|part| source(cx, i.input(0), part)) {
        for decoration in [D::WeightTextureQCOM, D::BlockMatchTextureQCOM, D::BlockMatchSamplerQCOM] {
            forbid!(
                cx.decorations.has(variable, decoration),
                "{variable} is a {decoration}, only for image processing"
            );
        }
    }
    Ok(())
}

pub fn gather_mode(i: &Inst<'_>) -> Check {
    i.takes(3, I32)?;
    let Some(mode): Option<GatherModes> = i.cx.constant_word(i.input(3)) else { return Ok(()) };
    ensure!(mode.entry().is_some(), "{mode} is not a gather mode");
    let capability = match mode {
        GatherModes::Gather4x1QCOM => C::ImageGatherLinearQCOM,
        _ => C::ImageGatherExtendedModesQCOM,
    };
    i.needs(&[capability], mode)
}

fn is_word_or_half(ty: Ty<'_>) -> bool {
    ty.is(I32) || ty.is(FLOAT.bits(16 | 32))
}

fn plain_array(ty: Ty<'_>) -> Check<Ty<'_>> {
    ensure!(
        ty.op == Op::TypeArray && is_word_or_half(ty.element()),
        "{ty} must be an array of 32-bit integers or of 16- or 32-bit floats"
    );
    Ok(ty)
}

/// Each invocation's array is one row of the matrix, or one column of a B matrix, maybe packed in words.
fn matrix_of_arrays(cx: &Context<'_>, matrix: Ty<'_>, array: Ty<'_>) -> Check {
    ensure!(matrix.op == Op::TypeCooperativeMatrixKHR, "{matrix} must be an OpTypeCooperativeMatrixKHR");
    ensure!(array.op == Op::TypeArray, "{array} must be an array");
    let (component, is_packed) = (matrix.component(), array.element().is(U32));
    ensure!(
        is_packed || array.element() == component,
        "{array} must hold {component} or 32-bit unsigned integers"
    );
    let Some(usage): Option<Use> = cx.constant_word(matrix.input(4)) else { return Ok(()) };
    let is_factor = usage != Use::MatrixAccumulatorKHR;
    let is_supported =
        component.is(FLOAT.bits(16 | 32)) || component.is(INT.bits(if is_factor { 8 } else { 32 }));
    ensure!(is_supported, "a {usage} matrix of {component} cannot be converted");
    let Some(length) = cx.constant(matrix.input(if usage == Use::MatrixBKHR { 2 } else { 3 })) else {
        return Ok(());
    };
    let bits = length.saturating_mul(component.width.into());
    forbid!(
        is_factor && bits != 256,
        "each invocation's part of a {usage} matrix must have 256 bits, not {bits}"
    );
    let expected = if is_packed { bits / 32 } else { length };
    ensure!(array.may_have_length(expected as u32), "{array} must have {expected} elements");
    Ok(())
}
