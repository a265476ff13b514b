//! The code of a function: instructions in one array, and their operands in another.
//!
//! A body only grows at its end. To change one, build the next from it.

use std::ops::Range;

use cranelift_entity::{EntityRef, entity_impl};
use spiracle_support::Graph;

use crate::{Constant, Constants, Instruction, Op, Type};

/// An instruction or a parameter, and the value that it defines.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Local(u32);
entity_impl!(Local, "%");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// An [`Operand`] packed into 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Local(Local),
    Constant(Constant),
    Block(Block),
    /// An index of `extractvalue` or `insertvalue`.
    Literal(u32),
}

impl Value {
    /// No value: a placeholder, or the result of something that has none.
    pub const NONE: Self = Self(u32::MAX);
    /// The largest number that an operand can carry.
    pub const MAX_INDEX: u32 = u32::MAX >> 2;

    pub fn literal(index: u32) -> Self {
        Self(index.min(Self::MAX_INDEX) << 2 | 3)
    }

    #[inline]
    pub fn unpack(self) -> Operand {
        match self.0 & 3 {
            0 => Operand::Local(Local(self.index())),
            1 => Operand::Constant(Constant::from_u32(self.index())),
            2 => Operand::Block(Block(self.index())),
            _ => Operand::Literal(self.index()),
        }
    }

    /// The number of the operand among those of its kind.
    #[inline]
    pub fn index(self) -> u32 {
        self.0 >> 2
    }

    #[inline]
    pub fn as_local(self) -> Option<Local> {
        if let Operand::Local(local) = self.unpack() { Some(local) } else { None }
    }

    #[inline]
    pub fn as_constant(self) -> Option<Constant> {
        if let Operand::Constant(constant) = self.unpack() { Some(constant) } else { None }
    }

    #[inline]
    pub fn as_block(self) -> Option<Block> {
        if let Operand::Block(block) = self.unpack() { Some(block) } else { None }
    }
}

impl From<Local> for Value {
    fn from(local: Local) -> Self {
        Self(local.0 << 2)
    }
}

impl From<Constant> for Value {
    fn from(constant: Constant) -> Self {
        Self(constant.as_u32() << 2 | 1)
    }
}

impl From<Block> for Value {
    fn from(block: Block) -> Self {
        Self(block.0 << 2 | 2)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    instructions: Vec<Instruction>,
    /// Where the operands of each instruction end.
    operand_ends: Vec<u32>,
    operands: Vec<Value>,
    /// The instructions of each block. The first block is the entry.
    blocks: Vec<Range<u32>>,
}

impl std::ops::Index<Local> for Body {
    type Output = Instruction;

    #[inline]
    fn index(&self, local: Local) -> &Instruction {
        &self.instructions[local.index()]
    }
}

impl std::ops::IndexMut<Local> for Body {
    fn index_mut(&mut self, local: Local) -> &mut Instruction {
        &mut self.instructions[local.index()]
    }
}

impl Body {
    /// Every parameter and instruction, reachable or not.
    pub fn locals(&self) -> impl DoubleEndedIterator<Item = Local> + ExactSizeIterator + Clone + use<> {
        (0..self.instructions.len() as u32).map(Local)
    }

    /// How many instructions and operands there are.
    pub fn weight(&self) -> u64 {
        (self.instructions.len() + self.operands.len()) as u64
    }

    pub fn parameters(&self) -> impl Iterator<Item = Local> {
        self.locals().take_while(|&local| self[local].op == Op::Parameter)
    }

    pub fn blocks(&self) -> impl ExactSizeIterator<Item = Block> + Clone + use<> {
        (0..self.blocks.len() as u32).map(Block)
    }

    pub fn block(&self, block: Block) -> impl DoubleEndedIterator<Item = Local> + Clone + use<> {
        self.blocks[block.index()].clone().map(Local)
    }

    #[inline]
    fn operand_range(&self, local: Local) -> Range<usize> {
        let start = local.index().checked_sub(1).map_or(0, |before| self.operand_ends[before]);
        start as usize..self.operand_ends[local.index()] as usize
    }

    #[inline]
    pub fn operands(&self, local: Local) -> &[Value] {
        &self.operands[self.operand_range(local)]
    }

