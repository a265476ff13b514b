//! The instructions that ask for an image's size, levels, samples or format.

use spiracle_grammar::{Dim, Op, StorageClass as S};
use spiracle_model::want::*;

use super::image::coordinate;
use super::image_types::Image;
use super::miscellaneous::needs_derivatives;
use crate::Inst;
use crate::fault::Check;

pub fn check(i: &Inst<'_>) -> Check {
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
