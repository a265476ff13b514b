//! The record of each instruction. An operand is the distance back to its value, followed by its type only
//! if it comes later and nothing else implies that.

use super::{Fields, Reader, entry, malformed, signed, unsupported};
use crate::block_addresses::Cases;
use crate::{
    Align, Atomic, BinaryOp, Block, CastOp, ConstantData, Flags, FloatPredicate, Instruction, IntPredicate,
    Intrinsic, Op, Ordering, Origin, Result, RmwOp, SyncScope, Type, TypeData, Value, unwinding,
};

const BINARY: u64 = 2;
const CAST: u64 = 3;
const EXTRACT_ELEMENT: u64 = 6;
const INSERT_ELEMENT: u64 = 7;
const SHUFFLE: u64 = 8;
const RETURN: u64 = 10;
const BRANCH: u64 = 11;
const SWITCH: u64 = 12;
pub(super) const INVOKE: u64 = 13;
const UNREACHABLE: u64 = 15;
const PHI: u64 = 16;
const ALLOCA: u64 = 19;
const LOAD: u64 = 20;
const VARIADIC_ARGUMENT: u64 = 23;
const EXTRACT_VALUE: u64 = 26;
const INSERT_VALUE: u64 = 27;
const COMPARE: u64 = 28;
const SELECT: u64 = 29;
const INDIRECT_BRANCH: u64 = 31;
const CALL: u64 = 34;
const FENCE: u64 = 36;
const RESUME: u64 = 39;
const ATOMIC_LOAD: u64 = 41;
const ADDRESS: u64 = 43;
const STORE: u64 = 44;
const ATOMIC_STORE: u64 = 45;
const CMPXCHG: u64 = 46;
const LANDING_PAD: u64 = 47;
const CLEANUP_RETURN: u64 = 48;
const CATCH_RETURN: u64 = 49;
const CATCH_PAD: u64 = 50;
const CLEANUP_PAD: u64 = 51;
const CATCH_SWITCH: u64 = 52;
const NEGATE: u64 = 56;
const CALL_AND_BRANCH: u64 = 57;
const FREEZE: u64 = 58;
const ATOMIC_RMW: u64 = 59;

pub(super) fn binary_op(code: u64, is_float: bool) -> Result<Op> {
    Ok(Op::Binary(match (entry(&BinaryOp::ALL[..BinaryOp::FAdd as usize], code, "operator")?, is_float) {
        (BinaryOp::Add, true) => BinaryOp::FAdd,
        (BinaryOp::Sub, true) => BinaryOp::FSub,
        (BinaryOp::Mul, true) => BinaryOp::FMul,
        (BinaryOp::SDiv, true) => BinaryOp::FDiv,
        (BinaryOp::SRem, true) => BinaryOp::FRem,
        (op, _) => op,
    }))
}

pub(super) fn comparison(code: u64) -> Result<Op> {
    match code.checked_sub(32) {
        Some(code) => entry(IntPredicate::ALL, code, "predicate").map(Op::ICmp),
        None => entry(FloatPredicate::ALL, code, "predicate").map(Op::FCmp),
    }
}

fn fast_math(field: u64) -> Flags {
    Flags(field as u16 & Flags::FAST.0)
}

/// An instruction of an exception handler.
fn in_handler(op: Op, ty: Type) -> Instruction {
    Instruction { flags: Flags::UNWINDS, ..Instruction::new(op, ty) }
}

fn ordering(field: u64) -> Result<Ordering> {
    entry(Ordering::ALL, field.wrapping_sub(1), "ordering")
}

/// Decodes the record of one instruction, and pushes its operands.
pub(super) struct Operands<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    pub fields: Fields<'r>,
    /// Operands that refer to later values: the position of each, and the number of its value.
    pub pending: &'r mut Vec<(usize, u32)>,
}

impl Operands<'_, '_> {
    fn number(&self, distance: u64) -> u32 {
        (self.reader.values.len() as u32).wrapping_sub(distance as u32)
    }

