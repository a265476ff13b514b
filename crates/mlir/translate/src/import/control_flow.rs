//! Builds a function's blocks and regions, and turns phis into block arguments.
//!
//! The instructions are read in order, each block into the region that `structure` chose. The op of a
//! selection or loop is made last, once it is known which of its values are used after it.

use smallvec::SmallVec;
use spiracle_binary::Instruction;
use spiracle_dialect::{Code, Pseudo, enums, key};
use spiracle_grammar::Op as Opcode;
use spiracle_ir::verify::Checked;
use spiracle_ir::{Block, Ir, Location, OpState, Region, Value, truncate};
use spiracle_model::{Cfg, Function};
use spiracle_support::HashMap;

use super::Importer;
use super::instructions::Role;
use super::phis::Phis;
use super::structure::{self, BlockIndex, Placement, Scope};

type Values = SmallVec<[Value; 4]>;

/// How selections and loops are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Nesting {
    /// As regions, wherever those can hold them.
    Regions,
    /// As plain blocks with marks.
    Flat,
}

/// A selection or loop that becomes a region.
struct Construct {
    outer: Scope,
    region: Region,
    merge: Block,
    /// Of a loop: its header inside the region, and the block that goes back there.
    header: Option<Block>,
    latch: Option<Block>,
    /// The op so far, and the block that it will be the first op of.
    op: Option<(OpState, Block)>,
    /// Each value that is used after it, and the stand-in for the result that carries it.
    yields: SmallVec<[(Value, Value); 2]>,
}

/// The regions of one function.
#[derive(Default)]
pub(super) struct Constructs {
    /// By header, an index into `all`.
    indices: Vec<u32>,
    all: Vec<Construct>,
    carried: HashMap<(BlockIndex, Value), Value>,
}

impl Constructs {
    fn of(&mut self, header: BlockIndex) -> &mut Construct {
        &mut self.all[self.indices[header as usize] as usize]
    }

    /// What stands for `value` in `user`, when it is defined in `home`.
    pub fn bring_out(&mut self, ir: &mut Ir, mut value: Value, mut home: Scope, user: Scope) -> Value {
        let around_user: SmallVec<[BlockIndex; 16]> =
            std::iter::successors(user, |&header| self.of(header).outer).collect();
        while let Some(header) = home.filter(|header| !around_user.contains(header)) {
            let construct = &mut self.all[self.indices[header as usize] as usize];
            value = *self.carried.entry((header, value)).or_insert_with(|| {
                let result = ir.placeholder(ir.type_of(value));
                construct.yields.push((value, result));
                result
            });
            home = construct.outer;
        }
        value
    }
}

/// The function whose blocks are being built.
struct Layout<'a> {
    cfg: Cfg,
    phis: Phis<'a>,
    placements: Vec<Placement>,
    region: Region,
    /// Where the branches to a block go from the same region. The merge block of a region has no such
    /// place, unless it is also the header of a loop.
    landings: Vec<Option<Block>>,
}

impl<'a> Importer<'a> {
    pub(super) fn blocks(&mut self, region: Region, function: &Function, nesting: Nesting) -> Checked {
        let cfg = Cfg::new(self.model, function);
        if let Some((user, label)) = cfg.stray_target {
            self.at = user;
            return Err(self.id_error(label, "is not a block of this function"));
        }
        let phis = self.phis(function, &cfg)?;
        let placements =
            if nesting == Nesting::Regions && cfg.blocks.iter().any(|block| block.merge.is_some()) {
                structure::place(&cfg)
            } else {
                vec![Placement::default(); cfg.blocks.len()]
            };
        let mut layout = Layout { cfg, phis, placements, region, landings: Vec::new() };
        self.make_blocks(&mut layout)?;
        (0..layout.cfg.blocks.len() as u32).try_for_each(|index| self.block(&layout, index))?;
        let Constructs { all, .. } = std::mem::take(&mut self.body.constructs);
        all.into_iter().try_for_each(|construct| self.finish_construct(construct))
    }

    /// A block with an argument for each phi of block `index`.
    fn block_with_phis(&mut self, layout: &Layout<'a>, index: BlockIndex) -> Checked<Block> {
        let block = self.ir.new_block();
        for &phi in layout.phis.of(index) {
            let ty = self.result_type(phi)?;
            self.ir.add_argument(block, ty, Location::default());
        }
        Ok(block)
    }

