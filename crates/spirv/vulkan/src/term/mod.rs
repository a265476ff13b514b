//! Formulas that write code: `x * x + 1` on terms emits a multiplication and an addition.
//!
//! A term is a scalar or a vector, and a Rust number beside it stands for a constant of the same type.
//! Integers have no sign. Where one matters, the plain name is the signed operation.

mod code;
mod control;
mod floats;
mod operators;

use spiracle_grammar::{ExtInstSet, GlslOp, Op};
use spiracle_ssa::evaluate::{Float, Format};
use spiracle_ssa::{Builder, Type, Value};

pub(crate) use code::Code;
pub(crate) use control::{dispatch, repeat};

pub(crate) const WORD: Format = Format::Int(32);
pub(crate) const LONG: Format = Format::Int(64);
pub(crate) const SINGLE: Format = Format::Float(Float::F32);

#[derive(Clone, Copy)]
pub(crate) struct Term<'c> {
    pub code: &'c Code<'c>,
    pub value: Value,
    pub ty: Type,
    pub format: Format,
}

/// A term, or a number that can take a term's type.
pub(crate) trait Like<'c>: Copy {
    fn like(self, other: Term<'c>) -> Term<'c>;
}

impl<'c> Like<'c> for Term<'c> {
    fn like(self, _: Term<'c>) -> Term<'c> {
        self
    }
}

impl<'c> Like<'c> for f64 {
    fn like(self, other: Term<'c>) -> Term<'c> {
        other.with(other.code.borrow_mut().globals.float_constant(other.ty, self).into())
    }
}

impl<'c> Like<'c> for u64 {
    fn like(self, other: Term<'c>) -> Term<'c> {
        other.with(other.code.borrow_mut().globals.splat(other.ty, self).into())
    }
}

impl<'c> Like<'c> for i32 {
    fn like(self, other: Term<'c>) -> Term<'c> {
        if other.is_float() { f64::from(self).like(other) } else { (i64::from(self) as u64).like(other) }
    }
}

impl<'c> Like<'c> for u32 {
    fn like(self, other: Term<'c>) -> Term<'c> {
        if other.is_float() { f64::from(self).like(other) } else { u64::from(self).like(other) }
    }
}

impl<'c> Term<'c> {
    /// There is none for what is neither a scalar nor a vector.
    pub fn of(code: &'c Code<'c>, value: Value) -> Option<Self> {
        let ty = code.type_of(value);
        let format = code.shape(ty)?.format;
        Some(Self { code, value, ty, format })
    }

    /// A scalar constant with these bits.
    pub fn scalar(code: &'c Code<'c>, format: Format, bits: u64) -> Self {
        let builder = &mut *code.borrow_mut();
        let ty = scalar_type(builder, format);
        Self { code, value: builder.globals.splat(ty, bits).into(), ty, format }
    }

    /// Another value of the same type.
    pub fn with(self, value: Value) -> Self {
        Self { value, ..self }
    }

    pub fn constant(self, number: impl Like<'c>) -> Self {
        number.like(self)
    }

    pub fn is_float(self) -> bool {
        matches!(self.format, Format::Float(_))
    }

    pub fn width(self) -> u32 {
        self.format.width()
    }

    /// The integers that are as wide.
    pub fn int_format(self) -> Format {
        Format::Int(self.width() as u8)
    }

    /// The type with as many lanes of `format`.
    fn type_in(self, format: Format) -> Type {
        let builder = &mut *self.code.borrow_mut();
        let scalar = scalar_type(builder, format);
        builder.globals.with_lanes_of(scalar, self.ty)
    }

    /// An operation on this and `others` that gives as many lanes of `format`.
    pub fn apply(self, op: Op, format: Format, others: &[Self]) -> Self {
        let ty = self.type_in(format);
        let mut values = [self.value; 3];
        values[1..].iter_mut().zip(others).for_each(|(value, other)| *value = other.value);
        let value = self.code.apply(op, ty, &values[..=others.len()]);
        Self { code: self.code, value, ty, format }
    }

