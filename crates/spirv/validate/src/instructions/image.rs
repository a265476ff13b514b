//! The instructions that sample, read and write images.

use spiracle_binary::Id;
use spiracle_grammar::{Capability as C, Dim, ImageFormat, Op, OpClass, StorageClass as S, class_of};
use spiracle_model::want::*;
use spiracle_model::{Stages, Ty};

use super::image_types::Image;
use super::miscellaneous::needs_derivatives;
use super::{image_operands, image_queries, qualcomm};
use crate::Inst;
use crate::fault::{Amend, Check, Limit};

/// Whether the opcode may take the result of `OpSampledImage`.
pub fn takes_sampled_image(op: Op) -> bool {
    match op {
        Op::ImageFetch | Op::ImageRead | Op::ImageWrite | Op::ImageSparseFetch | Op::ImageSparseRead => false,
        Op::CopyObject | Op::Store | Op::ConvertSampledImageToUNV => true,
        _ => class_of(op) == OpClass::Image,
    }
}

/// What an instruction that samples does.
#[derive(Clone, Copy, Default)]
pub struct Sampling {
    pub is_explicit: bool,
    pub is_implicit: bool,
    pub is_gather: bool,
    has_reference: bool,
    is_projective: bool,
}

impl Sampling {
    fn of(op: Op) -> Option<Self> {
        let implicit = Self { is_implicit: true, ..Self::default() };
        let explicit = Self { is_explicit: true, ..Self::default() };
        let gather = Self { is_gather: true, ..Self::default() };
        let dref = |sampling| Self { has_reference: true, ..sampling };
        let proj = |sampling| Self { is_projective: true, ..sampling };
        Some(match op {
            Op::ImageSampleImplicitLod | Op::ImageSparseSampleImplicitLod => implicit,
            Op::ImageSampleExplicitLod | Op::ImageSparseSampleExplicitLod => explicit,
            Op::ImageSampleDrefImplicitLod | Op::ImageSparseSampleDrefImplicitLod => dref(implicit),
            Op::ImageSampleDrefExplicitLod | Op::ImageSparseSampleDrefExplicitLod => dref(explicit),
            Op::ImageSampleProjImplicitLod | Op::ImageSparseSampleProjImplicitLod => proj(implicit),
            Op::ImageSampleProjExplicitLod | Op::ImageSparseSampleProjExplicitLod => proj(explicit),
            Op::ImageSampleProjDrefImplicitLod | Op::ImageSparseSampleProjDrefImplicitLod => {
                proj(dref(implicit))
            }
            Op::ImageSampleProjDrefExplicitLod | Op::ImageSparseSampleProjDrefExplicitLod => {
                proj(dref(explicit))
            }
            Op::ImageGather | Op::ImageSparseGather | Op::ImageGatherQCOM => gather,
            Op::ImageDrefGather | Op::ImageSparseDrefGather => dref(gather),
            _ => return None,
        })
    }
}

fn is_sparse(op: Op) -> bool {
    (Op::ImageSparseSampleImplicitLod..=Op::ImageSparseDrefGather).contains(&op) || op == Op::ImageSparseRead
}

/// The type of the texel in the result.
pub fn result_texel<'c>(i: &Inst<'c>) -> Check<Ty<'c>> {
    if !is_sparse(i.op) {
        return Ok(i.ty);
    }
    ensure!(
        i.ty.members().len() == 2 && i.ty.part(0).is(INT),
        "the result must be a struct of an integer residency code and a texel"
    );
    Ok(i.ty.part(1))
}

pub fn check(i: &Inst<'_>) -> Check {
    qualcomm::ordinary_use(i)?;
    if let Some(sampling) = Sampling::of(i.op) {
        return sample(i, sampling);
    }
    match i.op {
        Op::SampledImage => combine(i),
        Op::Image => {
            i.signature(of(Op::TypeImage), &[of(Op::TypeSampledImage)])?;
            ensure!(
                i.type_of(0).part(0) == i.ty,
                "the result must be the sampled image's {}",
                i.type_of(0).part(0)
            );
            Ok(())
        }
        Op::ImageFetch | Op::ImageSparseFetch => {
            let image = Image::operand(i, Op::TypeImage)?;
            image.texel(result_texel(i)?, NUMBER.vec(4))?;
            image.refuse(&[Dim::Cube])?;
            ensure!(image.sampled == 1, "only an image whose Sampled is 1 can be fetched from");
            coordinate(i, INTS, image.coordinates())?;
            image_operands::check(i, image, Sampling::default(), 2)
        }
        Op::ImageRead | Op::ImageSparseRead => read(i),
        Op::ImageWrite => {
            let image = storage_image(i, C::StorageImageWriteWithoutFormat)?;
            image.refuse(&[Dim::SubpassData])?;
            image.texel(i.type_of(2), NUMBERS)?;
            forbid!(i.cx.is_opencl && i.count() > 3, "in OpenCL, a write cannot have image operands");
            image_operands::check(i, image, Sampling::default(), 3)
        }
        Op::ImageSparseTexelsResident => i.signature(BOOL, &[INT]),
        Op::ColorAttachmentReadEXT | Op::DepthAttachmentReadEXT | Op::StencilAttachmentReadEXT => {
            attachment(i)
        }
        op if (Op::ImageQueryFormat..=Op::ImageQuerySamples).contains(&op) => image_queries::check(i),
        _ => qualcomm::check(i),
    }
}

