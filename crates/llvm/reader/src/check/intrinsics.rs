//! Matches a call of an intrinsic against the signature in its row, and against the rules on its sizes.

use crate::intrinsic::Slot;
use crate::{ConstantData, Intrinsic, Module, Rounding, Type, TypeData, Types, Value};

pub(super) fn fits(
    module: &Module,
    intrinsic: Intrinsic,
    result: Type,
    operands: &[Value],
    of: &[Type],
) -> bool {
    let (result_slot, slots) = signature(intrinsic, of.len());
    let count_fits = match slots {
        [fixed @ .., Slot::Rest] => of.len() >= fixed.len(),
        _ => of.len() == slots.len(),
    };
    let is_constant_enough = |(slot, &value): (&Slot, &Value)| match slot {
        Slot::Immediate => {
            value.as_constant().is_some_and(|it| matches!(module.constants[it], ConstantData::Bits(_)))
        }
        Slot::Metadata => Rounding::of(module, value).is_some(),
        _ => true,
    };
    let types = &module.types;
    let mut binding = Binding { types, int: None, float: None, same: None, element: None, lanes: None };
    count_fits
        && binding.fits(result_slot, result)
        && slots.iter().zip(of).all(|(&slot, &ty)| binding.fits(slot, ty))
        && slots.iter().zip(operands).all(is_constant_enough)
        && sizes_fit(module, intrinsic, result, operands, of)
}

/// The signature in the row, or the other form that a call with `count` arguments has.
fn signature(intrinsic: Intrinsic, count: usize) -> (Slot, &'static [Slot]) {
    use Slot::*;
    let (result, slots) = intrinsic.signature();
    let slots: &[Slot] = match (intrinsic, slots, count) {
        (Intrinsic::MaskedLoad, _, 4) => &[Addresses, Immediate, Mask, Vector],
        (Intrinsic::MaskedStore, _, 4) => &[Vector, Addresses, Immediate, Mask],
        (_, [.., IntVector], 4) if intrinsic.is_reduction() => &[Lane, IntVector, Mask, Length],
        (_, [.., FloatVector], 4) if intrinsic.is_reduction() => &[Lane, FloatVector, Mask, Length],
        _ => slots,
    };
    (result, slots)
}

/// What slots cannot say. The call fits its slots already.
fn sizes_fit(module: &Module, intrinsic: Intrinsic, result: Type, operands: &[Value], of: &[Type]) -> bool {
    use Intrinsic::*;
    let types = &module.types;
    let number = |at: usize| module.bits(operands[at]).unwrap_or(0);
    let lanes = |ty| u64::from(types.lanes(ty).unwrap_or(0));
    let bits = |ty| u64::from(types.scalar_bits(ty).unwrap_or(0));
    let is_matrix = |ty, rows, columns| number(rows).checked_mul(number(columns)) == Some(lanes(ty));
    let is_shared_among = |whole, part, count: usize| {
        types.scalar(part) == types.scalar(whole) && lanes(part) * count as u64 == lanes(whole)
    };
    // Lanes that lie side by side must each have an address.
    let is_addressable = |data, address| !types.is_pointer(address) || bits(data) % 8 == 0;
    match intrinsic {
        ByteSwap => bits(result) % 16 == 0,
        SCompare | UCompare => bits(result) > 1,
        SMulFixed | UMulFixed | SMulFixedSat | UMulFixedSat | UDivFixed | UDivFixedSat => {
            number(2) <= bits(result)
        }
        SDivFixed | SDivFixedSat => number(2) < bits(result),
        ToHalfBits => result == Type::I16,
        FromHalfBits => of[0] == Type::I16,
        DirectedFpTrunc => bits(of[0]) > bits(result),
        PartialAdd | PartialFAdd => lanes(of[1]) % lanes(result) == 0,
        Subvector => lanes(result).saturating_add(number(1)) <= lanes(of[0]),
        WithSubvector => lanes(of[1]).saturating_add(number(2)) <= lanes(result),
        SpliceLeft | SpliceRight => number(2) <= lanes(result),
        Splice => u64::from((number(2) as i32).unsigned_abs()) <= lanes(result),
        Interleave => of.iter().all(|&part| is_shared_among(result, part, of.len())),
        Deinterleave => {
            let TypeData::Struct(parts) = &types[result] else { return false };
            let count = parts.members.len();
            count > 0 && parts.members.iter().all(|&part| is_shared_among(of[0], part, count))
        }
        Transpose => is_matrix(result, 1, 2),
        MatrixMultiply => {
            bits(result) > 0 && is_matrix(of[0], 2, 3) && is_matrix(of[1], 3, 4) && is_matrix(result, 2, 4)
        }
        MatrixLoad => is_matrix(result, 3, 4) && is_addressable(result, of[0]),
        MatrixStore => is_matrix(of[0], 4, 5) && is_addressable(of[0], of[1]),
        MaskedLoad | VpLoad => is_addressable(result, of[0]),
        MaskedStore | VpStore => is_addressable(of[0], of[1]),
        ActiveLanes => of[0] == of[1] && bits(of[0]) <= 64,
        AtomicMemMove | AtomicMemSet => matches!(number(3), 1 | 2 | 4 | 8 | 16),
        MemPattern => bits(of[1]) > 0 || types.space(of[1]).is_some(),
        Assume => of[0] == Type::I1,
        _ => true,
    }
}

