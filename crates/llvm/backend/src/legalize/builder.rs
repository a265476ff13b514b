//! Appends instructions to a body. It works out their types, and folds the obvious.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use spiracle_llvm::{
    Align, BinaryOp, Block, Body, CastOp, ConstantData, Flags, FloatPredicate, Instruction, IntPredicate,
    Intrinsic, Local, Op, Origin, Type, TypeData, Types, Value,
};

use crate::{Program, Result};

pub(super) type Values = SmallVec<[Value; 8]>;

pub(super) struct Builder<'a> {
    pub program: &'a mut Program,
    pub body: Body,
    pub origin: Origin,
    pub block: Block,
    block_start: Local,
    /// How many instructions and operands the body may have before it draws on the module's budget.
    paid: u64,
}

/// Defines a method for each binary operator.
macro_rules! operators {
    ($($method:ident = $op:ident),*) => {
        $(pub fn $method(&mut self, a: Value, b: Value) -> Value { self.binary(BinaryOp::$op, a, b) })*
    };
}

impl<'a> Builder<'a> {
    pub fn new(program: &'a mut Program, paid: u64) -> Self {
        let (block, block_start) = (Block::new(0), Local::new(0));
        Self { program, body: Body::default(), origin: Origin::default(), block, block_start, paid }
    }

    /// Pays for what has been built, and fails unless the budget has room for `more` instructions.
    pub fn reserve(&mut self, more: u64) -> Result<()> {
        let budget = &mut self.program.module.budget;
        budget.spend(self.body.weight().saturating_sub(self.paid));
        self.paid = self.paid.max(self.body.weight());
        Ok(budget.check(more)?)
    }

    pub fn types(&mut self) -> &mut Types {
        &mut self.program.module.types
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.body.type_of(&self.program.module.constants, value)
    }

    /// The width of a number or a pointer, or of each lane of a vector.
    pub fn width(&self, value: Value) -> u32 {
        self.program.lane_bits(self.type_of(value))
    }

    /// An integer of `bits` bits, in as many lanes as `shape` has.
    pub fn int_like(&mut self, shape: Type, bits: u32) -> Type {
        let lane = self.types().int(bits);
        self.types().shaped_like(shape, lane)
    }