/// The widths of the floats that address an image.
pub fn float_widths(i: &Inst<'_>) -> u8 {
    if i.cx.has(C::Float16ImageAMD) { 16 | 32 } else { 32 }
}

/// Requires the second operand to be `want`, with at least `least` components.
pub fn coordinate(i: &Inst<'_>, want: Want, least: u32) -> Check {
    i.takes(1, want.bits(if i.type_of(1).is(FLOATS) { float_widths(i) } else { 32 }))?;
    ensure!(i.type_of(1).length >= least, "{} needs at least {least} components", i.name(1));
    Ok(())
}

fn combine(i: &Inst<'_>) -> Check {
    i.signature(of(Op::TypeSampledImage), &[of(Op::TypeImage), of(Op::TypeSampler)])?;
    let (given, expected) = (i.type_of(0), i.ty.part(0));
    let is_alike = (0..8).all(|at| at == 2 || given.inputs.get(at) == expected.inputs.get(at));
    ensure!(is_alike, "{} must be {expected}, or differ from it only in Depth", i.name(0));
    let image = Image::of(given);
    ensure!(
        image.sampled <= 1,
        ["OpTypeSampledImage-06671"],
        "an image whose Sampled is 2 cannot have a sampler"
    );
    image.refuse(&[Dim::SubpassData])
}

fn sample(i: &Inst<'_>, sampling: Sampling) -> Check {
    let cx = i.cx;
    let image = Image::operand(i, Op::TypeSampledImage)?;
    let texel = result_texel(i)?;
    image.texel(texel, if sampling.has_reference && !sampling.is_gather { NUMBER } else { NUMBER.vec(4) })?;
    forbid!(
        sampling.has_reference && image.sampled_type.is_void(),
        "a depth comparison needs a sampled type"
    );
    image.single_sampled()?;
    if sampling.is_gather {
        let is_flat = matches!(image.dim, Dim::Dim2D | Dim::Cube | Dim::Rect);
        ensure!(is_flat, ["OpImage-04777"], "a gather needs a 2D, Cube or Rect image, not {}", image.dim);
    }
    if sampling.is_projective {
        image.refuse(&[Dim::Cube, Dim::Buffer, Dim::SubpassData, Dim::TileImageDataEXT])?;
        forbid!(image.is_arrayed, "a projective sample cannot take an arrayed image");
    }
    let takes_integers = matches!(i.op, Op::ImageSampleExplicitLod | Op::ImageSparseSampleExplicitLod);
    let least = image.coordinates() + u32::from(sampling.is_projective);
    coordinate(i, if takes_integers { NUMBERS } else { FLOATS }, least)?;
    if sampling.has_reference {
        i.takes(2, F32)?;
        forbid!(
            cx.is_vulkan && image.dim == Dim::Dim3D,
            ["OpImage-04777"],
            "a 3D image has no depth to compare"
        );
    } else if sampling.is_gather {
        i.takes(2, I32)?;
        if cx.is_vulkan {
            i.takes_constant(2).vuid(vuid!("OpImageGather-04664"))?;
        }
    }
    let has_mode = i.op == Op::ImageGatherQCOM;
    if has_mode {
        qualcomm::gather_mode(i)?;
    }
    let mask = 2 + usize::from(sampling.has_reference || sampling.is_gather) + usize::from(has_mode);
    image_operands::check(i, image, sampling, mask)?;
    if sampling.is_implicit { needs_derivatives(i) } else { Ok(()) }
}

