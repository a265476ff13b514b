//! Works lane by lane on the vectors that SPIR-V lacks: those of odd lengths, of pointers and of odd
//! integers. An array carries such a vector, and a lone lane carries itself.

use spiracle_llvm::{Constant, ConstantData, Instruction, IntPredicate, Op, Type, Value};

use super::builder::{Builder, Values};
use super::retyping::Family;
use super::rewrite::Old;
use crate::{Program, Result};

pub(super) struct Vectors;

impl Family for Vectors {
    fn occurs_in(program: &mut Program, ty: Type) -> bool {
        program.layout(ty).has_odd_vector
    }

    fn carrier(program: &mut Program, ty: Type) -> Type {
        let types = &mut program.module.types;
        match types.lanes(ty) {
            Some(lanes @ 2..) => types.array(types.scalar(ty), lanes.into()),
            _ => types.scalar(ty),
        }
    }

    fn constant(program: &mut Program, constant: Constant, carrier: Type) -> Constant {
        match program.module.constants.parts(constant) {
            &[lane] => lane,
            lanes => program.module.constants.intern(carrier, ConstantData::Members(lanes.into())),
        }
    }

    fn replace(b: &mut Builder, old: &Old, carrier: Type) -> Result<Option<Value>> {
        let lanes: Values = match (old.instruction.op, old.operands) {
            (Op::ExtractElement, &[vector, index]) => return Ok(Some(extract(b, vector, index))),
            (Op::InsertElement, &[vector, new, index]) => {
                let lanes = b.members(vector);
                let lane = |(at, old)| {
                    let is_chosen = is_index(b, index, at);
                    b.select(is_chosen, new, old)
                };
                (0..).zip(lanes).map(lane).collect()
            }
            (Op::ShuffleVector, &[first, second, mask]) => {
                let (length, choices) = (b.types().lanes(old.types[0]).unwrap_or(1), b.members(mask));
                let lane = |choice| match b.program.module.bits(choice).unwrap_or(0) as u32 {
                    at if at < length => b.member(first, at),
                    at => b.member(second, at - length),
                };
                choices.into_iter().map(lane).collect()
            }
            (Op::Construct, lanes) => lanes.into(),
            (Op::Binary(_) | Op::FNeg | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select, _)
            | (Op::GetElementPtr(_) | Op::Intrinsic(_), _) => return Ok(Some(lane_by_lane(b, old, carrier))),
            _ => return Ok(None),
        };
        Ok(Some(b.construct(carrier, &lanes)))
    }
}

/// Whether `index` is `at`, which may be too large for its type.
fn is_index(b: &mut Builder, index: Value, at: u32) -> Value {
    let index = b.resize(index, 32, false);
    b.compare_with(IntPredicate::Eq, index, at)
}

fn extract(b: &mut Builder, vector: Value, index: Value) -> Value {
    let length = b.program.module.types.member_count(b.type_of(vector)).unwrap_or(1);
    if let Some(at) = b.program.module.bits(index) {
        return b.member(vector, at.min(length - 1) as u32);
    }
    let lanes = b.members(vector);
    (1..).zip(&lanes[1..]).fold(lanes[0], |chosen, (at, &lane)| {
        let is_chosen = is_index(b, index, at);
        b.select(is_chosen, lane, chosen)
    })
}

/// Repeats an instruction for each lane. Its result is a vector, or a pair of them.
fn lane_by_lane(b: &mut Builder, old: &Old, carrier: Type) -> Value {
    let (types, whole) = (b.types(), old.instruction.ty);
    let length = old.types.iter().find_map(|&ty| types.lanes(ty)).unwrap_or(1);
    let is_pair = types.is_aggregate(whole);
    let ty = if is_pair {
        types.tuple(types.parts(whole).map(|part| types.scalar(part)).collect(), false)
    } else {
        types.scalar(whole)
    };
    let lane = |at| {
        let operands: Values = old.operands.iter().map(|&operand| b.member(operand, at)).collect();
        b.push(Instruction { ty, origin: b.origin, ..old.instruction }, &operands)
    };
    let lanes: Values = (0..length).map(lane).collect();
    if !is_pair {
        return b.construct(carrier, &lanes);
    }
    let halves = [0, 1].map(|half| {
        let lanes: Values = lanes.iter().map(|&pair| b.member(pair, half)).collect();
        let ty = b.types().member(carrier, half.into()).unwrap_or(carrier);
        b.construct(ty, &lanes)
    });
    b.construct(carrier, &halves)
}
