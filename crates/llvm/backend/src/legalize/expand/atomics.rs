//! Atomic operations on pointers and on less than a word, and those that need a compare-and-exchange loop.

use spiracle_grammar::Extension::{self, *};
use spiracle_llvm::{
    Atomic, BinaryOp, CastOp, FloatKind, Instruction, IntPredicate, Intrinsic, Op, Ordering, RmwOp, Type,
    Value,
};

use super::Expansion;
use crate::Program;
use crate::legalize::builder::{Builder, Values};
use crate::legalize::rewrite::Old;

/// OpenCL has no smaller atomics.
const WORD_BITS: u32 = 32;

/// `ty` is the type in memory.
pub(super) fn expansion(program: &Program, op: Op, ty: Type) -> Option<Expansion> {
    use RmwOp::*;
    let types = &program.module.types;
    let is_narrow = types.scalar_bits(ty).is_some_and(|bits| bits < WORD_BITS);
    match op {
        Op::Load(_) if matches!(ty, Type::I8 | Type::I16) => Some(narrow_load),
        _ if matches!(ty, Type::I8 | Type::I16) => Some(retrying),
        Op::AtomicRmw(Add | Sub | And | Or | Xor | Max | Min | UMax | UMin, _) => None,
        Op::AtomicRmw(op @ (FAdd | FSub | FMax | FMin), _) => {
            let needed: &[Extension] = match (matches!(op, FAdd | FSub), types.float_kind(ty)) {
                (_, Some(FloatKind::BFloat)) => return Some(retrying),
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
        _ => (types.is_pointer(ty) || types.lanes(ty).is_some() || is_narrow).then_some(on_integers),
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

/// Where a value lies in the unit that is accessed atomically: itself, or the aligned word around it.
#[derive(Clone, Copy)]
struct Site {
    address: Value,
    unit: Type,
    shift: Value,
}

impl Site {
    fn of(b: &mut Builder, address: Value, int: Type) -> Self {
        if b.program.lane_bits(int) >= WORD_BITS {
            return Self { address, unit: int, shift: b.int(int, 0) };
        }
        let number = b.bits_of(address);
        let bytes = b.with(BinaryOp::And, number, WORD_BITS / 8 - 1);
        let (back, bytes) = (b.with(BinaryOp::Mul, bytes, -1), b.resize(bytes, WORD_BITS, false));
        Self {
            address: b.advance(address, Type::I8, back),
            unit: Type::I32,
            shift: b.with(BinaryOp::Shl, bytes, 3),
        }
    }

    fn extract(self, b: &mut Builder, unit: Value, int: Type) -> Value {
        let shifted = b.lshr(unit, self.shift);
        b.cast(CastOp::Trunc, shifted, int)
    }

    /// `unit` with `new` where it has `current`.
    fn replace(self, b: &mut Builder, unit: Value, current: Value, new: Value) -> Value {
        if b.type_of(new) == self.unit {
            return new;
        }
        let changes = b.xor(current, new);
        let changes = b.cast(CastOp::ZExt, changes, self.unit);
        let changes = b.shl(changes, self.shift);
        b.xor(unit, changes)
    }
}

fn narrow_load(b: &mut Builder, old: &Old) -> Value {
    let site = Site::of(b, old.operands[0], old.instruction.ty);
    let word = b.emit(old.instruction.op, site.unit, &[site.address]);
    site.extract(b, word, old.instruction.ty)
}

/// Computes the new value from the last one seen, until no one else got in between.
fn retrying(b: &mut Builder, old: &Old) -> Value {
    let (op, atomic, failure) = match old.instruction.op {
        Op::AtomicRmw(op, atomic) => (Some(op), atomic, Ordering::Monotonic),
        Op::Store(Some(atomic)) => (Some(RmwOp::Xchg), atomic, Ordering::Monotonic),
        Op::CmpXchg(atomic, failure) => (None, atomic, failure),
        _ => return Value::NONE,
    };
    let (operand, ty) = (old.operands[1], old.types[1]);
    let (int, there, back) = whole_integer(b, ty);
    let site = Site::of(b, old.operands[0], int);
    let first = b.emit(
        Op::Load(Some(Atomic { ordering: Ordering::Monotonic, ..atomic })),
        site.unit,
        &[site.address],
    );
    let [unit] = b.repeat([first], |b, [expected]| {
        let bits = site.extract(b, expected, int);
        let current = b.cast(back, bits, ty);
        let new = match op {
            Some(op) => updated(b, op, current, operand),
            None => {
                let matches = b.compare(IntPredicate::Eq, current, operand);
                b.select(matches, old.operands[2], current)
            }
        };
        let (new, pair) = (b.cast(there, new, int), b.types().tuple(vec![site.unit, Type::I1], false));
        let new = site.replace(b, expected, bits, new);
        let pair = b.emit(Op::CmpXchg(atomic, failure), pair, &[site.address, expected, new]);
        let (seen, succeeded) = (b.member(pair, 0), b.member(pair, 1));
        ([seen], b.not(succeeded))
    });
    let previous = site.extract(b, unit, int);
    if op.is_some() {
        return b.cast(back, previous, ty);
    }
    let matched = b.compare(IntPredicate::Eq, previous, operand);
    b.construct(old.instruction.ty, &[previous, matched])
}

fn updated(b: &mut Builder, op: RmwOp, current: Value, operand: Value) -> Value {
    let intrinsic = match op {
        RmwOp::Xchg => return operand,
        RmwOp::Add => return b.add(current, operand),
        RmwOp::Sub => return b.sub(current, operand),
        RmwOp::And => return b.and(current, operand),
        RmwOp::Or => return b.or(current, operand),
        RmwOp::Xor => return b.xor(current, operand),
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
        RmwOp::Max => Intrinsic::SMax,
        RmwOp::Min => Intrinsic::SMin,
        RmwOp::UMax => Intrinsic::UMax,
        RmwOp::UMin => Intrinsic::UMin,
        RmwOp::USubSat => Intrinsic::USubSat,
        RmwOp::FMax => Intrinsic::MaxNum,
        RmwOp::FMin => Intrinsic::MinNum,
        RmwOp::FMaximum => Intrinsic::Maximum,
        RmwOp::FMinimum => Intrinsic::Minimum,
    };
    b.call(intrinsic, &[current, operand])
}
