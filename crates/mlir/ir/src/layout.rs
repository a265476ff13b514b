//! Where operations sit: in a linked list in a block, which is in a region of another operation.

use cranelift_entity::entity_impl;
use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;
use spiracle_support::{Graph, HashMap};

use crate::operations::ValueData;
use crate::{Ir, Location, Op, PlainOp, Traits, Type, Value, ValueDef};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "block");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Region(u32);
entity_impl!(Region, "region");

#[derive(Clone, Copy, Default)]
pub(crate) struct Links {
    pub parent: PackedOption<Block>,
    pub previous: PackedOption<Op>,
    pub next: PackedOption<Op>,
}

#[derive(Clone, Default)]
pub(crate) struct BlockData {
    parent: PackedOption<Region>,
    /// The index in the region's list.
    position: u32,
    first: PackedOption<Op>,
    last: PackedOption<Op>,
    arguments: SmallVec<[Value; 4]>,
    argument_locations: SmallVec<[Location; 2]>,
}

#[derive(Clone, Default)]
pub(crate) struct RegionData {
    pub parent: PackedOption<Op>,
    blocks: SmallVec<[Block; 4]>,
}

impl Ir {
    pub fn new_region(&mut self) -> Region {
        self.regions.push(RegionData::default())
    }

    /// A block that is in no region yet.
    pub fn new_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// A new region with one empty block.
    pub fn new_body(&mut self) -> (Region, Block) {
        let region = self.new_region();
        let block = self.new_block();
        self.append_block(region, block);
        (region, block)
    }

    pub fn append_block(&mut self, region: Region, block: Block) {
        let blocks = &mut self.regions[region].blocks;
        self.blocks[block].parent = region.into();
        self.blocks[block].position = blocks.len() as u32;
        blocks.push(block);
    }

    /// Replaces the region's list of blocks, to insert, drop or reorder any number in one step.
    pub fn set_blocks(&mut self, region: Region, blocks: &[Block]) {
        self.regions[region].blocks.clear();
        blocks.iter().for_each(|&block| self.append_block(region, block));
    }

    #[inline]
    pub fn blocks(&self, region: Region) -> &[Block] {
        &self.regions[region].blocks
    }

    /// The entry block of the op's first region.
    pub fn body(&self, op: Op) -> Option<Block> {
        self.blocks(*self.regions(op).first()?).first().copied()
    }

    /// The block's index in its region.
    #[inline]
    pub fn position(&self, block: Block) -> u32 {
        self.blocks[block].position
    }

    pub fn add_argument(&mut self, block: Block, ty: Type, location: Location) -> Value {
        let value = self.values.push(ValueData { ty, def: ValueDef::Argument(block) });
        self.blocks[block].arguments.push(value);
        self.blocks[block].argument_locations.push(location);
        value
    }

    /// The caller removes what the block's predecessors pass for it.
    pub fn remove_argument(&mut self, block: Block, index: usize) {
        self.blocks[block].arguments.remove(index);
        self.blocks[block].argument_locations.remove(index);
    }

    #[inline]
    pub fn arguments(&self, block: Block) -> &[Value] {
        &self.blocks[block].arguments
    }

    pub fn argument_location(&self, block: Block, index: usize) -> Location {
        self.blocks[block].argument_locations[index]
    }

    pub fn set_argument_location(&mut self, block: Block, index: usize, location: Location) {
        self.blocks[block].argument_locations[index] = location;
    }

    #[inline]
    fn link(&mut self, op: Op, block: Block, previous: Option<Op>, next: Option<Op>) {
        self.ops[op].links = Links { parent: block.into(), previous: previous.into(), next: next.into() };
        self.set_next(block, previous, op.into());
        self.set_previous(block, next, op.into());
    }

    /// With no op, it sets the first of the block.
    #[inline]
    fn set_next(&mut self, block: Block, op: Option<Op>, next: PackedOption<Op>) {
        match op {
            Some(op) => self.ops[op].links.next = next,
            None => self.blocks[block].first = next,
        }
    }

    /// With no op, it sets the last of the block.
    #[inline]
    fn set_previous(&mut self, block: Block, op: Option<Op>, previous: PackedOption<Op>) {
        match op {
            Some(op) => self.ops[op].links.previous = previous,
            None => self.blocks[block].last = previous,
        }
    }

    /// `op` must be in no block, here and in the other insertions.
    #[inline]
    pub fn append(&mut self, block: Block, op: Op) {
        self.link(op, block, self.last_op(block), None);
    }

    /// [`Self::create`] and [`Self::append`] in one step.
    #[inline]
    pub fn append_plain(&mut self, block: Block, op: PlainOp<'_>) -> Op {
        let previous = self.blocks[block].last;
        let op = self.push_op(op, Links { parent: block.into(), previous, next: None.into() });
        self.blocks[block].last = op.into();
        self.set_next(block, previous.expand(), op.into());
        op
    }

    pub fn prepend(&mut self, block: Block, op: Op) {
        self.link(op, block, None, self.first_op(block));
    }

    pub fn insert_before(&mut self, anchor: Op, op: Op) {
        let block = self.parent_block(anchor).expect("an anchor is in a block");
        self.link(op, block, self.previous_op(anchor), Some(anchor));
    }

