//! Images and samplers. An image is tightly packed texels, with one level and one sample.

pub mod cube;
mod format;
mod sampler;

use std::fmt;

use spiracle_grammar::{Dim, ImageFormat, Op};
use spiracle_ssa::{Globals, Type};

pub use format::{Channel, Numeric, TexelFormat};
pub use sampler::{Addressing, Sampler, Taps};

use crate::{Fallible, OrInvalid, unsupported};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    pub format: &'static TexelFormat,
    /// The texels along each coordinate, and then ones. Layers and a cube's faces are the last coordinate.
    pub extent: [u32; 3],
}

impl Image {
    /// In bytes.
    pub fn size(self) -> u64 {
        self.extent.iter().fold(self.format.size() as u64, |size, &along| size.saturating_mul(along.into()))
    }

    /// Where a texel starts, if the image has it.
    pub(crate) fn offset(self, texel: [i64; 3]) -> Option<u64> {
        let mut axes = texel.into_iter().zip(self.extent).rev();
        let index = axes.try_fold(0, |index, (at, along)| {
            (0..along.into()).contains(&at).then(|| index * u64::from(along) + at as u64)
        });
        Some(index? * self.format.size() as u64)
    }
}

/// What a module declares of an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageType {
    pub dim: Dim,
    pub is_arrayed: bool,
    pub is_storage: bool,
    format: ImageFormat,
    /// A kernel does not say.
    is_float: Option<bool>,
}

impl ImageType {
    pub(crate) fn new(globals: &Globals, ty: Type) -> Fallible<Self> {
        let declaration = globals.get(ty);
        let number =
            |at| declaration.literal::<u32>(at).filter(|_| declaration.op == Op::TypeImage).or_invalid();
        let sampled_type = globals.get(declaration.global(0).or_invalid()?).op;
        // The operands after that are Dim, Depth, Arrayed, MS, Sampled and Image Format.
        let is_multisampled = number(4)? != 0;
        let image = Self {
            dim: number(1)?.into(),
            is_arrayed: number(3)? == 1,
            is_storage: number(5)? == 2,
            format: number(6)?.into(),
            is_float: (sampled_type != Op::TypeVoid).then_some(sampled_type == Op::TypeFloat),
        };
        if is_multisampled {
            Err(unsupported("a multisampled image"))
        } else if image.dim > Dim::Buffer || image.coordinates() > 3 {
            Err(unsupported(format_args!("an image of the dimension {}", image.dim)))
        } else {
            Ok(image)
        }
    }

    /// The coordinates that are not a layer or a face.
    pub fn dimensions(self) -> usize {
        match self.dim {
            Dim::Dim1D | Dim::Buffer => 1,
            Dim::Dim3D => 3,
            _ => 2,
        }
    }

    pub fn coordinates(self) -> usize {
        self.dimensions() + usize::from(self.is_arrayed || self.dim == Dim::Cube)
    }

    /// The error completes a sentence that says what is needed.
    pub(crate) fn check(self, image: Image, length: u64) -> Result<(), String> {
        let Image { format, extent: [width, height, depth] } = image;
        let is_float = !matches!(format.numeric, Numeric::Unsigned | Numeric::Signed);
        let is_cube = width == height && (depth == 6 || (self.is_arrayed && depth % 6 == 0));
        if image.extent.contains(&0)
            || image.extent[self.coordinates()..].iter().any(|&along| along != 1)
            || (self.dim == Dim::Cube && !is_cube)
        {
            Err(format!("its size is {width}x{height}x{depth}"))
        } else if ![ImageFormat::Unknown, format.spirv].contains(&self.format)
            || self.is_float == Some(!is_float)
        {
            Err(format!("its format is {}", format.name))
        } else if length != image.size() {
            Err(format!("its texels take {} bytes and {length} are given", image.size()))
        } else {
            Ok(())
        }
    }
}

impl fmt::Display for ImageType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a {} image{}", self.dim, if self.is_arrayed { " array" } else { "" })?;
        match (TexelFormat::ALL.iter().find(|format| format.spirv == self.format), self.is_float) {
            (Some(format), _) => write!(f, " of {}", format.name),
            (None, Some(is_float)) => write!(f, " of {}", if is_float { "floats" } else { "integers" }),
            (None, None) => Ok(()),
        }
    }
}
