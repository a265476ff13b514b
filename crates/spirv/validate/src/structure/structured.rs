//! Structured control flow, in time linear in the graph.
//!
//! Constructs are defined by structural dominance: dominance in the graph that also has an edge from
//! each header to its merge block and continue target. In that tree a merge block and a continue
//! target are children of their header, so one sweep finds the innermost construct of each block.
//! A branch that is legal for its innermost construct is legal for all that enclose it.

use spiracle_grammar::Op;
use spiracle_support::{DominatorTree, Graph};

use super::cfg::{Block, Cfg};
use crate::fault::{Amend, Check};
use crate::model::Context;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Function,
    Selection,
    Switch,
    Case,
    Loop,
    Continue,
}

#[derive(Clone, Copy, Debug)]
struct Construct {
    kind: Kind,
    /// Its first block.
    entry: u32,
    /// The block that declares it.
    header: u32,
    /// The nearest construct around it, or itself, that a `continue` or a loop's `break` refers to.
    nearest_loop: Option<usize>,
    /// The header of the nearest switch inside that loop.
    nearest_switch: Option<u32>,
    is_in_continue: bool,
    depth: u32,
}

/// What is known of each block.
#[derive(Clone, Copy, Default)]
struct Place {
    /// The innermost construct that holds it without starting at it.
    around: usize,
    /// The construct that it lies in before any that it declares as a header.
    outer: usize,
    /// The innermost construct that holds it.
    inner: usize,
    /// Of a loop header, the block that branches back to it.
    back_edge: Option<u32>,
    /// Of a case, the header of its switch.
    switch: Option<u32>,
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
    dominators: DominatorTree,
    places: Vec<Place>,
    constructs: Vec<Construct>,
}

pub fn check(cx: &Context<'_>, cfg: &Cfg) -> Check {
    let edges = (0..).zip(&cfg.blocks).flat_map(|(from, block)| {
        let branches = cfg.branches.successors(from).iter().copied();
        block.merge.into_iter().chain(block.continue_target).chain(branches).map(move |to| (from, to))
    });
    let graph = Graph::new(cfg.blocks.len(), edges.collect::<Vec<_>>().iter().copied());
    let order = graph.reverse_postorder(0);
    let function = Construct {
        kind: Kind::Function,
        entry: 0,
        header: 0,
        nearest_loop: None,
        nearest_switch: None,
        is_in_continue: false,
        depth: 0,
    };
    let mut structure = Structure {
        cx,
        cfg,
        dominators: DominatorTree::new(&graph, 0),
        places: vec![Place::default(); cfg.blocks.len()],
        constructs: vec![function],
    };
    let each = |rule: &mut dyn FnMut(u32) -> Check, blocks: &[u32]| {
        blocks.iter().try_for_each(|&block| rule(block).at(cfg.blocks[block as usize].terminator))
    };
    structure.unique_merges()?;
    structure.back_edges(&order)?;
    if order.len() < cfg.blocks.len() {
        structure.unreachable_cycles(&graph)?;
    }
    each(&mut |block| structure.header(block), &order)?;
    each(&mut |block| structure.nest(block), &order)?;
    each(&mut |block| structure.branches(block), &order)?;
    each(&mut |block| structure.case_order(block), &order)?;
    each(&mut |block| structure.divergence(block), &order)
}

