//! Atomic operations on pointers, and those that need a compare-and-exchange loop.

use spiracle_grammar::Extension::{self, *};
use spiracle_llvm::{
    Atomic, BinaryOp, CastOp, FloatKind, Instruction, IntPredicate, Intrinsic, Op, Ordering, RmwOp, Type,
    Value,
};

use super::Expansion;
use crate::Program;
use crate::legalize::builder::{Builder, Values};
use crate::legalize::rewrite::Old;

/// `ty` is the type in memory.
pub(super) fn expansion(program: &Program, op: Op, ty: Type) -> Option<Expansion> {
    use RmwOp::*;
    let types = &program.module.types;
    match op {
        Op::AtomicRmw(Add | Sub | And | Or | Xor | Max | Min | UMax | UMin, _) => None,
        Op::AtomicRmw(op @ (FAdd | FSub | FMax | FMin), _) => {
            let needed: &[Extension] = match (matches!(op, FAdd | FSub), types.float_kind(ty)) {
                _ if types.lanes(ty).is_some() => &[SPV_NV_shader_atomic_fp16_vector],
                (true, Some(FloatKind::Half)) => {
                    &[SPV_EXT_shader_atomic_float_add, SPV_EXT_shader_atomic_float16_add]
                }
                (true, _) => &[SPV_EXT_shader_atomic_float_add],
                (false, _) => &[SPV_EXT_shader_atomic_float_min_max],
            };
            (!needed.iter().all(|&extension| program.target.allows(extension))).then_some(retrying)
        }
        Op::AtomicRmw(op, _) if op != Xchg => Some(retrying),
        _ => (types.is_pointer(ty) || types.lanes(ty).is_some()).then_some(on_integers),
    }
}

/// The integer that has all the bits of `ty`, and the casts to it and back.
fn whole_integer(b: &mut Builder, ty: Type) -> (Type, CastOp, CastOp) {
    let bits = b.program.lane_bits(ty) * b.types().lanes(ty).unwrap_or(1);
    let int = b.types().int(bits);
    if b.types().is_pointer(ty) {
        (int, CastOp::PtrToInt, CastOp::IntToPtr)
    } else {
        (int, CastOp::Bitcast, CastOp::Bitcast)
    }
}

fn on_integers(b: &mut Builder, old: &Old) -> Value {
    let (instruction, ty) = (old.instruction, old.types.get(1).copied().unwrap_or(old.instruction.ty));
    let (int, there, back) = whole_integer(b, ty);
    let mut operands: Values = old.operands.into();
    operands[1..].iter_mut().for_each(|operand| *operand = b.cast(there, *operand, int));
    match instruction.op {
        Op::Store(_) => b.push(instruction, &operands),
        Op::CmpXchg(..) => {
            let pair = b.types().tuple(vec![int, Type::I1], false);
            let pair = b.push(Instruction { ty: pair, ..instruction }, &operands);
            let (previous, succeeded) = (b.member(pair, 0), b.member(pair, 1));
            let previous = b.cast(back, previous, ty);
            b.construct(instruction.ty, &[previous, succeeded])
        }
        _ => {
            let previous = b.push(Instruction { ty: int, ..instruction }, &operands);
            b.cast(back, previous, ty)
        }
    }
}

/// Computes the new value from the last one seen, until no one else got in between.
fn retrying(b: &mut Builder, old: &Old) -> Value {
    let (Op::AtomicRmw(op, atomic), &[address, operand]) = (old.instruction.op, old.operands) else {
        return Value::NONE;
    };
    let ty = old.instruction.ty;
    let (int, there, back) = whole_integer(b, ty);
    let first = b.emit(Op::Load(Some(Atomic { ordering: Ordering::Monotonic, ..atomic })), int, &[address]);
    let [previous] = b.repeat([first], |b, [expected]| {
        let current = b.cast(back, expected, ty);
        let new = updated(b, op, current, operand);
        let (new, pair) = (b.cast(there, new, int), b.types().tuple(vec![int, Type::I1], false));
        let pair = b.emit(Op::CmpXchg(atomic, Ordering::Monotonic), pair, &[address, expected, new]);
        let (seen, succeeded) = (b.member(pair, 0), b.member(pair, 1));
        ([seen], b.not(succeeded))
    });
    b.cast(back, previous, ty)
}

fn updated(b: &mut Builder, op: RmwOp, current: Value, operand: Value) -> Value {
    let intrinsic = match op {
        RmwOp::FAdd => return b.binary(BinaryOp::FAdd, current, operand),
        RmwOp::FSub => return b.binary(BinaryOp::FSub, current, operand),
        RmwOp::Nand => {
            let both = b.and(current, operand);
            return b.not(both);
        }
        RmwOp::UIncWrap => {
            let (wraps, next) =
                (b.compare(IntPredicate::Uge, current, operand), b.with(BinaryOp::Add, current, 1));
            let zero = b.int(b.type_of(current), 0);
            return b.select(wraps, zero, next);
        }
        // Below zero the difference wraps, and so is no less than the operand.
        RmwOp::UDecWrap => {
            let next = b.with(BinaryOp::Sub, current, 1);
            return b.call(Intrinsic::UMin, &[next, operand]);
        }
        RmwOp::USubCond => {
            let difference = b.sub(current, operand);
            return b.call(Intrinsic::UMin, &[difference, current]);
        }
        RmwOp::USubSat => Intrinsic::USubSat,
        RmwOp::FMax => Intrinsic::MaxNum,
        RmwOp::FMin => Intrinsic::MinNum,
        RmwOp::FMaximum => Intrinsic::Maximum,
        _ => Intrinsic::Minimum,
    };
    b.call(intrinsic, &[current, operand])
}
