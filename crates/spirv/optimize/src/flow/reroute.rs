//! Lets a value reach a use that its definition will no longer dominate.
//!
//! The value goes through a variable, and promoting that later places the phis. A pointer or a handle, which no
//! phi may choose, is computed again instead.

use cranelift_entity::SecondaryMap;
use spiracle_grammar::Op;
use spiracle_ssa::{Block, Flow, Inst, Operand, Value};

use crate::Body;

/// How many instructions deep a pointer or a handle is computed again.
const DEEPEST_REPEAT: u32 = 16;

struct Router<'a, 'b, F> {
    body: &'a mut Body<'b>,
    is_cut_off: F,
    homes: SecondaryMap<Inst, Option<Block>>,
    variables: SecondaryMap<Inst, Option<Inst>>,
    /// The values that have a variable.
    stored: Vec<Inst>,
}

impl Body<'_> {
    /// Mends the uses that moved edges have parted from their definitions, which must still run before them.
    /// `flow` is the function's as it is now. Returns how many variables that took.
    pub fn restore_dominance(&mut self, flow: &Flow) -> usize {
        self.localize_sampled_images();
        self.reroute_uses(|home, user| !flow.dominates(home, user))
    }

    /// Reroutes each use for which `is_cut_off(block of the definition, block of the use)`. A phi uses its
    /// values at the ends of its predecessors. Returns how many variables that took.
    pub(crate) fn reroute_uses(&mut self, is_cut_off: impl Fn(Block, Block) -> bool) -> usize {
        let order = self.function.order.clone();
        let homes = self.homes();
        let mut router =
            Router { body: self, is_cut_off, homes, variables: SecondaryMap::new(), stored: Vec::new() };
        order.iter().for_each(|&block| router.reroute_block(block));
        let mut has_stored: SecondaryMap<Block, bool> = SecondaryMap::new();
        router
            .stored
            .iter()
            .filter_map(|&value| router.homes[value])
            .for_each(|home| has_stored[home] = true);
        order.iter().filter(|&&block| has_stored[block]).for_each(|&block| router.add_stores(block));
        let variables: Vec<Inst> =
            router.stored.iter().filter_map(|&value| router.variables[value]).collect();
        self.declare(variables.iter().copied());
        variables.len()
    }

    /// Makes each sampled image in the block that uses it, as SPIR-V requires.
    pub(crate) fn localize_sampled_images(&mut self) {
        let is_sampled_image = |body: &Self, inst| body.get(inst).op == Op::SampledImage;
        if !self.function.insts().any(|inst| is_sampled_image(self, inst)) {
            return;
        }
        let mut homes = self.homes();
        let mut copies: SecondaryMap<Inst, Option<Inst>> = SecondaryMap::new();
        for block in self.function.order.clone() {
            for user in std::mem::take(&mut self.function.blocks[block].insts) {
                let is_code = self.get(user).op != Op::Phi && !self.is_debug(user);
                for at in (0..self.get(user).operands.len()).filter(|_| is_code) {
                    let used = self.get(user).operands[at].as_inst();
                    let Some(used) =
                        used.filter(|&used| is_sampled_image(self, used) && homes[used] != Some(block))
                    else {
                        continue;
                    };
                    let copy = copies[used].filter(|&copy| homes[copy] == Some(block)).unwrap_or_else(|| {
                        let copy = self.duplicate(used);
                        self.function.blocks[block].insts.push(copy);
                        homes[copy] = Some(block);
                        copy
                    });
                    copies[used] = Some(copy);
                    self.function.operands_mut(user)[at] = copy.into();
                }
                self.function.blocks[block].insts.push(user);
            }
        }
    }
}

impl<F: Fn(Block, Block) -> bool> Router<'_, '_, F> {
    fn cut_off(&self, operand: Operand, at: Block) -> Option<Inst> {
        let used = operand.as_inst()?;
        let home = self.homes[used]?;
        (home != at && (self.is_cut_off)(home, at)).then_some(used)
    }

    /// Whether an instruction that is no phi uses a value that does not reach its block.
    fn lacks_operand(&self, user: Inst, block: Block) -> bool {
        let user = self.body.get(user);
        user.op != Op::Phi && user.operands.iter().any(|&operand| self.cut_off(operand, block).is_some())
    }

    fn reroute_block(&mut self, block: Block) {
        for phi in self.body.phis(block) {
            for at in (0..self.body.get(phi).operands.len()).step_by(2) {
                let operands = self.body.get(phi).operands;
                let Some(from) = operands[at + 1].as_block() else { continue };
                let Some(used) = self.cut_off(operands[at], from) else { continue };
                let mut added = Vec::new();
                self.body.function.operands_mut(phi)[at] = self.fetch(used, from, 0, &mut added).into();
                added.into_iter().for_each(|inst| self.body.insert_before_terminator(from, inst));
            }
        }
        if !self.body.insts(block).iter().any(|&inst| self.lacks_operand(inst, block)) {
            return;
        }
        let old = std::mem::take(&mut self.body.function.blocks[block].insts);
        let mut insts = Vec::with_capacity(old.len());
        for inst in old {
            if !self.lacks_operand(inst, block) {
                insts.push(inst);
            } else if !self.body.is_debug(inst) {
                self.fetch_operands(inst, block, 0, &mut insts);
                insts.push(inst);
            }
        }
        self.body.function.blocks[block].insts = insts;
    }

    fn fetch_operands(&mut self, user: Inst, block: Block, depth: u32, added: &mut Vec<Inst>) {
        for at in 0..self.body.get(user).operands.len() {
            if let Some(used) = self.cut_off(self.body.get(user).operands[at], block) {
                self.body.function.operands_mut(user)[at] = self.fetch(used, block, depth, added).into();
            }
        }
    }

    /// Adds the instructions that give `value` in `block`.
    fn fetch(&mut self, value: Inst, block: Block, depth: u32, added: &mut Vec<Inst>) -> Value {
        let definition = self.body.get(value);
        let (Some(ty), place) = (definition.ty, definition.attached.place()) else { return value.into() };
        let is_repeated = depth < DEEPEST_REPEAT
            && !self.body.target.is_plain(self.body.globals, ty)
            && self.body.is_repeatable(value);
        let fetched = if is_repeated {
            let copy = self.body.duplicate(value);
            self.fetch_operands(copy, block, depth + 1, added);
            copy
        } else {
            let variable = *self.variables[value].get_or_insert_with(|| {
                self.stored.push(value);
                self.body.make_variable(ty, None)
            });
            self.body.make(Op::Load, Some(ty), &[variable.into()], place)
        };
        // Its user may be computed again further on, and then needs it in turn.
        self.homes[fetched] = Some(block);
        added.push(fetched);
        fetched.into()
    }

    /// Stores each rerouted value just after its definition, or after the phis.
    fn add_stores(&mut self, block: Block) {
        let start = self.body.start_of(block);
        let mut waiting = Vec::new();
        for (at, inst) in std::mem::take(&mut self.body.function.blocks[block].insts).into_iter().enumerate()
        {
            let insts = &mut self.body.function.blocks[block].insts;
            if at >= start {
                insts.append(&mut waiting);
            }
            insts.push(inst);
            if let Some(variable) = self.variables[inst] {
                let place = self.body.get(inst).attached.place();
                waiting.push(self.body.make(Op::Store, None, &[variable.into(), inst.into()], place));
            }
        }
    }
}
