//! OpenCL's built-in variables, from Vulkan's.

use spiracle_grammar::{BuiltIn, Decoration, Op, StorageClass};
use spiracle_ssa::{Attached, Function, Global, Globals, Inst, Operand, Value};
use spiracle_support::HashMap;

use crate::descriptors::shared_variable;
use crate::rewrite::{Change, Old, Result, at_entry};
use crate::term::{Code, LONG, Term, WORD};

/// The constants that describe a launch.
#[derive(Clone, Copy)]
pub(super) struct Launch {
    pub size: [Global; 3],
    pub dimensions: Global,
}

fn built_in_of(globals: &Globals, operand: Operand) -> Option<BuiltIn> {
    let variable = Some(globals.get(operand.as_global()?)).filter(|it| it.op == Op::Variable)?;
    globals.decoration_literal(variable.attached.decorations, Decoration::BuiltIn)
}

/// The built-in that an instruction loads.
pub(super) fn loaded_built_in(globals: &Globals, op: Op, operands: &[Operand]) -> Option<BuiltIn> {
    built_in_of(globals, *operands.first().filter(|_| op == Op::Load)?)
}

/// A built-in is computed where it is loaded, so whatever else uses its variable gets a copy to point into.
pub(super) fn copy_built_ins(globals: &mut Globals, function: &mut Function) {
    let mut uses = Vec::new();
    for user in function.insts().filter(|&user| !matches!(function.get(user).op, Op::Load | Op::Variable)) {
        for (at, &operand) in function.get(user).operands.iter().enumerate() {
            if built_in_of(globals, operand).is_some() {
                uses.extend(operand.as_value().map(|variable| (user, at, variable)));
            }
        }
    }
    if uses.is_empty() {
        return;
    }
    at_entry(globals, function, Attached::default(), |code| {
        let mut copies: HashMap<Value, Inst> = HashMap::default();
        for (user, at, variable) in uses {
            let Some(ty) = code.pointee(code.type_of(variable)) else { continue };
            let builder = &mut *code.borrow_mut();
            let copy = *copies.entry(variable).or_insert_with(|| {
                builder.attached = builder.function.get(user).attached.place();
                let copy = builder.variable(ty);
                let value = builder.apply(Op::Load, ty, &[variable]);
                builder.effect(Op::Store, &[copy.into(), value.into()]);
                copy
            });
            builder.function.operands_mut(user)[at] = copy.into();
        }
    });
}

/// One of Vulkan's own, which has this many words.
pub(super) fn input<'c>(code: &'c Code<'c>, built_in: BuiltIn, lanes: u32) -> Term<'c> {
    let builder = &mut *code.borrow_mut();
    let word = builder.globals.int_type(32);
    let ty = builder.globals.vector_type(word, lanes);
    let decorations = builder.globals.decorations(&[(Decoration::BuiltIn, &[built_in.0])]);
    let variable = shared_variable(
        builder.globals,
        StorageClass::Input,
        ty,
        Attached { decorations, ..Attached::default() },
    );
    Term { code, value: builder.apply(Op::Load, ty, &[variable.into()]), ty, format: WORD }
}

impl Launch {
    fn sizes<'c>(&self, code: &'c Code<'c>) -> [Term<'c>; 3] {
        self.size.map(|size| Term::scalar(code, WORD, 0).with(size.into()))
    }

    /// How many invocations a work-group has.
    pub fn total<'c>(&self, code: &'c Code<'c>) -> Term<'c> {
        let [x, y, z] = self.sizes(code);
        x * y * z
    }

    /// The number of an invocation, from its one to three coordinates in the work-group.
    pub fn linear<'c>(&self, coordinates: Term<'c>) -> Term<'c> {
        linear(&coordinates.convert_unsigned(WORD).lanes(), &self.sizes(coordinates.code))
    }

    fn value<'c>(&self, code: &'c Code<'c>, built_in: BuiltIn) -> Result<Term<'c>> {
        use BuiltIn as B;
        let size = || Term::join(&self.sizes(code));
        let global_size = || input(code, B::NumWorkgroups, 3) * size();
        Ok(match built_in {
            B::GlobalInvocationId | B::LocalInvocationId | B::WorkgroupId | B::NumWorkgroups => {
                input(code, built_in, 3)
            }
            B::LocalInvocationIndex | B::SubgroupId | B::SubgroupLocalInvocationId | B::NumSubgroups => {
                input(code, built_in, 1)
            }
            B::SubgroupEqMask
            | B::SubgroupGeMask
            | B::SubgroupGtMask
            | B::SubgroupLeMask
            | B::SubgroupLtMask => input(code, built_in, 4),
            B::WorkgroupSize | B::EnqueuedWorkgroupSize => size(),
            B::GlobalSize => global_size(),
            B::GlobalOffset => size().constant(0),
            B::GlobalLinearId => {
                let [id, size] = [input(code, B::GlobalInvocationId, 3), global_size()]
                    .map(|it| it.convert_unsigned(LONG).lanes());
                linear(&id, &size)
            }
            B::WorkDim => Term::scalar(code, WORD, 0).with(self.dimensions.into()),
            B::NumEnqueuedSubgroups => input(code, B::NumSubgroups, 1),
            B::SubgroupMaxSize => input(code, B::SubgroupSize, 1).min_unsigned(self.total(code)),
            // OpenCL counts only the invocations that the last sub-group has.
            B::SubgroupSize => {
                let full = input(code, B::SubgroupSize, 1);
                full.min_unsigned(self.total(code) - input(code, B::SubgroupId, 1) * full)
            }
            _ => return Err(format!("a kernel for Vulkan has no built-in {built_in}")),
        })
    }

    /// The variable may be declared with wider lanes, or with fewer.
    pub fn load(&self, old: &Old<'_>, built_in: BuiltIn) -> Result<Change> {
        let shape = old.code.shape(old.result_type()?).ok_or_else(|| old.malformed())?;
        let value = self.value(old.code, built_in)?.convert_unsigned(shape.format);
        if old.code.lanes(value.ty).1 as usize == shape.count {
            return Ok(value.into());
        }
        let too_many = || format!("the built-in {built_in} has fewer than {} lanes", shape.count);
        Ok(Term::join(value.lanes().get(..shape.count).ok_or_else(too_many)?).into())
    }
}

fn linear<'c>(coordinates: &[Term<'c>], sizes: &[Term<'c>]) -> Term<'c> {
    let last = coordinates[coordinates.len() - 1];
    coordinates
        .iter()
        .zip(sizes)
        .rev()
        .skip(1)
        .fold(last, |inner, (&coordinate, &size)| inner * size + coordinate)
}
