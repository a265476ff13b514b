//! Loads and stores of any type at any position of a variable, or at a device address.
//!
//! A [`Place`] is narrowed to the smallest part that holds all that is wanted. If that is not the wanted
//! type itself, the wanted value is taken apart: into members, then scalars, then halves of those.

use std::sync::Arc;

use spiracle_grammar::{Decoration, MemoryAccess, Op, Scope, StorageClass};
use spiracle_ssa::{Builder, Operand, Type, Value};

use super::bits::{from_bits, from_halves, halves, mask, reinterpret, to_bits};
use super::carriers::{Carriers, plus};
use super::layout::{Layout, Parts};
use super::position::Position;
use crate::Source;
use crate::rewrite::Result;
use crate::term::{Code, LONG, Term, WORD, dispatch};

/// A position in one part of a variable.
#[derive(Clone)]
pub(super) struct Inside<'c> {
    /// The variable, and the indices that lead to the part.
    pub path: Vec<Value>,
    pub class: StorageClass,
    pub layout: Arc<Layout>,
    pub position: Position<'c>,
    /// Whether invocations may have chosen different descriptors.
    pub is_divergent: bool,
}

#[derive(Clone)]
pub(super) enum Place<'c> {
    Inside(Inside<'c>),
    Device { address: Term<'c>, offset: u64, align: u64 },
}

impl<'c> Inside<'c> {
    pub fn enter(&mut self, index: Value, part: &Arc<Layout>, position: Position<'c>) {
        self.path.push(index);
        self.layout = Arc::clone(part);
        self.position = position;
    }

    pub fn enter_member(&mut self, index: u32, start: u64, part: &Arc<Layout>) {
        let index = Term::scalar(self.position.code, WORD, index.into());
        self.enter(index.value, part, self.position.plus(-(start as i64)));
    }

    /// Goes into the part that holds all of `extent` bytes, if one is sure to.
    fn step(&mut self, extent: u64) -> bool {
        let layout = Arc::clone(&self.layout);
        match (self.position.known(), &layout.parts) {
            (Some(offset), _) => {
                let part = u64::try_from(offset).ok().and_then(|offset| layout.part_around(offset, extent));
                part.map(|(index, start, part)| self.enter_member(index, start, part)).is_some()
            }
            (None, Parts::Elements { element, stride, .. })
                if *stride > 0 && self.position.grid.stays_within(*stride, extent) =>
            {
                let (index, inner) = self.position.divide(*stride);
                self.enter(index.value, element, inner);
                true
            }
            _ => false,
        }
    }

    /// The members that `extent` bytes at an unknown position may be in, unless they may lie across the end of one.
    fn candidates(&self, extent: u64) -> Option<Vec<(u32, u64, Arc<Layout>)>> {
        let (Parts::Members(members), None) = (&self.layout.parts, self.position.known()) else {
            return None;
        };
        let grid = self.position.grid;
        let mut candidates = Vec::new();
        for (index, (start, member)) in (0..).zip(members) {
            let from_start = grid.plus(-(*start as i64));
            let is_crossed = |edge: u64| !grid.plus(-(edge as i64)).stays_within(grid.step, extent);
            if is_crossed(*start) || member.extent != u64::MAX && is_crossed(start + member.extent) {
                return None;
            }
            if (from_start.rest as u64) < member.extent {
                candidates.push((index, *start, Arc::clone(member)));
            }
        }
        // The member that the constant part is in is nearly always the one.
        candidates.sort_by_key(|(_, start, member)| {
            (self.position.constant as u64).wrapping_sub(*start) >= member.extent
        });
        Some(candidates)
    }

    fn is_shared(&self) -> bool {
        matches!(self.class, StorageClass::Workgroup | StorageClass::StorageBuffer)
    }
}

impl Place<'_> {
    fn plus(&self, bytes: u64) -> Self {
        match self {
            Self::Inside(inside) => {
                Self::Inside(Inside { position: inside.position.plus(bytes as i64), ..inside.clone() })
            }
            &Self::Device { address, offset, align } => {
                Self::Device { address, offset: offset + bytes, align }
            }
        }
    }
}

/// What is moved: a value of a type, or some bytes of a scalar as [bits](super::bits).
#[derive(Clone, Copy)]
pub(super) enum Cargo<'a> {
    Typed(&'a Layout),
    Bytes(u64),
}

