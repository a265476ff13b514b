//! Replaces a structured loop by a copy of its body for each trip.
//!
//! The header stays, as that of a loop with no way back, so that a `break` still has something to leave. Each
//! copy of a body with a `continue` gets a switch with one target for the same purpose. Cleaning the flow
//! dissolves what is not needed.

use cranelift_entity::SecondaryMap;
use spiracle_grammar::{LoopControl, Op};
use spiracle_ssa::{Block, BlockData, Inst, Merge, Value};
use spiracle_support::limits;

use super::trips::{Trips, Uncounted};
use crate::body::{arms, phi_operands};
use crate::copy::Renaming;
use crate::flow::Layout;
use crate::{Body, Goal};

/// How much a loop that is not plain may grow on request. Past that the request is left for the driver, since
/// little would fold away.
const MOST_GROWTH_IF_TANGLED: usize = 160;

/// What unrolling may still add to one function.
pub(crate) struct Unrolling {
    budget: usize,
    goal: Goal,
    /// Whether a loop that legalization was to unroll was left for the budget's sake.
    pub is_past_limit: bool,
    /// Whether a loop that picks a resource counts as one that asks to be unrolled.
    frees_resources: bool,
}

impl Unrolling {
    pub fn new(size: usize, goal: Goal) -> Self {
        let budget = limits::UNROLLED_INSTRUCTIONS + limits::GROWTH_FACTOR * size;
        Self { budget, goal, is_past_limit: false, frees_resources: false }
    }

    /// The last resort of legalization. Says whether it is new.
    pub fn start_freeing_resources(&mut self) -> bool {
        !std::mem::replace(&mut self.frees_resources, true)
    }

    /// How much a loop that asks to be unrolled may grow. A plain one has no other loop or exit inside, and counts
    /// in equal steps.
    fn allowance(&self, is_plain: bool) -> usize {
        match self.goal {
            Goal::Size => 0,
            Goal::Speed if !is_plain => MOST_GROWTH_IF_TANGLED.min(self.budget),
            Goal::Speed | Goal::Legality => self.budget,
        }
    }
}

#[derive(Clone, Copy)]
struct Loop {
    header: Block,
    merge: Block,
    continue_target: Block,
    trips: Trips,
}

