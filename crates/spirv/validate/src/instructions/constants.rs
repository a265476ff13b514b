//! Constants and specialization constants.

use spiracle_binary::Id;
use spiracle_grammar::{Capability, Decoration, Extension, Op, Version, is_constant, is_spec_constant};
use spiracle_model::Holds;
use spiracle_model::want::*;

use super::{composites, tensors};
use crate::Inst;
use crate::fault::Check;

pub fn check(i: &Inst<'_>) -> Check {
    match i.op {
        Op::ConstantTrue | Op::ConstantFalse | Op::SpecConstantTrue | Op::SpecConstantFalse => {
            i.returns(BOOL)?
        }
        Op::Constant | Op::SpecConstant => number(i)?,
        Op::ConstantComposite | Op::SpecConstantComposite => {
            made_of_constants(i)?;
            if i.ty.op == Op::TypeTensorARM { tensors::constant(i)? } else { composites::constituents(i)? }
        }
        Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT => {
            made_of_constants(i)?;
            composites::replicated(i)?;
        }
        Op::ConstantSampler => i.returns(of(Op::TypeSampler))?,
        Op::ConstantNull => forbid!(i.ty.holds.any(Holds::NO_NULL), "{} has no null value", i.ty),
        Op::SpecConstantOp => operation(i)?,
        Op::ConstantSizeOfEXT => {
            i.returns(INT.bits(32 | 64))?;
            let ty = i.type_named(0);
            ensure!(ty.holds.any(Holds::DESCRIPTOR) && !ty.is_composite(), "{ty} is not a descriptor type");
        }
        Op::ConstantDataKHR | Op::SpecConstantDataKHR => data(i)?,
        _ => {}
    }
    forbid!(
        i.cx.is_shader && i.ty.holds.any(Holds::STORAGE_ONLY),
        "this module's capabilities do not allow constants of the narrow numbers in {}",
        i.ty
    );
    Ok(())
}

fn number(i: &Inst<'_>) -> Check {
    i.returns(NUMBER)?;
    let (width, words) = (i.ty.width, i.ty.width.div_ceil(32) as usize);
    ensure!(i.count() == words, "a literal of {} takes {words} words, not {}", i.ty, i.count());
    high_bits(i.input(words - 1), width, i.ty.is(INT) && !i.ty.is(UINT))
}

/// Requires the last word of a literal to be extended from `width` bits.
pub fn high_bits(word: u32, width: u32, is_signed: bool) -> Check {
    let unused = width.wrapping_neg() % 32;
    let extended =
        if is_signed { ((word << unused) as i32 >> unused) as u32 } else { word << unused >> unused };
    let fill = if is_signed { "copies of its sign" } else { "zero" };
    ensure!(word == extended, "the bits above a {width}-bit literal must be {fill}");
    Ok(())
}

fn made_of_constants(i: &Inst<'_>) -> Check {
    for id in i.inputs.iter().copied().map(Id) {
        let op = i.cx.op_of(id);
        ensure!(
            is_constant(op) || matches!(op, Op::Undef | Op::PoisonKHR),
            "{id} must be a constant or undefined"
        );
        forbid!(
            is_spec_constant(op) && !is_spec_constant(i.op),
            "{id} is a specialization constant, so this must be one too"
        );
    }
    Ok(())
}

fn operation(i: &Inst<'_>) -> Check {
    let cx = i.cx;
    let op = i.input(0);
    let needed: &[Capability] = match op {
        Op::UConvert
            if !cx.since(Version::V1_4) && !cx.has_extension(Extension::SPV_AMD_gpu_shader_int16) =>
        {
            &[Capability::Kernel]
        }
        Op::QuantizeToF16 => &[Capability::Shader],
        Op::UConvert | Op::SConvert | Op::FConvert | Op::SNegate | Op::IAdd | Op::ISub | Op::IMul => &[],
        Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod => &[],
        Op::VectorShuffle | Op::CompositeExtract | Op::CompositeInsert => &[],
        Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV => &[],
        _ if (Op::ShiftRightLogical..=Op::Not).contains(&op) => &[],
        _ if (Op::LogicalEqual..=Op::SLessThanEqual).contains(&op) => &[],
        Op::ConvertFToS | Op::ConvertSToF | Op::ConvertFToU | Op::ConvertUToF | Op::Bitcast => {
            &[Capability::Kernel]
        }
        Op::ConvertPtrToU | Op::ConvertUToPtr | Op::GenericCastToPtr | Op::PtrCastToGeneric => {
            &[Capability::Kernel]
        }
        Op::FNegate | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FMod => {
            &[Capability::Kernel]
        }
        _ if super::access_chains::is_access_chain(op) => {
            return i.needs(&[Capability::Kernel], "a constant access chain");
        }
        _ => fail!("{op} cannot be a specialization constant operation"),
    };
    i.needs(needed, format_args!("{op} in a specialization constant"))?;
    super::check(&i.inner(op, 1))
}

fn data(i: &Inst<'_>) -> Check {
    i.returns(INT.array(0))?;
    forbid!(i.ty.has(Decoration::ArrayStride), "the data is packed, so {} cannot have an ArrayStride", i.ty);
    ensure!(i.count() > 0, "there must be at least one word of data");
    let words = (u64::from(i.ty.length) * u64::from(i.ty.element().width)).div_ceil(32);
    ensure!(words == 0 || words == i.count() as u64, "{} takes {words} words, not {}", i.ty, i.count());
    Ok(())
}
