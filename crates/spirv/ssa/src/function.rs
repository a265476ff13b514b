//! A function's instructions, and the blocks that they sit in.
//!
//! An instruction exists as long as its function does. It is part of the program only while it is a
//! parameter, or in a block that is in the [order](Function::order).

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use spiracle_binary::Id;
use spiracle_grammar::Op;
use spiracle_support::HashMap;

use crate::instruction::Arena;
use crate::{Attached, Block, Global, Globals, Inst, Instruction, Operand, Type, Value};

/// What makes a block the header of a selection or a loop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Merge {
    pub block: Block,
    /// Only a loop has one.
    pub continue_target: Option<Block>,
    /// The selection or loop control.
    pub control: u32,
    /// The literals that follow a loop control.
    pub parameters: Box<[u32]>,
}

impl Merge {
    /// That of a selection with no control.
    pub fn selection(block: Block) -> Self {
        Self { block, continue_target: None, control: 0, parameters: Box::default() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// Its phis come first, and its terminator last.
    pub insts: Vec<Inst>,
    pub merge: Option<Merge>,
    /// The notes of its label.
    pub attached: Attached,
}

#[derive(Clone, Debug)]
pub struct Function {
    /// Its `OpFunction`, which is what calls and entry points refer to.
    pub head: Global,
    pub parameters: Vec<Inst>,
    pub blocks: PrimaryMap<Block, BlockData>,
    /// The blocks as they are written, from the entry on. A prototype has none.
    pub order: Vec<Block>,
    pub(crate) arena: Arena,
    aliases: SecondaryMap<Inst, Option<Value>>,
    /// The ids of its results and labels, in a module that [must keep them](crate::Module::is_opaque).
    pub(crate) kept_ids: HashMap<Operand, Id>,
}

impl Function {
    /// One with no parameters and no blocks yet.
    pub fn new(head: Global) -> Self {
        Self {
            head,
            parameters: Vec::new(),
            blocks: PrimaryMap::new(),
            order: Vec::new(),
            arena: Arena::default(),
            aliases: SecondaryMap::new(),
            kept_ids: HashMap::default(),
        }
    }

    /// The length for a table indexed by instructions.
    pub fn inst_count(&self) -> usize {
        self.arena.len()
    }

    #[inline]
    pub fn get(&self, inst: Inst) -> Instruction<'_> {
        self.arena.get(inst.index())
    }

    /// Makes an instruction, which is in no block yet.
    #[inline]
    pub fn add(&mut self, instruction: Instruction<'_>) -> Inst {
        Inst::new(self.arena.push(instruction))
    }

    /// Makes `inst` another instruction, with the same place and users.
    pub fn set(&mut self, inst: Inst, instruction: Instruction<'_>) {
        self.arena.set(inst.index(), instruction);
    }

    pub fn set_op(&mut self, inst: Inst, op: Op) {
        self.arena.set_op(inst.index(), op);
    }

    pub fn set_type(&mut self, inst: Inst, ty: Type) {
        self.arena.set_type(inst.index(), ty);
    }

    #[inline]
    pub fn operands_mut(&mut self, inst: Inst) -> &mut [Operand] {
        self.arena.operands_mut(inst.index())
    }

    pub fn attached_mut(&mut self, inst: Inst) -> &mut Attached {
        self.arena.attached_mut(inst.index())
    }

    /// The instructions of all blocks, in order.
    pub fn insts(&self) -> impl Iterator<Item = Inst> + Clone {
        self.order.iter().flat_map(|&block| self.blocks[block].insts.iter().copied())
    }

    pub fn parameters_and_insts(&self) -> impl Iterator<Item = Inst> + Clone {
        self.parameters.iter().copied().chain(self.insts())
    }

    /// Takes the instructions that `keep` refuses out of their blocks.
    pub fn retain(&mut self, keep: impl Fn(&Self, Inst) -> bool) {
        for at in 0..self.order.len() {
            let block = self.order[at];
            let mut insts = std::mem::take(&mut self.blocks[block].insts);
            insts.retain(|&inst| keep(self, inst));
            self.blocks[block].insts = insts;
        }
    }

    /// The blocks that a block's terminator names, in order, with repeats.
    pub fn successors(&self, block: Block) -> impl Iterator<Item = Block> + Clone {
        let operands = self.blocks[block].insts.last().map_or(&[][..], |&last| self.get(last).operands);
        operands.iter().filter_map(|operand| operand.as_block())
    }

    pub fn type_of(&self, value: Value, globals: &Globals) -> Option<Type> {
        match self.resolve(value) {
            Value::Global(global) => globals.get(global).ty,
            Value::Local(inst) => self.get(inst).ty,
        }
    }

    /// Makes every use of `old` a use of `new`, in constant time: `old` becomes an alias, which is no
    /// longer part of the program. Operands show it until [`Self::resolve_aliases`].
    pub fn replace(&mut self, old: Inst, new: Value) {
        let new = self.resolve(new);
        // An alias of itself would never resolve.
        if new != Value::Local(old) {
            self.aliases[old] = Some(new);
        }
    }

    #[inline]
    pub fn is_alias(&self, inst: Inst) -> bool {
        self.aliases[inst].is_some()
    }

    /// The value that stands for `value` now.
    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Value::Local(inst) = value
            && let Some(next) = self.aliases[inst]
        {
            value = next;
        }
        value
    }