impl Cargo<'_> {
    fn extent(self) -> u64 {
        match self {
            Self::Typed(layout) => layout.extent,
            Self::Bytes(size) => size,
        }
    }
}

pub(super) struct Mover<'a, 'c> {
    pub code: &'c Code<'c>,
    pub carriers: &'a mut Carriers,
    /// The bits of the access that still apply, such as `Volatile`.
    pub flags: MemoryAccess,
    /// Whether other invocations must see device memory change.
    pub is_coherent: bool,
}

impl<'c> Mover<'_, 'c> {
    fn carrier(&mut self, ty: Type) -> Type {
        self.carriers.of_type(self.code.borrow_mut().globals, ty)
    }

    /// Stores `stored`, or with none loads.
    pub fn transfer(
        &mut self,
        place: Place<'c>,
        cargo: Cargo<'_>,
        stored: Option<Value>,
    ) -> Result<Option<Value>> {
        match place {
            Place::Inside(inside) => self.narrowing(inside, cargo, stored.is_none(), &mut |mover, inside| {
                mover.at_part(inside, cargo, stored)
            }),
            Place::Device { address, offset, align } => {
                let align = if offset == 0 { align } else { align.min(1 << offset.trailing_zeros()) };
                let ty = match cargo {
                    Cargo::Typed(layout)
                        if (layout.is_leaf() || layout.is_vector())
                            && !layout.has_wide_vector
                            && align >= layout.align =>
                    {
                        self.carrier(layout.ty)
                    }
                    Cargo::Bytes(size) if size <= align.min(4) => self.code.int_type(8 * size as u32),
                    _ => return self.in_pieces(&place, cargo, stored),
                };
                let pointer = self.device_pointer(plus(address, offset as i64), ty);
                self.whole(pointer, ty, Some(align), cargo, stored)
            }
        }
    }

    /// Calls `act` on the smallest part that holds the cargo, in a branch for each that it may be.
    pub fn narrowing(
        &mut self,
        mut inside: Inside<'c>,
        cargo: Cargo<'_>,
        has_result: bool,
        act: &mut dyn FnMut(&mut Self, Inside<'c>) -> Result<Option<Value>>,
    ) -> Result<Option<Value>> {
        loop {
            inside.position = inside.position.below(inside.layout.size);
            if self.is_exact(&inside, cargo) || !inside.step(cargo.extent()) {
                break;
            }
        }
        let Some(candidates) = inside.candidates(cargo.extent()) else { return act(self, inside) };
        if candidates.is_empty() {
            return Ok(has_result.then(|| self.nothing(cargo)));
        }
        let total = (candidates.len() > 1).then(|| inside.position.total());
        let is_in = |(_, start, member): &(u32, u64, Arc<Layout>)| {
            let total = total.unwrap_or_else(|| inside.position.total());
            plus(total, -(*start as i64)).less_unsigned(member.extent.min(u32::MAX.into()))
        };
        dispatch(self.code, &candidates, is_in, |(index, start, member)| {
            let mut inside = inside.clone();
            inside.enter_member(*index, *start, member);
            self.narrowing(inside, cargo, has_result, act)
        })
    }

    pub fn is_exact(&mut self, inside: &Inside<'c>, cargo: Cargo<'_>) -> bool {
        inside.position.known() == Some(0)
            && matches!(cargo, Cargo::Typed(wanted) if wanted.ty == inside.layout.ty || self.carrier(wanted.ty) == self.carrier(inside.layout.ty))
    }

    /// What a load gives where there is nothing: in padding, or outside the variable.
    pub fn nothing(&mut self, cargo: Cargo<'_>) -> Value {
        let ty = match cargo {
            Cargo::Typed(layout) => self.carrier(layout.ty),
            Cargo::Bytes(size) => {
                let globals = &mut *self.code.borrow_mut().globals;
                let word = globals.int_type(32);
                globals.vector_type(word, size.div_ceil(4) as u32)
            }
        };
        self.code.borrow_mut().globals.null(ty).into()
    }

    fn at_part(
        &mut self,
        inside: Inside<'c>,
        cargo: Cargo<'_>,
        stored: Option<Value>,
    ) -> Result<Option<Value>> {
        let part = Arc::clone(&inside.layout);
        let is_scalar = !matches!(cargo, Cargo::Typed(wanted) if !wanted.is_leaf());
        let is_as_large =
            part.is_leaf() && is_scalar && part.size == cargo.extent() && inside.position.known() == Some(0);
        if is_as_large || self.is_exact(&inside, cargo) {
            let ty = self.carrier(part.ty);
            let pointer = self.pointer(&inside);
            return self.whole(pointer, ty, None, cargo, stored);
        }
        if let Cargo::Bytes(size) = cargo {
            let is_outside = inside.position.known().is_some_and(|offset| offset as u64 >= part.size);
            if part.is_leaf()
                && !is_outside
                && size <= 4
                && inside.position.grid.stays_within(part.size.min(4), size)
            {
                return self.within_scalar(&inside, size, stored);
            }
            if size == 1 {
                return Ok(stored.is_none().then(|| self.nothing(cargo)));
            }
        }
        self.in_pieces(&Place::Inside(inside), cargo, stored)
    }

    /// One load or store of a `ty`, which has the size of the cargo.
    fn whole(
        &mut self,
        pointer: Value,
        ty: Type,
        align: Option<u64>,
        cargo: Cargo<'_>,
        stored: Option<Value>,
    ) -> Result<Option<Value>> {
        let mut operands = vec![Operand::from(pointer)];
        if let Some(value) = stored {
            operands.push(Operand::from(match (cargo, Term::of(self.code, value)) {
                (Cargo::Bytes(size), Some(bits)) => from_bits(bits, ty, size)?,
                _ => reinterpret(self.code, value, ty),
            }));
        }
        let flags = if align.is_some() { self.flags | MemoryAccess::Aligned } else { self.flags };
        operands.extend((flags.0 != 0).then_some(Operand::literal(flags)));
        operands.extend(align.map(|align| Operand::Literal(align as u32)));
        if stored.is_some() {
            self.code.effect(Op::Store, &operands);
            return Ok(None);
        }
        let value = self.code.emit(Op::Load, ty, &operands);
        Ok(Some(match cargo {
            Cargo::Typed(wanted) => reinterpret(self.code, value, self.carrier(wanted.ty)),
            Cargo::Bytes(size) => to_bits(self.code, value, size)?.value,
        }))
    }

    fn in_pieces(
        &mut self,
        place: &Place<'c>,
        cargo: Cargo<'_>,
        stored: Option<Value>,
    ) -> Result<Option<Value>> {
        let code = self.code;
        let term = |value: Option<Value>| value.and_then(|value| Term::of(code, value));
        match cargo {
            Cargo::Bytes(size) => {
                let stored = term(stored).map(|bits| halves(bits, size));
                let mut half = |at: usize| {
                    self.transfer(
                        place.plus(at as u64 * size / 2),
                        Cargo::Bytes(size / 2),
                        stored.map(|it| it[at].value),
                    )
                };
                let loaded = term(half(0)?).zip(term(half(1)?));
                Ok(loaded.map(|(low, high)| from_halves([low, high], size).value))
            }
            Cargo::Typed(wanted) if wanted.is_leaf() => {
                let stored = stored.map(|value| to_bits(code, value, wanted.size)).transpose()?;
                let loaded =
                    self.transfer(place.clone(), Cargo::Bytes(wanted.size), stored.map(|bits| bits.value))?;
                term(loaded).map(|bits| from_bits(bits, self.carrier(wanted.ty), wanted.size)).transpose()
            }
            Cargo::Typed(wanted) => {
                let mut loaded = Vec::new();
                for (index, (offset, part)) in (0..).zip(wanted.each_part()) {
                    let ty = self.carrier(part.ty);
                    let stored = stored.map(|whole| code.extract(ty, whole, index));
                    loaded.extend(self.transfer(place.plus(offset), Cargo::Typed(part), stored)?);
                }
                let ty = self.carrier(wanted.ty);
                Ok(stored.is_none().then(|| code.apply(Op::CompositeConstruct, ty, &loaded)))
            }
        }
    }

    /// Some bytes of a larger scalar, all in one of its words.
    fn within_scalar(
        &mut self,
        inside: &Inside<'c>,
        size: u64,
        stored: Option<Value>,
    ) -> Result<Option<Value>> {
        let code = self.code;
        let ty = self.carrier(inside.layout.ty);
        let pointer = self.pointer(inside);
        let offset = inside.position.total();
        let shift_within = |bytes: u32| match inside.position.known() {
            Some(known) => offset.constant(known as u32 % bytes * 8),
            None => (offset & (bytes - 1)) << 3,
        };
        // A shader has no way for two invocations to share a scalar of another type.
        let may_race = inside.is_shared() && (ty == offset.ty || self.carriers.source == Source::Kernel);
        if let Some(bits) = stored.filter(|_| may_race) {
            let shift = shift_within(inside.layout.size as u32);
            return store_atomically(inside, pointer, offset.with(bits), size, shift).map(|()| None);
        }
        let shift = shift_within(4);
        let scalar = Cargo::Bytes(inside.layout.size);
        let old = self
            .whole(pointer, ty, None, scalar, None)?
            .and_then(|bits| Term::of(code, bits))
            .unwrap_or(offset);
        let words = old.lanes();
        let is_upper = || offset.greater(3);
        let word = words.get(1).map_or(words[0], |&upper| is_upper().pick(upper, words[0]));
        let Some(bits) = stored else { return Ok(Some(((word >> shift) & mask(size)).value)) };
        let new = (word & !(shift.constant(mask(size)) << shift)) | (offset.with(bits) << shift);
        let new = words.get(1).map_or(new, |&upper| {
            Term::join(&[words[0].unless(!is_upper(), new), upper.unless(is_upper(), new)])
        });
        self.whole(pointer, ty, None, scalar, Some(new.value))
    }

    /// A logical pointer to the part.
    pub fn pointer(&mut self, inside: &Inside<'c>) -> Value {
        let pointee = self.carrier(inside.layout.ty);
        self.pointer_to(inside, pointee)
    }

    pub fn pointer_to(&mut self, inside: &Inside<'c>, pointee: Type) -> Value {
        if let [variable] = inside.path[..] {
            return variable;
        }
        let builder = &mut *self.code.borrow_mut();
        let ty = builder.globals.pointer_type(inside.class, pointee);
        let pointer = builder.apply(Op::AccessChain, ty, &inside.path);
        if inside.is_divergent {
            mark_divergent(builder, pointer);
        }
        pointer
    }

    pub fn device_pointer(&mut self, address: Term<'c>, pointee: Type) -> Value {
        let builder = &mut *self.code.borrow_mut();
        let ty = builder.globals.pointer_type(StorageClass::PhysicalStorageBuffer, pointee);
        if !self.is_coherent {
            return builder.apply(Op::ConvertUToPtr, ty, &[address.value]);
        }
        // Only a member of a block can be said to be coherent.
        let block = builder.globals.laid_out_struct_type(&[(pointee, 0)], true);
        let decorations = builder.globals.get(block).attached.decorations;
        let decorations = builder.globals.with_member_decoration(decorations, 0, Decoration::Coherent, &[]);
        let block = builder.globals.decorated_type(Op::TypeStruct, &[pointee.into()], decorations);
        let block_pointer = builder.globals.pointer_type(StorageClass::PhysicalStorageBuffer, block);
        let block = builder.apply(Op::ConvertUToPtr, block_pointer, &[address.value]);
        let first = builder.globals.word_constant(0u32);
        builder.apply(Op::AccessChain, ty, &[block, first.into()])
    }
}

