//! Specialization constants.

use half::{bf16, f16};
use spiracle_binary::Instruction;
use spiracle_grammar::{Decoration, Op};
use spiracle_model::{Ty, want};

use crate::report::{Scalar, SpecializationConstant};
use crate::types::Types;

pub fn of(types: &mut Types<'_>) -> Vec<SpecializationConstant> {
    let model = types.model;
    let mut constants = Vec::new();
    for row in model.decorations.of_kind(Decoration::SpecId) {
        let ty = model.type_of(row.target);
        if let Some(definition) = model.module.definition(row.target).filter(|_| ty.exists()) {
            let name = types.names.get(row.target, None);
            constants.push(SpecializationConstant {
                name,
                id: row.value(),
                ty: types.describe(ty),
                default: default(definition, ty),
            });
        }
    }
    constants.sort_by_key(|constant| constant.id);
    constants
}

fn default(constant: Instruction<'_>, ty: Ty<'_>) -> Scalar {
    let low: u32 = constant.input(0);
    let bits = u64::from(low) | u64::from(constant.input::<u32>(1)) << 32;
    match (ty.op, ty.width) {
        (Op::TypeBool, _) => Scalar::Bool(constant.op() == Op::SpecConstantTrue),
        (Op::TypeFloat, 64) => Scalar::Float(f64::from_bits(bits)),
        (Op::TypeFloat, 32) => Scalar::Float(f32::from_bits(low).into()),
        (Op::TypeFloat, 16) if ty.encoding.is_some() => Scalar::Float(bf16::from_bits(low as u16).into()),
        (Op::TypeFloat, 16) => Scalar::Float(f16::from_bits(low as u16).into()),
        // The word of a narrower literal is already extended by its sign.
        (Op::TypeInt, ..=32) if !ty.is(want::UINT) => Scalar::Signed((low as i32).into()),
        (Op::TypeInt, _) if !ty.is(want::UINT) => Scalar::Signed(bits as i64),
        _ => Scalar::Unsigned(bits),
    }
}
