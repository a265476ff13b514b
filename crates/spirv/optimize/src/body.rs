//! A function while passes change it.

use std::rc::Rc;

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;
use spiracle_grammar::{Decoration, Op, ShaderDebugOp, StorageClass};
use spiracle_ssa::{
    Attached, Block, BlockData, Function, Global, Globals, Inst, Instruction, Operand, Type, Value,
};

use crate::Target;
use crate::flow::Layout;

/// The operands of an instruction that is being made.
pub(crate) type Operands = SmallVec<[Operand; 8]>;

/// A function with a body, and what passes share while they work on it. Each pass is a method that says
/// whether it changed anything, and leaves no aliases.
pub struct Body<'a> {
    pub(crate) target: &'a Target,
    pub(crate) globals: &'a mut Globals,
    pub(crate) function: &'a mut Function,
    /// It is made again after a change to the edges or the merges.
    layout: Option<Rc<Layout>>,
}

impl<'a> Body<'a> {
    /// There is none for a prototype.
    pub fn new(target: &'a Target, globals: &'a mut Globals, function: &'a mut Function) -> Option<Self> {
        function.resolve_aliases();
        (!function.order.is_empty()).then_some(Self { target, globals, function, layout: None })
    }

    /// Drops unreachable blocks and puts the rest in order, unless that is done.
    pub(crate) fn layout(&mut self) -> Rc<Layout> {
        let layout = self.layout.take().unwrap_or_else(|| Rc::new(Layout::arrange(self)));
        Rc::clone(self.layout.insert(layout))
    }

    pub(crate) fn forget_layout(&mut self) {
        self.layout = None;
    }

    pub(crate) fn table_of_insts<T: Clone + Default>(&self) -> SecondaryMap<Inst, T> {
        table(self.function.inst_count())
    }

    pub(crate) fn table_of_blocks<T: Clone + Default>(&self) -> SecondaryMap<Block, T> {
        table(self.function.blocks.len())
    }

    /// By instruction, the block that it is in.
    pub(crate) fn homes(&self) -> SecondaryMap<Inst, Option<Block>> {
        let mut homes = self.table_of_insts();
        for &block in &self.function.order {
            self.insts(block).iter().for_each(|&inst| homes[inst] = Some(block));
        }
        homes
    }

    pub(crate) fn entry(&self) -> Block {
        self.function.order[0]
    }

