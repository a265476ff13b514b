//! Recognizes the faults that add nothing to those before them.

use spiracle_binary::{Id, Instruction, InstructionIndex, operands};
use spiracle_grammar::{Category, Op, is_type, is_variable};
use spiracle_support::HashSet;

use crate::Context;
use crate::fault::{Fault, Nature};

#[derive(Default)]
pub struct Echoes {
    /// Ids whose definitions broke a rule of their opcode, and the types that are made of such types.
    broken: HashSet<Id>,
    /// The types before this instruction are accounted for in `broken`.
    swept: u32,
    said: HashSet<(Option<InstructionIndex>, String)>,
}

impl Echoes {
    /// Takes the faults in the order of their instructions. The first is never an echo.
    pub fn is_echo(&mut self, cx: &Context<'_>, fault: &Fault) -> bool {
        let follows =
            fault.at.is_some_and(|index| self.follows(cx, cx.module.instruction(index), fault.nature));
        let place = fault.at.filter(|_| fault.nature != Nature::Recurring);
        let is_first = self.said.is_empty();
        !self.said.insert((place, fault.message.clone())) || follows && !is_first
    }

    fn follows(&mut self, cx: &Context<'_>, instruction: Instruction<'_>, nature: Nature) -> bool {
        let (index, op) = (instruction.index().0, instruction.op());
        for earlier in cx.module.instructions_in(self.swept..index) {
            if is_type(earlier.op()) && self.uses_broken(cx, earlier) {
                self.broken.extend(earlier.result());
            }
        }
        self.swept = index;
        let is_about_types = match nature {
            Nature::OfOperands => true,
            Nature::Independent => is_variable(op) || is_type(op),
            Nature::Recurring => false,
        };
        let follows = is_about_types && self.uses_broken(cx, instruction);
        if nature == Nature::OfOperands || nature == Nature::Recurring && is_type(op) {
            self.broken.extend(instruction.result());
        }
        follows
    }

    fn uses_broken(&self, cx: &Context<'_>, instruction: Instruction<'_>) -> bool {
        let is_broken = |id| {
            let declared = cx.module.definition(id).and_then(Instruction::result_type);
            let is_unfit =
                |ty| self.broken.contains(&ty) || matches!(cx.ty(ty).op, Op::Nop | Op::TypeFunction);
            self.broken.contains(&id) || declared.is_some_and(is_unfit)
        };
        let mut found = instruction.result_type().is_some_and(|ty| self.broken.contains(&ty));
        // An instruction that is malformed has a fault of its own.
        let _ = operands::walk(instruction, cx.module, |operand| {
            found |= operand.kind.category() == Category::Id && is_broken(Id(operand.words[0]));
        });
        found
    }
}
