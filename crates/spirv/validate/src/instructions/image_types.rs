//! Image types: the rules of their declarations, and what instructions ask of them.

use spiracle_grammar::{Capability as C, Dim, Enumerant, ImageFormat, Op, Version};
use spiracle_model::Ty;
use spiracle_model::want::*;

use crate::Inst;
use crate::fault::Check;

/// The operands of an `OpTypeImage`.
#[derive(Clone, Copy)]
pub struct Image<'c> {
    pub sampled_type: Ty<'c>,
    pub dim: Dim,
    pub depth: u32,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
    /// 1 with a sampler, 2 without, 0 if that is known only at run time.
    pub sampled: u32,
    pub format: ImageFormat,
}

impl<'c> Image<'c> {
    pub fn of(ty: Ty<'c>) -> Self {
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
    pub fn operand(i: &Inst<'c>, op: Op) -> Check<Self> {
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

    pub fn coordinates(self) -> u32 {
        self.plane() + u32::from(self.is_arrayed)
    }

    pub fn has_levels(self) -> bool {
        matches!(self.dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Cube)
    }

    pub fn refuse(self, dims: &[Dim]) -> Check {
        forbid!(
            dims.contains(&self.dim),
            "this instruction cannot take an image of the dimension {}",
            self.dim
        );
        Ok(())
    }

    pub fn single_sampled(self) -> Check {
        forbid!(self.is_multisampled, "this instruction cannot take a multisampled image");
        Ok(())
    }

    /// Requires a texel to be `want`, made of the sampled type.
    pub fn texel(self, texel: Ty<'_>, want: Want) -> Check {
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
    let cx = i.cx;
    let image = Image::of(ty);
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
        format_suits_type(image)?;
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

/// The numbers that a format's texels are read as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Texels {
    Floats,
    Signed,
    Unsigned,
}

/// The specification gives a format's kind as the end of its name.
pub fn texels(format: ImageFormat) -> Option<Texels> {
    let name = format.entry().filter(|_| format != ImageFormat::Unknown)?.name();
    Some(match name.as_bytes() {
        [.., b'u', b'i'] => Texels::Unsigned,
        [.., b'i'] => Texels::Signed,
        _ => Texels::Floats,
    })
}

fn format_suits_type(image: Image<'_>) -> Check {
    let Some(texels) = texels(image.format) else { return Ok(()) };
    let width = if matches!(image.format, ImageFormat::R64i | ImageFormat::R64ui) { 64 } else { 32 };
    let want = if texels == Texels::Floats { F32 } else { INT.bits(width) };
    ensure!(
        image.sampled_type.is(want),
        ["Image-04965"],
        "the format {} needs {want} as the sampled type",
        image.format
    );
    Ok(())
}
