//! Writing new code into a function.

use spiracle_grammar::{ExtInstSet, Op, StorageClass};

use crate::{Attached, Block, BlockData, Function, Globals, Inst, Instruction, Merge, Operand, Type, Value};

/// Adds instructions to the end of one block after another.
///
/// A pass that expands instructions in place takes a block's list, and then for each instruction either
/// [keeps](Self::keep) it or emits what [replaces](Function::replace) it.
pub struct Builder<'a> {
    pub globals: &'a mut Globals,
    pub function: &'a mut Function,
    /// Where the next instruction goes.
    pub block: Block,
    /// What each new instruction carries: usually the [place](Attached::place) of the one that it is made for.
    pub attached: Attached,
}

impl<'a> Builder<'a> {
    pub fn new(globals: &'a mut Globals, function: &'a mut Function, block: Block) -> Self {
        Self { globals, function, block, attached: Attached::default() }
    }

    /// Gives a function with no body its entry block, and starts there.
    pub fn at_new_entry(globals: &'a mut Globals, function: &'a mut Function) -> Self {
        let entry = function.blocks.push(BlockData::default());
        function.order.push(entry);
        Self::new(globals, function, entry)
    }

    /// An empty block, which is not part of the function until it is [started](Self::start).
    pub fn new_block(&mut self) -> Block {
        self.function.blocks.push(BlockData::default())
    }

    /// Makes `block` the function's last, and goes on there.
    pub fn start(&mut self, block: Block) {
        self.function.order.push(block);
        self.block = block;
    }

    /// Puts an instruction that exists at the end of the block.
    #[inline]
    pub fn keep(&mut self, inst: Inst) {
        self.function.blocks[self.block].insts.push(inst);
    }

    #[inline]
    pub fn push(&mut self, op: Op, ty: Option<Type>, operands: &[Operand]) -> Inst {
        let inst = self.function.add(Instruction { op, ty, operands, attached: self.attached });
        self.keep(inst);
        inst
    }

    /// An instruction with a result.
    #[inline]
    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Operand]) -> Value {
        self.push(op, Some(ty), operands).into()
    }

    /// An instruction with no result.
    #[inline]
    pub fn effect(&mut self, op: Op, operands: &[Operand]) {
        self.push(op, None, operands);
    }

    /// An instruction whose operands are all values.
    #[inline]
    pub fn apply(&mut self, op: Op, ty: Type, values: &[Value]) -> Value {
        match *values {
            [only] => self.emit(op, ty, &[only.into()]),
            [first, second] => self.emit(op, ty, &[first.into(), second.into()]),
            _ => self.emit(op, ty, &values.iter().map(|&value| value.into()).collect::<Vec<_>>()),
        }
    }

    /// An instruction of an extended set.
    pub fn extended(&mut self, set: ExtInstSet, op: impl Into<u32>, ty: Type, values: &[Value]) -> Value {
        let mut operands = vec![self.globals.import(set).into(), Operand::literal(op)];
        operands.extend(values.iter().map(|&value| Operand::from(value)));
        self.emit(Op::ExtInst, ty, &operands)
    }

    /// That of a value with no type, such as a string, is void.
    pub fn type_of(&mut self, value: Value) -> Type {
        self.function.type_of(value, self.globals).unwrap_or_else(|| self.globals.void_type())
    }

    /// An operation whose result has the type of its first operand.
    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        let ty = self.type_of(left);
        self.apply(op, ty, &[left, right])
    }

    /// An operation that gives a bool for each lane of its operands.
    pub fn compare(&mut self, op: Op, left: Value, right: Value) -> Value {
        let operand = self.type_of(left);
        let boolean = self.globals.bool_type();
        let ty = self.globals.with_lanes_of(boolean, operand);
        self.apply(op, ty, &[left, right])
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        let ty = self.type_of(then);
        self.apply(Op::Select, ty, &[condition, then, otherwise])
    }

    /// The part of a composite at `index`, whose type is `ty`.
    pub fn extract(&mut self, ty: Type, composite: Value, index: u32) -> Value {
        self.emit(Op::CompositeExtract, ty, &[composite.into(), Operand::Literal(index)])
    }

    /// The lanes of a vector, or a scalar by itself.
    pub fn split(&mut self, value: Value) -> Vec<Value> {
        let ty = self.type_of(value);
        match self.globals.lanes(ty) {
            (_, 1) => vec![value],
            (scalar, count) => (0..count).map(|lane| self.extract(scalar, value, lane)).collect(),
        }
    }

    /// The inverse of [`Self::split`].
    pub fn join(&mut self, ty: Type, lanes: &[Value]) -> Value {
        match (self.globals.lanes(ty), lanes) {
            ((scalar, _), &[only]) if scalar == ty && self.type_of(only) == ty => only,
            _ => self.apply(Op::CompositeConstruct, ty, lanes),
        }
    }

    pub fn parameter(&mut self, ty: Type) -> Value {
        let attached = self.attached;
        let inst = self.function.add(Instruction {
            op: Op::FunctionParameter,
            ty: Some(ty),
            operands: &[],
            attached,
        });
        self.function.parameters.push(inst);
        inst.into()
    }

    /// A variable of the function, which goes first in its entry block.
    pub fn variable(&mut self, pointee: Type) -> Inst {
        let ty = Some(self.globals.pointer_type(StorageClass::Function, pointee));
        let operands = [Operand::literal(StorageClass::Function)];
        let inst = self.function.add(Instruction {
            op: Op::Variable,
            ty,
            operands: &operands,
            attached: self.attached,
        });
        let entry = self.function.order[0];
        self.function.blocks[entry].insts.insert(0, inst);
        inst
    }

    /// A phi whose later arms, such as that of a back edge, come from [`Function::add_arm`].
    pub fn phi(&mut self, ty: Type, arms: &[(Value, Block)]) -> Inst {
        let operands: Vec<Operand> =
            arms.iter().flat_map(|&(value, from)| [value.into(), from.into()]).collect();
        self.push(Op::Phi, Some(ty), &operands)
    }

    pub fn branch(&mut self, to: Block) {
        self.effect(Op::Branch, &[to.into()]);
    }

    pub fn branch_if(&mut self, condition: Value, then: Block, otherwise: Block) {
        self.effect(Op::BranchConditional, &[condition.into(), then.into(), otherwise.into()]);
    }

    /// Makes the block a header: of a loop if there is a continue target, and else of a selection.
    pub fn set_merge(&mut self, block: Block, continue_target: Option<Block>) {
        self.function.blocks[self.block].merge = Some(Merge { continue_target, ..Merge::selection(block) });
    }
}

impl Function {
    /// Gives a phi its value for one more predecessor.
    pub fn add_arm(&mut self, phi: Inst, value: Value, from: Block) {
        let old = self.get(phi);
        let operands = [old.operands, &[value.into(), from.into()]].concat();
        self.set(phi, Instruction { op: old.op, ty: old.ty, operands: &operands, attached: old.attached });
    }
}
