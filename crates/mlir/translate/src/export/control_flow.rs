//! Flattens regions into blocks, and turns block arguments into phis.
//!
//! A phi is written with empty slots, one pair for each edge into its block. The slots are filled
//! when the function ends, since a value may come from a block that is written later.

use smallvec::SmallVec;
use spiracle_binary::Id;
use spiracle_dialect::{Code, Pseudo, Spirv, key, switch_literals};
use spiracle_grammar::Op as Opcode;
use spiracle_ir::verify::Checked;
use spiracle_ir::{Block, Ir, Op, Region, Signedness, Value, sign_extend};
use spiracle_support::{HashMap, HashSet};

use super::{Exporter, UNASSIGNED, Words};

/// What a block is in the binary.
#[derive(Clone, Copy, Default)]
pub(super) struct Target {
    label: Id,
    /// How many pairs each of its phis has, and how many of those are filled.
    incoming: u32,
    filled: u32,
    /// Where its first phi starts in the function's code.
    phis: usize,
}

pub(super) struct Edge<'a> {
    from: Id,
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

impl<'a> Exporter<'a> {
    /// Writes the region of a function, selection or loop. Its first block goes on from the current
    /// one, and the ops after a selection or loop go on from its last.
    pub(super) fn region(&mut self, owner: Op) -> Checked {
        let (ir, region) = (self.ir, self.ir.regions(owner)[0]);
        let (header, merge) = match (ir.code(owner), ir.blocks(region)) {
            (_, []) => return Ok(()),
            (Code::Pseudo(Pseudo::Selection), &[header, .., block]) => {
                self.continue_in_new_block();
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
            self.values[result] = self.value(value)?;
        }
        Ok(())
    }

    fn label_of(&mut self, block: Block) -> Id {
        let target = &mut self.blocks[block];
        if target.label == UNASSIGNED {
            target.label = self.builder.fresh_id();
        }
        target.label
    }

    fn write_label(&mut self, label: Id) {
        self.emit(Opcode::Label).word(label);
        (self.body.label, self.body.line) = (label, None);
    }

    fn continue_in_new_block(&mut self) {
        let label = self.builder.fresh_id();
        self.emit(Opcode::Branch).word(label);
        self.write_label(label);
    }

    fn count_edges(&mut self, block: Block) {
        let (ir, mut seen) = (self.ir, HashSet::default());
        let Some(branch) = ir.last_op(block) else { return };
        for edge in ir.edges(branch).filter(|(_, arguments)| !arguments.is_empty()) {
            if ir.successors(branch).len() == 1 || seen.insert(edge) {
                self.blocks[edge.0].incoming += 1;
            }
        }
    }

    fn start_block(&mut self, block: Block) -> Checked {
        let (ir, label) = (self.ir, self.label_of(block));
        self.write_label(label);
        self.blocks[block].phis = self.body.code.position();
        let slots = Words::from_elem(0, 2 * self.blocks[block].incoming as usize);
        // With no edge in, the arguments are left undefined.
        for (index, &argument) in ir.arguments(block).iter().enumerate().filter(|_| !slots.is_empty()) {
            let (ty, id) = (self.ty(ir.type_of(argument))?, self.builder.fresh_id());
            self.values[argument] = id;
            self.emit(Opcode::Phi).word(ty).word(id).words(&slots);
            self.name(id, ir.argument_location(block, index))?;
        }
        Ok(())
    }

    pub(super) fn fill_phis(&mut self) -> Checked {
        while let Some(Edge { from, to, arguments }) = self.body.edges.pop() {
            self.blocks[to].filled += 1;
            let Target { incoming, filled, phis, .. } = self.blocks[to];
            let (phi_words, slot) = (3 + 2 * incoming as usize, 3 + 2 * (incoming - filled) as usize);
            for (index, &argument) in arguments.iter().enumerate() {
                let (value, at) = (self.value(argument)?, phis + index * phi_words + slot);
                self.body.code.patch(at, value);
                self.body.code.patch(at + 1, from);
            }
        }
        Ok(())
    }

    fn block(&mut self, block: Block, mut merge: Option<Merge>) -> Checked {
        let ir = self.ir;
        // Back edges go to the start of a loop's header, so its merge cannot wait for a later block.
        if let Some(early) = merge.take_if(|merge| merge.continuing.is_some() && !stays_one_block(ir, block))
        {
            self.write_merge(early)?;
            self.continue_in_new_block();
        }
        for op in ir.ops(block) {
            self.point_at(op);
            let marked = |index: usize| ir.successors(op).get(index).map(|successor| successor.block);
            match ir.code(op) {
                Code::Pseudo(Pseudo::Selection | Pseudo::Loop) => {
                    self.decorate_op(op, None)?;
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
                    self.branch(
                        op,
                        opcode,
                        merge.filter(|merge| merge.continuing.is_some() || opcode != Opcode::Branch),
                    )?;
                }
                _ => self.instruction(op)?,
            }
        }
        Ok(())
    }

    fn write_merge(&mut self, Merge { op, block, continuing }: Merge) -> Checked {
        let line = self.line_of(op)?;
        self.set_line(line);
        let mut operands: Words =
            [block].into_iter().chain(continuing).map(|block| self.label_of(block).0).collect();
        let (opcode, control) = match continuing {
            Some(_) => (Opcode::LoopMerge, self.enum_word(op, key::LOOP_CONTROL)),
            None => (Opcode::SelectionMerge, self.enum_word(op, key::SELECTION_CONTROL)),
        };
        operands.push(control);
        operands.extend(self.number_words(op, key::LOOP_PARAMETERS));
        // The first three bits of a loop control are the only ones that surely take no operand.
        self.has_free_operands |= control > 0b111 || operands.len() > 3;
        self.emit(opcode).words(&operands);
        Ok(())
    }

    fn branch(&mut self, op: Op, opcode: Opcode, merge: Option<Merge>) -> Checked {
        let ir = self.ir;
        self.decorate_op(op, None)?;
        self.name(self.body.label, ir.location(op))?;
        let mut operands: Words =
            ir.own_operands(op).iter().map(|&value| Ok(self.value(value)?.0)).collect::<Checked<_>>()?;
        let (labels, detours) = self.route_edges(op);
        if opcode == Opcode::Switch {
            let (width, signedness) = ir.as_int(ir.operand_type(op, 0)).unwrap_or((32, Signedness::Signless));
            operands.push(labels[0]);
            for (bits, &label) in switch_literals(ir, op).zip(&labels[1..]) {
                let bits =
                    if signedness == Signedness::Signed { sign_extend(bits, width) as u64 } else { bits };
                operands.push(bits as u32);
                operands.extend((width > 32).then_some((bits >> 32) as u32));
                operands.push(label);
            }
        } else {
            operands.extend(labels.into_iter().chain(self.number_words(op, key::BRANCH_WEIGHTS)));
        }
        match merge {
            Some(merge) => self.write_merge(merge)?,
            None => self.line_of(op).map(|line| self.set_line(line))?,
        }
        self.emit(opcode).words(&operands);
        for (label, target) in detours {
            self.write_label(label);
            self.emit(Opcode::Branch).word(target);
        }
        Ok(())
    }

    /// The label for each edge of a branch, and the blocks to put on some edges, as (label, target).
    ///
    /// A phi tells edges apart by their source. So where two edges pass different values to one
    /// block, the second needs a source of its own.
    fn route_edges(&mut self, op: Op) -> (Words, SmallVec<[(Id, Id); 1]>) {
        let (ir, mut detours) = (self.ir, SmallVec::new());
        let (mut routes, mut reached) = (HashMap::default(), HashSet::default());
        let is_alone = ir.successors(op).len() == 1;
        let labels = ir.edges(op).map(|(to, arguments)| {
            let target = self.label_of(to);
            let mut route = || {
                let detour = (!is_alone && !reached.insert(to)).then(|| self.builder.fresh_id());
                detours.extend(detour.map(|detour| (detour, target)));
                self.body.edges.push(Edge { from: detour.unwrap_or(self.body.label), to, arguments });
                detour.unwrap_or(target).0
            };
            match arguments {
                [] => target.0,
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

/// The order of the text, except that a block waits until a branch to it has been written. That
/// puts it after its dominators. `last` stays last.
fn block_order(ir: &Ir, region: Region, last: Option<Block>) -> SmallVec<[Block; 8]> {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        Unseen,
        Targeted,
        Waiting,
        Written,
    }
    let blocks = ir.blocks(region);
    let at = |block| ir.position(block) as usize;
    let mut states = SmallVec::<[State; 16]>::from_elem(State::Unseen, blocks.len());
    let (mut order, mut ready) = (SmallVec::new(), SmallVec::<[Block; 8]>::new());
    let mut dead_code = None;
    states[0] = State::Targeted;
    for &block in blocks.iter().filter(|&&block| Some(block) != last) {
        if states[at(block)] == State::Targeted {
            ready.push(block);
        } else {
            match dead_code.get_or_insert_with(|| DeadCode::of(ir, region)).fate(ir, block) {
                Fate::Live => states[at(block)] = State::Waiting,
                Fate::Kept => order.push(block),
                Fate::Dropped => {}
            }
        }
        while let Some(block) = ready.pop() {
            states[at(block)] = State::Written;
            order.push(block);
            for successor in ir.last_op(block).map_or(&[][..], |branch| ir.successors(branch)) {
                let state = &mut states[at(successor.block)];
                ready.extend((*state == State::Waiting).then_some(successor.block));
                if *state != State::Written {
                    *state = State::Targeted;
                }
            }
        }
    }
    order.extend(last);
    order
}

enum Fate {
    Live,
    Kept,
    Dropped,
}

/// Which blocks of a region can run, and which ones any op names, by position.
struct DeadCode {
    is_live: Vec<bool>,
    is_named: Vec<bool>,
}

impl DeadCode {
    fn of(ir: &Ir, region: Region) -> Self {
        let blocks = ir.blocks(region);
        let mut dead = Self { is_live: vec![false; blocks.len()], is_named: vec![false; blocks.len()] };
        ir.control_flow(region).depth_first(0, |block, _| dead.is_live[block as usize] = true, |_| {});
        for successor in blocks.iter().flat_map(|&block| ir.ops(block)).flat_map(|op| ir.successors(op)) {
            dead.is_named[ir.position(successor.block) as usize] = true;
        }
        dead
    }

    /// Dead code is kept, unless it says nothing but that it is dead.
    fn fate(&self, ir: &Ir, block: Block) -> Fate {
        let at = ir.position(block) as usize;
        let is_blank = ir.first_op(block).is_some_and(|first| ir.code(first) == Opcode::Unreachable.into());
        match self.is_live[at] {
            true => Fate::Live,
            false if is_blank && !self.is_named[at] => Fate::Dropped,
            false => Fate::Kept,
        }
    }
}
