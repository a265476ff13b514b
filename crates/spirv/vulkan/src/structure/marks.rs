//! Reads the [marks](Mark) about control flow.
//!
//! In `loop { if (c) { sum = WaveActiveSum(x); break; } }` the sum is on no cycle, and yet belongs to one
//! turn of the loop. Only a mark can say so.

use cranelift_entity::SecondaryMap;
use spiracle_ssa::{Block, Flow, Inst};
use spiracle_support::HashMap;

use super::Editor;
use super::edit::{block_of, node_of};
use crate::Mark;
use crate::rewrite::Imports;

#[derive(Clone, Debug, Default)]
pub(super) struct Hints {
    pub selection: u32,
    /// A control and its parameters, or nothing.
    pub for_loop: Vec<u32>,
}

/// A convergence mark that was taken out.
pub(super) struct Tie {
    pub mark: Inst,
    block: Block,
    within: Option<Inst>,
}

#[derive(Default)]
pub(super) struct Marks {
    pub hints: SecondaryMap<Block, Hints>,
    pub ties: Vec<Tie>,
}

/// Takes out the marks and the merges. A block ends after each convergence mark, as what follows may
/// belong to another loop.
pub(super) fn take(editor: &mut Editor<'_>, imports: &Imports) -> Marks {
    let mut marks = Marks::default();
    for first in editor.function.order.clone() {
        let merge = editor.function.blocks[first].merge.take();
        let last = if imports.is_empty() { first } else { marks.take_from(editor, first, imports) };
        match merge {
            Some(merge) if merge.continue_target.is_some() => {
                marks.hints[first].for_loop = [&[merge.control], &*merge.parameters].concat();
            }
            Some(merge) => marks.hints[last].selection = merge.control,
            None => {}
        }
    }
    marks
}

impl Marks {
    /// Returns the block that has the terminator now.
    fn take_from(&mut self, editor: &mut Editor<'_>, mut block: Block, imports: &Imports) -> Block {
        for inst in std::mem::take(&mut editor.function.blocks[block].insts) {
            let instruction = editor.function.get(inst);
            let Some(mark) = Mark::of(instruction, imports) else {
                editor.at(block).keep(inst);
                continue;
            };
            let arguments = instruction.arguments();
            let mut words =
                arguments.iter().filter_map(|&word| Some(editor.globals.constant_bits_of(word)? as u32));
            match mark {
                Mark::LoopControl => self.hints[block].for_loop = words.collect(),
                Mark::SelectionControl => self.hints[block].selection = words.next().unwrap_or(0),
                // Those of resources are gone by now.
                _ => {
                    let within = arguments.first().and_then(|within| within.as_inst());
                    self.ties.push(Tie { mark: inst, block, within });
                    let rest = editor.append_block();
                    editor.at(block).branch(rest);
                    block = rest;
                }
            }
        }
        block
    }

    /// An edge from each marked block back to the header of its loop. With these, the natural loops of the
    /// graph are the loops that the front end meant.
    pub fn back_edges(&self, flow: &Flow, ranks: &SecondaryMap<Block, u32>) -> Vec<(Block, Block)> {
        if self.ties.is_empty() {
            return Vec::new();
        }
        let loops = flow.loops();
        let mut ties: Vec<&Tie> = self.ties.iter().collect();
        ties.sort_by_key(|tie| ranks[tie.block]);
        let mut headers: HashMap<Inst, Block> = HashMap::default();
        let mut edges = Vec::new();
        for tie in ties {
            let meant = tie.within.and_then(|within| headers.get(&within).copied());
            edges.extend(meant.map(|header| (tie.block, header)));
            let natural = loops.innermost(node_of(tie.block)).map(block_of);
            let innermost = natural.into_iter().chain(meant).max_by_key(|&header| ranks[header]);
            headers.extend(innermost.map(|header| (tie.mark, header)));
        }
        edges
    }
}