    /// Takes the op out of its block, to be dropped or inserted elsewhere.
    pub fn detach(&mut self, op: Op) {
        let Links { parent, previous, next } = std::mem::take(&mut self.ops[op].links);
        let Some(block) = parent.expand() else { return };
        self.set_next(block, previous.expand(), next);
        self.set_previous(block, next.expand(), previous);
    }

    #[inline]
    pub fn first_op(&self, block: Block) -> Option<Op> {
        self.blocks[block].first.expand()
    }

    #[inline]
    pub fn last_op(&self, block: Block) -> Option<Op> {
        self.blocks[block].last.expand()
    }

    #[inline]
    pub fn next_op(&self, op: Op) -> Option<Op> {
        self.ops[op].links.next.expand()
    }

    #[inline]
    pub fn previous_op(&self, op: Op) -> Option<Op> {
        self.ops[op].links.previous.expand()
    }

    #[inline]
    pub fn ops(&self, block: Block) -> impl Iterator<Item = Op> + Clone {
        std::iter::successors(self.first_op(block), |&op| self.next_op(op))
    }

    /// The ops directly inside `op`.
    pub fn children(&self, op: Op) -> impl Iterator<Item = Op> + Clone {
        self.regions(op).iter().flat_map(|&region| self.blocks(region)).flat_map(|&block| self.ops(block))
    }

    /// Visits `op` and everything inside it, each op before its contents.
    pub fn walk(&self, op: Op, visit: &mut impl FnMut(Op)) {
        visit(op);
        if !self.regions(op).is_empty() {
            self.children(op).for_each(|child| self.walk(child, visit));
        }
    }

    #[inline]
    pub fn parent_block(&self, op: Op) -> Option<Block> {
        self.ops[op].links.parent.expand()
    }

    #[inline]
    pub fn parent_region(&self, block: Block) -> Option<Region> {
        self.blocks[block].parent.expand()
    }

    pub fn region_owner(&self, region: Region) -> Option<Op> {
        self.regions[region].parent.expand()
    }

    pub fn parent_op(&self, op: Op) -> Option<Op> {
        self.region_owner(self.parent_region(self.parent_block(op)?)?)
    }

    /// The nearest op around `op` that has any of `traits`.
    pub fn enclosing(&self, op: Op, traits: Traits) -> Option<Op> {
        std::iter::successors(self.parent_op(op), |&op| self.parent_op(op))
            .find(|&op| self.has_trait(op, traits))
    }

    #[inline]
    pub fn defining_block(&self, value: Value) -> Option<Block> {
        match self.value_def(value) {
            ValueDef::Result(op) => self.parent_block(op),
            ValueDef::Argument(block) => Some(block),
            ValueDef::Placeholder | ValueDef::Replaced(_) => None,
        }
    }

    /// The branches between a region's blocks, which are numbered by [`Self::position`].
    pub fn control_flow(&self, region: Region) -> Graph {
        let blocks = self.blocks(region);
        let edges = (0..).zip(blocks).flat_map(|(from, &block)| {
            let successors = self.last_op(block).map_or(&[][..], |last| self.successors(last));
            let inside = successors
                .iter()
                .filter(move |successor| self.parent_region(successor.block) == Some(region));
            inside.map(move |successor| (from, self.position(successor.block)))
        });
        Graph::new(blocks.len(), edges)
    }

    /// Copies `op` with all that is inside it. `values` maps old values to new ones, and learns the copies.
    pub fn clone_op(&mut self, op: Op, values: &mut HashMap<Value, Value>) -> Op {
        let copy = self.clone_structure(op, values, &mut HashMap::default());
        // A use may come before its definition, so operands are mapped last.
        let mut copies = Vec::new();
        self.walk(copy, &mut |inner| copies.push(inner));
        for inner in copies {
            self.operands_mut(inner)
                .iter_mut()
                .for_each(|operand| *operand = *values.get(operand).unwrap_or(operand));
        }
        copy
    }

    fn clone_structure(
        &mut self,
        op: Op,
        values: &mut HashMap<Value, Value>,
        blocks: &mut HashMap<Block, Block>,
    ) -> Op {
        let mut state = self.state_of(op);
        state
            .successors
            .iter_mut()
            .for_each(|edge| edge.block = *blocks.get(&edge.block).unwrap_or(&edge.block));
        for region in &mut state.regions {
            let originals = self.blocks(*region).to_vec();
            *region = self.new_region();
            for &original in &originals {
                let block = self.new_block();
                self.append_block(*region, block);
                blocks.insert(original, block);
                for index in 0..self.arguments(original).len() {
                    let argument = self.arguments(original)[index];
                    let location = self.argument_location(original, index);
                    values.insert(argument, self.add_argument(block, self.type_of(argument), location));
                }
            }
            for original in originals {
                for inner in self.ops(original).collect::<Vec<_>>() {
                    let copy = self.clone_structure(inner, values, blocks);
                    self.append(blocks[&original], copy);
                }
            }
        }
        let copy = self.create(&state);
        values.extend(self.results(op).zip(self.results(copy)));
        copy
    }
}
