//! Conversions between numbers, and casts of pointers.

use spiracle_grammar::{AddressingModel, Capability, Extension, Op, StorageClass as S, Version};
use spiracle_model::want::*;
use spiracle_model::{Holds, Ty};

use super::cooperative;
use crate::Inst;
use crate::fault::{Amend, Check};

/// The classes that a generic pointer can point into.
const SPECIFIC: &[S] = &[S::Workgroup, S::CrossWorkgroup, S::Function, S::CodeSectionINTEL];
const GENERIC: Want = ANY.pointer(&[S::Generic]);

pub fn check(i: &Inst<'_>) -> Check {
    match i.op {
        Op::UConvert | Op::SConvert | Op::FConvert => return width_conversion(i),
        Op::ConvertFToU => numeric(i, UINTS, FLOATS)?,
        Op::ConvertFToS => numeric(i, INTS, FLOATS)?,
        Op::ConvertSToF | Op::ConvertUToF => numeric(i, FLOATS, INTS)?,
        Op::QuantizeToF16 => i.signature(FLOATS.bits(32), &[RESULT])?,
        Op::SatConvertSToU | Op::SatConvertUToS => i.signature(INTS, &[INTS.same_length()])?,
        Op::ConvertPtrToU => address(i, i.type_of(0), i.ty, UINT)?,
        Op::ConvertUToPtr => address(i, i.ty, i.type_of(0), INT)?,
        Op::PtrCastToGeneric => pointer_cast(i, GENERIC, ANY.pointer(SPECIFIC))?,
        Op::GenericCastToPtr => pointer_cast(i, ANY.pointer(SPECIFIC), GENERIC)?,
        Op::GenericCastToPtrExplicit => {
            pointer_cast(i, ANY.pointer(SPECIFIC), GENERIC)?;
            let class = i.input(1);
            ensure!(i.ty.storage_class() == Some(class), "the result must point into {class}");
        }
        Op::Bitcast => bitcast(i)?,
        Op::BitcastExtractEXT => return bitcast_extract(i),
        _ => return super::by_opcode(i),
    }
    forbid!(
        i.cx.is_shader && i.ty.holds.any(Holds::STORAGE_ONLY),
        "this module's capabilities let {} come only from a change of width",
        i.ty
    );
    Ok(())
}

fn numeric(i: &Inst<'_>, result: Want, operand: Want) -> Check {
    i.returns(result.or_cooperative())?;
    i.takes(0, operand.or_cooperative().same_length())?;
    if i.ty.is_cooperative_matrix() {
        cooperative::convertible(i)?;
    }
    if i.cx.has_encoded_floats && i.cx.is_vulkan {
        let is_microscaling = |ty: Ty<'_>| ty.holds.any(Holds::MICROSCALING);
        if i.op == Op::FConvert {
            forbid!(is_microscaling(i.ty), ["OpFConvert-12466"], "Vulkan cannot convert to {}", i.ty);
        } else {
            forbid!(
                is_microscaling(i.ty) || is_microscaling(i.type_of(0)),
                ["OpConvertFToU-12465"],
                "Vulkan cannot convert between integers and microscaling types"
            );
        }
    }
    Ok(())
}

fn width_conversion(i: &Inst<'_>) -> Check {
    match i.op {
        Op::UConvert => numeric(i, UINTS, INTS)?,
        Op::SConvert => numeric(i, INTS, INTS)?,
        _ => numeric(i, FLOATS, FLOATS)?,
    }
    let from = i.type_of(0);
    ensure!(
        (from.width, from.encoding) != (i.ty.width, i.ty.encoding),
        "a conversion must change the width, but {from} and {} have the same",
        i.ty
    );
    Ok(())
}

/// A conversion between a pointer and an integer, or between vectors of them.
fn address(i: &Inst<'_>, pointer: Ty<'_>, integer: Ty<'_>, want: Want) -> Check {
    let cx = i.cx;
    let is_gather = cx.has(Capability::MaskedGatherScatterINTEL) && pointer.is_vector();
    let (pointer, want) =
        if is_gather { (pointer.element(), want.vec(pointer.length as u8)) } else { (pointer, want) };
    ensure!(integer.is(want), "the integer must be {want}, but its type is {integer}");
    let Some(class) = pointer.storage_class() else { fail!("{pointer} is not a pointer type") };
    forbid!(cx.addressing == AddressingModel::Logical, "pointers have no address under Logical addressing");
    if cx.addressing == AddressingModel::PhysicalStorageBuffer64 {
        ensure!(class == S::PhysicalStorageBuffer, "only a PhysicalStorageBuffer pointer has an address");
        forbid!(
            cx.is_vulkan && integer.width != 64,
            ["PhysicalStorageBuffer64-04710"],
            "an address must have 64 bits, but its type is {integer}"
        );
    }
    Ok(())
}

fn pointer_cast(i: &Inst<'_>, result: Want, operand: Want) -> Check {
    i.signature(result, &[operand])?;
    let (to, from) = (i.ty.pointee(), i.type_of(0).pointee());
    ensure!(to == from, "the cast cannot change the pointee from {from} to {to}");
    Ok(())
}

fn bitcast(i: &Inst<'_>) -> Check {
    let cx = i.cx;
    let to = i.ty;
    let from = i.type_of(0);
    if to.is_pointer() || from.is_pointer() {
        let other = if to.is_pointer() { from } else { to };
        let takes_vectors =
            cx.since(Version::V1_5) || cx.has_extension(Extension::SPV_KHR_physical_storage_buffer);
        ensure!(
            other.is_pointer() || other.is(INT) || takes_vectors && other.is(I32.vector()),
            "a pointer cannot be cast to or from {other}"
        );
        return Ok(());
    }
    i.returns(NUMBERS.or_cooperative())?;
    i.takes(0, NUMBERS.or_cooperative())?;
    if to.is_cooperative_matrix() || from.is_cooperative_matrix() {
        cooperative::same_shape(i, from)?;
    }
    let bits = |ty: Ty<'_>| u64::from(ty.width) * u64::from(ty.length);
    let is_known = bits(to) != 0 && bits(from) != 0;
    forbid!(is_known && bits(to) != bits(from), "{from} has {} bits, but {to} has {}", bits(from), bits(to));
    Ok(())
}

fn bitcast_extract(i: &Inst<'_>) -> Check {
    i.signature(NUMBERS, &[NUMBERS, INT])?;
    if i.cx.is_vulkan {
        let is_sub_byte = i.ty.holds.any(Holds::SUB_BYTE_FLOAT);
        ensure!(is_sub_byte, ["Result-12468"], "Vulkan extracts only 4- and 6-bit floats, not {}", i.ty);
        i.takes(0, INTS).vuid(vuid!("Base-12469"))?;
    }
    i.takes(0, NUMBERS.same_length())?;
    ensure!(i.type_of(0).width > i.ty.width, "{} must be wider than the result", i.name(0));
    Ok(())
}
