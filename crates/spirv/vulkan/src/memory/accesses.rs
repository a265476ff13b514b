//! Loads, stores, atomics and the instructions that need real pointers or handles, in a branch for each
//! variable that they may reach.

use std::sync::Arc;

use spiracle_grammar::{Decoration, GlslOp, MemoryAccess, Op, StorageClass};
use spiracle_ssa::{Instruction, Operand, Type, Value};
use spiracle_support::limits;

use super::carriers::{is_pointer, low_word};
use super::layout::{Layout, Parts};
use super::lower::{Lowering, Target, promised_alignment};
use super::pointers::Pointer;
use super::position::Position;
use super::texels::Texel;
use super::transfer::{Cargo, Inside, Mover, Place, mark_divergent};
use crate::descriptors::{handle_variable, shared_variable};
use crate::rewrite::{Change, Old, Result};
use crate::term::{Term, dispatch};

const MIXED_ATOMICS: &str = "a variable is accessed by atomics of two types, or by one that is not its own";

impl Lowering<'_> {
    fn mover<'a, 'c>(&'a mut self, old: &Old<'c>, flags: MemoryAccess) -> Mover<'a, 'c> {
        Mover { code: old.code, carriers: &mut self.constants.carriers, flags, is_coherent: self.is_coherent }
    }

    fn layout(&mut self, old: &Old<'_>, ty: Option<Type>) -> Result<Arc<Layout>> {
        let layout = self.pointers.layouts.of(old.code.borrow().globals, ty.ok_or_else(|| old.malformed())?);
        if layout.leaves > limits::ACCESSED_SCALARS {
            return Err(format!(
                "one access moves more than the limit of {} scalars",
                limits::ACCESSED_SCALARS
            ));
        }
        Ok(layout)
    }

    /// Calls `act` on each place that `value` may point to. If there is none, the code cannot run.
    fn at_each_place<'c>(
        &mut self,
        old: &Old<'c>,
        value: Value,
        align: u64,
        act: &mut dyn FnMut(&mut Self, Place<'c>) -> Result<Option<Value>>,
    ) -> Result<Option<Value>> {
        let pointer = self.pointer(old, value);
        let address = self.address(old, value)?;
        let targets = self.targets(old.code.borrow().globals, &pointer);
        if targets.is_empty() {
            let globals = &mut *old.code.borrow_mut().globals;
            let ty = old.ty.map(|ty| self.constants.carriers.of_type(globals, ty));
            return Ok(ty.map(|ty| globals.undefined(ty).into()));
        }
        let tags = self.constants.variables.tags;
        let number = |target| if let Target::Object(object) = target { self.number_of(object) } else { 0 };
        let cases: Vec<(Target, u32)> = targets.into_iter().map(|target| (target, number(target))).collect();
        dispatch(
            old.code,
            &cases,
            |&(_, number)| tags.is_into(address, number),
            |&(target, _)| {
                let place = match target {
                    Target::Object(object) => {
                        Place::Inside(self.inside(old, object, &pointer, address, align)?)
                    }
                    Target::Device => Place::Device { address, offset: 0, align },
                };
                act(self, place)
            },
        )
    }

    fn inside<'c>(
        &mut self,
        old: &Old<'c>,
        object: Value,
        pointer: &Pointer,
        address: Term<'c>,
        align: u64,
    ) -> Result<Inside<'c>> {
        let tags = self.constants.variables.tags;
        let object = self.objects.get(&object).cloned().ok_or_else(|| old.malformed())?;
        let mut terms: Vec<_> =
            pointer.sum.terms.iter().map(|&(index, stride)| (low_word(old.code, index), stride)).collect();
        if let Some(base) = pointer.base {
            terms.push((tags.offset(self.address(old, base)?), 1));
        }
        let position = Position {
            code: old.code,
            constant: pointer.sum.constant,
            terms,
            grid: pointer.grid.aligned(align),
        };
        let mut inside = Inside {
            path: vec![object.variable],
            class: object.class,
            layout: object.layout,
            position,
            is_divergent: false,
        };
        if object.is_descriptor_array {
            let index = pointer
                .descriptor
                .map_or_else(|| tags.descriptor(address), |index| low_word(old.code, index));
            inside.is_divergent = self.has_divergent_indices && matches!(index.value, Value::Local(_));
            inside.path.push(index.value);
        }
        let layout = Arc::clone(&inside.layout);
        if let (Some(index), Parts::Members(members)) = (pointer.member, &layout.parts)
            && let Some((start, member)) = members.get(index as usize)
        {
            inside.enter_member(index, *start, member);
        }
        Ok(inside)
    }

    pub fn load_or_store(&mut self, old: &Old<'_>) -> Result<Option<Value>> {
        let stored = (old.op == Op::Store).then(|| old.value(1)).transpose()?;
        let ty = stored.map_or(old.ty, |value| self.old_type(old.code.borrow().globals, value));
        let layout = self.layout(old, ty)?;
        let stored = stored.map(|value| self.carried(old, value)).transpose()?;
        let flags_at = 1 + usize::from(stored.is_some());
        let kept = MemoryAccess::Volatile.0 | MemoryAccess::Nontemporal.0;
        let flags = MemoryAccess(old.literal::<u32>(flags_at).unwrap_or(0) & kept);
        let align = promised_alignment(&old.operands, flags_at).unwrap_or(layout.align);
        self.at_each_place(old, old.value(0)?, align, &mut |this, place| {
            if let Place::Inside(inside) = &place
                && let Some(texel) = this.texel(old, inside)
            {
                let layouts = &mut this.pointers.layouts;
                let mut mover = Mover {
                    code: old.code,
                    carriers: &mut this.constants.carriers,
                    flags,
                    is_coherent: false,
                };
                return texel.transfer(&mut mover, layouts, &layout, stored);
            }
            this.mover(old, flags).transfer(place, Cargo::Typed(&layout), stored)
        })
    }

    fn texel<'c>(&mut self, old: &Old<'c>, inside: &Inside<'c>) -> Option<Texel<'c>> {
        let is_image = inside.class == StorageClass::UniformConstant
            && old.code.borrow().globals.get(inside.layout.ty).op == Op::TypeImage;
        is_image.then(|| {
            Texel::new(self.mover(old, MemoryAccess::None).pointer_to(inside, inside.layout.ty), inside)
        })
    }

    pub fn atomic<'c>(&mut self, old: &Old<'c>) -> Result<Option<Value>> {
        let ty = old.ty.or_else(|| self.old_type(old.code.borrow().globals, old.value(3).ok()?));
        let layout = self.layout(old, ty)?;
        let values = (1..old.operands.len()).map(|at| self.carried(old, old.value(at)?));
        let values: Vec<Value> = values.collect::<Result<_>>()?;
        let ty = self.constants.carriers.of_type(old.code.borrow_mut().globals, layout.ty);
        let on = |pointer: Value| {
            let operands: Vec<Operand> = [pointer].iter().chain(&values).map(|&value| value.into()).collect();
            let result = old.code.borrow_mut().push(old.op, old.ty.map(|_| ty), &operands);
            Ok(old.ty.map(|_| result.into()))
        };
        let cargo = Cargo::Typed(&layout);
        self.at_each_place(old, old.value(0)?, layout.align, &mut |this, place| match place {
            Place::Device { address, .. } => {
                on(this.mover(old, MemoryAccess::None).device_pointer(address, ty))
            }
            Place::Inside(inside)
                if matches!(inside.class, StorageClass::Function | StorageClass::Private) =>
            {
                alone(&mut this.mover(old, MemoryAccess::None), old, &Place::Inside(inside), cargo, &values)
            }
            Place::Inside(inside) => {
                if let Some(texel) = this.texel(old, &inside) {
                    return on(texel.pointer());
                }
                let inside = this.seen_as(old, inside, ty);
                let mut act = |mover: &mut Mover<'_, 'c>, inside| {
                    if !mover.is_exact(&inside, cargo) {
                        return Err(MIXED_ATOMICS.to_owned());
                    }
                    on(mover.pointer(&inside))
                };
                this.mover(old, MemoryAccess::None).narrowing(inside, cargo, old.ty.is_some(), &mut act)
            }
        })
    }

    /// A buffer that may be aliased, through a second variable at its binding that is an array of `element`.
    fn seen_as<'c>(&mut self, old: &Old<'c>, inside: Inside<'c>, element: Type) -> Inside<'c> {
        let globals = &mut *old.code.borrow_mut().globals;
        let [Value::Global(variable)] = inside.path[..] else { return inside };
        let attached = globals.get(variable).attached;
        let is_aliased = globals.has_decoration(attached.decorations, Decoration::Aliased);
        if !is_aliased || inside.layout.first_leaf().ty == element {
            return inside;
        }
        let stride = self.pointers.layouts.of(globals, element).size as u32;
        let array = globals.array_type(element, None, Some(stride));
        let block = globals.laid_out_struct_type(&[(array, 0)], true);
        let view = shared_variable(globals, inside.class, block, attached);
        Inside { path: vec![view.into()], layout: self.pointers.layouts.of(globals, block), ..inside }
    }

    /// A call of what another module defines, or a return to one.
    pub fn call(&mut self, old: &Old<'_>) -> Result<Change> {
        let is_pointer_type = |ty| is_pointer(old.code.borrow().globals, ty);
        let type_of = |operand: &Operand| self.old_type(old.code.borrow().globals, operand.as_value()?);
        let skipped = usize::from(old.op == Op::FunctionCall);
        if !old.operands[skipped..].iter().filter_map(type_of).any(is_pointer_type) {
            for at in skipped..old.operands.len() {
                let carried = self.carried(old, old.value(at)?)?;
                old.code.borrow_mut().function.operands_mut(old.inst)[at] = carried.into();
            }
            return Ok(Change::Keep);
        }
        if old.op == Op::ReturnValue || old.ty.is_some_and(is_pointer_type) {
            return Err(
                "on Vulkan, a function that is linked to cannot return a pointer or a resource".to_owned()
            );
        }
        Ok(self.with_real_operands(old)?.into())
    }

    pub fn with_real_operands(&mut self, old: &Old<'_>) -> Result<Option<Value>> {
        let combined = old.operands.first().and_then(|first| first.as_inst()).and_then(|first| {
            let builder = old.code.borrow();
            let Instruction { op, ty, .. } = builder.function.get(first);
            (op == Op::SampledImage).then_some((ty?, *self.sampled_images.get(&first)?))
        });
        let operands = match combined {
            Some((_, parts)) => [&parts, &old.operands[1..]].concat(),
            None => old.operands.clone(),
        };
        let first = usize::from(old.op == Op::FunctionCall);
        self.realize(old, operands, first, &|operands| match combined {
            Some((ty, _)) => {
                let both = old.code.emit(Op::SampledImage, ty, &operands[..2]);
                old.again(old.op, &[&[both.into()], &operands[2..]].concat())
            }
            None => old.again(old.op, operands),
        })
    }

    /// Makes the operands from `first` on real, and then lets `finish` use them.
    fn realize<'c>(
        &mut self,
        old: &Old<'c>,
        operands: Vec<Operand>,
        first: usize,
        finish: &dyn Fn(&[Operand]) -> Option<Value>,
    ) -> Result<Option<Value>> {
        let pointer_at = |at: usize| {
            let globals = &*old.code.borrow().globals;
            let value = operands[at].as_value()?;
            self.old_type(globals, value).filter(|&ty| is_pointer(globals, ty)).map(|ty| (at, value, ty))
        };
        let Some((at, value, ty)) = (first..operands.len()).find_map(pointer_at) else {
            return Ok(finish(&operands));
        };
        self.at_each_place(old, value, 1, &mut |this, place| {
            let Place::Inside(inside) = place else { return Err(old.malformed()) };
            let mut operands = operands.clone();
            operands[at] = this.real(old, inside, ty)?.into();
            this.realize(old, operands, at + 1, finish)
        })
    }

    /// A whole variable as a `ty`, or the handle in it.
    fn real<'c>(&mut self, old: &Old<'c>, mut inside: Inside<'c>, ty: Type) -> Result<Value> {
        let variable = inside.path[0];
        let own = old.code.type_of(variable);
        if own == ty && inside.position.known() == Some(0) {
            return Ok(variable);
        }
        if old.op == Op::ArrayLength {
            return Ok(self.mover(old, MemoryAccess::None).pointer(&inside));
        }
        if old.code.pointee(ty).is_some() {
            return Err("on Vulkan, a function that is linked to can only be passed a whole variable of the type that it takes".to_owned());
        }
        if let (Value::Global(variable), true) = (variable, inside.layout.ty != ty) {
            // A second variable at the same binding sees the image with another type of texel.
            let globals = &mut *old.code.borrow_mut().globals;
            let attached = globals.get(variable).attached;
            inside.path[0] = handle_variable(globals, ty, attached).into();
        }
        let pointer = self.mover(old, MemoryAccess::None).pointer_to(&inside, ty);
        let builder = &mut *old.code.borrow_mut();
        let handle = builder.apply(Op::Load, ty, &[pointer]);
        if inside.is_divergent {
            mark_divergent(builder, handle);
        }
        Ok(handle)
    }
}

