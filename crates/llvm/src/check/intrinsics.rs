//! Matches a call of an intrinsic against the signature in its row.

use crate::intrinsic::Slot;
use crate::{ConstantData, Intrinsic, Module, Type, TypeData, Types, Value};

pub(super) fn fits(
    module: &Module,
    intrinsic: Intrinsic,
    result: Type,
    operands: &[Value],
    of: &[Type],
) -> bool {
    let types = &module.types;
    let (result_slot, slots) = intrinsic.signature();
    let count_fits =
        if slots.last() == Some(&Slot::Rest) { of.len() + 1 >= slots.len() } else { of.len() == slots.len() };
    let is_number = |value: &Value| {
        value.as_constant().is_some_and(|it| matches!(module.constants[it], ConstantData::Bits(_)))
    };
    let mut binding = Binding { types, int: None, float: None, same: None, lanes: None };
    count_fits
        && binding.fits(result_slot, result)
        && slots.iter().zip(of).all(|(&slot, &ty)| binding.fits(slot, ty))
        && slots.iter().zip(operands).all(|(&slot, value)| slot != Slot::Immediate || is_number(value))
        && match (intrinsic, of) {
            (Intrinsic::ByteSwap, _) => types.int_bits(result).is_some_and(|bits| bits % 16 == 0),
            (Intrinsic::SCompare | Intrinsic::UCompare, _) => types.int_bits(result) > Some(1),
            (Intrinsic::Reverse, _) => types.lanes(result).is_some(),
            (Intrinsic::Assume, _) => of[0] == Type::I1,
            (Intrinsic::ToHalfBits, _) => result == Type::I16,
            (Intrinsic::FromHalfBits, _) => of[0] == Type::I16,
            (Intrinsic::MaskedLoad, &[address, .., mask, fallback]) => {
                fallback == result && is_masked_access(types, result, address, mask)
            }
            (Intrinsic::MaskedStore, &[value, address, .., mask]) => {
                is_masked_access(types, value, address, mask)
            }
            _ => true,
        }
}

fn is_masked_access(types: &Types, value: Type, address: Type, mask: Type) -> bool {
    let lanes = types.lanes(value);
    let is_bytes = types.scalar_bits(value).is_none_or(|bits| bits % 8 == 0);
    let is_address = types.is_pointer(address) && is_bytes
        || types.space(address).is_some() && types.lanes(address) == lanes;
    lanes.is_some() && is_address && types.scalar(mask) == Type::I1 && types.lanes(mask) == lanes
}

/// What the slots seen so far have fixed.
struct Binding<'a> {
    types: &'a Types,
    int: Option<Type>,
    float: Option<Type>,
    same: Option<Type>,
    lanes: Option<Option<u32>>,
}

impl Binding<'_> {
    fn fits(&mut self, slot: Slot, ty: Type) -> bool {
        let types = self.types;
        let (is_int, is_float) = (types.int_bits(ty).is_some(), types.float_kind(ty).is_some());
        let mut has_the_lanes = || *self.lanes.get_or_insert(types.lanes(ty)) == types.lanes(ty);
        match slot {
            Slot::Int => is_int && has_the_lanes() && *self.int.get_or_insert(ty) == ty,
            Slot::Float => is_float && has_the_lanes() && *self.float.get_or_insert(ty) == ty,
            Slot::OtherInt => is_int && has_the_lanes(),
            Slot::Bool => types.scalar(ty) == Type::I1 && has_the_lanes(),
            Slot::Pointers => types.space(ty).is_some() && has_the_lanes() && self.fits(Slot::Same, ty),
            Slot::Same => *self.same.get_or_insert(ty) == ty,
            Slot::WithOverflow => self.pair_fits(Slot::Int, Slot::Bool, ty),
            Slot::FloatPair => self.pair_fits(Slot::Float, Slot::Float, ty),
            Slot::WithExponent => self.pair_fits(Slot::Float, Slot::Int, ty),
            Slot::IntVector => is_int && types.lanes(ty).is_some() && self.fits(Slot::Same, types.scalar(ty)),
            Slot::FloatVector => {
                is_float && types.lanes(ty).is_some() && self.fits(Slot::Same, types.scalar(ty))
            }
            Slot::Lane => self.fits(Slot::Same, ty),
            Slot::ScalarInt | Slot::Immediate => matches!(types[ty], TypeData::Int(_)),
            Slot::Byte => ty == Type::I8,
            Slot::Pointer => types.is_pointer(ty),
            Slot::Void => ty == Type::VOID,
            Slot::Any | Slot::Rest => true,
        }
    }

    fn pair_fits(&mut self, first: Slot, second: Slot, ty: Type) -> bool {
        let TypeData::Struct(body) = &self.types[ty] else { return false };
        matches!(body.members[..], [a, b] if self.fits(first, a) && self.fits(second, b))
    }
}