impl Body<'_> {
    /// Unrolls the innermost of the loops whose trips can be counted. The others get their turn once the copies
    /// are simplified.
    pub(crate) fn unroll_loops(&mut self, unrolling: &mut Unrolling) -> bool {
        let layout = self.layout();
        if !layout.is_structured || !layout.has_cycles {
            return false;
        }
        let loops = self.choose_loops(&layout, unrolling);
        if loops.is_empty() {
            return false;
        }
        let mut holders: SecondaryMap<Block, Option<Block>> = self.table_of_blocks();
        for one in &loops {
            layout.order[layout.span(one.header, one.merge)]
                .iter()
                .for_each(|&block| holders[block] = Some(one.header));
        }
        self.reroute_uses(|home, user| holders[home].is_some() && holders[home] != holders[user]);
        let mut renaming = Renaming::default();
        loops.iter().for_each(|&one| self.unroll(&layout, one, &mut renaming));
        self.forget_layout();
        true
    }

    fn choose_loops(&self, layout: &Layout, unrolling: &mut Unrolling) -> Vec<Loop> {
        let homes = self.homes();
        // By position, the size of that block and all after it.
        let mut sizes_from = vec![0; layout.order.len() + 1];
        let mut loops = Vec::new();
        // The positions of the next loop, of the next that is chosen, and of the next block that picks a resource.
        let [mut next_loop, mut next_chosen, mut next_pick] = [usize::MAX; 3];
        for (position, &header) in layout.order.iter().enumerate().rev() {
            sizes_from[position] = sizes_from[position + 1] + self.size_of(header);
            if unrolling.frees_resources && self.code(header).any(|inst| self.picks_resource(inst)) {
                next_pick = position;
            }
            let Some(&Merge { block: merge, continue_target: Some(continue_target), control, .. }) =
                self.function.blocks[header].merge.as_ref()
            else {
                continue;
            };
            let (control, exits, end) =
                (LoopControl(control), layout.exits[header], layout.span(header, merge).end);
            let is_innermost = std::mem::replace(&mut next_loop, position) >= end;
            let is_possible = layout.is_reachable(continue_target) && !exits.has_continue_from_switch;
            if !is_possible || next_chosen < end || control.contains(LoopControl::DontUnroll) {
                continue;
            }
            let size = sizes_from[position] - sizes_from[end];
            let is_asked = control.contains(LoopControl::Unroll) || next_pick < end;
            let on_request = |is_plain| if is_asked { unrolling.allowance(is_plain) / size } else { 0 };
            let is_plain = is_innermost && exits.continues == 0 && layout.flow.predecessors(merge).len() == 1;
            let is_wanted = |trips: Trips| {
                let is_tested_first = trips.test == header && header != continue_target;
                let copies = trips.repeats + usize::from(!is_tested_first);
                trips.repeats <= on_request(is_plain && trips.has_equal_steps && !trips.may_leave_early)
                    || copies <= free_copies(size) && !trips.may_leave_early
            };
            match self.count_trips(layout, &homes, header, on_request(is_plain).max(free_copies(size))) {
                Ok(trips) if is_wanted(trips) => {
                    unrolling.budget = unrolling.budget.saturating_sub(size * trips.repeats);
                    loops.push(Loop { header, merge, continue_target, trips });
                    next_chosen = position;
                }
                Err(Uncounted::TooMany) => unrolling.is_past_limit |= is_asked,
                _ => {}
            }
        }
        loops
    }

    fn unroll(&mut self, layout: &Layout, one: Loop, renaming: &mut Renaming) {
        let Loop { header, merge, continue_target, trips } = one;
        let blocks = &layout.order[layout.span(header, merge)];
        let is_inside =
            |block| layout.span(header, merge).contains(&(layout.places[block].position as usize));
        let phis = self.phis(header);
        let exit_phis = self.phis(merge);
        let mut exit_arms: Vec<Vec<(Value, Block)>> = vec![Vec::new(); exit_phis.len()];
        let mut incoming: Vec<Value> = phis.iter().map(|&phi| phi.into()).collect();
        let first = self.function.blocks.push(BlockData::default());
        let mut start = first;
        for trip in 0..=trips.repeats {
            phis.iter().zip(&incoming).for_each(|(&phi, &value)| renaming.values[phi] = Some(value));
            let next =
                self.copy_trip(blocks, start, renaming, layout.exits[header].continues > 0, continue_target);
            let is_last = trip == trips.repeats;
            if is_last || !trips.may_leave_early {
                self.decide_test(renaming.block(trips.test), merge, is_last);
            }
            for (&phi, added) in exit_phis.iter().zip(&mut exit_arms) {
                let leaving = arms(self.get(phi)).filter(|&(_, from)| is_inside(from));
                added.extend(leaving.map(|(value, from)| (renaming.value(value), renaming.block(from))));
            }
            let from_latch =
                |&phi: &Inst| arms(self.get(phi)).find(|&(_, from)| is_inside(from)).map(|arm| arm.0);
            incoming = phis.iter().filter_map(from_latch).map(|value| renaming.value(value)).collect();
            start = next;
        }
        let end = self.make(Op::Unreachable, None, &[], Default::default());
        self.function.blocks[start].insts.push(end);
        for (&phi, mut all) in exit_phis.iter().zip(exit_arms) {
            all.extend(arms(self.get(phi)).filter(|&(_, from)| !is_inside(from)));
            self.respell(phi, Op::Phi, &phi_operands(all));
        }

        // The header may be the merge block of the next loop to be copied.
        renaming.blocks[header] = None;
        let terminator = self.terminator(header);
        let placeholder = self.new_block(Op::Branch, &[header.into()]);
        let data = &mut self.function.blocks[header];
        data.insts = phis.into_iter().chain([terminator]).collect();
        data.merge = Some(Merge { continue_target: Some(placeholder), ..Merge::selection(merge) });
        self.set_jump(header, first);
    }

    /// Copies the loop's blocks, from `start` on. Returns the empty block that the back edge now goes to.
    fn copy_trip(
        &mut self,
        blocks: &[Block],
        start: Block,
        renaming: &mut Renaming,
        has_continues: bool,
        continue_target: Block,
    ) -> Block {
        let header = blocks[0];
        for &block in blocks {
            renaming.blocks[block] = Some(self.function.blocks.push(BlockData::default()));
        }
        let next = self.function.blocks.push(BlockData::default());
        let mut copies = Vec::new();
        for &block in blocks {
            let first = copies.len();
            for at in 0..self.insts(block).len() {
                let inst = self.insts(block)[at];
                if block != header || self.get(inst).op != Op::Phi {
                    let copy = self.duplicate(inst);
                    renaming.values[inst] = Some(copy.into());
                    copies.push(copy);
                }
            }
            let merge = self.function.blocks[block].merge.as_ref().filter(|_| block != header);
            let merge = merge.map(|merge| renaming.merge(merge));
            self.function.blocks[renaming.block(block)] =
                BlockData { insts: copies[first..].to_vec(), merge, ..BlockData::default() };
        }
        copies.into_iter().for_each(|copy| renaming.rename(self.function.operands_mut(copy)));
        let top = renaming.block(header);
        blocks.iter().for_each(|&block| self.retarget(renaming.block(block), top, next));

        let entry = if has_continues {
            self.function.blocks[start].merge = Some(Merge::selection(renaming.block(continue_target)));
            let selector = self.globals.word_constant(0u32);
            self.make(Op::Switch, None, &[selector.into(), top.into()], Default::default())
        } else {
            self.make(Op::Branch, None, &[top.into()], Default::default())
        };
        self.function.blocks[start].insts.push(entry);
        next
    }

    fn decide_test(&mut self, test: Block, merge: Block, is_last: bool) {
        let taken = self.function.successors(test).find(|&to| (to == merge) == is_last);
        self.set_jump(test, taken.unwrap_or(merge));
    }
}

/// How many copies of its body are likely to be no longer than a loop.
fn free_copies(size: usize) -> usize {
    /// The labels, branches, counter and test that every loop has.
    const OVERHEAD: usize = 10;
    (size / size.saturating_sub(OVERHEAD).max(1)).min(4)
}
