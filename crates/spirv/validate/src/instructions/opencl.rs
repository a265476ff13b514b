//! The OpenCL.std extended instructions.

use spiracle_grammar::{Extension, OpenClOp as Cl, StorageClass as S};
use spiracle_model::Ty;
use spiracle_model::want::*;

use crate::Inst;
use crate::fault::Check;

const WRITABLE: &[S] = &[S::Generic, S::CrossWorkgroup, S::Workgroup, S::Function];
const READABLE: &[S] = &[S::UniformConstant, S::Generic, S::CrossWorkgroup, S::Workgroup, S::Function];
const EXPONENT: Want = INTS.bits(32).same_length();
const HALF: Want = FLOAT.bits(16);

pub fn check(i: &Inst<'_>, op: Cl) -> Check {
    const OF_RESULT: Want = FLOATS.same_component();
    const MASK: Want = INTS.same_length().same_width();
    let uniform = |result| {
        i.returns(result)?;
        i.takes_all(0, RESULT)
    };
    match op {
        Cl::fract | Cl::modf | Cl::sincos => i.signature(FLOATS, &[RESULT, RESULT.pointer(WRITABLE)])?,
        Cl::frexp | Cl::lgamma_r => i.signature(FLOATS, &[RESULT, EXPONENT.pointer(WRITABLE)])?,
        Cl::remquo => i.signature(FLOATS, &[RESULT, RESULT, EXPONENT.pointer(WRITABLE)])?,
        Cl::ilogb => i.signature(INTS.bits(32), &[FLOATS.same_length()])?,
        Cl::ldexp | Cl::pown | Cl::rootn => i.signature(FLOATS, &[RESULT, EXPONENT])?,
        Cl::nan => i.signature(FLOATS, &[MASK])?,
        Cl::s_mad24 | Cl::u_mad24 | Cl::s_mul24 | Cl::u_mul24 => uniform(INTS.bits(32))?,
        Cl::u_upsample | Cl::s_upsample => {
            i.signature(INTS.bits(16 | 32 | 64), &[INTS.same_length(), like(0)])?;
            ensure!(i.type_of(0).width == i.ty.width / 2, "the operands must be half as wide as the result");
        }
        Cl::cross => {
            uniform(FLOAT.vector())?;
            ensure!(matches!(i.ty.length, 3 | 4), "a cross product has 3 or 4 components");
        }
        Cl::distance | Cl::fast_distance | Cl::length | Cl::fast_length => {
            i.signature(FLOAT, &[OF_RESULT, like(0)])?;
            geometric(i.type_of(0))?;
        }
        Cl::normalize | Cl::fast_normalize => uniform(FLOATS).and_then(|()| geometric(i.ty))?,
        Cl::bitselect => uniform(NUMBERS)?,
        Cl::select => i.signature(NUMBERS, &[RESULT, RESULT, MASK])?,
        Cl::shuffle | Cl::shuffle2 => {
            i.signature(NUMBER.vector(), &[NUMBER.vector().same_component()])?;
            i.takes_each(1, if op == Cl::shuffle { &[MASK] } else { const { &[like(0), MASK] } })?;
            let is_even = |ty: Ty<'_>| matches!(ty.length, 2 | 4 | 8 | 16);
            ensure!(is_even(i.ty) && is_even(i.type_of(0)), "a shuffled vector has 2, 4, 8 or 16 components");
        }
        Cl::printf => return printf(i),
        Cl::prefetch => {
            i.signature(VOID, &[NUMBERS.pointer(&[S::CrossWorkgroup]), size(i)?])?;
            return vector_length(i.type_of(0).pointee());
        }
        _ if (Cl::vloadn..=Cl::vstorea_halfn_r).contains(&op) => vector_access(i, op)?,
        _ if op >= Cl::s_abs => uniform(INTS)?,
        _ => uniform(FLOATS)?,
    }
    vector_length(i.ty)
}

fn vector_length(ty: Ty<'_>) -> Check {
    forbid!(
        ty.is_vector() && !matches!(ty.length, 2..=4 | 8 | 16),
        "an OpenCL vector has 2, 3, 4, 8 or 16 components"
    );
    Ok(())
}

fn geometric(ty: Ty<'_>) -> Check {
    ensure!(ty.length <= 4, "a geometric function takes at most 4 components");
    Ok(())
}

/// The type `size_t`.
fn size(i: &Inst<'_>) -> Check<Want> {
    let width = i.cx.pointer_width();
    ensure!(width != 0, "this instruction needs a physical addressing model");
    Ok(INT.bits(width as u8))
}

fn vector_access(i: &Inst<'_>, op: Cl) -> Check {
    const WIDE: Want = FLOAT.bits(32 | 64);
    let size = size(i)?;
    match op {
        Cl::vload_half => return i.signature(FLOAT, &[size, HALF.pointer(READABLE)]),
        Cl::vloadn => i.signature(NUMBER.vector(), &[size, NUMBER.same_component().pointer(READABLE)])?,
        Cl::vload_halfn | Cl::vloada_halfn => i.signature(FLOAT.vector(), &[size, HALF.pointer(READABLE)])?,
        _ => {
            let (data, element) = match op {
                Cl::vstoren => (NUMBER.vector(), NUMBER.same_component().as_operand(0)),
                Cl::vstore_half | Cl::vstore_half_r => (WIDE, HALF),
                _ => (WIDE.vector(), HALF),
            };
            i.signature(VOID, &[data, size, element.pointer(WRITABLE)])?;
            return vector_length(i.type_of(0));
        }
    }
    ensure!(i.input::<u32>(2) == i.ty.length, "n must be {}, the result's component count", i.ty.length);
    Ok(())
}

fn printf(i: &Inst<'_>) -> Check {
    let is_relaxed = i.cx.has_extension(Extension::SPV_EXT_relaxed_printf_string_address_space);
    i.signature(I32, &[ANY.pointer(if is_relaxed { READABLE } else { &[S::UniformConstant] })])?;
    let format = i.type_of(0);
    ensure!(
        format.is_untyped_pointer() || format.pointee().without_array().is(INT.bits(8)),
        "the format must point to 8-bit integers"
    );
    Ok(())
}
