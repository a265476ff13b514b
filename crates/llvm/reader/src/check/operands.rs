//! The typing rule of each operation, for instructions and constant expressions alike.

use smallvec::SmallVec;
use spiracle_support::HashSet;

use crate::{Body, CastOp, ConstantData, Module, Op, Result, RmwOp, Type, TypeData, Types, Value};

pub(super) fn check(
    module: &Module,
    body: &Body,
    op: Op,
    result: Type,
    operands: &[Value],
) -> Result<(), String> {
    // Pushing is much quicker than collecting, for so few.
    let mut of = SmallVec::<[Type; 8]>::new();
    operands.iter().for_each(|&value| of.push(body.type_of(&module.constants, value)));
    if is_well_typed(module, op, result, operands, &of) {
        return Ok(());
    }
    let values = of.iter().filter(|&&ty| ty != Type::VOID).take(12);
    let listed: Vec<String> = values.map(|&ty| module.types.display(ty)).collect();
    Err(format!(
        "`{}` cannot take ({}) and give `{}`",
        op.keyword(),
        listed.join(", "),
        module.types.display(result)
    ))
}

fn is_well_typed(module: &Module, op: Op, result: Type, operands: &[Value], of: &[Type]) -> bool {
    let types = &module.types;
    let is_int = |ty| types.int_bits(ty).is_some();
    let is_float = |ty| types.float_kind(ty).is_some();
    let is_scalar_int = |ty| matches!(types[ty], TypeData::Int(_));
    let is_mask_of = |mask, ty| types.scalar(mask) == Type::I1 && types.lanes(mask) == types.lanes(ty);
    let is_atomic = |ty| {
        types.is_pointer(ty) || types.scalar_bits(ty).is_some_and(|bits| bits >= 8 && bits.is_power_of_two())
    };
    let is_block = |value: &Value| value.as_block().is_some();
    let member = |ty, indices: &[Value]| types.nested_member(ty, indices.iter().map(|index| index.index()));
    match (op, of) {
        (Op::Parameter | Op::Fence(_) | Op::Return | Op::Unreachable, _) => true,
        (Op::Binary(op), &[a, b]) => {
            a == result && b == result && if op.is_float() { is_float(a) } else { is_int(a) }
        }
        (Op::FNeg, &[a]) => a == result && is_float(a),
        (Op::Freeze, &[a]) => a == result,
        (Op::Cast(op), &[from]) => can_cast(types, op, from, result),
        (Op::ICmp(_), &[a, b]) => a == b && (is_int(a) || types.space(a).is_some()) && is_mask_of(result, a),
        (Op::FCmp(_), &[a, b]) => a == b && is_float(a) && is_mask_of(result, a),
        (Op::Select, &[mask, a, b]) => {
            a == result && b == result && (mask == Type::I1 || is_mask_of(mask, a))
        }
        (Op::Phi, _) => {
            of.chunks(2).zip(operands.chunks(2)).all(|(of, pair)| of[0] == result && is_block(&pair[1]))
        }
        (Op::ExtractElement, &[vector, index]) => {
            types.lanes(vector).is_some() && types.scalar(vector) == result && is_scalar_int(index)
        }
        (Op::InsertElement, &[vector, lane, index]) => {
            types.lanes(vector).is_some()
                && vector == result
                && types.scalar(vector) == lane
                && is_scalar_int(index)
        }
        (Op::ShuffleVector, &[a, b, mask]) => {
            let fits = |lanes| types.lanes(result).is_some() && is_shuffle_mask(module, operands[2], lanes);
            a == b
                && types.scalar(a) == types.scalar(result)
                && types.scalar(mask) == Type::I32
                && types.lanes(mask) == types.lanes(result)
                && types.lanes(a).is_some_and(fits)
        }
        (Op::ExtractValue, &[aggregate, _, ..]) => member(aggregate, &operands[1..]) == Some(result),
        (Op::InsertValue, &[aggregate, part, _, ..]) => {
            aggregate == result && member(aggregate, &operands[2..]) == Some(part)
        }
        (Op::Alloca(_), &[count]) => is_scalar_int(count),
        (Op::Load(atomic), &[address]) => {
            types.is_pointer(address) && (atomic.is_none() || is_atomic(result))
        }
        (Op::Store(atomic), &[address, value]) => {
            types.is_pointer(address) && (atomic.is_none() || is_atomic(value))
        }
        (Op::GetElementPtr(source), &[base, ref indices @ ..]) => {
            let lanes = of.iter().find_map(|&ty| types.lanes(ty));
            types.space(base).is_some_and(|space| types.space(result) == Some(space))
                && types.lanes(result) == lanes
                && of.iter().all(|&ty| types.lanes(ty).is_none() || types.lanes(ty) == lanes)
                && indices.iter().all(|&ty| is_int(ty))
                && module.indexed_type(source, operands.get(2..).unwrap_or_default()).is_some()
        }
        (Op::AtomicRmw(op, _), &[address, value]) => {
            let fits =
                if op.is_float() { is_float(value) } else { op == RmwOp::Xchg || is_scalar_int(value) };
            types.is_pointer(address) && value == result && is_atomic(value) && fits
        }
        (Op::CmpXchg(..), &[address, expected, new]) => {
            let is_comparable = is_scalar_int(new) || types.is_pointer(new);
            types.is_pointer(address)
                && expected == new
                && types.member(result, 0) == Some(new)
                && is_atomic(new)
                && is_comparable
        }
        (Op::Call, &[callee, ..]) => types.is_pointer(callee),
        (Op::Intrinsic(intrinsic), _) => super::intrinsics::fits(module, intrinsic, result, operands, of),
        (Op::Branch, [_]) => is_block(&operands[0]),
        (Op::Branch, [Type::I1, _, _]) => operands[1..].iter().all(is_block),
        (Op::Switch, &[selector, _, ..]) => {
            let mut seen = HashSet::default();
            let mut is_case = |case: Value| {
                let is_number = |case| {
                    matches!(module.constants[case], ConstantData::Bits(_) | ConstantData::WideBits(_))
                };
                case.as_constant().is_some_and(|case| is_number(case) && seen.insert(case))
            };
            let case_type = if types.is_pointer(selector) { Type::I64 } else { selector };
            is_scalar_int(case_type)
                && of[2..].iter().step_by(2).all(|&ty| ty == case_type)
                && operands[1..].iter().step_by(2).all(is_block)
                && operands[2..].iter().step_by(2).all(|&case| is_case(case))
        }
        _ => false,
    }
}

