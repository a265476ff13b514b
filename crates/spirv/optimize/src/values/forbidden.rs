//! Hides the constants that the validator forbids where it would allow any other value.
//!
//! Passes bring them to light in code that need never run, such as `a[i - 1]` under a condition, in the first copy of
//! an unrolled loop. A copy of the constant means the same, and is valid.

use spiracle_grammar::{Decoration, Op};
use spiracle_ssa::{Inst, Operand, Type};

use crate::Body;

impl Body<'_> {
    /// Simplifying undoes this, so it comes last.
    pub(crate) fn hide_forbidden_constants(&mut self) {
        for block in self.function.order.clone() {
            if self.insts(block).iter().all(|&inst| self.forbidden_operand(inst).is_none()) {
                continue;
            }
            for inst in std::mem::take(&mut self.function.blocks[block].insts) {
                while let Some(at) = self.forbidden_operand(inst) {
                    let user = self.get(inst);
                    let constant = user.operands[at];
                    let ty = constant.as_value().and_then(|value| self.type_of(value));
                    let copy = self.make(Op::CopyObject, ty, &[constant], Default::default());
                    self.function.blocks[block].insts.push(copy);
                    self.function.operands_mut(inst)[at] = copy.into();
                }
                self.function.blocks[block].insts.push(inst);
            }
        }
    }

    fn forbidden_operand(&self, inst: Inst) -> Option<usize> {
        const SIZE: usize = 2;
        let instruction = self.get(inst);
        let operands = instruction.operands;
        let negative_from = |first| (first..operands.len()).find(|&at| self.is_negative(operands[at]));
        // A block has no neighbours for the first index to step to.
        let element_at = |at: usize, pointee: Option<Type>| {
            let decorations = self.globals.get(pointee?).attached.decorations;
            let is_block = [Decoration::Block, Decoration::BufferBlock]
                .iter()
                .any(|&kind| self.globals.has_decoration(decorations, kind));
            (is_block && self.bits(*operands.get(at)?)? != 0).then_some(at)
        };
        match instruction.op {
            Op::AccessChain | Op::InBoundsAccessChain => negative_from(1),
            Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => negative_from(2),
            Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                let pointee = self.globals.pointee(self.type_of(instruction.value(0)?)?);
                element_at(1, pointee).or_else(|| negative_from(2))
            }
            Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR => {
                element_at(2, instruction.global(0).map(Type)).or_else(|| negative_from(3))
            }
            Op::CopyMemorySized => {
                let size = *operands.get(SIZE)?;
                (self.bits(size)? == 0 || self.is_negative(size)).then_some(SIZE)
            }
            _ => None,
        }
    }

    /// Whether it is a constant of a signed type, and below zero.
    fn is_negative(&self, operand: Operand) -> bool {
        let sign = || {
            let bits = self.bits(operand)?;
            let ty = self.globals.get(self.type_of(operand.as_value()?)?);
            let is_signed = ty.op == Op::TypeInt && ty.literal(1) == Some(1u32);
            let top = ty.literal::<u32>(0)?.checked_sub(1)?;
            Some(is_signed && bits.checked_shr(top)? & 1 == 1)
        };
        sign() == Some(true)
    }
}
