//! Simplifies the constructs that neither choose nor repeat: a switch with one target, and a loop with no way back.
//!
//! Inlining and unrolling make these so that code can break out of them.

use spiracle_grammar::Op;
use spiracle_ssa::{Block, Merge};

use super::Layout;
use crate::Body;
use crate::body::Operands;

impl Body<'_> {
    pub(super) fn dissolve_constructs(&mut self) -> bool {
        let layout = self.layout();
        let mut has_changed = false;
        for &header in layout.order.iter().filter(|_| layout.is_structured) {
            has_changed |= match self.continue_target_of(header) {
                Some(target) => !layout.is_reachable(target) && self.dissolve_loop(&layout, header),
                None => self.dissolve_switch(&layout, header),
            };
        }
        if has_changed {
            self.forget_layout();
        }
        has_changed
    }

    fn dissolve_loop(&mut self, layout: &Layout, header: Block) -> bool {
        let exits = layout.exits[header];
        let is_jump = self.jump_target(header).is_some();
        if exits.breaks == 0 && is_jump {
            self.function.blocks[header].merge = None;
            return true;
        }
        let Some(merge) = self.merge_of(header).filter(|_| !exits.has_break_from_switch) else {
            return false;
        };
        self.function.blocks[header].merge = Some(Merge::selection(merge));
        if exits.breaks == 0 {
            return true;
        }
        let first = match self.jump_target(header) {
            Some(first) => first,
            None => self.split_off_terminator(header),
        };
        let operands = [self.globals.word_constant(0u32).into(), first.into()];
        self.respell(self.terminator(header), Op::Switch, &operands);
        true
    }

    fn dissolve_switch(&mut self, layout: &Layout, header: Block) -> bool {
        let terminator = self.get(self.terminator(header));
        let (Op::Switch, &[_, only], Some(merge)) =
            (terminator.op, terminator.operands, self.merge_of(header))
        else {
            return false;
        };
        let Some(first) = only.as_block() else { return false };
        let exits = layout.exits[header];
        match (exits.breaks, exits.last_break) {
            (0, _) => {}
            (1, Some(from)) if self.can_take_over(layout, first, from) => {
                let own = self.function.blocks[first].merge.get_or_insert_with(|| Merge::selection(merge));
                own.block = merge;
            }
            _ => return false,
        }
        self.function.blocks[header].merge = None;
        self.set_jump(header, first);
        true
    }

    /// Whether `switch { if (c) { a; break; } b; }` can be `if (c) a; else b;`, where `first` tests `c`.
    fn can_take_over(&self, layout: &Layout, first: Block, only_break: Block) -> bool {
        let ends_an_arm = only_break == first
            || layout.places[only_break].inside.innermost == Some(first)
                && self.jump_target(only_break).is_some();
        self.get(self.terminator(first)).op == Op::BranchConditional
            && self.continue_target_of(first).is_none()
            && layout.exits[first].breaks == 0
            && ends_an_arm
    }

    /// Moves a block's terminator to a new block, which it then jumps to.
    pub(crate) fn split_off_terminator(&mut self, block: Block) -> Block {
        let old = self.get(self.terminator(block));
        let (op, operands, attached) = (old.op, Operands::from_slice(old.operands), old.attached);
        let rest = self.new_block(op, &operands);
        *self.function.attached_mut(self.terminator(rest)) = attached;
        self.function.order.push(rest);
        self.set_jump(block, rest);
        for successor in operands.iter().filter_map(|operand| operand.as_block()) {
            for phi in self.phis(successor) {
                let froms = self.function.operands_mut(phi).iter_mut();
                froms.filter(|from| **from == block.into()).for_each(|from| *from = rest.into());
            }
        }
        rest
    }
}