    /// Rewrites every operand that is an alias, and takes the aliases out of their blocks.
    pub fn resolve_aliases(&mut self) {
        let mut aliases = std::mem::take(&mut self.aliases);
        if aliases.is_empty() {
            return;
        }
        for operand in self.arena.pool_mut() {
            if let Operand::Value(value) = operand {
                *value = resolve_and_shorten(&mut aliases, *value);
            }
        }
        self.blocks.values_mut().for_each(|block| block.insts.retain(|&inst| aliases[inst].is_none()));
    }

    /// Forgets the instructions and blocks that are no longer part of the program, so that tables get smaller.
    /// The rest get new handles, and may refer only to each other. One that must keep its ids stays as it is.
    pub fn compact(&mut self) {
        if !self.kept_ids.is_empty() {
            return;
        }
        self.resolve_aliases();
        let mut insts: Vec<Option<Inst>> = vec![None; self.inst_count()];
        let mut blocks: Vec<Option<Block>> = vec![None; self.blocks.len()];
        let mut arena = Arena::default();
        for inst in self.parameters_and_insts() {
            insts[inst.index()] = Some(Inst::new(arena.push(self.get(inst))));
        }
        self.order.iter().enumerate().for_each(|(at, block)| blocks[block.index()] = Some(Block::new(at)));
        let new_inst = |inst: Inst| insts[inst.index()].unwrap_or(Inst::new(0));
        let new_block = |block: Block| blocks[block.index()].unwrap_or(Block::new(0));
        let renamed = |operand| match operand {
            Operand::Value(Value::Local(inst)) => new_inst(inst).into(),
            Operand::Block(block) => new_block(block).into(),
            other => other,
        };
        arena.pool_mut().iter_mut().for_each(|operand| *operand = renamed(*operand));
        self.arena = arena;
        self.parameters.iter_mut().for_each(|inst| *inst = new_inst(*inst));
        let mut old_blocks = std::mem::take(&mut self.blocks);
        for block in &mut self.order {
            let mut data = std::mem::take(&mut old_blocks[*block]);
            data.insts.iter_mut().for_each(|inst| *inst = new_inst(*inst));
            if let Some(merge) = &mut data.merge {
                merge.block = new_block(merge.block);
                merge.continue_target = merge.continue_target.map(new_block);
            }
            *block = self.blocks.push(data);
        }
    }

    /// Changes every global that the function refers to, its head included.
    pub(crate) fn map_globals(&mut self, map: impl Fn(Global) -> Global) {
        self.resolve_aliases();
        self.head = map(self.head);
        self.arena.map_globals(&map);
        self.blocks.values_mut().for_each(|block| block.attached.map_globals(&map));
    }
}

/// Points each alias on the way straight at the end, so that a long chain is walked once.
fn resolve_and_shorten(aliases: &mut SecondaryMap<Inst, Option<Value>>, start: Value) -> Value {
    let mut end = start;
    while let Value::Local(inst) = end
        && let Some(next) = aliases[inst]
    {
        end = next;
    }
    let mut at = start;
    while let Value::Local(inst) = at
        && let Some(next) = aliases[inst]
    {
        aliases[inst] = Some(end);
        at = next;
    }
    end
}
