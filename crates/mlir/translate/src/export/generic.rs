//! The operands of generic ops and types.

use spiracle_binary::Id;
use spiracle_dialect::constants;
use spiracle_dialect::generic::{Instruction, Operand};
use spiracle_grammar::Op as Opcode;
use spiracle_ir::Type;
use spiracle_ir::verify::Checked;

use super::{Exporter, Words};

/// How the symbols that an instruction names are placed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    DefinitionsFirst,
    /// Debug information has cycles, and only some of its operands may point ahead.
    AsWritten,
}

impl Order {
    pub fn of(opcode: Opcode) -> Self {
        match opcode {
            Opcode::ExtInst | Opcode::ExtInstWithForwardRefsKHR => Self::AsWritten,
            _ => Self::DefinitionsFirst,
        }
    }
}

impl Exporter<'_> {
    /// Of an instruction outside the functions.
    pub(super) fn generic_operands(&mut self, instruction: &Instruction, order: Order) -> Checked<Words> {
        let mut words = Words::new();
        self.has_free_operands = true;
        for &operand in &instruction.operands {
            match operand {
                Operand::Word(word) | Operand::Named(_, word) => words.push(word),
                Operand::Text(text) => {
                    self.push_string(&mut words, self.ir.as_bytes(text).unwrap_or_default())?
                }
                _ => words.push(self.generic_id(operand, order)?.0),
            }
        }
        Ok(words)
    }

    pub(super) fn generic_id(&mut self, operand: Operand, order: Order) -> Checked<Id> {
        let ir = self.ir;
        match operand {
            Operand::Type(ty) => self.ty(ty),
            Operand::Symbol(name) if order == Order::AsWritten => {
                self.symbol_op(name).map(|op| self.global_id(op))
            }
            Operand::Symbol(name) => self.symbol(name),
            Operand::Constant(value) => {
                let ty = ir.attr_type(value).unwrap_or(Type::NONE);
                constants::check(ir, value, ty)
                    .map_err(|why| self.error(format_args!("constant(...) {why}")))?;
                self.constant(value, ty)
            }
            Operand::String(text) => {
                let text = self.literal(ir.as_bytes(text).unwrap_or_default())?;
                Ok(self.builder.string(text))
            }
            Operand::Import(name) => self.literal(ir.text(name)).map(|_| self.builder.import(ir.text(name))),
            Operand::Value | Operand::Word(_) | Operand::Named(..) | Operand::Text(_) => {
                Err(self.error("'_' has no value to stand for here"))
            }
        }
    }
}