fn is_shuffle_mask(module: &Module, mask: Value, lanes: u32) -> bool {
    let is_lane = |constant| match module.constants[constant] {
        ConstantData::Bits(lane) => lane < 2 * u64::from(lanes),
        ConstantData::Undefined | ConstantData::Zero => true,
        _ => false,
    };
    mask.as_constant().is_some_and(|mask| match &module.constants[mask] {
        ConstantData::Members(members) => members.iter().copied().all(is_lane),
        _ => is_lane(mask),
    })
}

fn can_cast(types: &Types, op: CastOp, from: Type, to: Type) -> bool {
    use TypeData::{Float, Int, Pointer};
    let lanes = |ty| types.lanes(ty).unwrap_or(1);
    match (op, &types[types.scalar(from)], &types[types.scalar(to)]) {
        (CastOp::Bitcast, Pointer { space: a, .. }, Pointer { space: b, .. }) => {
            a == b && lanes(from) == lanes(to)
        }
        (CastOp::Bitcast, ..) => {
            let bits = |ty| types.scalar_bits(ty).map(|bits| bits * lanes(ty));
            from == to || bits(from).is_some() && bits(from) == bits(to)
        }
        _ if types.lanes(from) != types.lanes(to) => false,
        (CastOp::Trunc, Int(a), Int(b)) | (CastOp::ZExt | CastOp::SExt, Int(b), Int(a)) => a > b,
        (CastOp::FpTrunc, Float(a), Float(b)) | (CastOp::FpExt, Float(b), Float(a)) => a.bits() > b.bits(),
        (CastOp::FpToUi | CastOp::FpToSi, Float(_), Int(_))
        | (CastOp::UiToFp | CastOp::SiToFp, Int(_), Float(_))
        | (CastOp::PtrToInt | CastOp::PtrToAddr, Pointer { .. }, Int(_))
        | (CastOp::IntToPtr, Int(_), Pointer { .. })
        | (CastOp::AddrSpaceCast, Pointer { .. }, Pointer { .. }) => true,
        _ => false,
    }
}
