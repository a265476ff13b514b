//! Dense ids for a module with sparse ones, so that no table is sized by a number in the file.

use spiracle_grammar::{Category, ExtInstSet};
use spiracle_support::HashMap;

use crate::operands::{self, Context};
use crate::{BOUND_WORD, Id, InstructionIndex, Module};

/// Answers for an instruction that still has its old ids, from the renumbered ones before it.
struct Partial<'a> {
    module: &'a Module,
    new_ids: &'a HashMap<u32, u32>,
}

impl Context for Partial<'_> {
    fn selector_words(&self, selector: Id) -> Option<usize> {
        self.module.selector_words(Id(*self.new_ids.get(&selector.0)?))
    }

    fn imported_set(&self, set: Id) -> Option<ExtInstSet> {
        self.module.imported_set(Id(*self.new_ids.get(&set.0)?))
    }
}

impl Module {
    /// Numbers the ids in the order of their first mention.
    pub(crate) fn renumber(&mut self) {
        let mut new_ids = HashMap::from_iter([(0, 0)]);
        self.original_ids.push(0);
        let mut id_words = Vec::new();
        for index in (0..self.instruction_count()).map(InstructionIndex) {
            let instruction = self.instruction(index);
            let first_input = 1 + instruction.yields as usize;
            id_words.extend(1..first_input);
            // A malformed instruction stays malformed, and its reader reports it.
            let _ = operands::walk(instruction, &Partial { module: self, new_ids: &new_ids }, |operand| {
                if operand.kind.category() == Category::Id {
                    id_words.push(first_input + operand.at);
                }
            });
            let start = self.offset(index) as usize;
            for at in id_words.drain(..) {
                let word = &mut self.words[start + at];
                *word = *new_ids.entry(*word).or_insert_with(|| {
                    self.original_ids.push(*word);
                    self.original_ids.len() as u32 - 1
                });
            }
            self.define(index);
        }
        self.words[BOUND_WORD] = self.original_ids.len() as u32;
    }
}
