//! Image types and the instructions that sample, read, write and query images.

use spiracle_binary::Id;
use spiracle_grammar::{Capability as C, Dim, ImageFormat, Op, OpClass, StorageClass as S, Version};

use super::miscellaneous::needs_derivatives;
use super::{image_operands, memory, qualcomm};
use crate::Inst;
use crate::fault::{Amend, Check, Limit};
use spiracle_grammar::class_of;
use spiracle_model::want::*;
use spiracle_model::{Stages, Ty};

/// The operands of an `OpTypeImage`.
#[derive(Clone, Copy)]
pub struct Image<'c> {
    pub sampled_type: Ty<'c>,
    pub dim: Dim,
    depth: u32,
    is_arrayed: bool,
    pub is_multisampled: bool,
    /// 1 with a sampler, 2 without, 0 if that is known only at run time.
    sampled: u32,
    pub format: ImageFormat,
}

impl<'c> Image<'c> {
    fn of(ty: Ty<'c>) -> Self {
        let ty = if ty.op == Op::TypeSampledImage { ty.part(0) } else { ty };
        Self {
            sampled_type: ty.part(0),
            dim: ty.input(1),
            depth: ty.input(2),
            is_arrayed: ty.input::<u32>(3) != 0,
            is_multisampled: ty.input::<u32>(4) != 0,
            sampled: ty.input(5),
            format: ty.input(6),
        }
    }

    /// The image of the first operand, which must have a type of this opcode.
    fn operand(i: &Inst<'c>, op: Op) -> Check<Self> {
        i.takes(0, of(op))?;
        Ok(Self::of(i.type_of(0)))
    }

    /// The components of a coordinate within one layer.
    pub fn plane(self) -> u32 {
        match self.dim {
            Dim::Dim1D | Dim::Buffer => 1,
            Dim::Dim3D | Dim::Cube => 3,
            _ => 2,
        }
    }

    fn coordinates(self) -> u32 {
        self.plane() + u32::from(self.is_arrayed)
    }

    pub fn has_levels(self) -> bool {
        matches!(self.dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Cube)
    }

    fn refuse(self, dims: &[Dim]) -> Check {
        forbid!(
            dims.contains(&self.dim),
            "this instruction cannot take an image of the dimension {}",
            self.dim
        );
        Ok(())
    }

    fn single_sampled(self) -> Check {
        forbid!(self.is_multisampled, "this instruction cannot take a multisampled image");
        Ok(())
    }

    /// Requires a texel to be `want`, made of the sampled type.
    fn texel(self, texel: Ty<'_>, want: Want) -> Check {
        ensure!(texel.is(want), "the texel must be {want}, but its type is {texel}");
        let sampled = self.sampled_type;
        ensure!(
            sampled.is_void() || texel.component().id == sampled.id,
            "the image holds {sampled}, but the texel is {texel}"
        );
        Ok(())
    }
}

pub fn image_type(i: &Inst<'_>, ty: Ty<'_>) -> Check {
    let (cx, image) = (i.cx, Image::of(ty));
    let (sampled_type, dim) = (image.sampled_type, image.dim);
    forbid!(
        cx.is_vulkan && !sampled_type.is(NUMBER.bits(32)) && !sampled_type.is(INT.bits(64)),
        ["OpTypeImage-04656"],
        "in Vulkan, the sampled type is a 32-bit number or a 64-bit integer, not {sampled_type}"
    );
    ensure!(sampled_type.is(NUMBER) || sampled_type.is_void(), "the sampled type must be a number or void");
    for (at, name, most) in [(2, "Depth", 2), (3, "Arrayed", 1), (4, "MS", 1), (5, "Sampled", 2)] {
        ensure!(i.input::<u32>(at) <= most, "{name} must be at most {most}");
    }
    if matches!(dim, Dim::SubpassData | Dim::TileImageDataEXT) {
        ensure!(image.sampled == 2, ["OpTypeImage-06214"], "{dim} needs Sampled to be 2");
        ensure!(image.format == ImageFormat::Unknown, "{dim} needs the format Unknown");
        let is_tile = dim == Dim::TileImageDataEXT;
        forbid!(
            image.is_arrayed && (is_tile || cx.is_vulkan),
            ["OpTypeImage-06214"],
            "{dim} cannot be arrayed"
        );
        forbid!(
            is_tile && (image.depth != 0 || sampled_type.is_void()),
            "{dim} needs a sampled type and Depth 0"
        );
    } else if image.is_multisampled && image.sampled == 2 {
        i.needs(&[C::StorageImageMultisample], "a multisampled storage image")?;
    }
    if cx.is_opencl {
        ensure!(sampled_type.is_void(), "in OpenCL, the sampled type must be void");
        forbid!(
            image.is_arrayed && !matches!(dim, Dim::Dim1D | Dim::Dim2D),
            "in OpenCL, {dim} cannot be arrayed"
        );
        ensure!(!image.is_multisampled && image.sampled == 0, "in OpenCL, MS and Sampled must be 0");
        ensure!(i.count() > 7, "in OpenCL, an image needs an access qualifier");
    }
    if cx.is_vulkan {
        ensure!(image.sampled != 0, ["OpTypeImage-04657"], "in Vulkan, Sampled must be 1 or 2");
        forbid!(dim == Dim::Rect, ["OpTypeImage-09638"], "Vulkan does not have the dimension Rect");
        image_operands::format_suits_type(image)?;
    }
    Ok(())
}