impl Structure<'_> {
    fn block(&self, block: u32) -> Block {
        self.cfg.blocks[block as usize]
    }

    fn place(&mut self, block: u32) -> &mut Place {
        &mut self.places[block as usize]
    }

    fn terminator(&self, block: u32) -> Op {
        self.cx.module.instruction(self.block(block).terminator).op()
    }

    fn unique_merges(&mut self) -> Check {
        for block in &self.cfg.blocks {
            if let Some(merge) = block.merge
                && std::mem::replace(&mut self.place(merge).is_merge, true)
            {
                let merge = self.cfg.label(merge);
                return Err(fault!("{merge} is already the merge block of another header"))
                    .at(block.terminator);
            }
        }
        Ok(())
    }

    /// A back edge is a branch that does not go forward in the reverse postorder.
    fn back_edges(&mut self, order: &[u32]) -> Check {
        let mut is_passed = vec![false; self.places.len()];
        for &from in order {
            is_passed[from as usize] = true;
            for &to in self.cfg.branches.successors(from).iter().filter(|&&to| is_passed[to as usize]) {
                self.needs_loop_header(from, to)?;
                if self.place(to).back_edge.replace(from).is_some_and(|other| other != from) {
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
        let mut is_passed = vec![false; self.places.len()];
        order[1..].iter().try_for_each(|&from| {
            is_passed[from as usize] = true;
            let targets = self.cfg.branches.successors(from).iter();
            targets.filter(|&&to| is_passed[to as usize]).try_for_each(|&to| self.needs_loop_header(from, to))
        })
    }

    /// Requires a header to dominate what it declares.
    fn header(&mut self, header: u32) -> Check {
        let Block { label, merge: Some(merge), continue_target, .. } = self.block(header) else {
            return Ok(());
        };
        let name = |block| self.cfg.label(block);
        ensure!(
            merge != header && self.dominators.dominates(header, merge),
            "the header {label} must strictly dominate its merge block {}",
            name(merge)
        );
        if let Some(target) = continue_target {
            let Some(back_edge) = self.places[header as usize].back_edge else {
                fail!("the loop {label} has no back edge");
            };
            ensure!(
                self.dominators.dominates(header, target),
                "the loop {label} must dominate its continue target {}",
                name(target)
            );
            ensure!(
                self.dominators.dominates(target, back_edge),
                "the continue target {} must dominate the back-edge block {}",
                name(target),
                name(back_edge)
            );
            forbid!(
                target == header && back_edge != header,
                "the loop {label} is its own continue target, so it must be a single block"
            );
        } else if self.terminator(header) == Op::Switch {
            for &case in self.cfg.branches.successors(header).iter().filter(|&&case| case != merge) {
                ensure!(
                    self.dominators.dominates(header, case),
                    "a switch must dominate its case {}",
                    name(case)
                );
                self.places[case as usize].switch = Some(header);
            }
        }
        Ok(())
    }

    /// Finds the constructs around a block from those of its immediate dominator.
    fn nest(&mut self, block: u32) -> Check {
        let (mut around, mut opened) = (0, None);
        if let Some(parent) = self.dominators.immediate_dominator(block) {
            let (above, declared) = (self.places[parent as usize], self.block(parent));
            let inner = self.constructs[above.inner];
            around = above.inner;
            if declared.merge == Some(block) {
                around = above.outer;
            } else if declared.continue_target == Some(block) {
                (around, opened) = (above.outer, Some((Kind::Continue, parent)));
            } else if self.place(block).switch == Some(parent) {
                opened = Some((Kind::Case, parent));
            } else if inner.kind == Kind::Continue && self.place(inner.header).back_edge == Some(parent) {
                around = self.place(inner.header).outer;
            }
        }
        let outer = opened.map_or(around, |(kind, header)| self.open(around, kind, block, header));
        let inner = match self.block(block) {
            Block { merge: None, .. } => outer,
            Block { continue_target: Some(target), .. } => {
                self.open(outer, if target == block { Kind::Continue } else { Kind::Loop }, block, block)
            }
            _ if self.terminator(block) == Op::Switch => self.open(outer, Kind::Switch, block, block),
            _ => self.open(outer, Kind::Selection, block, block),
        };
        *self.place(block) = Place { around, outer, inner, ..*self.place(block) };
        let limit = self.cx.options.limits.control_flow_nesting_depth;
        ensure!(
            self.constructs[outer].depth <= limit,
            "constructs are nested deeper than the limit of {limit}"
        );
        Ok(())
    }

    fn open(&mut self, parent: usize, kind: Kind, entry: u32, header: u32) -> usize {
        let mut construct = Construct { kind, entry, header, ..self.constructs[parent] };
        match kind {
            Kind::Loop | Kind::Continue => {
                (construct.nearest_loop, construct.nearest_switch) = (Some(self.constructs.len()), None);
            }
            Kind::Switch => construct.nearest_switch = Some(header),
            _ => {}
        }
        construct.is_in_continue |= kind == Kind::Continue;
        construct.depth += u32::from(kind != Kind::Case);
        self.constructs.push(construct);
        self.constructs.len() - 1
    }

    fn contains(&self, construct: Construct, block: u32) -> bool {
        let header = self.block(construct.header);
        let is_under = |top: Option<u32>| top.is_some_and(|top| self.dominators.dominates(top, block));
        let back_edge = self.places[construct.header as usize].back_edge;
        is_under(Some(construct.entry))
            && match construct.kind {
                Kind::Function | Kind::Case => true,
                Kind::Selection | Kind::Switch => !is_under(header.merge),
                Kind::Loop => !is_under(header.merge) && !is_under(header.continue_target),
                Kind::Continue => back_edge == Some(block) || !is_under(back_edge),
            }
    }

    /// Requires each branch to leave and enter constructs by the allowed ways.
    fn branches(&mut self, from: u32) -> Check {
        let construct = self.constructs[self.places[from as usize].inner];
        let targets = self.cfg.branches.successors(from);
        forbid!(
            targets.is_empty() && construct.is_in_continue,
            "every path through a continue construct must reach its back-edge block"
        );
        for &to in targets {
            let label = self.cfg.label(to);
            if !self.contains(construct, to) {
                self.exit(construct, from, to)?;
                continue;
            }
            let entered = self.constructs[self.places[to as usize].around];
            ensure!(
                self.contains(entered, from),
                "this branches to {label}, into the middle of the construct that starts at {}",
                self.cfg.label(entered.entry)
            );
            let target = self.constructs[self.places[to as usize].outer];
            let is_repeat = self.places[to as usize].back_edge == Some(from);
            forbid!(
                target.kind == Kind::Continue && target.entry == to && !is_repeat,
                "only its own loop may branch to the continue target {label}"
            );
        }
        Ok(())
    }

    fn exit(&mut self, construct: Construct, from: u32, to: u32) -> Check {
        let merge_of = |header| self.block(header).merge == Some(to);
        let leaves_loop = construct.nearest_loop.map(|at| self.constructs[at]).is_some_and(|around| {
            let header = around.header;
            match around.kind {
                Kind::Loop => merge_of(header) || self.block(header).continue_target == Some(to),
                _ => {
                    self.places[header as usize].back_edge == Some(from) && (merge_of(header) || to == header)
                }
            }
        });
        let is_structured = match construct.kind {
            Kind::Loop | Kind::Continue | Kind::Function => leaves_loop,
            _ if merge_of(construct.header) || construct.nearest_switch.is_some_and(merge_of) => true,
            Kind::Case if self.places[to as usize].switch == Some(construct.header) => {
                return self.fall_through(construct.entry, to);
            }
            _ => leaves_loop && self.places[to as usize].back_edge != Some(from),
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
        match self.place(case).falls_to.replace(to) {
            Some(earlier) => {
                ensure!(earlier == to, "the case {} falls through to two cases", self.cfg.label(case));
            }
            None => forbid!(
                std::mem::replace(&mut self.place(to).is_fallen_into, true),
                "two cases fall through to {}",
                self.cfg.label(to)
            ),
        }
        Ok(())
    }

    /// A case must be listed just before the one that it falls through to, maybe by way of the default.
    fn case_order(&mut self, header: u32) -> Check {
        let [default, ref cases @ ..] = *self.cfg.branches.successors(header) else { return Ok(()) };
        if self.constructs[self.places[header as usize].inner].kind != Kind::Switch || cases.is_empty() {
            return Ok(());
        }
        let falls_to = |case: u32| {
            let place = self.places[case as usize];
            place.falls_to.filter(|_| place.switch == Some(header))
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
            self.place(declared).is_named = true;
        }
        let op = self.terminator(from);
        if !matches!(op, Op::BranchConditional | Op::Switch) {
            return Ok(());
        }
        let targets = self.cfg.branches.successors(from).iter();
        let new = targets.filter(|&&to| !std::mem::replace(&mut self.place(to).is_named, true)).count();
        let is_selection = block.merge.is_some() && block.continue_target.is_none();
        ensure!(
            is_selection || op == Op::BranchConditional && new < 2,
            "a shader's control flow must be structured, so this needs an OpSelectionMerge before it"
        );
        Ok(())
    }
}
