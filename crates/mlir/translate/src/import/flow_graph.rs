//! Finds the blocks of a function, the branches between them, and what each branch gives to a phi.

use std::ops::Range;

use spiracle_binary::{Id, Instruction, InstructionIndex, Module};
use spiracle_grammar::{Category, Op as Opcode};
use spiracle_ir::verify::Checked;
use spiracle_support::Graph;

use super::Importer;
use super::structure::{BlockIndex, Merge};

pub(super) struct FlatBlock<'a> {
    pub label: Id,
    /// The instructions between the label and the terminator.
    pub inside: Range<u32>,
    pub terminator: Instruction<'a>,
    pub after: Range<u32>,
    /// Indices into the function's phis.
    phis: Range<usize>,
}

/// One pair of a phi.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Incoming {
    from: BlockIndex,
    to: BlockIndex,
    phi: InstructionIndex,
    value: Id,
}

pub(super) struct FlowGraph<'a> {
    pub blocks: Vec<FlatBlock<'a>>,
    /// Each block's successors, in the order of its terminator's operands.
    pub branches: Graph,
    pub merges: Vec<Option<Merge>>,
    phis: Vec<Instruction<'a>>,
    /// Sorted.
    incoming: Vec<Incoming>,
}

impl<'a> FlowGraph<'a> {
    pub fn phis(&self, block: BlockIndex) -> &[Instruction<'a>] {
        &self.phis[self.blocks[block as usize].phis.clone()]
    }

    pub fn is_loop_header(&self, block: BlockIndex) -> bool {
        self.merges[block as usize].is_some_and(|merge| merge.continuing.is_some())
    }

    /// For each phi, the one value that it can have, or else the phi itself.
    pub fn phi_sources(&self, block: BlockIndex) -> impl Iterator<Item = Id> {
        self.phis(block).iter().filter_map(|phi| {
            let is_fixed = phi.inputs().len() > 2
                && phi.inputs().iter().step_by(2).all(|&value| value == phi.input::<u32>(0));
            if is_fixed { Some(phi.input(0)) } else { phi.result() }
        })
    }

    /// The values that an edge gives to the phis of its target.
    pub fn incoming(&self, from: BlockIndex, to: BlockIndex) -> impl Iterator<Item = Id> {
        let start = self.incoming.partition_point(|pair| (pair.from, pair.to) < (from, to));
        self.incoming[start..]
            .iter()
            .take_while(move |pair| (pair.from, pair.to) == (from, to))
            .map(|pair| pair.value)
    }
}

/// Whether an instruction only says where in the source the following ones are. Such may follow a terminator.
fn is_position_marker(module: &Module, instruction: Instruction<'_>) -> bool {
    match (instruction.op(), instruction.inputs()) {
        (Opcode::Line | Opcode::NoLine, _) => true,
        (Opcode::ExtInst, &[set, number, ..]) => {
            let entry = module.imported_set(Id(set)).and_then(|set| set.namespace().get(number));
            entry.is_some_and(|entry| {
                matches!(entry.name(), "DebugScope" | "DebugNoScope" | "DebugLine" | "DebugNoLine")
            })
        }
        _ => false,
    }
}

impl<'a> Importer<'a> {
    /// `instructions` start with a label.
    pub(super) fn flow_graph(&mut self, instructions: Range<u32>) -> Checked<FlowGraph<'a>> {
        let module = self.module;
        let (mut labels, mut phis, mut controls) = (Vec::new(), Vec::new(), Vec::new());
        for instruction in module.instructions_in(instructions.clone()) {
            match (instruction.op(), instruction.result()) {
                (Opcode::Label, Some(label)) => {
                    self.body.block_indices.set(label, labels.len() as u32);
                    labels.push((label, instruction.index().0, phis.len()));
                }
                (Opcode::Phi, _) => phis.push(instruction),
                (Opcode::SelectionMerge | Opcode::LoopMerge, _) => {
                    controls.push((labels.len() - 1, instruction))
                }
                _ => {}
            }
        }
        let index_of = |this: &Self, label: u32| {
            let index = this
                .body
                .block_indices
                .get(Id(label))
                .filter(|&index| labels.get(index as usize).is_some_and(|found| found.0 == Id(label)));
            index.ok_or_else(|| this.id_error(Id(label), "is not a block of this function"))
        };
        let (mut blocks, mut edges, mut incoming) =
            (Vec::with_capacity(labels.len()), Vec::new(), Vec::new());
        for (index, &(label, start, first_phi)) in (0..).zip(&labels) {
            let (end, last_phi) = labels
                .get(index as usize + 1)
                .map_or((instructions.end, phis.len()), |next| (next.1, next.2));
            self.at = InstructionIndex(start);
            let terminator =
                module.instructions_in(start + 1..end).rfind(|&last| !is_position_marker(module, last));
            let terminator = terminator
                .filter(|last| last.result().is_none())
                .ok_or_else(|| self.error("its block has no terminator"))?;
            self.at = terminator.index();
            let targets = match (terminator.op(), terminator.inputs()) {
                (Opcode::Branch, target) => target.into(),
                (Opcode::BranchConditional, [_, targets @ ..]) => targets[..2].into(),
                (Opcode::Switch, _) => {
                    let ids = self
                        .operands(terminator)
                        .into_iter()
                        .skip(1)
                        .filter(|operand| operand.kind.category() == Category::Id);
                    ids.map(|operand| operand.words[0]).collect()
                }
                _ => smallvec::SmallVec::<[u32; 2]>::new(),
            };
            for target in targets {
                edges.push((index, index_of(self, target)?));
            }
            for phi in &phis[first_phi..last_phi] {
                self.at = phi.index();
                if index == 0 {
                    return Err(self.error("it is in the first block of its function"));
                }
                for pair in phi.inputs().chunks_exact(2) {
                    incoming.push(Incoming {
                        from: index_of(self, pair[1])?,
                        to: index,
                        phi: phi.index(),
                        value: Id(pair[0]),
                    });
                }
            }
            let last = terminator.index().0;
            blocks.push(FlatBlock {
                label,
                inside: start + 1..last,
                terminator,
                after: last + 1..end,
                phis: first_phi..last_phi,
            });
        }
        incoming.sort_unstable();
        incoming.dedup();
        let (branches, mut merges) = (Graph::new(blocks.len(), edges.into_iter()), vec![None; blocks.len()]);
        for (header, control) in controls {
            self.at = control.index();
            if merges[header].is_some() || branches.successors(header as u32).is_empty() {
                return Err(self.error("it is not followed by a branch"));
            }
            let continuing =
                (control.op() == Opcode::LoopMerge).then(|| index_of(self, control.input(1))).transpose()?;
            merges[header] = Some(Merge { block: index_of(self, control.input(0))?, continuing });
        }
        Ok(FlowGraph { blocks, branches, merges, phis, incoming })
    }
}
