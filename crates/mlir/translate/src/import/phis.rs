//! The phis of a function by block, and what each branch gives to them.

use std::ops::Range;

use spiracle_binary::{Id, Instruction, InstructionIndex};
use spiracle_grammar::Op as Opcode;
use spiracle_ir::verify::Checked;
use spiracle_model::{Cfg, Function};

use super::Importer;
use super::structure::BlockIndex;

/// One pair of a phi.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Incoming {
    from: BlockIndex,
    to: BlockIndex,
    phi: InstructionIndex,
    value: Id,
}

#[derive(Default)]
pub(super) struct Phis<'a> {
    all: Vec<Instruction<'a>>,
    /// By block, a range of `all`.
    ranges: Vec<Range<u32>>,
    /// Sorted.
    incoming: Vec<Incoming>,
}

impl<'a> Phis<'a> {
    pub fn of(&self, block: BlockIndex) -> &[Instruction<'a>] {
        let Range { start, end } = self.ranges[block as usize];
        &self.all[start as usize..end as usize]
    }

    /// For each phi, the one value that it can have, or else the phi itself.
    pub fn sources(&self, block: BlockIndex) -> impl Iterator<Item = Id> {
        self.of(block).iter().filter_map(|phi| {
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

impl<'a> Importer<'a> {
    pub(super) fn phis(&mut self, function: &Function, cfg: &Cfg) -> Checked<Phis<'a>> {
        let mut phis = Phis::default();
        for (to, block) in (0..).zip(&cfg.blocks) {
            let start = phis.all.len() as u32;
            for phi in self.module.instructions_in(block.instructions()).filter(|one| one.op() == Opcode::Phi)
            {
                self.at = phi.index();
                if to == 0 {
                    return Err(self.error("it is in the first block of its function"));
                }
                for pair in phi.inputs().chunks_exact(2) {
                    let from = self.model.block_number(function, Id(pair[1]));
                    let from =
                        from.ok_or_else(|| self.id_error(Id(pair[1]), "is not a block of this function"))?;
                    phis.incoming.push(Incoming { from, to, phi: phi.index(), value: Id(pair[0]) });
                }
                phis.all.push(phi);
            }
            phis.ranges.push(start..phis.all.len() as u32);
        }
        phis.incoming.sort_unstable();
        phis.incoming.dedup();
        Ok(phis)
    }
}
