//! Filling and moving memory, and masked loads and stores.

use spiracle_llvm::{Align, BinaryOp, CastOp, Flags, Instruction, IntPredicate, Intrinsic, Op, Type, Value};

use crate::legalize::builder::{Access, Builder, Values};
use crate::legalize::rewrite::Old;
use crate::target::space;

/// Up to this many units are handled in a row, not in a loop.
const UNROLLED: u64 = 8;

/// A run of memory, in the widest units that its length and alignment allow.
#[derive(Clone, Copy)]
struct Run {
    unit: Type,
    count: Value,
    access: Access,
}

impl Run {
    fn of(b: &mut Builder, old: &Old) -> Self {
        let length = b.resize(old.operands[2], b.program.target.pointer_bits, false);
        let align = old.instruction.align.bytes().unwrap_or(1).min(8);
        let exponent = (b.program.module.bits(length).unwrap_or(1) | u64::from(align)).trailing_zeros();
        let flags = Flags::VOLATILE.when(b.program.module.bits(old.operands[3]) != Some(0));
        let access = Access { align: Align::of(1 << exponent), flags };
        Self { unit: b.types().int(8 << exponent), count: b.with(BinaryOp::LShr, length, exponent), access }
    }

    /// Calls `each` with every index, in ascending order.
    fn for_each(self, b: &mut Builder, each: impl Fn(&mut Builder, Value)) {
        let ty = b.type_of(self.count);
        if let Some(count @ ..=UNROLLED) = b.program.module.bits(self.count) {
            return (0..count).for_each(|index| {
                let index = b.int(ty, index as i64);
                each(b, index);
            });
        }
        let (zero, is_empty) = (b.int(ty, 0), b.compare_with(IntPredicate::Eq, self.count, 0));
        let turn = |b: &mut Builder, [index]: [Value; 1]| {
            each(b, index);
            let next = b.with(BinaryOp::Add, index, 1);
            ([next], b.compare(IntPredicate::Ult, next, self.count))
        };
        b.conditional(is_empty, |_| Value::NONE, |b| b.repeat([zero], turn)[0]);
    }
}

pub(super) fn set(b: &mut Builder, old: &Old) -> Value {
    let run = Run::of(b, old);
    let byte = b.resize(old.operands[1], b.program.lane_bits(run.unit), false);
    let pattern = b.with(BinaryOp::Mul, byte, 0x0101_0101_0101_0101_i64);
    run.for_each(b, |b, index| {
        let address = b.advance(old.operands[0], run.unit, index);
        b.store(address, pattern, run.access);
    });
    Value::NONE
}

pub(super) fn repeat_pattern(b: &mut Builder, old: &Old) -> Value {
    let (unit, count) = (old.types[1], b.resize(old.operands[2], b.program.target.pointer_bits, false));
    let flags = Flags::VOLATILE.when(b.program.module.bits(old.operands[3]) != Some(0));
    let access =
        Access { align: old.instruction.align.max(Align::of(1)), flags }.after(b.program.layout(unit).size);
    Run { unit, count, access }.for_each(b, |b, index| {
        let address = b.advance(old.operands[0], unit, index);
        b.store(address, old.operands[1], access);
    });
    Value::NONE
}

/// Copies backward if the target comes after the source, so that nothing is overwritten unread.
pub(super) fn move_overlapping(b: &mut Builder, old: &Old) -> Value {
    let spaces = [0, 1].map(|at| b.types().space(old.types[at]));
    let common = if spaces[0] == spaces[1] {
        old.types[0]
    } else if spaces.contains(&Some(space::GENERIC)) && !spaces.contains(&Some(space::CONSTANT)) {
        b.types().pointer(space::GENERIC)
    } else {
        return b
            .push(Instruction { op: Op::Intrinsic(Intrinsic::MemCopy), ..old.instruction }, old.operands);
    };
    let [target, source] = [0, 1].map(|at| b.cast(CastOp::AddrSpaceCast, old.operands[at], common));
    let (run, is_backward) = (Run::of(b, old), b.compare(IntPredicate::Ugt, target, source));
    let last = b.with(BinaryOp::Sub, run.count, 1);
    run.for_each(b, |b, index| {
        let mirrored = b.sub(last, index);
        let index = b.select(is_backward, mirrored, index);
        let [to, from] = [0, 1].map(|at| b.advance(old.operands[at], run.unit, index));
        let unit = b.load(run.unit, from, run.access);
        b.store(to, unit, run.access);
    });
    Value::NONE
}

/// Touches memory only for the lanes that the mask selects. The address is one pointer or a vector.
pub(super) fn masked(b: &mut Builder, old: &Old) -> Value {
    let (is_load, last) = (old.is(&[Intrinsic::MaskedLoad]), old.operands.len() - 1);
    let [address, data, mask] =
        if is_load { [0, last, last - 1] } else { [1, 0, last] }.map(|at| old.operands[at]);
    let access = Access { align: Align::of(1), flags: Flags::NONE };
    let (lanes, stride) = (b.members(data), u64::from(b.width(data) / 8));
    let is_scattered = b.program.module.types.lanes(b.type_of(address)).is_some();
    let lane = |(at, lane): (u32, Value)| {
        let address = if is_scattered {
            b.member(address, at)
        } else {
            b.advance_bytes(address, u64::from(at) * stride)
        };
        let touch = |b: &mut Builder| {
            if is_load { b.load(b.type_of(lane), address, access) } else { b.store(address, lane, access) }
        };
        let is_selected = b.member(mask, at);
        b.conditional(is_selected, touch, |_| lane)
    };
    let lanes: Values = (0..).zip(lanes).map(lane).collect();
    if is_load { b.construct(old.instruction.ty, &lanes) } else { Value::NONE }
}
