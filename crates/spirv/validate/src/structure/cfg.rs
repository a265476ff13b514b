//! The rules of control flow that hold with or without structure.

use spiracle_binary::{Id, InstructionIndex};
use spiracle_grammar::Op;
use spiracle_model::{Block, Cfg, Def, Function, Role, Stages};
use spiracle_support::{DominatorTree, Graph};

use super::structured;
use crate::fault::{Amend, Check, Faults};
use crate::{Context, Inst};

/// A function's graph, with what the rules of its instructions ask of it.
pub struct Flow {
    cfg: Cfg,
    dominators: DominatorTree,
    /// Built for the first `OpPhi`.
    predecessors: Option<Graph>,
}

impl Flow {
    /// Builds and checks the graph. There is none without a branch, or if a target is not a block.
    pub fn check(cx: &Context<'_>, function: &Function, faults: &mut Faults) -> Option<Self> {
        let cfg = Cfg::new(cx, function);
        if !faults.add(targets(cx, &cfg)) || cfg.blocks.len() < 2 {
            return None;
        }
        let dominators = DominatorTree::new(&cfg.branches, 0);
        let mut flow = Self { cfg, dominators, predecessors: None };
        faults.add(flow.order(cx));
        if cx.is_shader {
            faults.add(structured::check(cx, &flow.cfg));
        }
        if function.stages.any(Stages::MAXIMALLY_RECONVERGES) {
            faults.add(flow.reconvergence(cx));
        }
        Some(flow)
    }

    pub fn label(&self, block: u32) -> Id {
        self.cfg.label(block)
    }

    /// Whether a value from the block `definition` may be used in `user`.
    #[inline]
    pub fn is_available(&self, definition: u32, user: u32) -> bool {
        user == Def::NO_BLOCK
            || self.dominators.dominates(definition, user)
            || !self.dominators.is_reachable(user)
    }

    fn order(&self, cx: &Context<'_>) -> Check {
        for (block, Block { label, .. }) in (0..).zip(&self.cfg.blocks) {
            if let Some(dominator) = self.dominators.immediate_dominator(block).filter(|&above| above > block)
            {
                let dominator = self.label(dominator);
                return Err(fault!("this block must come after {dominator}, which dominates it"))
                    .at(cx.def(*label).index);
            }
        }
        Ok(())
    }

    fn predecessors(&mut self) -> &Graph {
        self.predecessors.get_or_insert_with(|| self.cfg.predecessors())
    }

    /// Requires one value from each predecessor, available there.
    pub fn phi(&mut self, i: &Inst<'_>, block: u32) -> Check {
        let cx = i.cx;
        let (expected, found) = (self.predecessors().successors(block).len(), i.count() / 2);
        ensure!(
            found == expected,
            "it has {found} incoming values, but its block has {expected} predecessors"
        );
        let mut is_named = vec![false; expected];
        for pair in i.inputs.chunks_exact(2) {
            let (value, parent) = (Id(pair[0]), Id(pair[1]));
            let from = cx.def(parent).number;
            let position = self.predecessors().successors(block).binary_search(&from);
            let Some(position) = position.ok().filter(|_| self.cfg.label(from) == parent) else {
                fail!("{parent} is not a predecessor of this block");
            };
            forbid!(
                std::mem::replace(&mut is_named[position], true),
                "it names the predecessor {parent} twice"
            );
            let def = cx.def(value);
            let is_local = i.function.is_some_and(|function| function.range.contains(&def.index.0));
            if is_local && def.number != Def::NO_BLOCK && !def.role.any(Role::FUNCTION) {
                ensure!(
                    self.is_available(def.number, from),
                    "the definition of {value} does not dominate {parent}"
                );
            }
        }
        Ok(())
    }

    /// Invocations may meet again only where the structure says so.
    fn reconvergence(&mut self, cx: &Context<'_>) -> Check {
        let mut may_join = vec![false; self.cfg.blocks.len()];
        for (number, block) in (0..).zip(&self.cfg.blocks) {
            let is_switch = cx.module.instruction(block.terminator).op() == Op::Switch;
            let cases = self.cfg.branches.successors(number).iter().copied().filter(|_| is_switch);
            let header = block.continue_target.map(|_| number);
            for join in cases.chain(block.merge).chain(block.continue_target).chain(header) {
                may_join[join as usize] = true;
            }
        }
        let predecessors = self.predecessors();
        match (0..).zip(may_join).find(|&(block, may)| !may && predecessors.successors(block).len() > 1) {
            Some((block, _)) => Err(fault!(
                "with MaximallyReconvergesKHR, only a loop header, merge block, continue target or case \
                 may have several predecessors"
            ))
            .at(cx.def(self.cfg.label(block)).index),
            None => Ok(()),
        }
    }
}

/// Requires every target to be a block of the function, but not the first one or a loop's own header.
fn targets(cx: &Context<'_>, cfg: &Cfg) -> Check {
    if let Some((index, id)) = cfg.stray_target {
        let problem =
            if cx.def(id).exists() { "is not a block of this function" } else { "is never defined" };
        return Err(fault!("{id} {problem}")).at(index);
    }
    for (number, block) in (0..).zip(&cfg.blocks) {
        if block.continue_target.is_some() && block.merge == Some(number) {
            let loop_merge = InstructionIndex(block.terminator.0 - 1);
            return Err(fault!("a loop header cannot be its own merge block")).at(loop_merge);
        }
    }
    match cfg.branches.edges().find(|&(_, to)| to == 0) {
        Some((from, _)) => Err(fault!("nothing may branch to {}, the function's first block", cfg.label(0)))
            .at(cfg.blocks[from as usize].terminator),
        None => Ok(()),
    }
}
