//! The instruction that a rule is looking at.

use spiracle_binary::{Id, Instruction};
use spiracle_grammar::{Capability, Enumerant, Op, Quantifier, is_extended};
use spiracle_model::want::Want;
use spiracle_model::{Function, Stages, Ty};

use crate::Context;
use crate::fault::{Amend, Check, Fault, Nature, any_of};

/// An instruction that is well formed and whose ids are defined. Operands are counted in words
/// from the first after the result.
#[derive(Clone, Copy)]
pub struct Inst<'c> {
    pub cx: &'c Context<'c>,
    pub raw: Instruction<'c>,
    pub op: Op,
    pub inputs: &'c [u32],
    /// The result type.
    pub ty: Ty<'c>,
    pub function: Option<&'c Function>,
}

impl<'c> Inst<'c> {
    #[inline]
    pub fn new(cx: &'c Context<'c>, raw: Instruction<'c>, function: Option<&'c Function>) -> Self {
        let ty = cx.ty(raw.result_type().unwrap_or_default());
        Self { cx, raw, op: raw.op(), inputs: raw.inputs(), ty, function }
    }

    /// The instruction that this one wraps, as `OpExtInst` and `OpSpecConstantOp` do.
    pub fn inner(&self, op: Op, skipped: usize) -> Self {
        Self { op, inputs: self.from(skipped), ..*self }
    }

    #[inline]
    pub fn id(&self) -> Id {
        self.raw.result().unwrap_or_default()
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.inputs.len()
    }

    /// An operand as an id, enumerant or number; zero if it is missing.
    #[inline]
    pub fn input<T: From<u32>>(&self, at: usize) -> T {
        self.inputs.get(at).copied().unwrap_or(0).into()
    }

    #[inline]
    pub fn from(&self, at: usize) -> &'c [u32] {
        self.inputs.get(at..).unwrap_or_default()
    }

    /// The type of an operand.
    #[inline]
    pub fn type_of(&self, at: usize) -> Ty<'c> {
        self.cx.type_of(self.input(at))
    }

    /// The type that an operand names.
    #[inline]
    pub fn type_named(&self, at: usize) -> Ty<'c> {
        self.cx.ty(self.input(at))
    }

    /// The opcode that defines an operand.
    #[inline]
    pub fn op_of(&self, at: usize) -> Op {
        self.cx.op_of(self.input(at))
    }

    #[inline]
    pub fn constant(&self, at: usize) -> Option<u64> {
        self.cx.constant(self.input(at))
    }

    #[inline]
    pub fn stages(&self) -> Stages {
        self.function.map_or(Stages::NONE, |function| function.stages)
    }

    /// An operand's name in the specification and its id, for a message.
    pub fn name(&self, at: usize) -> String {
        let entry = if is_extended(self.op) { self.cx.extended_entry(self.raw) } else { self.op.entry() };
        let specs = entry.map_or(&[][..], |entry| entry.inputs());
        let spec = specs.get(at).filter(|spec| spec.quantifier != Quantifier::Any);
        let name = spec.map(|spec| spec.name().trim_matches('\'')).filter(|name| !name.is_empty());
        format!("{} {}", name.unwrap_or("the operand"), self.input::<Id>(at))
    }

    #[inline(always)]
    pub fn returns(&self, want: Want) -> Check {
        let peer = want.peer.map_or(self.ty, |peer| self.type_of(peer.into()));
        if want.admits_beside(self.ty, peer) { Ok(()) } else { Err(self.mismatch(None, want)) }
    }

    /// Requires an operand to be as `want` says, unless it is optional and left out.
    #[inline(always)]
    pub fn takes(&self, at: usize, want: Want) -> Check {
        let Some(&word) = self.inputs.get(at) else { return Ok(()) };
        let peer = want.peer.map_or(self.ty, |peer| self.type_of(peer.into()));
        if !want.admits_beside(self.cx.type_of(Id(word)), peer) {
            return Err(self.mismatch(Some(at), want));
        }
        if want.is_constant { self.takes_constant(at) } else { Ok(()) }
    }

    pub fn takes_constant(&self, at: usize) -> Check {
        ensure!(self.cx.is_constant(self.input(at)), "{} must be a constant", self.name(at));
        Ok(())
    }

    /// Requires the same of every operand from `first` on.
    #[inline(always)]
    pub fn takes_all(&self, first: usize, want: Want) -> Check {
        for at in first..self.count() {
            self.takes(at, want)?;
        }
        Ok(())
    }

    /// Checks the operands from `first` on against a list.
    pub fn takes_each(&self, first: usize, wants: &[Want]) -> Check {
        wants.iter().enumerate().try_for_each(|(at, &want)| self.takes(first + at, want))
    }

    /// Checks the result and the leading operands.
    pub fn signature(&self, result: Want, operands: &[Want]) -> Check {
        self.returns(result)?;
        self.takes_each(0, operands)
    }

    /// Requires an operand to be defined by `op`.
    pub fn refers_to(&self, at: usize, op: Op) -> Check {
        let found = self.op_of(at);
        ensure!(found == op, "{} must come from {op}, not from {found}", self.name(at));
        Ok(())
    }

    /// Requires one of `capabilities` for `what`.
    pub fn needs(&self, capabilities: &[Capability], what: impl std::fmt::Display) -> Check {
        if capabilities.is_empty() || self.cx.has_any(capabilities) {
            return Ok(());
        }
        Err(fault!("{what} needs the capability {}", any_of(capabilities))).nature(Nature::Recurring)
    }

    #[cold]
    #[inline(never)]
    fn mismatch(&self, at: Option<usize>, want: Want) -> Box<Fault> {
        let peer = match want.peer.map(usize::from) {
            Some(peer) => format!("{} ({})", self.name(peer), self.type_of(peer)),
            None => format!("the result ({})", self.ty),
        };
        let (name, found) =
            at.map_or(("the result".to_owned(), self.ty), |at| (self.name(at), self.type_of(at)));
        fault!("{name} must be {}, but its type is {found}", want.describe(&peer))
    }
}
