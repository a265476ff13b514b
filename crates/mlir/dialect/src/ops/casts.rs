//! Conversions between numbers, and between pointers.

use spiracle_grammar::{AddressingModel, StorageClass};

use super::prelude::*;

rows! {
    conversion!(COOPERATIVE_ANY_FLOATS, COOPERATIVE_INTS) => ConvertFToS, ConvertFToU;
    conversion!(COOPERATIVE_INTS, COOPERATIVE_ANY_FLOATS) => ConvertSToF, ConvertUToF;
    Form { verify: Some(verify_resize), ..conversion!(COOPERATIVE_ANY_FLOATS, COOPERATIVE_ANY_FLOATS) } => FConvert;
    Form { verify: Some(verify_resize), ..conversion!(COOPERATIVE_INTS, COOPERATIVE_INTS) } => SConvert, UConvert;
    conversion!(FLOAT32S, INT16S) => INTEL.ConvertFToBF16 = ConvertFToBF16INTEL;
    conversion!(INT16S, FLOAT32S) => INTEL.ConvertBF16ToF = ConvertBF16ToFINTEL;
    conversion!(FLOAT32S, FLOAT32S) => INTEL.RoundFToTF32 = RoundFToTF32INTEL;
    cast!(SCALARS_OR_POINTER, SCALARS_OR_POINTER, verify_bitcast) => Bitcast;
    cast!(POINTER, INT, verify_address) => ConvertPtrToU;
    cast!(INT, POINTER, verify_address) => ConvertUToPtr;
    cast!(POINTER, POINTER, verify_generic_cast) => PtrCastToGeneric, GenericCastToPtr, GenericCastToPtrExplicit;
}

macro_rules! conversion {
    ($from:ident, $to:ident) => {
        const {
            Form {
                operands: &[one("operand", &$from)],
                results: &[one("result", &$to)],
                relations: &[Relation::SameShape],
                syntax: Syntax::Template("$operand$attrs : type(operand) to type(result)"),
                ..PURE
            }
        }
    };
}
use conversion;

macro_rules! cast {
    ($from:ident, $to:ident, $verify:ident) => {
        const { Form { relations: &[], verify: Some($verify), ..conversion!($from, $to) } }
    };
}
use cast;

fn verify_resize(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let [from, to] = [ir.operand_type(op, 0), ir.result_type(op)].map(|ty| ir.element_or_self(ty));
    require!(
        ir,
        op,
        ir.bit_width(from) != ir.bit_width(to),
        "expected the different bit widths for operand type and result type, but provided '{}' and '{}'",
        ir.show(from),
        ir.show(to)
    );
    Ok(())
}

fn verify_bitcast(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let (from, to) = (ir.operand_type(op, 0), ir.result_type(op));
    let bits = |ty| ir.bit_width(ir.components(ty).1).map(|width| width * ir.components(ty).0);
    match (bits(from), bits(to)) {
        _ if from == to => Err(ir.error(op, "result type must be different from operand type")),
        (None, Some(_)) => {
            Err(ir.error(op, "unhandled bit cast conversion from pointer type to non-pointer type"))
        }
        (Some(_), None) => {
            Err(ir.error(op, "unhandled bit cast conversion from non-pointer type to pointer type"))
        }
        (Some(from), Some(to)) if from != to => Err(ir.op_error(
            op,
            format_args!("mismatch in result type bitwidth {to} and operand type bitwidth {from}"),
        )),
        _ => Ok(()),
    }
}

/// Whether a pointer of this type converts to and from an integer.
pub fn is_physical_pointer(ir: &Ir, addressing: AddressingModel, pointer: Type) -> bool {
    match addressing {
        AddressingModel::Logical => false,
        AddressingModel::PhysicalStorageBuffer64 => {
            matches!(ir.as_pointer(pointer), Some((_, StorageClass::PhysicalStorageBuffer)))
        }
        _ => true,
    }
}

fn verify_address(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let operand = ("operand", ir.operand_type(op, 0));
    let result = ("result", ir.result_type(op));
    let makes_pointer = ir.code(op) == Code::Core(Opcode::ConvertUToPtr);
    let [(pointer_noun, pointer), (integer_noun, integer)] =
        if makes_pointer { [result, operand] } else { [operand, result] };
    if !(UNSIGNED.accepts)(ir, integer) {
        return Err(ir.error(op, format_args!("{integer_noun} must be a scalar type of unsigned integer")));
    }
    let module = ir.enclosing(op, Traits::SYMBOL_TABLE);
    let addressing = module.and_then(|module| ir.enum_of(module, key::ADDRESSING_MODEL));
    if addressing.is_none_or(|addressing| is_physical_pointer(ir, addressing, pointer)) {
        Ok(())
    } else {
        Err(ir.error(op, format_args!("{pointer_noun} must be a physical pointer")))
    }
}

fn verify_generic_cast(&Verifier { ir, .. }: &Verifier<'_>, op: Op) -> Checked {
    let sides = [("pointer", ir.operand_type(op, 0)), ("result", ir.result_type(op))];
    let generic_side = usize::from(ir.code(op) == Code::Core(Opcode::PtrCastToGeneric));
    for (side, (noun, ty)) in sides.into_iter().enumerate() {
        match (ir.as_pointer(ty).map(|pointer| pointer.1), side == generic_side) {
            (Some(StorageClass::Generic), true) => {}
            (
                Some(StorageClass::Workgroup | StorageClass::CrossWorkgroup | StorageClass::Function),
                false,
            ) => {}
            (_, true) => {
                return Err(ir.error(op, format_args!("{noun} type must be of storage class Generic")));
            }
            (_, false) => {
                return Err(ir.error(
                    op,
                    format_args!(
                        "{noun} must point to the Workgroup, CrossWorkgroup, or Function Storage Class"
                    ),
                ));
            }
        }
    }
    let [from, to] = sides.map(|(_, ty)| ir.pointee(ty).unwrap_or(ty));
    require!(
        ir,
        op,
        from == to,
        "pointer operand's pointee type must have the same as the op result type, but found '{}' vs '{}'",
        ir.show(from),
        ir.show(to)
    );
    Ok(())
}
