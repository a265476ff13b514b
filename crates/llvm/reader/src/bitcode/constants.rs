//! Blocks of constants. One may use another that comes later, so those with parts wait for the end.

use spiracle_support::limits;

use super::instructions::{binary_op, comparison};
use super::stream::Block;
use super::{Fields, Reader, entry, malformed, refusal, signed, text, unsupported};
use crate::{CastOp, Constant, ConstantData, Flags, FloatKind, Op, Result, Type, Types, Value};

const SET_TYPE: u64 = 1;
const NULL: u64 = 2;
const UNDEF: u64 = 3;
const INTEGER: u64 = 4;
const WIDE_INTEGER: u64 = 5;
const FLOAT: u64 = 6;
const AGGREGATE: u64 = 7;
const STRING: u64 = 8;
const C_STRING: u64 = 9;
const BINARY: u64 = 10;
const CAST: u64 = 11;
const OLD_ADDRESS: u64 = 12;
const SELECT: u64 = 13;
const EXTRACT_ELEMENT: u64 = 14;
const INSERT_ELEMENT: u64 = 15;
const SHUFFLE: u64 = 16;
const COMPARE: u64 = 17;
const RESIZING_SHUFFLE: u64 = 19;
const OLD_IN_BOUNDS_ADDRESS: u64 = 20;
const BLOCK_ADDRESS: u64 = 21;
const DATA: u64 = 22;
const OLD_IN_RANGE_ADDRESS: u64 = 24;
const NEGATE: u64 = 25;
const POISON: u64 = 26;
const LOCAL_EQUIVALENT: u64 = 27;
const UNCHECKED_FUNCTION: u64 = 29;
const ASSEMBLY: u64 = 30;
const IN_RANGE_ADDRESS: u64 = 31;
const ADDRESS: u64 = 32;
const SIGNED_POINTER: u64 = 33;
const LONGER_SIGNED_POINTER: u64 = 34;

/// An aggregate or an expression whose parts are still positions in the table of values.
struct Waiting {
    ty: Type,
    op: Option<(Op, Flags)>,
    parts: Vec<u64>,
}

fn is_short_number(types: &Types, ty: Type) -> bool {
    types.lanes(ty).is_none() && types.scalar_bits(ty).is_some_and(|bits| bits <= 64)
}

impl<'a> Reader<'a> {
    pub(super) fn constant_block(&mut self, block: Block<'a>) -> Result<()> {
        let first = self.values.len();
        let (mut ty, mut waiting) = (Type::I32, Vec::new());
        self.records(block, |reader, code, mut fields| {
            if code == SET_TYPE {
                ty = reader.ty(fields.next()?)?;
                return Ok(());
            }
            let constant = reader.simple_constant(code, ty, &mut fields)?;
            reader.values.push(constant.map_or(Value::NONE, Value::from));
            waiting.push(if constant.is_none() {
                Some(reader.compound_constant(code, ty, fields)?)
            } else {
                None
            });
            Ok(())
        })?;
        (first..self.values.len())
            .try_for_each(|at| self.resolve(at as u64, first, &mut waiting, 0).map(drop))
    }

    fn resolve(
        &mut self,
        position: u64,
        first: usize,
        waiting: &mut [Option<Waiting>],
        depth: usize,
    ) -> Result<Constant> {
        let slot = (position as usize).checked_sub(first).and_then(|at| waiting.get_mut(at));
        let Some(Waiting { ty, op, parts }) = slot.and_then(Option::take).filter(|_| depth < limits::NESTING)
        else {
            let constant = entry(&self.values, position, "value")?.as_constant();
            return constant.ok_or_else(|| malformed("a constant contains itself or is nested too deeply"));
        };
        let parts = parts
            .into_iter()
            .map(|part| self.resolve(part, first, waiting, depth + 1))
            .collect::<Result<_>>()?;
        let data = match op {
            Some((op, flags)) => ConstantData::Expression(op, flags, parts),
            None => ConstantData::Members(parts),
        };
        let constant = self.checked_constant(ty, data)?;
        self.values[position as usize] = constant.into();
        Ok(constant)
    }

    fn checked_constant(&mut self, ty: Type, data: ConstantData) -> Result<Constant> {
        let constant = self.module.constants.intern(ty, data);
        crate::check::constant(&self.module, constant).map(|()| constant).map_err(|why| malformed(&why))
    }