    pub fn push(&mut self, instruction: Instruction, operands: &[Value]) -> Value {
        let local = self.body.push(instruction, operands);
        if instruction.op.is_terminator() {
            self.body.fill_block(self.block, self.block_start);
        }
        local.into()
    }

    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.push(Instruction { origin: self.origin, ..Instruction::new(op, ty) }, operands)
    }

    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        let module = &mut self.program.module;
        module.spend_on_number(ty);
        module.constants.signed(&module.types, ty, value).into()
    }

    /// The number that has the bits of `range` set, and no others.
    pub fn mask(&mut self, ty: Type, range: std::ops::Range<u32>) -> Value {
        let below = |end: u32, word: u32| !u64::MAX.checked_shl(end.saturating_sub(64 * word)).unwrap_or(0);
        let module = &mut self.program.module;
        module.spend_on_number(ty);
        module
            .constants
            .from_words(&module.types, ty, |word| below(range.end, word) & !below(range.start, word))
            .into()
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        let module = &mut self.program.module;
        module.constants.zero(&module.types, ty).into()
    }

    /// The value of a constant integer of at most 64 bits.
    fn small(&self, value: Value) -> Option<u64> {
        self.program.module.bits(value).filter(|_| self.width(value) <= 64)
    }

    operators!(add = Add, sub = Sub, mul = Mul, and = And, or = Or, xor = Xor, shl = Shl, lshr = LShr);

    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        use BinaryOp::*;
        let ty = self.type_of(a);
        let folded = match (op, self.small(a), self.small(b)) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr, _, Some(0)) | (Mul, _, Some(1)) => return a,
            (And | Mul | Shl | LShr | AShr, Some(0), _) => return a,
            (Add | Or | Xor, Some(0), _) | (And | Mul, _, Some(0)) => return b,
            (And, _, Some(1)) if ty == Type::I1 => return a,
            (And, Some(1), _) if ty == Type::I1 => return b,
            (Add, Some(a), Some(b)) => a.wrapping_add(b),
            (Sub, Some(a), Some(b)) => a.wrapping_sub(b),
            (Mul, Some(a), Some(b)) => a.wrapping_mul(b),
            (URem, Some(a), Some(b @ 1..)) => a % b,
            (And, Some(a), Some(b)) => a & b,
            (Shl, Some(a), Some(b @ ..64)) => a << b,
            (LShr, Some(a), Some(b @ ..64)) => a >> b,
            _ => return self.emit(Op::Binary(op), ty, &[a, b]),
        };
        self.int(ty, folded as i64)
    }

    /// `a op constant`
    pub fn with(&mut self, op: BinaryOp, a: Value, constant: impl Into<i64>) -> Value {
        match constant.into() {
            0 if matches!(op, BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr) => a,
            constant => {
                let constant = self.int(self.type_of(a), constant);
                self.binary(op, a, constant)
            }
        }
    }

    pub fn not(&mut self, a: Value) -> Value {
        self.with(BinaryOp::Xor, a, -1)
    }

    /// `-a` where `condition` holds, and `a` elsewhere.
    pub fn negate_if(&mut self, condition: Value, a: Value) -> Value {
        let zero = self.int(self.type_of(a), 0);
        let negated = self.sub(zero, a);
        self.select(condition, negated, a)
    }

    pub fn compare(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        let ty = self.int_like(self.type_of(a), 1);
        match (predicate, self.small(a), self.small(b)) {
            (IntPredicate::Eq, Some(a), Some(b)) => self.int(ty, (a == b).into()),
            (IntPredicate::Ne, Some(a), Some(b)) => self.int(ty, (a != b).into()),
            (IntPredicate::Ult, _, Some(0)) => self.int(ty, 0),
            (IntPredicate::Ugt, Some(a), Some(b)) => self.int(ty, (a > b).into()),
            _ => self.emit(Op::ICmp(predicate), ty, &[a, b]),
        }
    }

    pub fn compare_with(&mut self, predicate: IntPredicate, a: Value, constant: impl Into<i64>) -> Value {
        let constant = self.int(self.type_of(a), constant.into());
        self.compare(predicate, a, constant)
    }

    pub fn is_negative(&mut self, a: Value) -> Value {
        self.compare_with(IntPredicate::Slt, a, 0)
    }

    pub fn compare_floats(&mut self, predicate: FloatPredicate, a: Value, b: Value) -> Value {
        let ty = self.int_like(self.type_of(a), 1);
        self.emit(Op::FCmp(predicate), ty, &[a, b])
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        match self.small(condition) {
            Some(0) => if_false,
            None if if_true != if_false => {
                self.emit(Op::Select, self.type_of(if_true), &[condition, if_true, if_false])
            }
            _ => if_true,
        }
    }

    pub fn cast(&mut self, op: CastOp, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty { value } else { self.emit(Op::Cast(op), ty, &[value]) }
    }

    /// Truncates or extends an integer to `bits` bits.
    pub fn resize(&mut self, value: Value, bits: u32, is_signed: bool) -> Value {
        let (from, ty) = (self.width(value), self.int_like(self.type_of(value), bits));
        match self.small(value) {
            Some(small) if is_signed => self.int(ty, (small << (64 - from)) as i64 >> (64 - from)),
            Some(small) if bits <= 64 => self.int(ty, small as i64),
            _ if bits < from => self.cast(CastOp::Trunc, value, ty),
            _ => self.cast(if is_signed { CastOp::SExt } else { CastOp::ZExt }, value, ty),
        }
    }

    /// `bits` bits of `value`, from bit `start` on.
    pub fn field(&mut self, value: Value, start: u32, bits: u32) -> Value {
        let shifted = self.with(BinaryOp::LShr, value, start);
        self.resize(shifted, bits, false)
    }

    /// `whole` with `part` added from bit `start` on, where it was zero.
    pub fn deposit(&mut self, whole: Value, part: Value, start: u32) -> Value {
        let part = self.resize(part, self.width(whole), false);
        let part = self.with(BinaryOp::Shl, part, start);
        self.or(whole, part)
    }

    /// A number or a pointer as an integer of the same bits.
    pub fn bits_of(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        let op = if self.types().space(ty).is_some() { CastOp::PtrToInt } else { CastOp::Bitcast };
        let int = self.int_like(ty, self.width(value));
        self.cast(op, value, int)
    }

    /// The reverse of [`Self::bits_of`].
    pub fn bits_as(&mut self, bits: Value, ty: Type) -> Value {
        let op = if self.types().space(ty).is_some() { CastOp::IntToPtr } else { CastOp::Bitcast };
        self.cast(op, bits, ty)
    }

    /// A call of an intrinsic whose result has the type of its first argument.
    pub fn call(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Value {
        self.emit(Op::Intrinsic(intrinsic), self.type_of(arguments[0]), arguments)
    }

    /// A vector of type `ty`, from what `lane` gives for each index.
    pub fn vector(&mut self, ty: Type, mut lane: impl FnMut(&mut Self, u32) -> Value) -> Value {
        let lanes: Values = (0..self.types().lanes(ty).unwrap_or(0)).map(|at| lane(self, at)).collect();
        self.construct(ty, &lanes)
    }

    /// The number of lanes of a vector.
    pub fn length(&self, vector: Value) -> u32 {
        self.program.module.types.lanes(self.type_of(vector)).unwrap_or(1)
    }

    /// A member of a struct, an array or a vector. Anything else is its own only member.
    pub fn member(&mut self, whole: Value, index: u32) -> Value {
        let whole_type = self.type_of(whole);
        let module = &mut self.program.module;
        let Some(ty) = module.types.member(whole_type, index.into()) else { return whole };
        if let Some(constant) =
            whole.as_constant().and_then(|it| module.constants.member(&module.types, it, index.into()))
        {
            return constant.into();
        }
        match whole.as_local() {
            Some(local) if self.body[local].op == Op::Construct => self.body.operands(local)[index as usize],
            _ if module.types.is_aggregate(whole_type) => {
                self.emit(Op::ExtractValue, ty, &[whole, Value::literal(index)])
            }
            _ => {
                let index = self.int(Type::I32, index.into());
                self.emit(Op::ExtractElement, ty, &[whole, index])
            }
        }
    }

    pub fn members(&mut self, whole: Value) -> Values {
        let count = self.program.module.types.member_count(self.type_of(whole)).unwrap_or(1);
        (0..count as u32).map(|index| self.member(whole, index)).collect()
    }

    /// The reverse of [`Self::members`].
    pub fn construct(&mut self, ty: Type, members: &[Value]) -> Value {
        match self.program.module.types[ty] {
            TypeData::Vector { .. } | TypeData::Array { .. } | TypeData::Struct(_) if members.is_empty() => {
                self.program.module.constants.intern(ty, ConstantData::Zero).into()
            }
            TypeData::Vector { .. } | TypeData::Array { .. } | TypeData::Struct(_) => {
                self.emit(Op::Construct, ty, members)
            }
            _ => members[0],
        }
    }

    /// `address` plus `index` elements. Either may be a vector.
    pub fn advance(&mut self, address: Value, element: Type, index: Value) -> Value {
        if self.small(index) == Some(0) && self.program.module.types.lanes(self.type_of(index)).is_none() {
            return address;
        }
        let (base, shape) = (self.type_of(address), self.type_of(index));
        let ty =
            if self.types().lanes(base).is_some() { base } else { self.types().shaped_like(shape, base) };
        self.emit(Op::GetElementPtr(element), ty, &[address, index])
    }

    pub fn advance_bytes(&mut self, address: Value, bytes: u64) -> Value {
        let offset = self.int(self.program.target.size_type(), bytes as i64);
        self.advance(address, Type::I8, offset)
    }

    pub fn load(&mut self, ty: Type, address: Value, access: Access) -> Value {
        self.access(Op::Load(None), ty, &[address], access)
    }

    pub fn store(&mut self, address: Value, value: Value, access: Access) -> Value {
        self.access(Op::Store(None), Type::VOID, &[address, value], access)
    }

    pub fn access(&mut self, op: Op, ty: Type, operands: &[Value], Access { align, flags }: Access) -> Value {
        self.push(Instruction { op, ty, flags, align, origin: self.origin }, operands)
    }

    pub fn start_block(&mut self, block: Block) {
        (self.block, self.block_start) = (block, self.body.next_local());
    }

    /// Ends the block with a branch, and returns it.
    fn branch(&mut self, operands: &[Value]) -> Value {
        self.emit(Op::Branch, Type::VOID, operands);
        self.block.into()
    }

    /// `if condition { then } else { otherwise }`, whose value may be void.
    pub fn conditional(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> Value,
        otherwise: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        match self.small(condition) {
            Some(0) => return otherwise(self),
            Some(_) => return then(self),
            None => {}
        }
        let [first, second, end] = [(); 3].map(|()| self.body.add_block());
        self.branch(&[condition, first.into(), second.into()]);
        self.start_block(first);
        let (if_true, true_edge) = (then(self), self.branch(&[end.into()]));
        self.start_block(second);
        let (if_false, false_edge) = (otherwise(self), self.branch(&[end.into()]));
        self.start_block(end);
        match self.type_of(if_true) {
            Type::VOID => Value::NONE,
            ty => self.emit(Op::Phi, ty, &[if_true, true_edge, if_false, false_edge]),
        }
    }

    /// A loop that runs at least once. `turn` gives the next state, and whether to go round again.
    pub fn repeat<const N: usize>(
        &mut self,
        initial: [Value; N],
        turn: impl FnOnce(&mut Self, [Value; N]) -> ([Value; N], Value),
    ) -> [Value; N] {
        let [head, end] = [(); 2].map(|()| self.body.add_block());
        let entry = self.branch(&[head.into()]);
        self.start_block(head);
        let state =
            initial.map(|value| self.emit(Op::Phi, self.type_of(value), &[value, entry, value, entry]));
        let (next, again) = turn(self, state);
        let latch = self.branch(&[again, head.into(), end.into()]);
        for (phi, next) in state.into_iter().filter_map(Value::as_local).zip(next) {
            self.body.operands_mut(phi)[2..].copy_from_slice(&[next, latch]);
        }
        self.start_block(end);
        next
    }
}

/// How memory is read or written.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub align: Align,
    pub flags: Flags,
}

impl Access {
    /// The same access, a multiple of `bytes` further on.
    pub fn after(self, bytes: u64) -> Self {
        Self { align: self.align.min(Align::of(bytes)), ..self }
    }
}
