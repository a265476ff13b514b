//! The optional operands of image instructions, and how a format limits an access.

use spiracle_grammar::{Capability as C, Dim, Enumerant, ImageOperands as O, Op, bits_of};
use spiracle_model::want::*;

use super::image::{Sampling, float_widths, result_texel};
use super::image_types::{Image, Texels, texels};
use crate::Inst;
use crate::fault::Check;

const OFFSETS: O = O(O::Offset.0 | O::ConstOffset.0 | O::ConstOffsets.0 | O::Offsets.0);

/// Checks the mask at `at`, which may be absent, and the operands that follow it.
pub fn check(i: &Inst<'_>, image: Image<'_>, sampling: Sampling, at: usize) -> Check {
    let mask: O = i.input(at);
    forbid!(
        image.is_multisampled && !mask.contains(O::Sample),
        "a multisampled image needs the operand Sample"
    );
    forbid!((mask.0 & OFFSETS.0).count_ones() > 1, "there can be only one of {OFFSETS}");
    forbid!(mask.contains(O::Lod | O::Grad), "Lod and Grad exclude each other");
    let mut next = at + 1;
    for operand in bits_of(mask.0).map(O) {
        suits_instruction(i, sampling, mask, operand)?;
        suits_image(image, operand)?;
        parameters(i, image, sampling, operand, next)?;
        next += operand.entry().map_or(0, |entry| entry.operands().len());
    }
    signedness(i, image, mask)
}

fn suits_instruction(i: &Inst<'_>, sampling: Sampling, mask: O, operand: O) -> Check {
    let cx = i.cx;
    let (is_read, is_write) = (matches!(i.op, Op::ImageRead | Op::ImageSparseRead), i.op == Op::ImageWrite);
    let is_fetch = matches!(i.op, Op::ImageFetch | Op::ImageSparseFetch);
    let is_level_gather =
        matches!(i.op, Op::ImageGather | Op::ImageSparseGather) && cx.has(C::ImageGatherBiasLodAMD);
    let is_level_access = (is_read || is_write) && cx.has(C::ImageReadWriteLodAMD);
    let suits = match operand {
        O::Bias => sampling.is_implicit || is_level_gather,
        O::Lod => sampling.is_explicit || is_fetch || is_level_gather || is_level_access,
        O::Grad => sampling.is_explicit,
        O::ConstOffset => !cx.is_opencl,
        O::ConstOffsets => sampling.is_gather,
        O::Sample => is_fetch || is_read || is_write,
        O::MinLod => sampling.is_implicit || mask.contains(O::Grad),
        O::MakeTexelAvailable => is_write,
        O::MakeTexelVisible => is_read,
        _ => true,
    };
    ensure!(suits, "the image operand {operand} cannot be used here");
    forbid!(
        operand.intersects(O::MakeTexelAvailable | O::MakeTexelVisible) && !mask.contains(O::NonPrivateTexel),
        "{operand} needs NonPrivateTexel"
    );
    let allows_offset = cx.options.allow_offset_texture_operand || cx.options.before_hlsl_legalization;
    forbid!(
        operand == O::Offset && cx.is_vulkan && !sampling.is_gather && !allows_offset,
        [Some("VUID-RuntimeSpirv-Offset-10213")],
        "in Vulkan, only a gather may have the image operand Offset"
    );
    Ok(())
}

fn suits_image(image: Image<'_>, operand: O) -> Check {
    let suits = match operand {
        O::Bias | O::Lod | O::MinLod => image.has_levels() && !image.is_multisampled,
        O::ConstOffset | O::Offset | O::ConstOffsets => image.dim != Dim::Cube,
        O::Sample => image.is_multisampled,
        _ => true,
    };
    let kind = if image.is_multisampled { "multisampled" } else { "single-sampled" };
    ensure!(suits, "the image operand {operand} does not suit a {kind} image of the dimension {}", image.dim);
    Ok(())
}

fn parameters(i: &Inst<'_>, image: Image<'_>, sampling: Sampling, operand: O, at: usize) -> Check {
    let float = FLOAT.bits(float_widths(i));
    let in_plane = |scalar: Want| if image.plane() == 1 { scalar } else { scalar.vec(image.plane() as u8) };
    let (want, count) = match operand {
        O::Bias | O::MinLod => (float, 1),
        O::Lod if sampling.is_explicit || sampling.is_gather => (float, 1),
        O::Lod | O::Sample => (I32, 1),
        O::Grad => (in_plane(float), 2),
        O::ConstOffset if !i.cx.options.before_hlsl_legalization => (in_plane(I32).constant(), 1),
        O::ConstOffset | O::Offset => (in_plane(I32), 1),
        O::ConstOffsets => (I32.vec(2).array(4).constant(), 1),
        _ => return Ok(()),
    };
    for at in at..at + count {
        i.takes(at, want).map_err(|fault| fault!("for the image operand {operand}, {}", fault.message))?;
    }
    Ok(())
}

fn signedness(i: &Inst<'_>, image: Image<'_>, mask: O) -> Check {
    let is_signed =
        mask.contains(O::SignExtend) || !mask.contains(O::ZeroExtend) && !image.sampled_type.is(UINT);
    let access = if is_signed { Texels::Signed } else { Texels::Unsigned };
    forbid!(
        i.cx.is_vulkan
            && image.sampled_type.is(INT)
            && texels(image.format).is_some_and(|texels| texels != access),
        ["Image-04965"],
        "the signedness of this access differs from that of the format {}",
        image.format
    );
    let texel = result_texel(i)?;
    forbid!(
        mask.contains(O::ZeroExtend) && texel.is(INTS) && !texel.is(UINTS),
        "ZeroExtend needs an unsigned result"
    );
    Ok(())
}
