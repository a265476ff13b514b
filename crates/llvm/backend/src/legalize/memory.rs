//! Removes everything that depends on the bytes of a type that SPIR-V lacks: its loads, stores,
//! addresses, variables and bitcasts. Afterwards such types occur only as values.

use spiracle_llvm::{Align, BinaryOp, Body, CastOp, Instruction, Local, Op, Type, TypeData, Value};

use super::builder::{Access, Builder, Values};
use super::rewrite::{Old, Step};
use super::storage::Storage;
use crate::{Program, Result, refuse};

pub(super) struct Memory;

impl Step for Memory {
    fn concerns(&mut self, program: &mut Program, body: &Body, local: Local) -> bool {
        let operand = |at: usize| body.type_of(&program.module.constants, body.operands(local)[at]);
        let ty = match body[local].op {
            Op::Alloca(ty) | Op::GetElementPtr(ty) => ty,
            Op::Load(_) | Op::AtomicRmw(..) => body[local].ty,
            Op::Store(_) | Op::CmpXchg(..) => operand(1),
            Op::Cast(CastOp::Bitcast) => {
                return [operand(0), body[local].ty].iter().any(|&ty| !program.layout(ty).is_plain);
            }
            _ => return false,
        };
        !program.layout(ty).is_plain
    }

    fn replace(&mut self, b: &mut Builder, old: &Old) -> Result<Value> {
        let (instruction, operands) = (old.instruction, old.operands);
        let access = |b: &mut Builder, ty| {
            let bytes = instruction.align.bytes().unwrap_or(b.program.layout(ty).align);
            Access { align: Align::of(bytes.into()), flags: instruction.flags }
        };
        match instruction.op {
            Op::Alloca(mut ty) => {
                let mut align = instruction.align;
                Storage::new(b.program).retype(&mut ty, &mut align);
                Ok(b.push(Instruction { op: Op::Alloca(ty), align, ..instruction }, operands))
            }
            Op::GetElementPtr(source) => Ok(address(b, source, instruction.ty, operands)),
            Op::Cast(_) => Ok(bitcast(b, operands[0], instruction.ty)),
            Op::Load(None) => {
                let access = access(b, instruction.ty);
                load(b, instruction.ty, operands[0], access)
            }
            Op::Store(None) => {
                let access = access(b, old.types[1]);
                store(b, operands[0], operands[1], access).map(|()| Value::NONE)
            }
            _ => refuse("SPIR-V has no atomic operation of this width"),
        }
    }
}

/// A `getelementptr` as steps of bytes.
fn address(b: &mut Builder, source: Type, result: Type, operands: &[Value]) -> Value {
    let (mut address, mut ty) = (operands[0], b.types().array(source, 1));
    for &index in &operands[1..] {
        let member = b
            .program
            .module
            .bits(index)
            .filter(|_| matches!(b.program.module.types[ty], TypeData::Struct(_)));
        let bytes = b.program.offset(ty, member.unwrap_or(1));
        address = if member.is_some() {
            b.advance_bytes(address, bytes)
        } else {
            let index = b.resize(index, b.program.target.pointer_bits, true);
            let offset = b.with(BinaryOp::Mul, index, bytes as i64);
            b.advance(address, Type::I8, offset)
        };
        ty = b.types().member(ty, member.unwrap_or(0)).unwrap_or(ty);
    }
    match b.types().lanes(result) {
        Some(lanes) if b.type_of(address) != result => b.construct(result, &vec![address; lanes as usize]),
        _ => address,
    }
}

/// Builds each lane of the result from the lanes of `value` that overlap it.
fn bitcast(b: &mut Builder, value: Value, ty: Type) -> Value {
    if b.type_of(value) == ty {
        return value;
    }
    let (from_bits, to_bits, lane_type) = (b.width(value), b.program.lane_bits(ty), b.types().scalar(ty));
    let sources: Values = b.members(value).into_iter().map(|lane| b.bits_of(lane)).collect();
    let lane = |index: u32| {
        let (start, int) = (index * to_bits, b.types().int(to_bits));
        let mut bits = b.int(int, 0);
        for source in start / from_bits..(start + to_bits).div_ceil(from_bits) {
            let source_start = source * from_bits;
            let part = b.with(BinaryOp::LShr, sources[source as usize], start.saturating_sub(source_start));
            bits = b.deposit(bits, part, source_start.saturating_sub(start));
        }
        b.bits_as(bits, lane_type)
    };
    let lanes: Values = (0..from_bits * sources.len() as u32 / to_bits).map(lane).collect();
    b.construct(ty, &lanes)
}