    /// Makes every block that a branch may name ahead.
    fn make_blocks(&mut self, layout: &mut Layout<'a>) -> Checked {
        for (index, placement) in (0..).zip(&layout.placements) {
            let landing = match index {
                0 => self.body.block,
                _ if placement.closes.is_some()
                    && layout.cfg.blocks[index as usize].continue_target.is_none() =>
                {
                    None
                }
                _ => Some(self.block_with_phis(layout, index)?),
            };
            layout.landings.push(landing);
        }
        for (index, placement) in (0..).zip(&layout.placements) {
            self.body.constructs.indices.push(self.body.constructs.all.len() as u32);
            let flat = &layout.cfg.blocks[index as usize];
            let Some(merge) = flat.merge.filter(|_| placement.opens) else { continue };
            let header = flat.continue_target.map(|_| self.block_with_phis(layout, index)).transpose()?;
            let (region, _) = self.ir.new_body();
            let merge = self.block_with_phis(layout, merge)?;
            if let Some(header) = header {
                self.ir.append_block(region, header);
            }
            self.body.constructs.all.push(Construct {
                outer: placement.scope,
                region,
                merge,
                header,
                latch: None,
                op: None,
                yields: SmallVec::new(),
            });
        }
        Ok(())
    }

    /// Goes on in `block`, which joins the current region.
    fn enter(&mut self, layout: &Layout<'a>, block: Block) {
        if self.ir.parent_region(block).is_none() {
            let region =
                self.body.scope.map_or(layout.region, |header| self.body.constructs.of(header).region);
            self.ir.append_block(region, block);
        }
        self.body.block = Some(block);
    }

    fn jump(&mut self, to: Block, arguments: &[Value]) {
        let mut state = self.state(Opcode::Branch, Location::default());
        state.add_successor(to, arguments);
        self.append(&state);
    }

    /// Makes the arguments of `block` the values of the phis of block `index`.
    fn define_phis(&mut self, layout: &Layout<'a>, index: BlockIndex, block: Block) {
        for (at, id) in layout.phis.of(index).iter().filter_map(|phi| phi.result()).enumerate() {
            self.define(id, self.ir.arguments(block)[at]);
        }
    }

    fn phi_values(&mut self, layout: &Layout<'a>, index: BlockIndex) -> Checked<Values> {
        layout.phis.sources(index).map(|id| self.value(id)).collect()
    }

    /// Finds the place for the code of block `index`, and defines its phis. Returns the block that has them.
    fn arrive(&mut self, layout: &Layout<'a>, index: BlockIndex) -> Checked<Option<Block>> {
        let placement = layout.placements[index as usize];
        let mut holder = None;
        if let Some(header) = placement.closes {
            let Construct { merge, ref op, .. } = *self.body.constructs.of(header);
            let host = op
                .as_ref()
                .map(|(_, host)| *host)
                .ok_or_else(|| self.error("a merge block comes before its header"))?;
            self.body.scope = placement.closes;
            self.define_phis(layout, index, merge);
            self.body.block = Some(host);
            holder = Some(merge);
        }
        self.body.scope = placement.scope;
        if let Some(landing) = layout.landings[index as usize] {
            // A merge block that is also a loop's header hands its phis on.
            if placement.closes.is_some() {
                let values = self.phi_values(layout, index)?;
                self.jump(landing, &values);
            }
            holder = Some(landing);
            self.enter(layout, landing);
            self.define_phis(layout, index, landing);
        }
        if placement.opens
            && let Some(header) = self.body.constructs.of(index).header
        {
            let values = self.phi_values(layout, index)?;
            let state = self.state(Pseudo::Loop, Location::default());
            self.open_construct(layout, index, state);
            self.jump(header, &values);
            self.enter(layout, header);
            self.define_phis(layout, index, header);
            holder = Some(header);
        }
        Ok(holder)
    }

    /// Goes on in the first block of the region of header `index`. Its op starts a block, as in MLIR.
    fn open_construct(&mut self, layout: &Layout<'a>, index: BlockIndex, state: OpState) {
        let is_fresh = |&block: &Block| {
            self.ir.first_op(block).is_none() && layout.landings[index as usize] == Some(block) && index > 0
        };
        let host = self.body.block.filter(is_fresh).unwrap_or_else(|| {
            let host = self.ir.new_block();
            self.jump(host, &[]);
            self.enter(layout, host);
            host
        });
        let construct = self.body.constructs.of(index);
        construct.op = Some((state, host));
        self.body.block = Some(self.ir.blocks(construct.region)[0]);
        self.body.scope = Some(index);
    }

