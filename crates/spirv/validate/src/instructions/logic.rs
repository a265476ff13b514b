//! Bit operations, comparisons and selection.

use spiracle_grammar::{Capability, Op, Version};
use spiracle_model::want::*;

use crate::Inst;
use crate::fault::{Amend, Check};

pub fn bits(i: &Inst<'_>) -> Check {
    const ALIKE: Want = INTS.same_length().same_width();
    let operands: &[Want] = match i.op {
        Op::ShiftRightLogical | Op::ShiftRightArithmetic | Op::ShiftLeftLogical => {
            i.returns(INTS)?;
            i.takes(0, ALIKE)?;
            return i.takes(1, INTS.same_length());
        }
        Op::BitwiseOr | Op::BitwiseXor | Op::BitwiseAnd | Op::Not => {
            i.returns(INTS)?;
            return i.takes_all(0, ALIKE);
        }
        Op::BitFieldInsert => &[RESULT, RESULT, INT, INT],
        Op::BitFieldSExtract | Op::BitFieldUExtract | Op::BitReverse => &[RESULT, INT, INT],
        Op::BitCount => const { &[INTS.same_length()] },
        _ => return Ok(()),
    };
    if i.cx.is_vulkan && !i.cx.options.allow_vulkan_32_bit_bitwise && i.type_of(0).is(INTS) {
        i.takes(0, INTS.bits(32)).vuid("VUID-RuntimeSpirv-None-10824")?;
    }
    i.signature(INTS, operands)
}

pub fn relations(i: &Inst<'_>) -> Check {
    match i.op {
        Op::Select => select(i),
        Op::Any | Op::All => i.signature(BOOL, &[BOOL.vector()]),
        op if (Op::LogicalEqual..=Op::LogicalNot).contains(&op) => {
            i.returns(BOOLS)?;
            i.takes_all(0, RESULT)
        }
        op if (Op::IEqual..=Op::SLessThanEqual).contains(&op) => {
            i.returns(BOOLS)?;
            i.takes(0, INTS.same_length())?;
            i.takes(1, INTS.same_length().same_width().as_operand(0))
        }
        // The rest test or compare floats.
        _ => {
            i.returns(BOOLS)?;
            i.takes(0, FLOATS.same_length())?;
            i.takes(1, like(0))
        }
    }
}

fn select(i: &Inst<'_>) -> Check {
    let cx = i.cx;
    let ty = i.ty;
    let takes_composites = cx.since(Version::V1_4);
    match ty.op {
        _ if ty.is(SCALARS) || ty.is_vector() => {}
        Op::TypePointer | Op::TypeUntypedPointerKHR => {
            if cx.addressing == spiracle_grammar::AddressingModel::Logical {
                i.needs(&[Capability::VariablePointersStorageBuffer], "selecting a pointer")?;
            }
        }
        Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage => {
            i.needs(&[Capability::BindlessTextureNV], "selecting an image or a sampler")?;
        }
        Op::TypeArray | Op::TypeMatrix | Op::TypeStruct => {
            ensure!(takes_composites, "selecting a composite other than a vector needs SPIR-V 1.4");
        }
        _ => fail!("a value of {ty} cannot be selected"),
    }
    let is_whole = i.type_of(0).is_scalar() && (takes_composites || !ty.is_vector());
    i.takes(0, if is_whole { BOOL } else { BOOLS.same_length() })?;
    i.takes_all(1, RESULT)
}
