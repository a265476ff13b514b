//! Checks that every operand is defined on all paths to its use, during a walk in textual order.

use std::cell::OnceCell;

use cranelift_entity::packed_option::PackedOption;
use spiracle_support::{Diagnostic, DominatorTree};

use super::Checked;
use crate::{Block, Ir, Op, Region, SideTable, Traits, Value, ValueDef, View};

/// The results of the ops that the walk has passed, each with its block.
pub(super) type Defined = SideTable<Value, PackedOption<Block>>;

struct Frame {
    region: Region,
    /// The block that the walk is in.
    block: Option<Block>,
    /// Most regions are small, and never need it.
    dominators: OnceCell<DominatorTree>,
    /// False where order in a single block has no meaning, as among the symbols of a module.
    is_ordered: bool,
}

pub(super) struct Tracker<'a> {
    ir: &'a Ir,
    defined: &'a mut Defined,
    frames: Vec<Frame>,
    /// Held back, because any other error in the same function explains more.
    first_error: Checked,
}

impl<'a> Tracker<'a> {
    pub fn new(ir: &'a Ir, defined: &'a mut Defined) -> Self {
        defined.start_over();
        Self { ir, defined, frames: Vec::new(), first_error: Ok(()) }
    }

    pub fn open(&mut self, owner: Op, region: Region) {
        let is_ordered = self.ir.def(owner).is_some_and(|def| !def.traits.has(Traits::SYMBOL_TABLE));
        self.frames.push(Frame { region, block: None, dominators: OnceCell::new(), is_ordered });
    }

    pub fn enter(&mut self, block: Block) {
        if let Some(frame) = self.frames.last_mut() {
            frame.block = Some(block);
        }
    }

    pub fn close(&mut self) {
        self.frames.pop();
    }

    #[inline(always)]
    pub fn define_results(&mut self, op: &View<'_>, block: Block) {
        op.results().for_each(|result| *self.defined.at(result) = block.into());
    }

    /// `block` is the one that the walk is in.
    #[inline(always)]
    pub fn check_operands(&mut self, op: &View<'_>, block: Block) {
        for (index, &operand) in op.operands.iter().enumerate() {
            if self.defined.get(operand) != block.into()
                && !self.is_available(operand)
                && self.first_error.is_ok()
            {
                self.first_error = Err(self.error(op.op, index).into());
            }
        }
    }

    #[inline(never)]
    fn is_available(&self, value: Value) -> bool {
        match self.defined.get(value).expand() {
            Some(home) if self.frames.iter().any(|frame| frame.block == Some(home)) => true,
            home => home
                .or_else(|| self.ir.defining_block(value))
                .is_some_and(|home| self.reaches_from(home, value)),
        }
    }

    fn reaches_from(&self, home: Block, value: Value) -> bool {
        let ir = self.ir;
        let Some(frame) = self.frames.iter().rfind(|frame| Some(frame.region) == ir.parent_region(home))
        else {
            return false;
        };
        if frame.block == Some(home) && ir.defining_op(value).is_none() {
            return true;
        }
        let Some(here) = frame.block.filter(|_| ir.blocks(frame.region).len() > 1) else {
            return !frame.is_ordered;
        };
        if here != home && ir.position(home) == 0 {
            return true;
        }
        let tree = frame.dominators.get_or_init(|| DominatorTree::new(&ir.control_flow(frame.region), 0));
        !tree.is_reachable(ir.position(here))
            || (here != home && tree.dominates(ir.position(home), ir.position(here)))
    }

    #[cold]
    fn error(&self, op: Op, index: usize) -> Diagnostic {
        let ir = self.ir;
        let value = self.ir.operands(op)[index];
        let error = *ir.error(op, format_args!("operand #{index} does not dominate this use"));
        match ir.value_def(value) {
            ValueDef::Result(definition) => error.with_note(ir.location(definition), "operand defined here"),
            ValueDef::Argument(block) => {
                let index = ir.arguments(block).iter().position(|&argument| argument == value);
                let location = index.map(|index| ir.argument_location(block, index)).unwrap_or_default();
                error.with_note(location, "operand defined as a block argument")
            }
            _ => error,
        }
    }

    pub fn finish(self) -> Checked {
        self.first_error
    }
}
