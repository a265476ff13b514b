//! Flattens regions into blocks, and turns block arguments into phis.
//!
//! A phi is written with empty slots, one pair for each edge into its block. The slots are filled
//! when the function ends, since a value may come from a block that is written later.

use smallvec::SmallVec;
use spiracle_dialect::{Code, Pseudo, Spirv, key, switch_literals};
use spiracle_grammar::Op as Opcode;
use spiracle_ir::verify::Checked;
use spiracle_ir::{Block, Ir, Op, Signedness, Value, sign_extend};
use spiracle_support::{HashMap, HashSet};

use super::block_order::block_order;
use super::{Local, Word, Writer};
use crate::export::{enum_word, number_words};

type Words = SmallVec<[Word; 8]>;

/// What a block is in the binary.
#[derive(Clone, Copy, Default)]
pub(super) struct Target {
    label: Local,
    /// How many pairs each of its phis has, and how many of those are filled.
    incoming: u32,
    filled: u32,
    /// Where its first phi starts in the function's code.
    phis: usize,
}

pub(super) struct Edge<'a> {
    from: Local,
    to: Block,
    arguments: &'a [Value],
}

/// The merge instruction that a header owes, just before its branch.
#[derive(Clone, Copy)]
struct Merge {
    /// The selection, loop or mark.
    op: Op,
    block: Block,
    continuing: Option<Block>,
}

