//! A function's blocks, and the branches between them.

use std::ops::Range;

use spiracle_binary::operands::Context as _;
use spiracle_binary::{Id, Instruction, InstructionIndex};
use spiracle_grammar::{Op, is_extended};
use spiracle_support::Graph;

use crate::{Function, Model};

/// Blocks are known by their position in the function. The entry is block 0.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub label: Id,
    /// Where its label is.
    pub start: InstructionIndex,
    /// Its last instruction but for debug information. In an empty block, that is the label.
    pub terminator: InstructionIndex,
    /// Where the next label is, or the function's end.
    pub end: InstructionIndex,
    /// The opcode of the terminator.
    pub exit: Op,
    /// The merge block that it declares as a header, with the instruction before the terminator.
    pub merge: Option<u32>,
    /// The continue target that it declares as a loop header.
    pub continue_target: Option<u32>,
}

impl Block {
    /// From its label to the next.
    pub fn instructions(&self) -> Range<u32> {
        self.start.0..self.end.0
    }
}

/// The control-flow graph of one function.
#[derive(Clone, Debug)]
pub struct Cfg {
    pub blocks: Vec<Block>,
    /// The branches, in the order of each terminator's operands.
    pub branches: Graph,
    /// The first target that is no block of the function, with its user. The graph leaves those out.
    pub stray_target: Option<(InstructionIndex, Id)>,
}

impl Cfg {
    pub fn new(model: &Model<'_>, function: &Function) -> Self {
        let module = model.module;
        let mut blocks: Vec<Block> = model.blocks(function).collect();
        let mut edges = Vec::with_capacity(2 * blocks.len());
        let mut stray_target = None;
        let mut number = |user: Instruction<'_>, label: Id| {
            let number = model.block_number(function, label);
            if number.is_none() {
                stray_target.get_or_insert((user.index(), label));
            }
            number
        };
        for (from, block) in (0..).zip(&mut blocks) {
            let before = module.instruction(InstructionIndex(block.terminator.0 - 1));
            if block.terminator > block.start && matches!(before.op(), Op::SelectionMerge | Op::LoopMerge) {
                block.merge = number(before, before.input(0));
                if before.op() == Op::LoopMerge {
                    block.continue_target = number(before, before.input(1));
                }
            }
            let terminator = module.instruction(block.terminator);
            edges.extend(model.targets(terminator).filter_map(|to| Some((from, number(terminator, to)?))));
        }
        let branches = Graph::new(blocks.len(), edges.iter().copied());
        Self { blocks, branches, stray_target }
    }

    pub fn label(&self, block: u32) -> Id {
        self.blocks[block as usize].label
    }

    /// The blocks that branch to each block, once each and in order.
    pub fn predecessors(&self) -> Graph {
        let mut edges: Vec<_> = self.branches.edges().map(|(from, to)| (to, from)).collect();
        edges.sort_unstable();
        edges.dedup();
        Graph::new(self.blocks.len(), edges.iter().copied())
    }

    /// The branches, after an edge from each header to its merge block and its continue target.
    pub fn structural_graph(&self) -> Graph {
        let edges = (0..).zip(&self.blocks).flat_map(|(from, block)| {
            let branches = self.branches.successors(from).iter().copied();
            block.merge.into_iter().chain(block.continue_target).chain(branches).map(move |to| (from, to))
        });
        Graph::new(self.blocks.len(), edges.collect::<Vec<_>>().iter().copied())
    }
}

impl<'m> Model<'m> {
    /// The position in `function` of the block with this label.
    #[inline]
    pub fn block_number(&self, function: &Function, label: Id) -> Option<u32> {
        let def = self.def(label);
        (def.op() == Op::Label && function.range.contains(&def.index.0)).then_some(def.number)
    }

    /// Where each block lies. Its targets are not looked up yet.
    fn blocks(&self, function: &Function) -> impl Iterator<Item = Block> {
        let module = self.module;
        let last = module.instruction(InstructionIndex(function.range.end - 1));
        let body_end = InstructionIndex(function.range.end - u32::from(last.op() == Op::FunctionEnd));
        let labels = &self.labels[function.labels.clone()];
        labels.iter().enumerate().map(move |(number, &start)| {
            let end = labels.get(number + 1).copied().unwrap_or(body_end);
            let label = module.instruction(start);
            let is_code = |last: &Instruction<'_>| {
                !matches!(last.op(), Op::Line | Op::NoLine) && !is_extended(last.op())
            };
            let terminator = module.instructions_in(start.0..end.0).rfind(is_code).unwrap_or(label);
            Block {
                label: label.result().unwrap_or_default(),
                start,
                terminator: terminator.index(),
                end,
                exit: terminator.op(),
                merge: None,
                continue_target: None,
            }
        })
    }

    /// The labels that a terminator names.
    fn targets(&self, terminator: Instruction<'m>) -> impl Iterator<Item = Id> + use<'m> {
        let (first, step, count) = match terminator.op() {
            Op::Branch => (0, 1, 1),
            Op::BranchConditional => (1, 1, 2),
            Op::Switch => match self.module.selector_words(terminator.input(0)) {
                Some(words) => (1, words + 1, usize::MAX),
                None => (1, 1, 1),
            },
            _ => (0, 1, 0),
        };
        terminator.inputs_from(first).iter().step_by(step).take(count).map(|&word| Id(word))
    }
}