    fn block(&mut self, layout: &Layout<'a>, index: BlockIndex) -> Checked {
        let block = &layout.cfg.blocks[index as usize];
        let terminator = self.module.instruction(block.terminator);
        if terminator.result().is_some() {
            self.at = block.start;
            return Err(self.error("its block has no terminator"));
        }
        self.at = block.terminator;
        self.body.label = block.label;
        let holder = self.arrive(layout, index)?;
        for (at, id) in layout.phis.of(index).iter().filter_map(|phi| phi.result()).enumerate() {
            let location = self.name_location(id);
            if let Some(holder) = holder {
                self.ir.set_argument_location(holder, at, location);
            }
            self.decorate_phi(id)?;
        }
        let mut control = None;
        for instruction in self.module.instructions_in(block.start.0 + 1..block.terminator.0) {
            self.at = instruction.index();
            match instruction.op() {
                Opcode::Phi => {}
                Opcode::SelectionMerge | Opcode::LoopMerge => {
                    let is_last = instruction.index().0 + 1 == block.terminator.0;
                    if !is_last || layout.cfg.branches.successors(index).is_empty() {
                        return Err(self.error("it is not followed by a branch"));
                    }
                    control = Some(instruction);
                }
                _ => self.instruction(instruction, Role::Inner)?,
            }
        }
        self.at = block.terminator;
        match terminator.op() {
            Opcode::Branch | Opcode::BranchConditional | Opcode::Switch => {
                self.branch(layout, index, control)?
            }
            _ => self.instruction(terminator, Role::Terminator)?,
        }
        self.line = None;
        self.module
            .instructions_in(block.terminator.0 + 1..block.end.0)
            .try_for_each(|one| self.after_block(one))
    }

    /// After a terminator, a line is that of the next block. A debug scope or debug line ended with this one.
    fn after_block(&mut self, instruction: Instruction<'a>) -> Checked {
        use spiracle_grammar::ShaderDebugOp as D;
        self.at = instruction.index();
        let is_scope_or_line = self.model.is_debug_info(instruction)
            && matches!(
                instruction.input(1),
                D::DebugScope | D::DebugNoScope | D::DebugLine | D::DebugNoLine
            );
        match instruction.op() {
            Opcode::Line | Opcode::NoLine => self.track_line(instruction),
            _ if is_scope_or_line => Ok(()),
            _ => Err(self.error("it follows the terminator of its block")),
        }
    }

    /// The op for a merge instruction: a selection or loop, or the mark of a flat one.
    fn merge_state(&mut self, code: impl Into<Code>, control: Instruction<'a>) -> OpState {
        let location = self.location(None);
        let mut state = self.state(code, location);
        let (name, enumeration, at) = match control.op() {
            Opcode::LoopMerge => (key::LOOP_CONTROL, enums::LOOP_CONTROL, 2),
            _ => (key::SELECTION_CONTROL, enums::SELECTION_CONTROL, 1),
        };
        let mask = self.ir.enum_attr(enumeration, control.input::<u32>(at));
        state.set_attr(self.ir, name, mask);
        if let parameters @ [_, ..] = control.inputs_from(at + 1) {
            let parameters = self.ir.i32_array_attr(parameters);
            state.set_attr(self.ir, key::LOOP_PARAMETERS, parameters);
        }
        state
    }

