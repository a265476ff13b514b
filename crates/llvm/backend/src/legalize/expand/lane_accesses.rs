//! Loads and stores of a vector, one lane at a time: masked, gathered, strided and compressed.

use spiracle_llvm::Intrinsic::*;
use spiracle_llvm::{Align, BinaryOp, Flags, Op, Type, Value};

use super::masks::enabled_lanes;
use crate::legalize::builder::{Access, Builder, Values};
use crate::legalize::rewrite::Old;

/// Where the lanes are, from the address operand on.
#[derive(Clone, Copy)]
enum Spacing {
    /// Side by side, or each at its own address if that operand is a vector.
    Plain,
    /// This many bytes apart.
    Strided(Value),
    /// Side by side, with no room for the disabled ones.
    Compressed,
    /// In columns of `rows` lanes, which start `stride` elements apart.
    Columns { stride: Value, rows: u32 },
}

struct Transfer {
    /// The vector to store, or what the disabled lanes of a load get.
    data: Value,
    address: Value,
    spacing: Spacing,
    enabled: Values,
    access: Access,
}

impl Transfer {
    fn of(b: &mut Builder, old: &Old) -> Self {
        // Every store is written as its load is, after the data.
        let (data, operands) = match old.instruction.ty {
            Type::VOID => (old.operands[0], &old.operands[1..]),
            _ if old.is(&[MaskedLoad, ExpandLoad]) => {
                let last = old.operands.len() - 1;
                (old.operands[last], &old.operands[..last])
            }
            ty => (b.zero(ty), old.operands),
        };
        let number = |b: &Builder, operand| b.program.module.bits(operand).unwrap_or(0);
        let mut access = Access { align: old.instruction.align.max(Align::of(1)), flags: Flags::NONE };
        let (spacing, enabled) = match *operands {
            [_, mask] if old.is(&[ExpandLoad, CompressStore]) => (Spacing::Compressed, b.members(mask)),
            [_, mask, length] if old.is(&[VpLoad, VpStore]) => {
                (Spacing::Plain, enabled_lanes(b, mask, Some(length)))
            }
            [_, align, mask] => {
                access.align = Align::of(number(b, align).max(1));
                (Spacing::Plain, b.members(mask))
            }
            [_, stride, mask, length] => (Spacing::Strided(stride), enabled_lanes(b, mask, Some(length))),
            [_, stride, is_volatile, rows, _] => {
                access.flags = Flags::VOLATILE.when(number(b, is_volatile) != 0);
                let all = Values::from_elem(b.int(Type::I1, 1), b.length(data) as usize);
                (Spacing::Columns { stride, rows: number(b, rows) as u32 }, all)
            }
            _ => (Spacing::Plain, b.members(operands[1])),
        };
        Self { data, address: operands[0], spacing, enabled, access }
    }

    /// The address of each lane, and how it may be accessed.
    fn places(&self, b: &mut Builder) -> Vec<(Value, Access)> {
        let element = b.program.module.types.scalar(b.type_of(self.data));
        let (bytes, size_bits) = (u64::from(b.width(self.data) / 8), b.program.target.pointer_bits);
        let anywhere = self.access.after(b.program.layout(element).size).after(bytes.max(1));
        let is_scattered = b.program.module.types.lanes(b.type_of(self.address)).is_some();
        let mut next = self.address;
        let place = |(at, &is_enabled): (u32, &Value)| match self.spacing {
            Spacing::Plain if is_scattered => (b.member(self.address, at), self.access),
            Spacing::Plain => {
                let offset = u64::from(at) * bytes;
                (b.advance_bytes(self.address, offset), self.access.after(offset))
            }
            Spacing::Strided(stride) => {
                let stride = b.resize(stride, size_bits, true);
                let offset = b.with(BinaryOp::Mul, stride, at);
                (b.advance(self.address, Type::I8, offset), self.access.after(1))
            }
            Spacing::Compressed => {
                let (here, taken) = (next, b.resize(is_enabled, size_bits, false));
                next = b.advance(here, element, taken);
                (here, anywhere)
            }
            Spacing::Columns { stride, rows } => {
                let stride = b.resize(stride, size_bits, false);
                let start = b.with(BinaryOp::Mul, stride, at / rows);
                let column = b.advance(self.address, element, start);
                (b.advance_bytes(column, u64::from(at % rows) * bytes), anywhere)
            }
        };
        (0..).zip(&self.enabled).map(place).collect()
    }
}

/// Touches memory only for the lanes that are enabled, in their order.
pub(super) fn transfer(b: &mut Builder, old: &Old) -> Value {
    let transfer = Transfer::of(b, old);
    let is_load = old.instruction.ty != Type::VOID;
    let mut lanes = b.members(transfer.data);
    for ((lane, (address, access)), is_enabled) in
        lanes.iter_mut().zip(transfer.places(b)).zip(transfer.enabled)
    {
        let data = *lane;
        let touch = |b: &mut Builder| {
            if is_load { b.load(b.type_of(data), address, access) } else { b.store(address, data, access) }
        };
        *lane = b.conditional(is_enabled, touch, |_| data);
    }
    if is_load { b.construct(old.instruction.ty, &lanes) } else { Value::NONE }
}

/// A device cannot tell where a load would fault, so this reads only the first lane, which must not.
pub(super) fn load_until_fault(b: &mut Builder, old: &Old) -> Value {
    let (ty, one) = (b.types().member(old.instruction.ty, 0).unwrap_or(Type::VOID), b.int(Type::I32, 1));
    let length = b.call(UMin, &[old.operands[2], one]);
    let loaded = b.emit(Op::Intrinsic(VpLoad), ty, &[old.operands[0], old.operands[1], length]);
    b.construct(old.instruction.ty, &[loaded, length])
}

/// Updates the bucket of each selected lane in turn, since several lanes may share one.
pub(super) fn histogram(b: &mut Builder, old: &Old) -> Value {
    let (amount, access) = (old.operands[1], Access { align: Align::of(1), flags: Flags::NONE });
    for (address, is_selected) in b.members(old.operands[0]).into_iter().zip(b.members(old.operands[2])) {
        let update = |b: &mut Builder| {
            let bucket = b.load(old.types[1], address, access);
            let updated = match old.instruction.op {
                Op::Intrinsic(HistogramAdd) => b.add(bucket, amount),
                Op::Intrinsic(HistogramAddSat) => b.call(UAddSat, &[bucket, amount]),
                Op::Intrinsic(HistogramUMax) => b.call(UMax, &[bucket, amount]),
                _ => b.call(UMin, &[bucket, amount]),
            };
            b.store(address, updated, access)
        };
        b.conditional(is_selected, update, |_| Value::NONE);
    }
    Value::NONE
}