/// The image and the coordinate of a read or a write.
fn storage_image<'c>(i: &Inst<'c>, without_format: C) -> Check<Image<'c>> {
    let image = Image::operand(i, Op::TypeImage)?;
    image.refuse(&[Dim::TileImageDataEXT])?;
    ensure!(image.sampled != 1, "an image whose Sampled is 1 cannot be read or written");
    let needed = match image.dim {
        _ if image.sampled == 0 => None,
        Dim::Dim1D => Some(C::Image1D),
        Dim::Rect => Some(C::ImageRect),
        Dim::Buffer => Some(C::ImageBuffer),
        Dim::Cube if image.is_arrayed => Some(C::ImageCubeArray),
        _ => (image.is_multisampled && image.is_arrayed).then_some(C::ImageMSArray),
    };
    i.needs(needed.as_slice(), "access to this storage image")?;
    coordinate(i, NUMBERS, if image.dim == Dim::Cube { 3 } else { image.coordinates() })?;
    if i.cx.is_vulkan && image.format == ImageFormat::Unknown && image.dim != Dim::SubpassData {
        i.needs(&[without_format], "access to a storage image of unknown format")?;
    }
    Ok(image)
}

fn read(i: &Inst<'_>) -> Check {
    let cx = i.cx;
    let texel = result_texel(i)?;
    let is_four = texel.is(NUMBER.vec(4));
    forbid!(
        cx.is_vulkan && texel.is(NUMBERS) && !is_four,
        ["Result-04780"],
        "in Vulkan, a texel has 4 components"
    );
    let image = storage_image(i, C::StorageImageReadWithoutFormat)?;
    let in_opencl = if image.depth == 0 { NUMBER.vec(4) } else { FLOAT };
    image.texel(texel, if cx.is_opencl { in_opencl } else { NUMBERS })?;
    if image.dim == Dim::SubpassData {
        forbid!(i.op == Op::ImageSparseRead, "a SubpassData image cannot be sparse");
        i.stages().limit(Stages::FRAGMENT, "a SubpassData image")?;
        let composite = cx.defined_by(i.input(1), Op::ConstantComposite);
        let is_origin = i.op_of(1) == Op::ConstantNull
            || composite
                .is_some_and(|parts| parts.inputs().iter().all(|&part| cx.constant(Id(part)) == Some(0)));
        ensure!(is_origin, ["SubpassData-04660"], "{} must be the constant (0, 0)", i.name(1));
    }
    image_operands::check(i, image, Sampling::default(), 2)
}

fn attachment(i: &Inst<'_>) -> Check {
    match i.op {
        Op::DepthAttachmentReadEXT => i.signature(F32, &[I32])?,
        Op::StencilAttachmentReadEXT => i.signature(I32, &[I32])?,
        _ => {
            let image = Image::operand(i, Op::TypeImage)?;
            image.texel(i.ty, NUMBERS)?;
            ensure!(image.dim == Dim::TileImageDataEXT, "the image must have the dimension TileImageDataEXT");
            i.takes(1, I32)?;
        }
    }
    i.stages().limit(Stages::FRAGMENT, i.op)
}

pub fn texel_pointer(i: &Inst<'_>) -> Check {
    let is_untyped = i.op == Op::UntypedImageTexelPointerEXT;
    let cx = i.cx;
    let at = usize::from(is_untyped);
    i.returns(ANY.pointer(&[S::Image]))?;
    i.takes(at, POINTER)?;
    let ty = if is_untyped { i.type_named(0) } else { i.type_of(0).pointee() };
    ensure!(ty.op == Op::TypeImage, "{} must point to an image", i.name(at));
    let (image, texel) = (Image::of(ty), i.ty.pointee());
    let is_halves = cx.has(C::AtomicFloat16VectorNV)
        && texel.is(FLOAT.bits(16).vector())
        && image.sampled_type.is(FLOAT)
        && matches!((texel.length, image.format), (2, ImageFormat::Rg16f) | (4, ImageFormat::Rgba16f));
    ensure!(
        texel == image.sampled_type || is_halves || i.ty.is_untyped_pointer(),
        "the result must point to the sampled type, {}",
        image.sampled_type
    );
    image.refuse(&[Dim::SubpassData, Dim::TileImageDataEXT])?;
    forbid!(
        image.is_arrayed && !matches!(image.dim, Dim::Dim1D | Dim::Dim2D | Dim::Cube),
        "{} cannot be arrayed",
        image.dim
    );
    let length = image.coordinates().min(3);
    i.takes_each(at + 1, &[if length == 1 { I32 } else { I32.vec(length as u8) }, INT])?;
    ensure!(
        image.is_multisampled || i.constant(at + 2) == Some(0),
        "{} must be the constant 0",
        i.name(at + 2)
    );
    use ImageFormat as F;
    let vuid = if is_untyped {
        vuid!("OpUntypedImageTexelPointerEXT-11416")
    } else {
        vuid!("OpImageTexelPointer-04658")
    };
    forbid!(
        cx.is_vulkan
            && !is_halves
            && !matches!(image.format, F::R32f | F::R32i | F::R32ui | F::R64i | F::R64ui),
        [vuid],
        "in Vulkan, texels of the format {} cannot be atomic",
        image.format
    );
    Ok(())
}