/// Clears and sets `size` bytes of a scalar, while other invocations may be storing to the bytes beside them.
fn store_atomically<'c>(
    inside: &Inside<'c>,
    pointer: Value,
    bits: Term<'c>,
    size: u64,
    shift: Term<'c>,
) -> Result<()> {
    let code = bits.code;
    let Some(format @ (WORD | LONG)) = code.shape(inside.layout.ty).map(|shape| shape.format) else {
        return Err(
            "on Vulkan, local memory with atomics on floats cannot also be stored to in smaller pieces"
                .to_owned(),
        );
    };
    let scope = if inside.class == StorageClass::Workgroup { Scope::Workgroup } else { Scope::Device };
    let [scope, relaxed] = [scope.0, 0].map(|word| shift.constant(word).value);
    let bits = bits.convert_unsigned(format);
    for (op, operand) in
        [(Op::AtomicAnd, !(bits.constant(mask(size)) << shift)), (Op::AtomicOr, bits << shift)]
    {
        code.apply(op, bits.ty, &[pointer, scope, relaxed, operand.value]);
    }
    Ok(())
}

pub(super) fn mark_divergent(builder: &mut Builder<'_>, value: Value) {
    if let Value::Local(inst) = value {
        builder.function.attached_mut(inst).decorations =
            builder.globals.decorations(&[(Decoration::NonUniform, &[])]);
    }
}