    #[inline]
    pub(crate) fn get(&self, inst: Inst) -> Instruction<'_> {
        self.function.get(inst)
    }

    /// The instruction that gives a value.
    #[inline(always)]
    pub(crate) fn definition(&self, value: Value) -> Instruction<'_> {
        match value {
            Value::Global(global) => self.globals.get(global),
            Value::Local(inst) => self.function.get(inst),
        }
    }

    #[inline]
    pub(crate) fn type_of(&self, value: Value) -> Option<Type> {
        self.definition(value).ty
    }

    /// The bits of a scalar constant.
    #[inline]
    pub(crate) fn bits(&self, operand: Operand) -> Option<u64> {
        self.globals.constant_bits_of(operand)
    }

    #[inline]
    pub(crate) fn is_undefined(&self, value: Value) -> bool {
        self.definition(value).op == Op::Undef
    }

    #[inline]
    pub(crate) fn is_debug(&self, inst: Inst) -> bool {
        self.target.has_debug_info() && self.target.debug_set(self.get(inst)).is_some()
    }

    #[inline]
    pub(crate) fn debug_op(&self, inst: Inst) -> Option<ShaderDebugOp> {
        self.target.debug_op(self.get(inst))
    }

    #[inline]
    pub(crate) fn insts(&self, block: Block) -> &[Inst] {
        &self.function.blocks[block].insts
    }

    /// The instructions of a block that are not debug information. Only these may sway a decision.
    pub(crate) fn code(&self, block: Block) -> impl DoubleEndedIterator<Item = Inst> + Clone {
        self.insts(block)
            .iter()
            .copied()
            .filter(|&inst| !self.is_debug(inst) && !self.function.is_alias(inst))
    }

    /// The number of instructions that are not debug information, with labels.
    pub(crate) fn size(&self) -> usize {
        self.function.order.iter().map(|&block| self.size_of(block)).sum()
    }

    pub(crate) fn size_of(&self, block: Block) -> usize {
        1 + if self.target.has_debug_info() { self.code(block).count() } else { self.insts(block).len() }
    }

    pub(crate) fn phis(&self, block: Block) -> SmallVec<[Inst; 8]> {
        self.code(block).take_while(|&inst| self.get(inst).op == Op::Phi).collect()
    }

    /// The position in a block after its phis and variables.
    pub(crate) fn start_of(&self, block: Block) -> usize {
        let mut start = 0;
        for (at, &inst) in self.insts(block).iter().enumerate() {
            match self.get(inst).op {
                Op::Phi | Op::Variable | Op::UntypedVariableKHR => start = at + 1,
                _ if self.is_debug(inst) => {}
                _ => break,
            }
        }
        start
    }

    #[inline]
    pub(crate) fn terminator(&self, block: Block) -> Inst {
        let insts = self.insts(block);
        insts[insts.len() - 1]
    }

    /// Where a block goes, if it ends in an `OpBranch`.
    pub(crate) fn jump_target(&self, block: Block) -> Option<Block> {
        let terminator = self.get(self.terminator(block));
        terminator.operands.first().filter(|_| terminator.op == Op::Branch)?.as_block()
    }

    pub(crate) fn merge_of(&self, header: Block) -> Option<Block> {
        self.function.blocks[header].merge.as_ref().map(|merge| merge.block)
    }

    pub(crate) fn continue_target_of(&self, header: Block) -> Option<Block> {
        self.function.blocks[header].merge.as_ref()?.continue_target
    }

    /// An instruction that is in no block yet.
    #[inline]
    pub(crate) fn make(
        &mut self,
        op: Op,
        ty: Option<Type>,
        operands: &[Operand],
        attached: Attached,
    ) -> Inst {
        self.function.add(Instruction { op, ty, operands, attached })
    }

    /// A copy of an instruction, in no block yet.
    pub(crate) fn duplicate(&mut self, inst: Inst) -> Inst {
        let Instruction { op, ty, operands, attached } = self.get(inst);
        let operands = Operands::from_slice(operands);
        self.make(op, ty, &operands, attached)
    }

    /// Gives an instruction another opcode and other operands.
    pub(crate) fn respell(&mut self, inst: Inst, op: Op, operands: &[Operand]) {
        let Instruction { ty, attached, .. } = self.get(inst);
        self.function.set(inst, Instruction { op, ty, operands, attached });
    }

    pub(crate) fn set_jump(&mut self, block: Block, to: Block) {
        self.respell(self.terminator(block), Op::Branch, &[to.into()]);
    }

    /// Makes each edge from `block` to `old` go to `new`.
    pub(crate) fn retarget(&mut self, block: Block, old: Block, new: Block) {
        let operands = self.function.operands_mut(self.terminator(block));
        operands
            .iter_mut()
            .filter(|operand| **operand == old.into())
            .for_each(|operand| *operand = new.into());
    }

    /// A block that holds only a terminator. It is part of the function once a block leads to it.
    pub(crate) fn new_block(&mut self, op: Op, operands: &[Operand]) -> Block {
        let terminator = self.make(op, None, operands, Attached::default());
        self.forget_layout();
        self.function.blocks.push(BlockData { insts: vec![terminator], ..BlockData::default() })
    }

    pub(crate) fn insert_before_terminator(&mut self, block: Block, inst: Inst) {
        let insts = &mut self.function.blocks[block].insts;
        insts.insert(insts.len() - 1, inst);
    }

    /// A variable that is in no block yet.
    pub(crate) fn make_variable(&mut self, pointee: Type, initializer: Option<Global>) -> Inst {
        let ty = self.globals.pointer_type(StorageClass::Function, pointee);
        let mut operands = Operands::from_slice(&[Operand::literal(StorageClass::Function)]);
        operands.extend(initializer.map(Operand::from));
        self.make(Op::Variable, Some(ty), &operands, Attached::default())
    }

    /// Puts variables first in the entry block.
    pub(crate) fn declare(&mut self, variables: impl IntoIterator<Item = Inst>) {
        let entry = self.entry();
        self.function.blocks[entry].insts.splice(0..0, variables);
    }

    /// Makes the users of `old` use `new`, and says whether `old` is gone. It stays as a copy if only it is
    /// `NonUniform`, since a driver looks for that on the very operand that it indexes with.
    #[inline]
    pub(crate) fn substitute(&mut self, old: Inst, new: Value) -> bool {
        let is_marked = |value| {
            self.globals.has_decoration(self.definition(value).attached.decorations, Decoration::NonUniform)
        };
        let must_stay = is_marked(old.into()) && matches!(new, Value::Local(_)) && !is_marked(new);
        if must_stay {
            self.respell(old, Op::CopyObject, &[new.into()]);
        } else {
            self.function.replace(old, new);
        }
        !must_stay
    }

    /// Rewrites the operands of one instruction that are aliases.
    #[inline]
    pub(crate) fn resolve_operands(&mut self, inst: Inst) {
        for at in 0..self.get(inst).operands.len() {
            if let Operand::Value(old @ Value::Local(used)) = self.get(inst).operands[at]
                && self.function.is_alias(used)
            {
                self.function.operands_mut(inst)[at] = self.function.resolve(old).into();
            }
        }
    }

    /// Gives the phis of every block the predecessors that `rename` gives for their own.
    pub(crate) fn rename_predecessors(&mut self, mut rename: impl FnMut(Block) -> Block) {
        for at in 0..self.function.order.len() {
            for phi in self.phis(self.function.order[at]) {
                for operand in self.function.operands_mut(phi) {
                    if let Operand::Block(from) = operand {
                        *from = rename(*from);
                    }
                }
            }
        }
    }
}

/// The operand of a `DebugDeclare` that is its variable, and of a `DebugValue` that is its value.
pub(crate) const DESCRIBED: usize = 3;

/// Whether a `DebugDeclare` may name a pointer.
pub(crate) fn can_be_declared(function: &Function, pointer: Value) -> bool {
    matches!(pointer, Value::Local(inst) if matches!(function.get(inst).op, Op::Variable | Op::FunctionParameter))
}

/// A side table that need not grow for the first `length` keys.
pub(crate) fn table<K: EntityRef, T: Clone + Default>(length: usize) -> SecondaryMap<K, T> {
    let mut table = SecondaryMap::new();
    table.resize(length);
    table
}

/// The value and the predecessor of each arm of a phi.
#[inline]
pub(crate) fn arms(phi: Instruction<'_>) -> impl Iterator<Item = (Value, Block)> + Clone {
    phi.operands.chunks_exact(2).filter_map(|arm| Some((arm[0].as_value()?, arm[1].as_block()?)))
}

/// The operands of a phi.
pub(crate) fn phi_operands(arms: impl IntoIterator<Item = (Value, Block)>) -> Operands {
    arms.into_iter().flat_map(|(value, from)| [value.into(), from.into()]).collect()
}

/// The instructions among an instruction's operands.
#[inline]
pub(crate) fn used_insts(instruction: Instruction<'_>) -> impl Iterator<Item = Inst> + Clone {
    instruction.operands.iter().filter_map(|operand| operand.as_inst())
}