    /// Pushes the value of a number, and gives its type if it is defined already.
    #[inline]
    fn push(&mut self, number: u32) -> Option<Type> {
        let reader = &mut *self.reader;
        let value = reader.values.get(number as usize).copied();
        if value.is_none() {
            self.pending.push((reader.body.all_operands().len(), number));
        }
        reader.body.push_operand(value.unwrap_or(Value::NONE));
        value.map(|value| reader.body.type_of(&reader.module.constants, value))
    }

    fn value(&mut self) -> Result<Option<Type>> {
        let distance = self.fields.next()?;
        Ok(self.push(self.number(distance)))
    }

    pub fn typed_value(&mut self) -> Result<Type> {
        self.value()?.map_or_else(|| self.ty(), Ok)
    }

    /// Two values, of which the second has its type implied. Gives that of the first.
    fn pair(&mut self) -> Result<Type> {
        let ty = self.typed_value()?;
        self.value()?;
        Ok(ty)
    }

    fn ty(&mut self) -> Result<Type> {
        self.reader.ty(self.fields.next()?)
    }

    fn push_block(&mut self, number: u64) {
        self.reader.body.push_operand(Block::from_u32(number.min(Value::MAX_INDEX.into()) as u32).into());
    }

    fn block(&mut self) -> Result<()> {
        self.fields.next().map(|number| self.push_block(number))
    }

    /// Pushes the remaining fields as literals.
    fn indices(&mut self) -> Vec<u32> {
        let indices: Vec<u32> =
            self.fields.0.iter().map(|&index| index.try_into().unwrap_or(u32::MAX)).collect();
        for &index in &indices {
            self.reader.body.push_operand(Value::literal(index));
        }
        indices
    }

    fn atomic(&mut self) -> Result<Atomic> {
        let [order, scope] = self.fields.array()?;
        let scope = self.reader.sync_scopes.get(scope as usize).copied().unwrap_or(SyncScope::System);
        Ok(Atomic { ordering: ordering(order)?, scope })
    }

    fn volatile(&mut self) -> Result<Flags> {
        Ok(Flags::VOLATILE.when(self.fields.next()? != 0))
    }