    pub fn operands_mut(&mut self, local: Local) -> &mut [Value] {
        let range = self.operand_range(local);
        &mut self.operands[range]
    }

    /// The operands of all instructions, in order.
    pub fn all_operands(&self) -> &[Value] {
        &self.operands
    }

    /// The operands that are constants, once for each use.
    pub fn constants(&self) -> impl Iterator<Item = Constant> {
        self.operands.iter().filter_map(|operand| operand.as_constant())
    }

    pub(crate) fn all_operands_mut(&mut self) -> &mut [Value] {
        &mut self.operands
    }

    #[inline]
    pub fn type_of(&self, constants: &Constants, value: Value) -> Type {
        match value.unpack() {
            Operand::Local(local) => self[local].ty,
            Operand::Constant(constant) => constants.type_of(constant),
            Operand::Block(_) => Type::LABEL,
            Operand::Literal(_) => Type::VOID,
        }
    }

    /// The targets of a block's terminator, once for each edge.
    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> + Clone {
        let operands = self.block(block).next_back().map_or(&[][..], |last| self.operands(last));
        operands.iter().filter_map(|operand| operand.as_block())
    }

    /// The edges between blocks. A block's successors are listed last to first, which makes a
    /// reverse postorder resemble the order of the source.
    pub(crate) fn flow_graph(&self) -> Graph {
        let mut edges = Vec::with_capacity(2 * self.blocks.len());
        for from in self.blocks() {
            edges.extend(self.successors(from).rev().map(|to| (from.0, to.0)));
        }
        Graph::new(self.blocks.len(), edges.iter().copied())
    }

    /// The blocks that can be reached, each after all that dominate it.
    pub fn dominance_order(&self) -> Vec<Block> {
        self.flow_graph().reverse_postorder(0).into_iter().map(Block).collect()
    }

    /// Names a block, which [`Self::fill_block`] gives its instructions later.
    pub fn add_block(&mut self) -> Block {
        self.blocks.push(0..0);
        Block::new(self.blocks.len() - 1)
    }

    /// Makes `block` the instructions from `first` to the last one pushed.
    pub fn fill_block(&mut self, block: Block, first: Local) {
        self.blocks[block.index()] = first.0..self.instructions.len() as u32;
    }

    /// What the next instruction pushed will be called.
    pub fn next_local(&self) -> Local {
        Local::new(self.instructions.len())
    }

    /// Adds an operand to the instruction that is pushed next.
    #[inline]
    pub(crate) fn push_operand(&mut self, operand: Value) {
        self.operands.push(operand);
    }

    #[inline]
    pub fn push(&mut self, instruction: Instruction, operands: &[Value]) -> Local {
        self.operands.extend_from_slice(operands);
        self.operand_ends.push(self.operands.len() as u32);
        self.instructions.push(instruction);
        Local::new(self.instructions.len() - 1)
    }

    /// Replaces each call for which `operation`, given the callee and the arguments, has an operation.
    /// That also says how many of the first arguments are its operands.
    pub(crate) fn replace_calls(&mut self, operation: impl Fn(Value, &[Value]) -> Option<(Op, usize)>) {
        let (mut start, mut kept) = (0, 0);
        for (instruction, end) in self.instructions.iter_mut().zip(&mut self.operand_ends) {
            let mut range = start..*end as usize;
            start = range.end;
            if let (Op::Call, [callee, arguments @ ..]) = (instruction.op, &self.operands[range.clone()])
                && let Some((op, count)) = operation(*callee, arguments)
            {
                instruction.op = op;
                range = range.start + 1..range.start + 1 + count;
            }
            if kept != range.start {
                self.operands.copy_within(range.clone(), kept);
            }
            kept += range.len();
            *end = kept as u32;
        }
        self.operands.truncate(kept);
    }

    /// Takes the contents, in allocations of their exact size, and keeps the spare room for reuse. A huge body
    /// goes as it is, since its spare pages were never touched.
    pub(crate) fn take(&mut self) -> Self {
        const HUGE: usize = 1 << 15;
        if self.instructions.len() > HUGE {
            return std::mem::take(self);
        }
        let taken = self.clone();
        self.instructions.clear();
        self.operand_ends.clear();
        self.operands.clear();
        self.blocks.clear();
        taken
    }
}
