//! Filling and moving memory.

use spiracle_llvm::{
    Align, Atomic, BinaryOp, CastOp, Flags, Instruction, IntPredicate, Intrinsic, Op, Ordering, SyncScope,
    Type, Value,
};

use crate::legalize::builder::{Access, Builder};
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
    atomic: Option<Atomic>,
}

impl Run {
    fn of(b: &mut Builder, old: &Old) -> Self {
        let length = b.resize(old.operands[2], b.program.target.pointer_bits, false);
        // The last operand is the size of an atomic element, or else says whether the access is volatile.
        let last = old.immediate(b, 3);
        let (bytes, flags, atomic) = if old.is(&[Intrinsic::AtomicMemMove, Intrinsic::AtomicMemSet]) {
            (last, Flags::NONE, Some(Atomic { ordering: Ordering::Unordered, scope: SyncScope::System }))
        } else {
            let align = old.instruction.align.bytes().unwrap_or(1).min(8);
            (
                b.program.module.bits(length).unwrap_or(1) | u64::from(align),
                Flags::VOLATILE.when(last != 0),
                None,
            )
        };
        let exponent = bytes.trailing_zeros();
        let access = Access { align: Align::of(bytes), flags };
        Self {
            unit: b.types().int(8 << exponent),
            count: b.with(BinaryOp::LShr, length, exponent),
            access,
            atomic,
        }
    }

    fn load(self, b: &mut Builder, start: Value, index: Value) -> Value {
        let address = b.advance(start, self.unit, index);
        b.access(Op::Load(self.atomic), self.unit, &[address], self.access)
    }

    fn store(self, b: &mut Builder, start: Value, index: Value, value: Value) {
        let address = b.advance(start, self.unit, index);
        b.access(Op::Store(self.atomic), Type::VOID, &[address, value], self.access);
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
    run.for_each(b, |b, index| run.store(b, old.operands[0], index, pattern));
    Value::NONE
}

pub(super) fn repeat_pattern(b: &mut Builder, old: &Old) -> Value {
    let (unit, count) = (old.types[1], b.resize(old.operands[2], b.program.target.pointer_bits, false));
    let flags = Flags::VOLATILE.when(old.immediate(b, 3) != 0);
    let access =
        Access { align: old.instruction.align.max(Align::of(1)), flags }.after(b.program.layout(unit).size);
    let run = Run { unit, count, access, atomic: None };
    run.for_each(b, |b, index| run.store(b, old.operands[0], index, old.operands[1]));
    Value::NONE
}

/// Copies backward if the target comes after the source, so that nothing is overwritten unread.
pub(super) fn move_overlapping(b: &mut Builder, old: &Old) -> Value {
    let spaces = [0, 1].map(|at| b.types().space(old.types[at]));
    let common = if spaces[0] == spaces[1] {
        Some(old.types[0])
    } else if b.program.findings.is_flat
        && spaces.contains(&Some(space::PRIVATE))
        && !spaces.contains(&Some(space::CONSTANT))
    {
        Some(b.types().pointer(space::PRIVATE))
    } else if spaces.contains(&Some(space::GENERIC)) && !spaces.contains(&Some(space::CONSTANT)) {
        Some(b.types().pointer(space::GENERIC))
    } else {
        None
    };
    let is_backward = match common {
        Some(common) => {
            let [target, source] = [0, 1].map(|at| b.cast(CastOp::AddrSpaceCast, old.operands[at], common));
            b.compare(IntPredicate::Ugt, target, source)
        }
        None if old.is(&[Intrinsic::AtomicMemMove]) => b.int(Type::I1, 0),
        None => {
            let copy = Instruction { op: Op::Intrinsic(Intrinsic::MemCopy), ..old.instruction };
            return b.push(copy, old.operands);
        }
    };
    let run = Run::of(b, old);
    let last = b.with(BinaryOp::Sub, run.count, 1);
    run.for_each(b, |b, index| {
        let mirrored = b.sub(last, index);
        let index = b.select(is_backward, mirrored, index);
        let unit = run.load(b, old.operands[1], index);
        run.store(b, old.operands[0], index, unit);
    });
    Value::NONE
}

/// The address plus the 32-bit offset that is stored at a distance from it.
pub(super) fn load_relative(b: &mut Builder, old: &Old) -> Value {
    let entry = b.advance(old.operands[0], Type::I8, old.operands[1]);
    let offset = b.load(Type::I32, entry, Access { align: Align::of(4), flags: Flags::NONE });
    let offset = b.resize(offset, b.program.target.pointer_bits, true);
    let base = b.bits_of(old.operands[0]);
    let target = b.add(base, offset);
    b.bits_as(target, old.instruction.ty)
}