    pub fn instruction(&mut self, code: u64) -> Result<Instruction> {
        let (mut flags, mut align) = (Flags::NONE, Align::default());
        let (op, ty) = match code {
            CALL => return self.call(),
            INVOKE => return self.invoke(),
            LANDING_PAD => return self.ty().map(|ty| in_handler(unwinding::PAD, ty)),
            CATCH_PAD | CLEANUP_PAD => return Ok(in_handler(unwinding::PAD, self.token())),
            CATCH_SWITCH => return Ok(in_handler(Op::Unreachable, self.token())),
            RESUME | CLEANUP_RETURN | CATCH_RETURN => return Ok(in_handler(Op::Unreachable, Type::VOID)),
            VARIADIC_ARGUMENT => {
                self.ty()?;
                self.value()?;
                (Op::Intrinsic(Intrinsic::NextVariadicArgument), self.ty()?)
            }
            BINARY => {
                let ty = self.pair()?;
                let op = binary_op(self.fields.next()?, self.reader.module.types.float_kind(ty).is_some())?;
                let bits = self.fields.optional();
                flags = match op {
                    Op::Binary(op) if op.is_float() => fast_math(bits),
                    Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl) => {
                        Flags::NO_UNSIGNED_WRAP.when(bits & 1 != 0)
                            | Flags::NO_SIGNED_WRAP.when(bits & 2 != 0)
                    }
                    _ => Flags::NONE,
                };
                (op, ty)
            }
            CAST => {
                self.typed_value()?;
                let ty = self.ty()?;
                (Op::Cast(entry(CastOp::ALL, self.fields.next()?, "cast")?), ty)
            }
            COMPARE => {
                let ty = self.pair()?;
                let op = comparison(self.fields.next()?)?;
                flags = fast_math(self.fields.optional()).when(matches!(op, Op::FCmp(_)));
                (op, self.reader.module.types.shaped_like(ty, Type::I1))
            }
            NEGATE => {
                let ty = self.typed_value()?;
                let _operator = self.fields.next()?;
                flags = fast_math(self.fields.optional());
                (Op::FNeg, ty)
            }
            FREEZE => (Op::Freeze, self.typed_value()?),
            SELECT => (Op::Select, self.select()?),
            PHI => {
                let ty = self.ty()?;
                while self.fields.0.len() >= 2 {
                    let [distance, block] = self.fields.array()?;
                    self.push(self.number(signed(distance) as u64));
                    self.push_block(block);
                }
                (Op::Phi, ty)
            }
            EXTRACT_ELEMENT => {
                let vector = self.typed_value()?;
                self.typed_value()?;
                (Op::ExtractElement, self.reader.module.types.scalar(vector))
            }
            INSERT_ELEMENT => {
                let vector = self.pair()?;
                self.typed_value()?;
                (Op::InsertElement, vector)
            }
            SHUFFLE => {
                let vector = self.pair()?;
                let mask = self.typed_value()?;
                (Op::ShuffleVector, self.reader.module.types.lanes_like(mask, vector))
            }
            EXTRACT_VALUE => {
                let aggregate = self.typed_value()?;
                let indices = self.indices();
                let member = self.reader.module.types.nested_member(aggregate, indices);
                (Op::ExtractValue, member.ok_or_else(|| malformed("`extractvalue` selects no member"))?)
            }
            INSERT_VALUE => {
                let aggregate = self.typed_value()?;
                self.typed_value()?;
                self.indices();
                (Op::InsertValue, aggregate)
            }
            ALLOCA => {
                let ty = self.ty()?;
                let [_, count, bits] = self.fields.array()?;
                self.push(count as u32);
                // Three flags lie between the low five bits of the alignment and the high three.
                align = Align::from_code(bits & 31 | bits >> 3 & 0xe0);
                // The record has an address space only if that is not the data layout's.
                let space = self.fields.0.first().map(|&space| space as u32);
                let space = space.or_else(|| self.reader.module.named_space("A")).unwrap_or(0);
                (Op::Alloca(ty), self.reader.module.types.pointer(space))
            }
            LOAD | ATOMIC_LOAD | STORE | ATOMIC_STORE => {
                let is_load = matches!(code, LOAD | ATOMIC_LOAD);
                self.typed_value()?;
                let ty = if is_load { self.ty()? } else { self.typed_value()? };
                align = Align::from_code(self.fields.next()?);
                flags = self.volatile()?;
                let atomic = matches!(code, ATOMIC_LOAD | ATOMIC_STORE).then(|| self.atomic()).transpose()?;
                if is_load { (Op::Load(atomic), ty) } else { (Op::Store(atomic), Type::VOID) }
            }
            ADDRESS => {
                flags = Flags::IN_BOUNDS.when(self.fields.next()? & 1 == 1);
                let source = self.ty()?;
                let mut ty = self.typed_value()?;
                while !self.fields.0.is_empty() {
                    let index = self.typed_value()?;
                    ty = self.reader.module.types.lanes_like(index, ty);
                }
                (Op::GetElementPtr(source), ty)
            }
            ATOMIC_RMW => {
                self.typed_value()?;
                let ty = self.typed_value()?;
                let op = entry(RmwOp::ALL, self.fields.next()?, "atomic operation")?;
                flags = self.volatile()?;
                (Op::AtomicRmw(op, self.atomic()?), ty)
            }
            CMPXCHG => {
                self.typed_value()?;
                let ty = self.pair()?;
                flags = self.volatile()?;
                let op = Op::CmpXchg(self.atomic()?, ordering(self.fields.next()?)?);
                (op, self.reader.module.types.tuple(vec![ty, Type::I1], false))
            }
            FENCE => (Op::Fence(self.atomic()?), Type::VOID),
            _ => (self.terminator(code)?, Type::VOID),
        };
        Ok(Instruction { flags, align, ..Instruction::new(op, ty) })
    }

    /// The record has the condition last, after a pair that takes two or three fields.
    fn select(&mut self) -> Result<Type> {
        let pair = self.fields.0;
        let first = self.fields.next()?;
        let is_later = self.number(first) as usize >= self.reader.values.len();
        self.fields.take(1 + u64::from(is_later))?;
        self.typed_value()?;
        self.fields = Fields(pair);
        self.pair()
    }

    fn terminator(&mut self, code: u64) -> Result<Op> {
        match (code, self.fields.0) {
            (RETURN, []) => Ok(Op::Return),
            (RETURN, _) => self.typed_value().map(|_| Op::Return),
            (BRANCH, [_]) => self.block().map(|()| Op::Branch),
            (BRANCH, &[if_true, if_false, condition]) => {
                self.push(self.number(condition));
                self.push_block(if_true);
                self.push_block(if_false);
                Ok(Op::Branch)
            }
            (SWITCH, _) => {
                self.ty()?;
                self.value()?;
                self.block()?;
                while !self.fields.0.is_empty() {
                    let [case, block] = self.fields.array()?;
                    self.push(case as u32);
                    self.push_block(block);
                }
                Ok(Op::Switch)
            }
            (UNREACHABLE, _) => Ok(Op::Unreachable),
            (INDIRECT_BRANCH, &[_, address, ref destinations @ ..]) => {
                self.push(self.number(address));
                let mut cases = Cases::default();
                for &block in destinations {
                    if let Some(case) = cases.next(&mut self.reader.module, block) {
                        self.reader.body.push_operand(case.into());
                    }
                    self.push_block(block);
                }
                Ok(cases.op())
            }
            (CALL_AND_BRANCH, _) => Err(unsupported("`callbr`")),
            _ => Err(unsupported(&format!("the instruction with code {code}"))),
        }
    }

    fn call(&mut self) -> Result<Instruction> {
        const HAS_FAST_MATH: u64 = 1 << 17;
        let [list, bits] = self.fields.array()?;
        let flags = if bits & HAS_FAST_MATH != 0 { fast_math(self.fields.next()?) } else { Flags::NONE };
        self.callee_and_arguments(list, flags)
    }

    fn invoke(&mut self) -> Result<Instruction> {
        let [list, _convention, successor, _handler] = self.fields.array()?;
        let call = self.callee_and_arguments(list, Flags::UNWINDS)?;
        self.push_block(successor);
        Ok(call)
    }

    fn token(&mut self) -> Type {
        self.reader.module.types.intern(TypeData::Token)
    }

    /// `list` is the number of the call's attributes.
    fn callee_and_arguments(&mut self, list: u64, flags: Flags) -> Result<Instruction> {
        let ty = self.ty()?;
        self.typed_value()?;
        let TypeData::Function(signature) = &self.reader.module.types[ty] else {
            return Err(malformed("a call does not have a function type"));
        };
        let (result, fixed) = (signature.result, signature.parameters.len());
        let callee = self.reader.body.all_operands().last().copied();
        let is_direct = callee.and_then(|callee| self.reader.module.global_at(callee)).is_some();
        let (mut least, mut copied) = (None, Vec::new());
        for at in 0..fixed {
            // The first part of a function type is its result.
            let parameter = self.reader.module.types.parts(ty).nth(at + 1).unwrap_or(Type::VOID);
            if parameter == Type::METADATA {
                let distance = self.fields.next()?;
                let node = ConstantData::Metadata(Some(self.reader.node(self.number(distance).into())));
                self.reader.body.push_operand(self.reader.module.constants.intern(parameter, node).into());
                continue;
            }
            self.value()?;
            if self.reader.module.types.space(parameter).is_some() {
                let attributes = self.reader.attributes(list).get(at as u32 + 1);
                copied.extend(attributes.copied_type().filter(|_| !is_direct).map(|ty| (at as u32, ty)));
                let stated = attributes.align;
                least = Some(stated.min(least.unwrap_or(stated)));
            }
        }
        while !self.fields.0.is_empty() {
            self.typed_value()?;
        }
        let mut origin = Origin::default();
        self.reader.module.note_copied_arguments(&mut origin, &copied);
        Ok(Instruction { op: Op::Call, ty: result, flags, align: least.unwrap_or_default(), origin })
    }
}
