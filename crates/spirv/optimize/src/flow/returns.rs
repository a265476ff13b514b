//! Gives a function one return, outside every construct, so that its body can stand in for a call.
//!
//! A structured body is wrapped in a switch with one target, and a return becomes a break out of it. From inside
//! a loop or another switch it sets a flag and breaks out of that, and a *guard* after each passes it on.

use cranelift_entity::SecondaryMap;
use spiracle_grammar::{Op, ShaderDebugOp, is_variable};
use spiracle_ssa::{Attached, Block, Inst, Merge, Operand, Value};

use super::Layout;
use crate::Body;
use crate::body::{arms, phi_operands};

impl Body<'_> {
    /// The value that is returned goes through a variable, which is left to be promoted.
    pub(crate) fn merge_returns(&mut self) -> bool {
        let layout = self.layout();
        let returns: Vec<Block> = layout.order.iter().copied().filter(|&block| self.returns(block)).collect();
        match returns[..] {
            [] => return false,
            [only] if layout.places[only].inside.innermost.is_none() => return false,
            _ => {}
        }

        let (exit, result) = self.add_exit(returns[0]);
        let mut guards = Guards { exit, flag: None, by_header: SecondaryMap::new(), layout: &layout };
        for &block in &returns {
            let terminator = self.get(self.terminator(block));
            if let (Some(result), Some(value)) = (result, terminator.value(0)) {
                self.store_before_terminator(block, result, value);
            }
            let around = layout.places[block].inside.breakable;
            if around.is_some() {
                let flag = guards.flag(self);
                let boolean = self.globals.bool_type();
                let set = self.globals.splat(boolean, 1);
                self.store_before_terminator(block, flag, set.into());
            }
            let to = guards.way_out_of(self, around);
            self.set_jump(block, to);
        }
        if layout.is_structured {
            guards.put_in_place(self);
            self.wrap_in_switch(exit);
        }
        self.declare(result.into_iter().chain(guards.flag));
        if guards.flag.is_some() {
            let layout = self.layout();
            self.reroute_uses(|home, user| !layout.flow.dominates(home, user));
        }
        true
    }

    /// The block with the one return, and the variable for its value.
    fn add_exit(&mut self, like: Block) -> (Block, Option<Inst>) {
        let old = self.get(self.terminator(like));
        let Some(ty) = old.value(0).and_then(|value| self.type_of(value)) else {
            return (self.new_block(Op::Return, &[]), None);
        };
        let result = self.make_variable(ty, None);
        // Legalization may have to say what it is.
        self.function.attached_mut(result).names = self.globals.get(self.function.head).attached.names;
        let value = self.make(Op::Load, Some(ty), &[result.into()], Attached::default());
        let exit = self.new_block(Op::ReturnValue, &[value.into()]);
        self.insert_before_terminator(exit, value);
        (exit, Some(result))
    }

    fn store_before_terminator(&mut self, block: Block, variable: Inst, value: Value) {
        let place = self.get(self.terminator(block)).attached.place();
        let store = self.make(Op::Store, None, &[variable.into(), value.into()], place);
        self.insert_before_terminator(block, store);
    }

    /// Makes a new entry block, which takes the variables.
    fn wrap_in_switch(&mut self, merge: Block) {
        let old = self.entry();
        let selector = self.globals.word_constant(0u32);
        let entry = self.new_block(Op::Switch, &[selector.into(), old.into()]);
        self.function.blocks[entry].merge = Some(Merge::selection(merge));
        let is_first = |&inst: &Inst| {
            is_variable(self.get(inst).op)
                || self.debug_op(inst) == Some(ShaderDebugOp::DebugFunctionDefinition)
        };
        let (first, rest): (Vec<Inst>, Vec<Inst>) = self.insts(old).iter().copied().partition(is_first);
        self.function.blocks[old].insts = rest;
        self.function.order.insert(0, entry);
        self.declare(first);
    }
}

/// The new merge blocks of the loops and switches that a return leaves.
struct Guards<'a> {
    layout: &'a Layout,
    exit: Block,
    /// The variable that says whether the function has returned.
    flag: Option<Inst>,
    by_header: SecondaryMap<Block, Option<Block>>,
}

impl Guards<'_> {
    fn flag(&mut self, body: &mut Body<'_>) -> Inst {
        *self.flag.get_or_insert_with(|| {
            let boolean = body.globals.bool_type();
            let clear = body.globals.splat(boolean, 0);
            body.make_variable(boolean, Some(clear))
        })
    }

    /// Where a return goes from inside this loop or switch.
    fn way_out_of(&mut self, body: &mut Body<'_>, header: Option<Block>) -> Block {
        let Some(header) = header else { return self.exit };
        *self.by_header[header].get_or_insert_with(|| body.new_block(Op::Unreachable, &[]))
    }

    /// Inner constructs come later, and ask for the guards of those around them.
    fn put_in_place(&mut self, body: &mut Body<'_>) {
        for &header in self.layout.order.iter().rev() {
            let (Some(guard), Some(merge)) = (self.by_header[header], body.merge_of(header)) else {
                continue;
            };
            let onward = self.way_out_of(body, self.layout.places[header].outside.breakable);
            if self.layout.is_reachable(merge) {
                self.move_entries(body, merge, guard);
                let (flag, boolean) = (self.flag(body), body.globals.bool_type());
                let has_returned = body.make(Op::Load, Some(boolean), &[flag.into()], Attached::default());
                body.insert_before_terminator(guard, has_returned);
                let operands: [Operand; 3] = [has_returned.into(), onward.into(), merge.into()];
                body.respell(body.terminator(guard), Op::BranchConditional, &operands);
            } else {
                body.set_jump(guard, onward);
            }
            if let Some(merge) = &mut body.function.blocks[header].merge {
                merge.block = guard;
            }
        }
    }

    /// Gives `guard` the edges into `merge`, but for a back edge.
    fn move_entries(&self, body: &mut Body<'_>, merge: Block, guard: Block) {
        let is_entry = |from| self.layout.is_forward(from, merge);
        for from in self.layout.flow.predecessors(merge).filter(|&from| is_entry(from)) {
            body.retarget(from, merge, guard);
        }
        for phi in body.phis(merge) {
            let (entries, back): (Vec<_>, Vec<_>) =
                arms(body.get(phi)).partition(|&(_, from)| is_entry(from));
            let moved = body.duplicate(phi);
            body.respell(moved, Op::Phi, &phi_operands(entries));
            body.insert_before_terminator(guard, moved);
            body.respell(phi, Op::Phi, &phi_operands([(moved.into(), guard)].into_iter().chain(back)));
        }
    }
}