    fn branch(
        &mut self,
        layout: &Layout<'a>,
        index: BlockIndex,
        control: Option<Instruction<'a>>,
    ) -> Checked {
        let block = &layout.cfg.blocks[index as usize];
        let terminator = self.module.instruction(block.terminator);
        let location = self.location(Some(self.body.label));
        let mut state = self.state(terminator.op(), location);
        if terminator.op() != Opcode::Branch {
            state.operands.push(self.value(terminator.input(0))?);
        }
        let opens = layout.placements[index as usize].opens;
        if opens && let Some(control) = control {
            let construct = self.merge_state(
                if control.op() == Opcode::LoopMerge { Pseudo::Loop } else { Pseudo::Selection },
                control,
            );
            match &mut self.body.constructs.of(index).op {
                Some((opened, _)) => *opened = construct,
                None => self.open_construct(layout, index, construct),
            }
        }
        self.set_branch_attributes(terminator, &mut state)?;
        // Edges to one block must pass the very same values, or export would tell them apart.
        let mut passed = HashMap::<BlockIndex, Values>::default();
        for &to in layout.cfg.branches.successors(index) {
            if !layout.phis.of(to).is_empty() && !passed.contains_key(&to) {
                passed.insert(
                    to,
                    layout.phis.incoming(index, to).map(|id| self.value(id)).collect::<Checked<_>>()?,
                );
            }
            state.add_successor(self.target(layout, to)?, passed.get(&to).map_or(&[], |values| values));
        }
        if !opens && let Some(control) = control {
            let mut mark = self.merge_state(control.op(), control);
            for named in block.merge.into_iter().chain(block.continue_target) {
                mark.add_successor(self.target(layout, named)?, &[]);
            }
            self.append(&mark);
        }
        self.append(&state);
        Ok(())
    }

    fn set_branch_attributes(&mut self, terminator: Instruction<'a>, state: &mut OpState) -> Checked {
        let (name, value) = match (terminator.op(), terminator.inputs()) {
            (Opcode::BranchConditional, [_, _, _, weights @ ..]) if !weights.is_empty() => {
                (key::BRANCH_WEIGHTS, self.ir.i32_array_attr(weights))
            }
            (Opcode::Switch, [_, _, cases @ ..]) if !cases.is_empty() => {
                let ty = self.ir.type_of(state.operands[0]);
                let width = self
                    .ir
                    .bit_width(ty)
                    .ok_or_else(|| self.error("its selector is not 8, 16, 32 or 64 bits wide"))?;
                let literal = |case: &[u32]| {
                    truncate(
                        case[..case.len() - 1].iter().rfold(0, |bits, &word| bits << 32 | u64::from(word)),
                        width,
                    )
                };
                let literals: Vec<_> = cases.chunks(1 + width.div_ceil(32) as usize).map(literal).collect();
                let shape = self.ir.vector_type(literals.len() as u32, ty);
                (key::LITERALS, self.ir.dense_attr(shape, &literals))
            }
            _ => return Ok(()),
        };
        state.set_attr(self.ir, name, value);
        Ok(())
    }

    /// Where a branch from the current region to block `to` goes.
    fn target(&mut self, layout: &Layout<'a>, to: BlockIndex) -> Checked<Block> {
        if let Some(header) = self.body.scope {
            let construct = self.body.constructs.of(header);
            if header == to
                && let Some(back) = construct.header
            {
                construct.latch = self.body.block;
                return Ok(back);
            } else if layout.placements[to as usize].closes == Some(header) {
                return Ok(construct.merge);
            }
        }
        let label = layout.cfg.blocks[to as usize].label;
        layout.landings[to as usize]
            .ok_or_else(|| self.id_error(label, "is the merge block of another construct"))
    }

    fn finish_construct(&mut self, Construct { region, merge, latch, op, yields, .. }: Construct) -> Checked {
        let (mut state, host) = op.ok_or_else(|| self.error("a header does not end in a branch"))?;
        if let Some(latch) = latch {
            let others = self.ir.blocks(region).iter().copied().filter(|&block| block != latch);
            self.ir.set_blocks(region, &others.chain([latch]).collect::<Vec<_>>());
            if let Some(entry) = self.ir.first_op(self.ir.blocks(region)[0]) {
                self.ir.set_location(entry, state.location);
            }
        }
        self.ir.append_block(region, merge);
        let mut ending = self.state(Pseudo::Merge, state.location);
        ending.operands.extend(yields.iter().map(|&(value, _)| value));
        self.body.block = Some(merge);
        self.append(&ending);
        state.result_types.extend(yields.iter().map(|&(value, _)| self.ir.type_of(value)));
        state.regions.push(region);
        let op = self.ir.create(&state);
        self.ir.prepend(host, op);
        yields
            .iter()
            .zip(self.ir.results(op))
            .for_each(|(&(_, stand_in), result)| self.ir.replace(stand_in, result));
        Ok(())
    }
}
