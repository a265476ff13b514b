//! Constants, and the instructions that give one.

use spiracle_grammar::{Decoration, Op};
use spiracle_ssa::evaluate::{Accuracy, Format};
use spiracle_ssa::{Global, Inst, Instruction, Operand, Type, Value};

use crate::Body;
use crate::body::Operands;
use crate::target::Floats;
use crate::types::{any_leaf, is_scalar};

/// Whether a global with this opcode has a value that is known now.
#[inline]
pub(crate) fn is_fixed(op: Op) -> bool {
    matches!(
        op,
        Op::Constant
            | Op::ConstantTrue
            | Op::ConstantFalse
            | Op::ConstantNull
            | Op::ConstantComposite
            | Op::ConstantCompositeReplicateEXT
    )
}

impl Body<'_> {
    /// The format and the bits of a scalar constant, or of a vector constant whose lanes are all alike.
    #[inline]
    pub(crate) fn splat(&self, value: Value) -> Option<(Format, u64)> {
        let Value::Global(global) = value else { return None };
        let constant = self.globals.get(global);
        let bits = match (constant.op, constant.operands) {
            (Op::ConstantNull, _) => 0,
            (Op::ConstantComposite, [first, rest @ ..]) if rest.iter().all(|other| other == first) => {
                self.bits(*first)?
            }
            _ => self.globals.constant_bits(global)?,
        };
        let format = self.globals.shape(constant.ty?)?.format;
        Some((format, bits & format.mask()))
    }

    /// The constant that an instruction gives, if `known` gives a constant for each of its operands.
    #[inline]
    pub(crate) fn fold(&mut self, inst: Inst, known: impl Fn(Value) -> Value) -> Option<Global> {
        let instruction = self.function.get(inst);
        let is_constant =
            |value| matches!(known(value), Value::Global(global) if is_fixed(self.globals.get(global).op));
        if !instruction.arguments().iter().filter_map(|operand| operand.as_value()).all(is_constant) {
            return None;
        }
        let settled = |&operand: &Operand| operand.as_value().map_or(operand, |value| known(value).into());
        let operands: Operands = instruction.operands.iter().map(settled).collect();
        let instruction = Instruction { operands: &operands, ..instruction };
        let least = self.least_accuracy(instruction)?;
        self.globals.fold(instruction, least, &self.target.capabilities)
    }

    /// There is none if the evaluator cannot stand in for the device.
    fn least_accuracy(&self, instruction: Instruction<'_>) -> Option<Accuracy> {
        let is_float =
            |ty: Type| matches!(self.globals.shape(ty).map(|shape| shape.format), Some(Format::Float(_)));
        match self.floats_for(instruction) {
            Floats::Loose => Some(Accuracy::Approximate),
            Floats::Exact => Some(Accuracy::CorrectlyRounded),
            Floats::Controlled => {
                let mut operand_types =
                    instruction.globals().filter_map(|global| self.globals.get(global).ty);
                (!operand_types.any(is_float)).then_some(Accuracy::Exact)
            }
        }
    }

    /// What the module's float controls and the instruction's own decorations allow.
    pub(crate) fn floats_for(&self, instruction: Instruction<'_>) -> Floats {
        let has = |kind| self.globals.has_decoration(instruction.attached.decorations, kind);
        let is_precise = has(Decoration::NoContraction) || has(Decoration::FPFastMathMode);
        self.target.floats.min(if is_precise { Floats::Exact } else { Floats::Loose })
    }

    /// The constant with these constituents, if each is a constant or undefined. What is undefined becomes zero.
    pub(super) fn constant_composite(&mut self, ty: Type, parts: &[Value]) -> Option<Global> {
        let is_known = |&part: &Value| is_fixed(self.definition(part).op) || self.is_undefined(part);
        if !parts.iter().all(is_known) || !self.target.is_plain(self.globals, ty) {
            return None;
        }
        if parts.iter().all(|&part| self.is_undefined(part)) {
            return Some(self.globals.undefined(ty));
        }
        // An address in a buffer, for one, has no null.
        if parts.iter().any(|&part| self.is_undefined(part))
            && any_leaf(self.globals, ty, |leaf| !is_scalar(leaf.op))
        {
            return None;
        }
        let mut operands = Operands::new();
        for &part in parts {
            let zero = self.type_of(part).filter(|_| self.is_undefined(part)).map(|ty| self.zero(ty));
            operands.push(zero.map_or(part.into(), Operand::from));
        }
        Some(self.globals.intern(Instruction::new(Op::ConstantComposite, Some(ty), &operands)))
    }

    /// A scalar's is an `OpConstant`, so that equal constants are one.
    pub(super) fn zero(&mut self, ty: Type) -> Global {
        if is_scalar(self.globals.get(ty).op) { self.globals.splat(ty, 0) } else { self.globals.null(ty) }
    }
}
