//! The rules of structured control flow, in time linear in the graph.
//!
//! A branch that is legal for its innermost construct is legal for all that enclose it.

use spiracle_grammar::Op;
use spiracle_model::{Block, Cfg, Construct, ConstructKind as Kind, Constructs};
use spiracle_support::Graph;

use crate::Context;
use crate::fault::{Amend, Check};

/// What the rules have found out about a block so far.
#[derive(Clone, Copy, Default)]
struct Marks {
    /// Of a case, the case that it falls through to.
    falls_to: Option<u32>,
    is_fallen_into: bool,
    is_merge: bool,
    /// Whether a header or an earlier conditional branch has named it.
    is_named: bool,
}

struct Structure<'a> {
    cx: &'a Context<'a>,
    cfg: &'a Cfg,
    constructs: &'a Constructs,
    marks: Vec<Marks>,
}

pub fn check(cx: &Context<'_>, cfg: &Cfg) -> Check {
    let constructs = &Constructs::new(cfg);
    let mut structure = Structure { cx, cfg, constructs, marks: vec![Marks::default(); cfg.blocks.len()] };
    let each = |rule: &mut dyn FnMut(u32) -> Check| {
        constructs.order.iter().try_for_each(|&block| rule(block).at(cfg.blocks[block as usize].terminator))
    };
    structure.unique_merges()?;
    structure.back_edges()?;
    if constructs.order.len() < cfg.blocks.len() {
        structure.unreachable_cycles(&cfg.structural_graph())?;
    }
    each(&mut |block| structure.header(block))?;
    each(&mut |block| structure.depth(block))?;
    each(&mut |block| structure.branches(block))?;
    each(&mut |block| structure.case_order(block))?;
    each(&mut |block| structure.divergence(block))
}

