//! The blocks of each function and the edges between them, for any module, valid or not.

use std::ops::Range;

use spiracle_binary::{Id, Instruction, Module, operands};
use spiracle_grammar::{Category, Op};
use spiracle_support::{Graph, HashMap, limits};

/// Why one block leads to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edge {
    Merge,
    Continue,
    /// To one of several targets, or into a loop's body.
    Inward,
    Onward,
}

pub(crate) struct Block {
    pub label: Id,
    /// From its label to the next label, or to the function's end.
    pub instructions: Range<u32>,
    /// In the order in which their targets are best read.
    pub edges: Vec<(Edge, Id)>,
}

pub(crate) struct Function {
    pub id: Id,
    pub blocks: Vec<Block>,
}

/// Every function that has a block.
pub(crate) fn functions(module: &Module) -> Vec<Function> {
    let mut functions = Vec::new();
    let mut function = Function { id: Id(0), blocks: Vec::new() };
    for instruction in module.instructions() {
        let index = instruction.index().0;
        match (instruction.op(), function.blocks.last_mut()) {
            (Op::Function | Op::FunctionEnd, _) => {
                let next = Function { id: instruction.result().unwrap_or_default(), blocks: Vec::new() };
                functions.push(std::mem::replace(&mut function, next));
            }
            (Op::Label, _) => {
                let label = instruction.result().unwrap_or_default();
                function.blocks.push(Block { label, instructions: index..index + 1, edges: Vec::new() });
            }
            (_, Some(block)) => block.add(module, instruction),
            (_, None) => {}
        }
    }
    functions.push(function);
    functions.retain(|function| !function.blocks.is_empty());
    functions
}

impl Block {
    fn add(&mut self, module: &Module, instruction: Instruction<'_>) {
        self.instructions.end += 1;
        let edge = |edge, at| (edge, instruction.input(at));
        let structural_edges = self.edges.len();
        match instruction.op() {
            Op::SelectionMerge => self.edges = vec![edge(Edge::Merge, 0)],
            Op::LoopMerge => self.edges = vec![edge(Edge::Continue, 1), edge(Edge::Merge, 0)],
            Op::Branch if matches!(self.edges[..], [(Edge::Continue, _), _]) => {
                self.edges.push(edge(Edge::Inward, 0))
            }
            Op::Branch => self.edges.push(edge(Edge::Onward, 0)),
            Op::BranchConditional => self.edges.extend([edge(Edge::Inward, 1), edge(Edge::Inward, 2)]),
            // Printing the instruction reports it if it is malformed.
            Op::Switch => drop(operands::walk(instruction, module, |operand| {
                if operand.at > 0 && operand.kind.category() == Category::Id {
                    self.edges.push(edge(Edge::Inward, operand.at));
                }
            })),
            _ => {}
        }
        if (1..=2).contains(&structural_edges) && self.edges.len() > structural_edges {
            self.edges.rotate_left(structural_edges);
        }
    }
}

impl Function {
    /// Each block's index and depth, in the order of structured control flow. Blocks that cannot be
    /// reached come last.
    pub fn structured_order(&self) -> Vec<(usize, usize)> {
        let by_label: HashMap<_, _> =
            self.blocks.iter().zip(0..).map(|(block, index)| (block.label, index)).collect();
        // The walk finishes the last target first, so that it ends up last.
        let edges_of = |index: u32| {
            let edges = self.blocks[index as usize].edges.iter().rev();
            edges.filter_map(|(edge, label)| Some((*edge, *by_label.get(label)?)))
        };
        let edges =
            (0..self.blocks.len() as u32).flat_map(|from| edges_of(from).map(move |(_, to)| (from, to)));

        let mut depths = vec![None; self.blocks.len()];
        let mut order = Vec::new();
        let enter = |block: u32, _| {
            let depth = *depths[block as usize].get_or_insert(0);
            for (edge, target) in edges_of(block) {
                let step = match edge {
                    Edge::Merge | Edge::Onward => 0,
                    Edge::Continue => 1,
                    Edge::Inward => 2,
                };
                depths[target as usize].get_or_insert((depth + step).min(2 * limits::NESTING));
            }
        };
        Graph::new(self.blocks.len(), edges).depth_first(0, enter, |block| order.push(block as usize));
        order.reverse();
        order.extend((0..depths.len()).filter(|&block| depths[block].is_none()));
        order.into_iter().map(|block| (block, depths[block].unwrap_or(0))).collect()
    }
}
