//! Control flow: its layout, and the passes that make it simpler.
//!
//! Every pass here keeps structured flow structured, and keeps the invocations together that were.

mod constructs;
mod join;
mod layout;
mod reroute;
mod returns;
mod select;

pub(crate) use layout::Layout;
use spiracle_grammar::Op;
use spiracle_ssa::{Block, Operand};

use crate::Body;

#[inline]
pub(crate) fn is_return(op: Op) -> bool {
    matches!(op, Op::Return | Op::ReturnValue)
}

impl Body<'_> {
    pub(crate) fn returns(&self, block: Block) -> bool {
        is_return(self.get(self.terminator(block)).op)
    }

    /// Removes the blocks and constructs that do nothing, and turns small selections into `OpSelect`.
    pub fn clean_flow(&mut self) -> bool {
        let has_dissolved = self.dissolve_constructs();
        self.join_blocks() || has_dissolved
    }

    /// Where a block's conditional branch or switch goes if it tests these bits.
    pub(crate) fn branch_taken(&self, block: Block, bits: u64) -> Option<Block> {
        let terminator = self.get(self.terminator(block));
        let [_, first, rest @ ..] = terminator.operands else { return None };
        if terminator.op == Op::BranchConditional {
            return if bits != 0 { first } else { rest.first()? }.as_block();
        }
        let format = self.globals.shape(self.type_of(terminator.value(0)?)?)?.format;
        let words = format.width().div_ceil(32) as usize;
        let matches = |case: &&[Operand]| {
            let label = case[..words].iter().rev().filter_map(|word| word.as_literal::<u32>());
            (label.fold(0, |high, word| high << 32 | u64::from(word)) ^ bits) & format.mask() == 0
        };
        rest.chunks_exact(words + 1).find(matches).map_or(first, |case| &case[words]).as_block()
    }

    /// Whether the structure stays valid if a block always goes to `taken`.
    pub(crate) fn can_decide(&self, layout: &Layout, block: Block, taken: Block) -> bool {
        if let Some(header) = layout.loop_that_ends_without(self, block, taken) {
            return layout.exits[header].continues == 0;
        }
        let is_selection = self.merge_of(block).is_some() && self.continue_target_of(block).is_none();
        !is_selection
            || layout.exits[block].breaks == 0
            || self.merge_of(block) == Some(taken)
            || self.get(self.terminator(block)).op == Op::Switch
    }

    /// Makes a block always go to `taken`, which [must be possible](Self::can_decide). Says whether that is new.
    pub(crate) fn decide(&mut self, layout: &Layout, block: Block, taken: Block) -> bool {
        if let Some(header) = layout.loop_that_ends_without(self, block, taken) {
            let placeholder = self.new_block(Op::Branch, &[header.into()]);
            if let Some(merge) = &mut self.function.blocks[header].merge {
                merge.continue_target = Some(placeholder);
            }
        } else if self.merge_of(block).is_some() && self.continue_target_of(block).is_none() {
            if layout.exits[block].breaks > 0 && self.merge_of(block) != Some(taken) {
                return self.keep_for_breaks(block, taken);
            }
            self.function.blocks[block].merge = None;
        }
        self.set_jump(block, taken);
        self.forget_layout();
        true
    }

    /// Leaves a switch with one target, which is there to be broken out of.
    fn keep_for_breaks(&mut self, header: Block, only: Block) -> bool {
        let operands = [self.globals.word_constant(0u32).into(), only.into()];
        let terminator = self.terminator(header);
        let is_new = self.get(terminator).operands != operands;
        if is_new {
            self.respell(terminator, Op::Switch, &operands);
            self.forget_layout();
        }
        is_new
    }
}
