//! OpenCL's built-in variables, from Vulkan's.

use spiracle_grammar::{BuiltIn, Decoration, Op, StorageClass};
use spiracle_ssa::{Attached, Global, Globals, Instruction, Operand, Value};

use crate::descriptors::shared_variable;
use crate::memory::pointing_to;
use crate::rewrite::{Change, Old, Result};
use crate::term::{Code, LONG, Term, WORD};

/// The constants that describe a launch.
#[derive(Clone, Copy)]
pub(super) struct Launch {
    pub size: [Global; 3],
    pub dimensions: Global,
}

/// The built-in variable among an instruction's operands that must be computed, with its position.
pub(super) fn computed_operand(globals: &Globals, operands: &[Operand]) -> Option<(usize, BuiltIn)> {
    let built_in = |operand: &Operand| {
        let variable = Some(globals.get(operand.as_global()?)).filter(|it| it.op == Op::Variable)?;
        globals.decoration_literal(variable.attached.decorations, Decoration::BuiltIn)
    };
    operands.iter().enumerate().find_map(|(at, operand)| Some((at, built_in(operand)?)))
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

    /// An instruction that uses a built-in variable. Unless it is a load, it gets a copy to point into.
    pub fn expand(&self, old: &Old<'_>) -> Result<Change> {
        let (at, built_in) =
            computed_operand(old.code.borrow().globals, &old.operands).ok_or_else(|| old.malformed())?;
        let variable = old.value(at)?;
        let pointer = old.code.type_of(variable);
        let pointee = old.code.pointee(pointer).ok_or_else(|| old.malformed())?;
        let shape = old.code.shape(pointee).ok_or_else(|| old.malformed())?;
        let value = self.value(old.code, built_in)?.convert_unsigned(shape.format);
        if old.op == Op::Load && value.ty == pointee {
            return Ok(value.into());
        }
        let copy = Value::from(old.code.variable(value.ty));
        old.code.effect(Op::Store, &[copy.into(), value.value.into()]);
        let mut operands = old.operands.clone();
        operands[at] = pointing_to(old.code, copy, pointee).into();
        let builder = &mut *old.code.borrow_mut();
        builder.function.set(
            old.inst,
            Instruction { op: old.op, ty: old.ty, operands: &operands, attached: old.attached },
        );
        Ok(Change::Keep)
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
