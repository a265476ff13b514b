//! A function's control-flow graph, and the rules that hold with or without structure.

use spiracle_binary::operands::Context as _;
use spiracle_binary::{Id, Instruction, InstructionIndex};
use spiracle_grammar::Op;
use spiracle_support::{DominatorTree, Graph};

use super::structured;
use crate::fault::{Amend, Check, Faults};
use crate::model::{Context, Def, Function, Inst, Role, Stages};

/// Blocks are known by their position in the function. The entry is block 0.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub label: Id,
    pub terminator: InstructionIndex,
    /// The merge block that it declares as a header.
    pub merge: Option<u32>,
    /// The continue target that it declares as a loop header.
    pub continue_target: Option<u32>,
}

impl Block {
    pub fn new(label: Id) -> Self {
        Self { label, terminator: InstructionIndex(0), merge: None, continue_target: None }
    }
}

pub struct Cfg {
    pub blocks: Vec<Block>,
    /// The branches, in the order of each terminator's operands.
    pub branches: Graph,
    dominators: DominatorTree,
    /// Built for the first `OpPhi`, with each predecessor once and in order.
    predecessors: Option<Graph>,
}

impl Cfg {
    /// Builds and checks the graph. There is none without a body, or if a target is not a block.
    pub fn check(
        cx: &Context<'_>,
        function: &Function,
        mut blocks: Vec<Block>,
        faults: &mut Faults,
    ) -> Option<Self> {
        let mut edges = Vec::with_capacity(2 * blocks.len());
        for (from, block) in (0..).zip(&mut blocks) {
            let check = read_targets(cx, function, block, |to| edges.push((from, to)));
            if !faults.at(block.terminator, check) {
                return None;
            }
        }
        if edges.is_empty() && blocks.len() < 2 {
            return None;
        }
        let branches = Graph::new(blocks.len(), edges.iter().copied());
        let dominators = DominatorTree::new(&branches, 0);
        let mut cfg = Self { blocks, branches, dominators, predecessors: None };
        faults.add(cfg.order(cx));
        if cx.is_shader {
            faults.add(structured::check(cx, &cfg));
        }
        if function.stages.any(Stages::MAXIMALLY_RECONVERGES) {
            faults.add(cfg.reconvergence(cx));
        }
        Some(cfg)
    }

    pub fn label(&self, block: u32) -> Id {
        self.blocks[block as usize].label
    }

    /// Whether a value from the block `definition` may be used in `user`.
    #[inline]
    pub fn is_available(&self, definition: u32, user: u32) -> bool {
        user == Def::NO_BLOCK
            || self.dominators.dominates(definition, user)
            || !self.dominators.is_reachable(user)
    }

    fn order(&self, cx: &Context<'_>) -> Check {
        for (block, Block { label, .. }) in (0..).zip(&self.blocks) {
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
        self.predecessors.get_or_insert_with(|| {
            let mut edges: Vec<_> = self.branches.edges().map(|(from, to)| (to, from)).collect();
            edges.sort_unstable();
            edges.dedup();
            Graph::new(self.blocks.len(), edges.iter().copied())
        })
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
            let Some(position) = position.ok().filter(|_| self.label(from) == parent) else {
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
        let mut may_join = vec![false; self.blocks.len()];
        for (number, block) in (0..).zip(&self.blocks) {
            let is_switch = cx.module.instruction(block.terminator).op() == Op::Switch;
            let cases = self.branches.successors(number).iter().copied().filter(|_| is_switch);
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
            .at(cx.def(self.label(block)).index),
            None => Ok(()),
        }
    }
}

/// Records the merge block and continue target of `block`, and passes on each branch target.
fn read_targets(
    cx: &Context<'_>,
    function: &Function,
    block: &mut Block,
    mut branch: impl FnMut(u32),
) -> Check {
    let number = |id: Id| {
        let def = cx.def(id);
        ensure!(def.exists(), "{id} is never defined");
        ensure!(
            def.op() == Op::Label && function.range.contains(&def.index.0),
            "{id} is not a block of this function"
        );
        Ok(def.number)
    };
    let merge = cx.module.instruction(InstructionIndex(block.terminator.0 - 1));
    if matches!(merge.op(), Op::SelectionMerge | Op::LoopMerge) {
        block.merge = Some(number(merge.input(0)).at(merge.index())?);
    }
    if merge.op() == Op::LoopMerge {
        block.continue_target = Some(number(merge.input(1)).at(merge.index())?);
    }
    for target in targets(cx, cx.module.instruction(block.terminator)) {
        let to = number(target)?;
        ensure!(to != 0, "nothing may branch to {target}, the function's first block");
        branch(to);
    }
    Ok(())
}

fn targets<'m>(cx: &Context<'_>, terminator: Instruction<'m>) -> impl Iterator<Item = Id> + use<'m> {
    let (first, step, count) = match terminator.op() {
        Op::Branch => (0, 1, 1),
        Op::BranchConditional => (1, 1, 2),
        Op::Switch => match cx.module.selector_words(terminator.input(0)) {
            Some(words) => (1, words + 1, usize::MAX),
            None => (1, 1, 1),
        },
        _ => (0, 1, 0),
    };
    terminator.inputs_from(first).iter().step_by(step).take(count).map(|&word| Id(word))
}