pub fn sampled_image_type(i: &Inst<'_>) -> Check {
    i.refers_to(0, Op::TypeImage)?;
    let image = Image::of(i.type_named(0));
    ensure!(
        image.sampled <= 1,
        ["OpTypeImage-04657"],
        "a sampled image needs an image whose Sampled is 0 or 1"
    );
    forbid!(
        image.dim == Dim::Buffer && i.cx.since(Version::V1_6),
        "from SPIR-V 1.6, a Buffer image cannot be sampled"
    );
    Ok(())
}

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
        // The eight variants count through these choices in binary.
        let variant = match op {
            Op::ImageGather | Op::ImageSparseGather | Op::ImageGatherQCOM => None,
            Op::ImageDrefGather | Op::ImageSparseDrefGather => {
                return Some(Self { is_gather: true, has_reference: true, ..Self::default() });
            }
            _ if is_sparse(op) => {
                Some(op.0.checked_sub(Op::ImageSparseSampleImplicitLod.0).filter(|&n| n < 8)?)
            }
            _ => Some(op.0.checked_sub(Op::ImageSampleImplicitLod.0).filter(|&n| n < 8)?),
        };
        Some(variant.map_or(Self { is_gather: true, ..Self::default() }, |variant| Self {
            is_explicit: variant & 1 != 0,
            is_implicit: variant & 1 == 0,
            is_gather: false,
            has_reference: variant & 2 != 0,
            is_projective: variant & 4 != 0,
        }))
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
        op if (Op::ImageQueryFormat..=Op::ImageQuerySamples).contains(&op) => query(i),
        _ => qualcomm::check(i),
    }
}

/// The widths of the floats that address an image.
pub fn float_widths(i: &Inst<'_>) -> u8 {
    if i.cx.has(C::Float16ImageAMD) { 16 | 32 } else { 32 }
}

fn coordinate(i: &Inst<'_>, want: Want, least: u32) -> Check {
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
    let (cx, image) = (i.cx, Image::operand(i, Op::TypeSampledImage)?);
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
    let (cx, texel) = (i.cx, result_texel(i)?);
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

fn query(i: &Inst<'_>) -> Check {
    let cx = i.cx;
    let image =
        Image::operand(i, if i.op == Op::ImageQueryLod { Op::TypeSampledImage } else { Op::TypeImage })?;
    let source = cx.defined_by(i.input(0), Op::Load).map(|load| cx.base_pointer(load.input(0)));
    forbid!(
        source.is_some_and(|variable| cx.type_of(variable).storage_class() == Some(S::TileAttachmentQCOM)),
        ["TileAttachmentQCOM-10697"],
        "a tile attachment cannot be queried"
    );
    if matches!(i.op, Op::ImageQuerySizeLod | Op::ImageQueryLod | Op::ImageQueryLevels) {
        ensure!(image.has_levels(), "an image of the dimension {} has no levels", image.dim);
        forbid!(
            cx.is_vulkan && image.sampled != 1,
            ["OpImageQuerySizeLod-04659"],
            "the image's Sampled must be 1"
        );
    }
    match i.op {
        Op::ImageQuerySizeLod => {
            image.single_sampled()?;
            i.takes(1, I32)?;
        }
        Op::ImageQuerySize => {
            image.refuse(&[Dim::SubpassData, Dim::TileImageDataEXT])?;
            let needs_level = image.has_levels() && !image.is_multisampled && image.sampled == 1;
            forbid!(needs_level, "this image has levels, so its size comes from OpImageQuerySizeLod");
        }
        Op::ImageQueryLod => {
            i.returns(FLOAT.vec(2))?;
            coordinate(i, FLOATS, image.plane())?;
            return needs_derivatives(i);
        }
        Op::ImageQuerySamples => {
            ensure!(
                image.dim == Dim::Dim2D && image.is_multisampled,
                "the image must be 2D and multisampled"
            );
            return i.returns(INT);
        }
        _ => return image.refuse(&[Dim::TileImageDataEXT]).and_then(|()| i.returns(INT)),
    }
    let length = image.coordinates() - u32::from(image.dim == Dim::Cube);
    i.returns(if length == 1 { INT } else { INT.vec(length as u8) })
}

pub fn texel_pointer(i: &Inst<'_>) -> Check {
    let is_untyped = i.op == Op::UntypedImageTexelPointerEXT;
    let (cx, at) = (i.cx, usize::from(is_untyped));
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