    /// A constant that refers to no other.
    fn simple_constant(&mut self, code: u64, ty: Type, fields: &mut Fields) -> Result<Option<Constant>> {
        if matches!(code, NULL | INTEGER | WIDE_INTEGER | FLOAT) {
            self.module.spend_on_number(ty);
            self.module.budget.check(0).map_err(refusal)?;
        }
        let (types, constants) = (&self.module.types, &mut self.module.constants);
        let word = |at: u32| fields.0.get(at as usize).copied().unwrap_or(0);
        let is_integer = types.int_bits(ty).is_some();
        Ok(Some(match code {
            NULL => constants.zero(types, ty),
            UNDEF | POISON => constants.intern(ty, ConstantData::Undefined),
            INTEGER if is_integer => constants.signed(types, ty, signed(word(0))),
            WIDE_INTEGER if is_integer => constants.from_words(types, ty, |at| signed(word(at)) as u64),
            // Its record starts with the sign and the exponent, and has the lowest 16 bits last.
            FLOAT if types.float_kind(ty) == Some(FloatKind::X86Fp80) => {
                let bits = u128::from(word(0)) << 16 | u128::from(word(1) as u16);
                constants.from_words(types, ty, |at| (bits >> (64 * at)) as u64)
            }
            FLOAT if types.float_kind(ty).is_some() => constants.from_words(types, ty, word),
            INTEGER | WIDE_INTEGER | FLOAT => return Err(malformed("a number has the wrong type")),
            STRING | C_STRING | DATA => {
                let element = types.member(ty, 0).filter(|&it| is_short_number(types, it));
                let element = element.ok_or_else(|| malformed("a list of numbers has the wrong type"))?;
                let numbers = fields.0.iter().copied().chain((code == C_STRING).then_some(0));
                let members = numbers.map(|number| constants.from_words(types, element, |_| number));
                let members = ConstantData::Members(members.collect());
                self.checked_constant(ty, members)?
            }
            // These only choose among the addresses that a linker gives a function.
            LOCAL_EQUIVALENT | UNCHECKED_FUNCTION => {
                let function = entry(&self.values, word(1), "value")?.as_constant();
                function.ok_or_else(|| malformed("a constant names no function"))?
            }
            BLOCK_ADDRESS if types.is_pointer(ty) => self.module.block_address(ty, word(2)),
            ASSEMBLY if types.is_pointer(ty) => {
                fields.take(2)?;
                let mut string = || fields.next().and_then(|length| fields.take(length)).map(text);
                constants.intern(ty, ConstantData::Assembly(Box::new([string()?, string()?])))
            }
            _ => return Ok(None),
        }))
    }

    fn compound_constant(&self, code: u64, ty: Type, mut fields: Fields) -> Result<Waiting> {
        let (op, parts) = match (code, fields.0) {
            (AGGREGATE, parts) => return Ok(Waiting { ty, op: None, parts: parts.to_vec() }),
            (BINARY, &[op, left, right, ..]) => {
                (binary_op(op, self.module.types.float_kind(ty).is_some())?, vec![left, right])
            }
            (CAST, &[op, _, value]) => (Op::Cast(entry(CastOp::ALL, op, "cast")?), vec![value]),
            (COMPARE, &[_, left, right, predicate]) => (comparison(predicate)?, vec![left, right]),
            (NEGATE, &[_, value]) => (Op::FNeg, vec![value]),
            (SELECT, parts) => (Op::Select, parts.to_vec()),
            (EXTRACT_ELEMENT, &[_, vector, _, index]) => (Op::ExtractElement, vec![vector, index]),
            (INSERT_ELEMENT, &[vector, lane, _, index]) => (Op::InsertElement, vec![vector, lane, index]),
            (SHUFFLE, parts) | (RESIZING_SHUFFLE, [_, parts @ ..]) => (Op::ShuffleVector, parts.to_vec()),
            (OLD_ADDRESS | OLD_IN_BOUNDS_ADDRESS | OLD_IN_RANGE_ADDRESS | IN_RANGE_ADDRESS | ADDRESS, _) => {
                let op = Op::GetElementPtr(self.ty(fields.next()?)?);
                let in_bounds = match code {
                    OLD_ADDRESS | OLD_IN_BOUNDS_ADDRESS => code == OLD_IN_BOUNDS_ADDRESS,
                    _ => fields.next()? & 1 == 1,
                };
                if code == IN_RANGE_ADDRESS {
                    let bits = fields.next()?;
                    fields.skip_range(bits)?;
                }
                // Each operand comes after its type.
                let parts = fields.0.iter().skip(1).step_by(2).copied().collect();
                return Ok(Waiting { ty, op: Some((op, Flags::IN_BOUNDS.when(in_bounds))), parts });
            }
            (SIGNED_POINTER | LONGER_SIGNED_POINTER, _) => return Err(unsupported("`ptrauth`")),
            _ => return Err(unsupported(&format!("the constant with code {code}"))),
        };
        Ok(Waiting { ty, op: Some((op, Flags::NONE)), parts })
    }
}