/// An atomic on memory that no other invocation sees. `values` follow its pointer.
fn alone<'c>(
    mover: &mut Mover<'_, 'c>,
    old: &Old<'c>,
    place: &Place<'c>,
    cargo: Cargo<'_>,
    values: &[Value],
) -> Result<Option<Value>> {
    let term = |value: Option<Value>| Term::of(old.code, value?);
    let before = term(mover.transfer(place.clone(), cargo, None)?).ok_or_else(|| old.malformed())?;
    let given = term(values.last().copied()).ok_or_else(|| old.malformed())?;
    let after = match old.op {
        Op::AtomicLoad => return Ok(Some(before.value)),
        Op::AtomicStore | Op::AtomicExchange => given,
        Op::AtomicCompareExchange => {
            before.unless(before.equals(given), term(values.get(3).copied()).ok_or_else(|| old.malformed())?)
        }
        Op::AtomicIIncrement => before + 1,
        Op::AtomicIDecrement => before - 1,
        Op::AtomicIAdd | Op::AtomicFAddEXT => before + given,
        Op::AtomicISub => before - given,
        Op::AtomicAnd => before & given,
        Op::AtomicOr => before | given,
        Op::AtomicXor => before ^ given,
        Op::AtomicSMin | Op::AtomicFMinEXT => before.min(given),
        Op::AtomicSMax | Op::AtomicFMaxEXT => before.max(given),
        Op::AtomicUMin => before.min_unsigned(given),
        Op::AtomicUMax => before.glsl(GlslOp::UMax, &[given]),
        op => return Err(format!("Vulkan has no {op}")),
    };
    mover.transfer(place.clone(), cargo, Some(after.value))?;
    Ok(old.ty.map(|_| before.value))
}