/// How a type is read and written in parts.
enum Parts {
    /// As itself.
    Whole,
    /// As this many members, one by one.
    Members(u64),
    /// As the bytes of an integer of this many bits. Exactly those are touched.
    Bits(u32),
}

fn parts(b: &mut Builder, ty: Type) -> Result<Parts> {
    let (layout, bits) = (b.program.layout(ty), b.program.lane_bits(ty));
    let parts = match b.types()[ty] {
        _ if layout.is_plain => Parts::Whole,
        TypeData::Int(bits) => Parts::Bits(bits),
        TypeData::Vector { length, .. } if bits % 8 != 0 => Parts::Bits(bits * length),
        _ if layout.size == 0 => Parts::Members(0),
        _ => Parts::Members(b.types().member_count(ty).unwrap_or(0)),
    };
    let cost = match parts {
        Parts::Whole => 1,
        Parts::Members(count) => count,
        Parts::Bits(bits) => u64::from(bits / 64).pow(2),
    };
    b.reserve(cost).map(|()| parts)
}

/// Where a member starts. Unlike the elements of an array, lanes have no padding.
fn member_offset(b: &mut Builder, ty: Type, index: u64) -> u64 {
    if b.types().lanes(ty).is_some() {
        index * u64::from(b.program.lane_bits(ty) / 8)
    } else {
        b.program.offset(ty, index)
    }
}

/// The start and the width of the fewest machine words that cover `bits` bits.
fn words(bits: u32) -> impl Iterator<Item = (u32, u32)> {
    let end = bits.next_multiple_of(8);
    let word = move |start: u32| (start < end).then(|| (start, 1 << (end - start).min(64).ilog2()));
    std::iter::successors(word(0), move |&(start, width)| word(start + width))
}

fn load(b: &mut Builder, ty: Type, address: Value, access: Access) -> Result<Value> {
    Ok(match parts(b, ty)? {
        Parts::Whole => b.load(ty, address, access),
        Parts::Members(count) => {
            let member = |index| {
                let (offset, member) =
                    (member_offset(b, ty, index), b.types().member(ty, index).unwrap_or(ty));
                let address = b.advance_bytes(address, offset);
                load(b, member, address, access.after(offset))
            };
            let members = (0..count).map(member).collect::<Result<Values>>()?;
            b.construct(ty, &members)
        }
        Parts::Bits(bits) => {
            let int = b.types().int(bits);
            let mut whole = b.int(int, 0);
            for (start, width) in words(bits) {
                let (word, address) = (b.types().int(width), b.advance_bytes(address, (start / 8).into()));
                let word = b.load(word, address, access.after((start / 8).into()));
                whole = b.deposit(whole, word, start);
            }
            bitcast(b, whole, ty)
        }
    })
}

fn store(b: &mut Builder, address: Value, value: Value, access: Access) -> Result<()> {
    let ty = b.type_of(value);
    match parts(b, ty)? {
        Parts::Whole => _ = b.store(address, value, access),
        Parts::Members(count) => {
            for index in 0..count {
                let offset = member_offset(b, ty, index);
                let (address, member) = (b.advance_bytes(address, offset), b.member(value, index as u32));
                store(b, address, member, access.after(offset))?;
            }
        }
        Parts::Bits(bits) => {
            let int = b.types().int(bits);
            let whole = bitcast(b, value, int);
            for (start, width) in words(bits) {
                let (address, word) =
                    (b.advance_bytes(address, (start / 8).into()), b.field(whole, start, width));
                b.store(address, word, access.after((start / 8).into()));
            }
        }
    }
    Ok(())
}