/// What the slots seen so far have fixed.
struct Binding<'a> {
    types: &'a Types,
    int: Option<Type>,
    float: Option<Type>,
    same: Option<Type>,
    element: Option<Type>,
    lanes: Option<Option<u32>>,
}

impl Binding<'_> {
    fn fits(&mut self, slot: Slot, ty: Type) -> bool {
        let types = self.types;
        let is_int = types.int_bits(ty).is_some();
        let is_float = types.float_kind(ty).is_some();
        let is_vector = types.lanes(ty).is_some();
        let mut has_the_lanes = || *self.lanes.get_or_insert(types.lanes(ty)) == types.lanes(ty);
        match slot {
            Slot::Int => is_int && has_the_lanes() && *self.int.get_or_insert(ty) == ty,
            Slot::Float => is_float && has_the_lanes() && *self.float.get_or_insert(ty) == ty,
            Slot::OtherInt => is_int && has_the_lanes(),
            Slot::OtherFloat => is_float && has_the_lanes(),
            Slot::Bool => types.scalar(ty) == Type::I1 && has_the_lanes(),
            Slot::Pointers => types.space(ty).is_some() && has_the_lanes() && self.fits(Slot::Same, ty),
            Slot::Addresses => types.is_pointer(ty) || types.space(ty).is_some() && has_the_lanes(),
            Slot::WithOverflow => self.pair_fits(Slot::Int, Slot::Bool, ty),
            Slot::FloatPair => self.pair_fits(Slot::Float, Slot::Float, ty),
            Slot::WithExponent => self.pair_fits(Slot::Float, Slot::Int, ty),
            Slot::WithLength => self.pair_fits(Slot::Vector, Slot::Length, ty),
            Slot::Mask => is_vector && self.fits(Slot::Bool, ty),
            Slot::Vector => has_the_lanes() && self.fits(Slot::OtherVector, ty),
            Slot::IntVector => is_int && self.fits(Slot::Vector, ty),
            Slot::FloatVector => is_float && self.fits(Slot::Vector, ty),
            Slot::OtherVector => is_vector && self.fits(Slot::Lane, types.scalar(ty)),
            Slot::Lane => *self.element.get_or_insert(ty) == ty,
            Slot::Same => *self.same.get_or_insert(ty) == ty,
            Slot::ScalarInt | Slot::Immediate => is_int && !is_vector,
            Slot::Byte => ty == Type::I8,
            Slot::Length => ty == Type::I32,
            Slot::Pointer => types.is_pointer(ty),
            Slot::Metadata => ty == Type::METADATA,
            Slot::Void => ty == Type::VOID,
            Slot::Any | Slot::Rest => true,
        }
    }

    fn pair_fits(&mut self, first: Slot, second: Slot, ty: Type) -> bool {
        let TypeData::Struct(body) = &self.types[ty] else { return false };
        matches!(body.members[..], [a, b] if self.fits(first, a) && self.fits(second, b))
    }
}