impl Structure<'_> {
    fn block(&self, block: u32) -> Block {
        self.cfg.blocks[block as usize]
    }

    fn mark(&mut self, block: u32) -> &mut Marks {
        &mut self.marks[block as usize]
    }

    fn unique_merges(&mut self) -> Check {
        for block in &self.cfg.blocks {
            if let Some(merge) = block.merge
                && std::mem::replace(&mut self.mark(merge).is_merge, true)
            {
                let merge = self.cfg.label(merge);
                return Err(fault!("{merge} is already the merge block of another header"))
                    .at(block.terminator);
            }
        }
        Ok(())
    }

    /// A back edge is a branch that does not go forward in the reverse postorder.
    fn back_edges(&self) -> Check {
        let mut is_passed = vec![false; self.marks.len()];
        for &from in &self.constructs.order {
            is_passed[from as usize] = true;
            for &to in self.cfg.branches.successors(from).iter().filter(|&&to| is_passed[to as usize]) {
                self.needs_loop_header(from, to)?;
                if self.constructs.back_edge(to) != Some(from) {
                    return Err(fault!("the loop {} may have only one back edge", self.cfg.label(to)))
                        .at(self.block(from).terminator);
                }
            }
        }
        Ok(())
    }

    fn needs_loop_header(&self, from: u32, to: u32) -> Check {
        match self.block(to) {
            Block { continue_target: Some(_), .. } => Ok(()),
            Block { label, .. } => Err(fault!("this branches back to {label}, which has no OpLoopMerge"))
                .at(self.block(from).terminator),
        }
    }

    /// Dead code has no constructs, but its cycles too must be loops. One more node leads to all of it.
    fn unreachable_cycles(&self, graph: &Graph) -> Check {
        let (root, predecessors) = (graph.node_count() as u32, graph.reversed());
        let sources = (0..root).filter(|&block| predecessors.successors(block).is_empty());
        let starts = [0].into_iter().chain(sources).chain(0..root).map(|block| (root, block));
        let order = Graph::new(root as usize + 1, graph.edges().chain(starts)).reverse_postorder(root);
        let mut is_passed = vec![false; self.marks.len()];
        order[1..].iter().try_for_each(|&from| {
            is_passed[from as usize] = true;
            let targets = self.cfg.branches.successors(from).iter();
            targets.filter(|&&to| is_passed[to as usize]).try_for_each(|&to| self.needs_loop_header(from, to))
        })
    }

    /// Requires a header to dominate what it declares.
    fn header(&self, header: u32) -> Check {
        let Block { label, merge: Some(merge), continue_target, .. } = self.block(header) else {
            return Ok(());
        };
        let name = |block| self.cfg.label(block);
        ensure!(
            merge != header && self.constructs.dominators.dominates(header, merge),
            "the header {label} must strictly dominate its merge block {}",
            name(merge)
        );
        if let Some(target) = continue_target {
            let Some(back_edge) = self.constructs.back_edge(header) else {
                fail!("the loop {label} has no back edge");
            };
            ensure!(
                self.constructs.dominators.dominates(header, target),
                "the loop {label} must dominate its continue target {}",
                name(target)
            );
            ensure!(
                self.constructs.dominators.dominates(target, back_edge),
                "the continue target {} must dominate the back-edge block {}",
                name(target),
                name(back_edge)
            );
            forbid!(
                target == header && back_edge != header,
                "the loop {label} is its own continue target, so it must be a single block"
            );
        } else if self.block(header).exit == Op::Switch {
            for &case in self.cfg.branches.successors(header).iter().filter(|&&case| case != merge) {
                ensure!(
                    self.constructs.dominators.dominates(header, case),
                    "a switch must dominate its case {}",
                    name(case)
                );
            }
        }
        Ok(())
    }

    fn depth(&self, block: u32) -> Check {
        let limit = self.cx.options.limits.control_flow_nesting_depth;
        ensure!(
            self.constructs.outer(block).depth <= limit,
            "constructs are nested deeper than the limit of {limit}"
        );
        Ok(())
    }

    /// Requires each branch to leave and enter constructs by the allowed ways.
    fn branches(&mut self, from: u32) -> Check {
        let construct = self.constructs.inner(from);
        let targets = self.cfg.branches.successors(from);
        forbid!(
            targets.is_empty() && construct.is_in_continue,
            "every path through a continue construct must reach its back-edge block"
        );
        for &to in targets {
            let label = self.cfg.label(to);
            if !self.constructs.contains(construct, to) {
                self.exit(construct, from, to)?;
                continue;
            }
            let entered = self.constructs.around(to);
            ensure!(
                self.constructs.contains(entered, from),
                "this branches to {label}, into the middle of the construct that starts at {}",
                self.cfg.label(entered.entry)
            );
            let target = self.constructs.outer(to);
            let is_repeat = self.constructs.back_edge(to) == Some(from);
            forbid!(
                target.kind == Kind::Continue && target.entry == to && !is_repeat,
                "only its own loop may branch to the continue target {label}"
            );
        }
        Ok(())
    }

    fn exit(&mut self, construct: Construct, from: u32, to: u32) -> Check {
        let merge_of = |header| self.block(header).merge == Some(to);
        let leaves_loop = self.constructs.nearest_loop(construct).is_some_and(|around| {
            let header = around.header;
            match around.kind {
                Kind::Loop => merge_of(header) || self.block(header).continue_target == Some(to),
                _ => self.constructs.back_edge(header) == Some(from) && (merge_of(header) || to == header),
            }
        });
        let is_structured = match construct.kind {
            Kind::Loop | Kind::Continue | Kind::Function => leaves_loop,
            _ if merge_of(construct.header) || construct.nearest_switch.is_some_and(merge_of) => true,
            Kind::Case if self.constructs.switch_of(to) == Some(construct.header) => {
                return self.fall_through(construct.entry, to);
            }
            _ => leaves_loop && self.constructs.back_edge(to) != Some(from),
        };
        ensure!(
            is_structured,
            "the branch to {} leaves the construct that starts at {}, but not by a merge, break or continue",
            self.cfg.label(to),
            self.cfg.label(construct.entry)
        );
        Ok(())
    }

    fn fall_through(&mut self, case: u32, to: u32) -> Check {
        match self.mark(case).falls_to.replace(to) {
            Some(earlier) => {
                ensure!(earlier == to, "the case {} falls through to two cases", self.cfg.label(case));
            }
            None => forbid!(
                std::mem::replace(&mut self.mark(to).is_fallen_into, true),
                "two cases fall through to {}",
                self.cfg.label(to)
            ),
        }
        Ok(())
    }

    /// A case must be listed just before the one that it falls through to, maybe by way of the default.
    fn case_order(&mut self, header: u32) -> Check {
        let [default, ref cases @ ..] = *self.cfg.branches.successors(header) else { return Ok(()) };
        if self.constructs.inner(header).kind != Kind::Switch || cases.is_empty() {
            return Ok(());
        }
        let falls_to = |case: u32| {
            self.marks[case as usize].falls_to.filter(|_| self.constructs.switch_of(case) == Some(header))
        };
        let is_default_listed = cases.contains(&default);
        for (at, &case) in cases.iter().enumerate().filter(|&(at, case)| cases.get(at + 1) != Some(case)) {
            let next = match falls_to(case) {
                Some(next) if next == default && !is_default_listed => falls_to(default),
                next => next,
            };
            if let Some(next) = next.filter(|next| cases.get(at + 1) != Some(next)) {
                let (case, next) = (self.cfg.label(case), self.cfg.label(next));
                fail!("the case {case} falls through to {next}, so it must be listed just before it");
            }
        }
        Ok(())
    }

    /// Without a selection's merge instruction, at most one target may be new.
    fn divergence(&mut self, from: u32) -> Check {
        let block = self.block(from);
        for declared in block.merge.into_iter().chain(block.continue_target) {
            self.mark(declared).is_named = true;
        }
        let op = block.exit;
        if !matches!(op, Op::BranchConditional | Op::Switch) {
            return Ok(());
        }
        let targets = self.cfg.branches.successors(from).iter();
        let new = targets.filter(|&&to| !std::mem::replace(&mut self.mark(to).is_named, true)).count();
        let is_selection = block.merge.is_some() && block.continue_target.is_none();
        ensure!(
            is_selection || op == Op::BranchConditional && new < 2,
            "a shader's control flow must be structured, so this needs an OpSelectionMerge before it"
        );
        Ok(())
    }
}