impl Writer<'_> {
    /// Writes the region of a function, selection or loop. Its first block goes on from the current
    /// one, and the ops after a selection or loop go on from its last.
    pub(super) fn region(&mut self, owner: Op) -> Checked {
        let ir = self.ir;
        let region = self.ir.regions(owner)[0];
        let (header, merge) = match (ir.code(owner), ir.blocks(region)) {
            (_, []) => return Ok(()),
            (Code::Pseudo(Pseudo::Selection), &[header, .., block]) => {
                self.continue_in_new_block()?;
                (header, Some(Merge { op: owner, block, continuing: None }))
            }
            (Code::Pseudo(Pseudo::Loop), &[_, header, .., continuing, block]) => {
                (header, Some(Merge { op: owner, block, continuing: Some(continuing) }))
            }
            (_, &[entry, ..]) => (entry, None),
        };
        let order = block_order(ir, region, merge.map(|merge| merge.block));
        order.iter().for_each(|&block| self.count_edges(block));
        for (index, &block) in order.iter().enumerate() {
            if index > 0 {
                self.start_block(block)?;
            }
            self.block(block, merge.filter(|_| block == header))?;
        }
        let yielded =
            merge.and_then(|merge| ir.last_op(merge.block)).map_or(&[][..], |last| ir.operands(last));
        for (result, &value) in ir.results(owner).zip(yielded) {
            *self.values.at(result) = self.value(value);
        }
        Ok(())
    }

    fn label_of(&mut self, block: Block) -> Local {
        if self.blocks.get(block).label == Local::NONE {
            self.blocks.at(block).label = self.fresh_id();
        }
        self.blocks.get(block).label
    }

    fn write_label(&mut self, label: Local) -> Checked {
        self.label = label;
        self.line = None;
        self.emit(Opcode::Label, &[label.into()])
    }

    fn continue_in_new_block(&mut self) -> Checked {
        let label = self.fresh_id();
        self.emit(Opcode::Branch, &[label.into()])?;
        self.write_label(label)
    }

    fn count_edges(&mut self, block: Block) {
        let ir = self.ir;
        let mut seen = HashSet::default();
        let Some(branch) = ir.last_op(block) else { return };
        for edge in ir.edges(branch).filter(|(_, arguments)| !arguments.is_empty()) {
            if ir.successors(branch).len() == 1 || seen.insert(edge) {
                self.blocks.at(edge.0).incoming += 1;
            }
        }
    }

    fn start_block(&mut self, block: Block) -> Checked {
        let ir = self.ir;
        let label = self.label_of(block);
        self.write_label(label)?;
        self.blocks.at(block).phis = self.body.rest.words.len();
        let incoming = self.blocks.get(block).incoming as usize;
        // With no edge in, the arguments are left undefined.
        for (index, &argument) in ir.arguments(block).iter().enumerate().filter(|_| incoming > 0) {
            let mut operands = Words::from_elem(Word::default(), 2 + 2 * incoming);
            operands[0] = self.ty(ir.type_of(argument)).into();
            let id = self.fresh_id();
            operands[1] = id.into();
            *self.values.at(argument) = id;
            self.emit(Opcode::Phi, &operands)?;
            self.name(id, ir.argument_location(block, index));
        }
        Ok(())
    }

    pub(super) fn fill_phis(&mut self) {
        while let Some(Edge { from, to, arguments }) = self.edges.pop() {
            self.blocks.at(to).filled += 1;
            let Target { incoming, filled, phis, .. } = self.blocks.get(to);
            // A phi is its opcode, its type and its result, and then a value and a label for each edge.
            let phi_words = 3 + 2 * incoming as usize;
            let slot = 3 + 2 * (incoming - filled) as usize;
            for (index, &argument) in arguments.iter().enumerate() {
                let at = phis + index * phi_words + slot;
                self.body.rest.words[at] = self.value(argument).into();
                self.body.rest.words[at + 1] = from.into();
            }
        }
    }

    fn block(&mut self, block: Block, mut merge: Option<Merge>) -> Checked {
        let ir = self.ir;
        // Back edges go to the start of a loop's header, so its merge cannot wait for a later block.
        if let Some(early) = merge.take_if(|merge| merge.continuing.is_some() && !stays_one_block(ir, block))
        {
            self.write_merge(early)?;
            self.continue_in_new_block()?;
        }
        for view in ir.views(block) {
            let op = view.op;
            self.op = op;
            let marked = |index: usize| ir.successors(op).get(index).map(|successor| successor.block);
            match Code::of(view.def) {
                Code::Pseudo(Pseudo::Selection | Pseudo::Loop) => {
                    self.decorate(&view, None);
                    self.region(op)?;
                }
                Code::Pseudo(Pseudo::Merge) => {}
                Code::Core(Opcode::SelectionMerge | Opcode::LoopMerge) if merge.is_some() => {
                    return Err(ir.op_error(op, "cannot be in the header of a 'spirv.mlir.selection'"));
                }
                Code::Core(Opcode::SelectionMerge | Opcode::LoopMerge) => {
                    merge = marked(0).map(|block| Merge { op, block, continuing: marked(1) });
                }
                Code::Core(opcode @ (Opcode::Branch | Opcode::BranchConditional | Opcode::Switch)) => {
                    // A selection that has lost its choice is no construct any more.
                    let merge = merge.filter(|merge| merge.continuing.is_some() || opcode != Opcode::Branch);
                    self.branch(op, opcode, merge)?;
                }
                _ => self.instruction(&view)?,
            }
        }
        Ok(())
    }

    fn write_merge(&mut self, Merge { op, block, continuing }: Merge) -> Checked {
        let line = self.line_of(self.ir.location(op));
        self.set_line(line)?;
        let mut operands: Words =
            [block].into_iter().chain(continuing).map(|block| self.label_of(block).into()).collect();
        let (opcode, control) = match continuing {
            Some(_) => (Opcode::LoopMerge, enum_word(self.ir, op, key::LOOP_CONTROL)),
            None => (Opcode::SelectionMerge, enum_word(self.ir, op, key::SELECTION_CONTROL)),
        };
        operands.push(control.into());
        operands.extend(number_words(self.ir, op, key::LOOP_PARAMETERS).map(Word::from));
        // The first three bits of a loop control are the only ones that surely take no operand.
        self.body.has_free_operands |= control > 0b111 || operands.len() > 3;
        self.emit(opcode, &operands)
    }

    fn branch(&mut self, op: Op, opcode: Opcode, merge: Option<Merge>) -> Checked {
        let ir = self.ir;
        self.decorate(&ir.view(op), None);
        self.name(self.label, ir.location(op));
        let mut operands: Words = ir.own_operands(op).iter().map(|&value| self.value(value).into()).collect();
        let (labels, detours) = self.route_edges(op);
        if opcode == Opcode::Switch {
            let (width, signedness) = ir.as_int(ir.operand_type(op, 0)).unwrap_or((32, Signedness::Signless));
            operands.push(labels[0].into());
            for (bits, &label) in switch_literals(ir, op).zip(&labels[1..]) {
                let bits =
                    if signedness == Signedness::Signed { sign_extend(bits, width) as u64 } else { bits };
                operands.push((bits as u32).into());
                operands.extend((width > 32).then_some(Word::from((bits >> 32) as u32)));
                operands.push(label.into());
            }
        } else {
            operands.extend(labels.into_iter().map(Word::from));
            operands.extend(number_words(ir, op, key::BRANCH_WEIGHTS).map(Word::from));
        }
        match merge {
            Some(merge) => self.write_merge(merge)?,
            None => {
                let line = self.line_of(self.ir.location(op));
                self.set_line(line)?;
            }
        }
        self.emit(opcode, &operands)?;
        for (label, target) in detours {
            self.write_label(label)?;
            self.emit(Opcode::Branch, &[target.into()])?;
        }
        Ok(())
    }

    /// The label for each edge of a branch, and the blocks to put on some edges, as (label, target).
    ///
    /// A phi tells edges apart by their source. So where two edges pass different values to one
    /// block, the second needs a source of its own.
    fn route_edges(&mut self, op: Op) -> (SmallVec<[Local; 4]>, Vec<(Local, Local)>) {
        let ir = self.ir;
        let mut detours = Vec::new();
        let (mut routes, mut reached) = (HashMap::default(), HashSet::default());
        let is_alone = ir.successors(op).len() == 1;
        let labels = ir.edges(op).map(|(to, arguments)| {
            let target = self.label_of(to);
            let mut route = || {
                let detour = (!is_alone && !reached.insert(to)).then(|| self.fresh_id());
                detours.extend(detour.map(|detour| (detour, target)));
                self.edges.push(Edge { from: detour.unwrap_or(self.label), to, arguments });
                detour.unwrap_or(target)
            };
            match arguments {
                [] => target,
                _ if is_alone => route(),
                _ => *routes.entry((to, arguments)).or_insert_with(route),
            }
        });
        (labels.collect(), detours)
    }
}

/// Whether a loop's header becomes one block that may end in `OpLoopMerge`.
fn stays_one_block(ir: &Ir, header: Block) -> bool {
    let splits = |op| {
        matches!(
            ir.code(op),
            Code::Pseudo(Pseudo::Selection | Pseudo::Loop)
                | Code::Core(Opcode::SelectionMerge | Opcode::LoopMerge)
        )
    };
    let last = ir.last_op(header).map(|last| ir.code(last));
    matches!(last, Some(Code::Core(Opcode::Branch | Opcode::BranchConditional)))
        && !ir.ops(header).any(splits)
}
