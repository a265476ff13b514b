//! The GLSL.std.450 extended instructions.

use spiracle_grammar::{Capability, Extension, GlslOp as G, Op, StorageClass};
use spiracle_model::Stages;
use spiracle_model::want::*;

use crate::Inst;
use crate::fault::{Check, Limit};

pub fn check(i: &Inst<'_>, op: G) -> Check {
    const ALIKE: Want = INTS.same_length().same_width();
    const OF_RESULT: Want = FLOATS.same_component();
    let uniform = |result| {
        i.returns(result)?;
        i.takes_all(0, RESULT)
    };
    match op {
        G::SAbs | G::SSign | G::UMin | G::SMin | G::UMax | G::SMax | G::UClamp | G::SClamp | G::FindILsb => {
            i.returns(INTS)?;
            i.takes_all(0, ALIKE)
        }
        G::FindUMsb | G::FindSMsb => i.signature(INTS.bits(32), &[ALIKE]),
        _ if (G::Radians..=G::Log2).contains(&op) => uniform(FLOATS.bits(16 | 32)),
        G::Determinant | G::MatrixInverse => {
            if op == G::Determinant {
                i.signature(FLOAT, &[MATRIX.same_component()])?
            } else {
                uniform(MATRIX)?
            }
            let matrix = i.type_of(0);
            ensure!(matrix.length == matrix.element().length, "the matrix must be square");
            Ok(())
        }
        G::Modf => i.signature(FLOATS, &[RESULT, RESULT.pointer(&[])]),
        G::Frexp => i.signature(FLOATS, &[RESULT, exponent(i).same_length().pointer(&[])]),
        G::ModfStruct | G::FrexpStruct => pair(i, op),
        G::Ldexp => i.signature(FLOATS, &[RESULT, INTS.same_length()]),
        G::PackSnorm4x8 | G::PackUnorm4x8 => i.signature(I32, &[F32.vec(4)]),
        G::PackSnorm2x16 | G::PackUnorm2x16 | G::PackHalf2x16 => i.signature(I32, &[F32.vec(2)]),
        G::PackDouble2x32 => i.signature(FLOAT.bits(64), &[I32.vec(2)]),
        G::UnpackSnorm4x8 | G::UnpackUnorm4x8 => i.signature(F32.vec(4), &[I32]),
        G::UnpackSnorm2x16 | G::UnpackUnorm2x16 | G::UnpackHalf2x16 => i.signature(F32.vec(2), &[I32]),
        G::UnpackDouble2x32 => i.signature(I32.vec(2), &[FLOAT.bits(64)]),
        G::Length | G::Distance => i.signature(FLOAT, &[OF_RESULT, OF_RESULT.same_length().as_operand(0)]),
        G::Cross => uniform(FLOAT.vec(3)),
        G::Refract => i.signature(FLOATS, &[RESULT, RESULT, FLOAT]),
        G::InterpolateAtCentroid | G::InterpolateAtSample | G::InterpolateAtOffset => interpolate(i, op),
        G::IMix => fail!("this instruction is reserved"),
        _ => uniform(FLOATS),
    }
}

fn exponent(i: &Inst<'_>) -> Want {
    INTS.bits(if i.cx.has_extension(Extension::SPV_AMD_gpu_shader_int16) { 16 | 32 } else { 32 })
}

fn pair(i: &Inst<'_>, op: G) -> Check {
    i.takes(0, FLOATS)?;
    let (operand, second) = (i.type_of(0), i.ty.part(1));
    ensure!(
        i.ty.members().len() == 2 && i.ty.part(0) == operand,
        "the result must be a struct of {operand} and one more member"
    );
    if op == G::ModfStruct {
        ensure!(second == operand, "both members of the result must be {operand}");
    } else {
        let want = exponent(i);
        ensure!(
            second.is(want) && second.may_have_length(operand.length),
            "the exponent must be {want} as long as {operand}"
        );
    }
    Ok(())
}

fn interpolate(i: &Inst<'_>, op: G) -> Check {
    let cx = i.cx;
    i.needs(&[Capability::InterpolationFunction], op)?;
    let widths = if cx.has_extension(Extension::SPV_AMD_gpu_shader_half_float) { 16 | 32 } else { 32 };
    i.returns(FLOATS.bits(widths))?;
    // An HLSL front end passes the loaded value.
    let load = cx.defined_by(i.input(0), Op::Load).filter(|_| cx.options.before_hlsl_legalization);
    let pointer = load.map_or(i.type_of(0), |load| cx.type_of(load.input(0)));
    ensure!(
        pointer.storage_class() == Some(StorageClass::Input) && pointer.pointee() == i.ty,
        "{} must be an Input pointer to {}",
        i.name(0),
        i.ty
    );
    i.takes(1, if op == G::InterpolateAtSample { I32 } else { FLOAT.bits(widths).vec(2) })?;
    i.stages().limit(Stages::FRAGMENT, op)
}
