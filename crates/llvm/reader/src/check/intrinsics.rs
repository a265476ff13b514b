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
    let (number, lanes) =
        (|at: usize| module.bits(operands[at]).unwrap_or(0), |ty| types.lanes(ty).map(u64::from));
    // Whether `ty` is a vector of `count` of the elements of `like`.
    let has_lanes = |ty, like, count: Option<u64>| {
        count.is_some() && lanes(ty) == count && types.scalar(ty) == types.scalar(like)
    };
    let is_within = |part, whole, start: u64| {
        has_lanes(part, whole, lanes(part)) && lanes(part).map(|it| it.saturating_add(start)) <= lanes(whole)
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
            (
                Intrinsic::SMulFixed
                | Intrinsic::UMulFixed
                | Intrinsic::SMulFixedSat
                | Intrinsic::UMulFixedSat,
                _,
            ) => number(2) <= types.int_bits(result).unwrap_or(0).into(),
            (Intrinsic::Subvector, _) => is_within(result, of[0], number(1)),
            (Intrinsic::WithSubvector, _) => is_within(of[1], result, number(2)),
            (Intrinsic::Splice, _) => {
                lanes(result).is_some_and(|lanes| u64::from((number(2) as i32).unsigned_abs()) <= lanes)
            }
            (Intrinsic::Interleave, _) => {
                has_lanes(of[0], result, lanes(result).filter(|it| it % 2 == 0).map(|it| it / 2))
            }
            (Intrinsic::Deinterleave, _) => {
                let half = lanes(of[0]).filter(|it| it % 2 == 0).map(|it| it / 2);
                matches!(&types[result], TypeData::Struct(pair) if pair.members.len() == 2)
                    && types.parts(result).all(|part| has_lanes(part, of[0], half))
            }
            (Intrinsic::Transpose, _) => {
                of[0] == result && has_lanes(result, result, number(1).checked_mul(number(2)))
            }
            (Intrinsic::MatrixMultiply, _) => {
                let shapes = [(of[0], 2, 3), (of[1], 3, 4), (result, 2, 4)];
                types.scalar_bits(result).is_some()
                    && shapes.into_iter().all(|(ty, rows, columns)| {
                        has_lanes(ty, result, number(rows).checked_mul(number(columns)))
                    })
            }
            (Intrinsic::ActiveLanes, _) => {
                lanes(result).is_some() && matches!(types[of[0]], TypeData::Int(..=64))
            }
            (Intrinsic::MemPattern, _) => types.scalar_bits(of[1]).is_some() || types.space(of[1]).is_some(),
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
