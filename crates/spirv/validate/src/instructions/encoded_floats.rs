//! Floats with another encoding than IEEE 754 can be moved and converted, but not computed with.

use spiracle_grammar::{ExtInstSet, Op, OpClass, class_of};
use spiracle_model::Holds;

use crate::Inst;
use crate::fault::Check;

pub fn check(i: &Inst<'_>) -> Check {
    let ty = match (i.op, class_of(i.op)) {
        (Op::Dot, _) if i.ty.holds.any(Holds::BFLOAT16) => return Ok(()),
        (Op::Select | Op::CooperativeMatrixMulAddKHR, _) => return Ok(()),
        (Op::AtomicStore, _) => i.type_of(3),
        (Op::GroupNonUniformAllEqual, _) => i.type_of(1),
        (_, OpClass::RelationalAndLogical) => i.type_of(0),
        (Op::GroupNonUniformRotateKHR, _) => i.ty,
        (_, OpClass::Arithmetic | OpClass::Derivative | OpClass::Atomic | OpClass::NonUniform) => i.ty,
        _ if matches!(i.cx.extended_set(i.raw), Some(ExtInstSet::Glsl | ExtInstSet::OpenCl)) => i.ty,
        _ => return Ok(()),
    };
    match ty.encoding {
        Some(encoding) => fail!("this instruction does not work on floats encoded as {encoding}"),
        None => Ok(()),
    }
}