    /// An operation that keeps the type.
    pub fn binary(self, op: Op, other: impl Like<'c>) -> Self {
        let other = other.like(self);
        self.with(self.code.apply(op, self.ty, &[self.value, other.value]))
    }

    pub fn glsl(self, op: GlslOp, others: &[Self]) -> Self {
        let values: Vec<Value> = [self].iter().chain(others).map(|term| term.value).collect();
        self.with(self.code.extended(ExtInstSet::Glsl, op, self.ty, &values))
    }

    /// On a bool: `then` where it holds. That has the result's type, so it must be a term.
    pub fn pick(self, then: Self, otherwise: impl Like<'c>) -> Self {
        let otherwise = otherwise.like(then);
        then.with(self.code.borrow_mut().select(self.value, then.value, otherwise.value))
    }

    /// This, but `instead` where `condition` holds.
    pub fn unless(self, condition: Self, instead: impl Like<'c>) -> Self {
        condition.pick(instead.like(self), self)
    }

    /// The same bits.
    pub fn cast(self, format: Format) -> Self {
        if self.type_in(format) == self.ty { self } else { self.apply(Op::Bitcast, format, &[]) }
    }

    /// The same number, with integers read as signed.
    pub fn convert(self, format: Format) -> Self {
        self.convert_with(format, [Op::SConvert, Op::ConvertSToF, Op::ConvertFToS])
    }

    pub fn convert_unsigned(self, format: Format) -> Self {
        self.convert_with(format, [Op::UConvert, Op::ConvertUToF, Op::ConvertFToU])
    }

    fn convert_with(self, format: Format, [resize, to_float, to_integer]: [Op; 3]) -> Self {
        let op = match (self.format, format) {
            (from, to) if from == to => return self,
            (Format::Bool, _) => {
                let ty = self.type_in(format);
                return self.pick(Self { ty, format, ..self }.constant(1), 0);
            }
            (Format::Float(_), Format::Float(_)) => Op::FConvert,
            (Format::Float(_), _) => to_integer,
            (_, Format::Float(_)) => to_float,
            _ => resize,
        };
        self.apply(op, format, &[])
    }

    pub fn lanes(self) -> Vec<Self> {
        let builder = &mut *self.code.borrow_mut();
        let (ty, _) = builder.globals.lanes(self.ty);
        builder.split(self.value).into_iter().map(|value| Self { value, ty, ..self }).collect()
    }

    /// The vector of these scalars, of which there is at least one.
    pub fn join(lanes: &[Self]) -> Self {
        let builder = &mut *lanes[0].code.borrow_mut();
        let ty = builder.globals.vector_type(lanes[0].ty, lanes.len() as u32);
        let values: Vec<Value> = lanes.iter().map(|lane| lane.value).collect();
        Self { value: builder.join(ty, &values), ty, ..lanes[0] }
    }

    /// A scalar in each lane that `like` has. A vector stays as it is.
    pub fn spread(self, like: Self) -> Self {
        let count = |term: Self| self.code.lanes(term.ty).1 as usize;
        if count(self) == count(like) { self } else { Self::join(&vec![self; count(like)]) }
    }

    /// The two results of an operation such as `OpUMulExtended`: the low half, and then the high one.
    pub fn extended(self, op: Op, other: Self) -> (Self, Self) {
        let builder = &mut *self.code.borrow_mut();
        let ty = builder.globals.struct_type(&[self.ty; 2]);
        let both = builder.apply(op, ty, &[self.value, other.value]);
        (self.with(builder.extract(self.ty, both, 0)), self.with(builder.extract(self.ty, both, 1)))
    }
}

pub(crate) fn scalar_type(builder: &mut Builder<'_>, format: Format) -> Type {
    match format {
        Format::Bool => builder.globals.bool_type(),
        Format::Int(_) => builder.globals.int_type(format.width()),
        Format::Float(_) => builder.globals.float_type(format.width()),
    }
}
