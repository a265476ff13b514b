//! Module-level values, as a function sees them.
//!
//! A function cannot use a value from outside, so each use gets an op of its own: a constant spelled
//! out, or a reference to a symbol.

use spiracle_binary::{Id, Instruction, Module};
use spiracle_dialect::{Code, Pseudo, Spirv, key};
use spiracle_grammar::Op as Opcode;
use spiracle_ir::verify::Checked;
use spiracle_ir::{Attr, Location, Op, OpKind, PlainOp, Type, Value};

use super::{ById, Importer};

/// The op that each use of a module-level value gets.
#[derive(Clone, Copy)]
struct Use {
    kind: OpKind,
    attributes: Attr,
    ty: Type,
    location: Location,
}

pub(super) struct Table {
    /// By id, an index into `all`.
    indices: ById<u32>,
    all: Vec<Use>,
}

impl Table {
    pub fn new(module: &Module) -> Self {
        Self { indices: ById::new(module), all: Vec::new() }
    }
}

impl<'a> Importer<'a> {
    /// Adds the op that stands for a module-level value to the current block.
    pub(super) fn materialize(&mut self, id: Id, definition: Instruction<'a>) -> Checked<Value> {
        if self.tables.constants.operations.contains(&id)
            && let Some(value) = self.spell_operation(id, definition)?
        {
            return Ok(value);
        }
        self.may_declare(id)?;
        let prepared = self.prepare_use(id, definition)?;
        let table = &mut self.tables.edit().uses;
        table.indices.set(id, table.all.len() as u32);
        table.all.push(prepared);
        // Every later use is the same op, and is not checked again.
        let op = self.append_use(prepared);
        self.check(op).map_err(|error| self.error(error.message))?;
        Ok(self.ir.result(op))
    }

    /// [`Self::materialize`] for a value that has been used before.
    #[inline]
    pub(super) fn use_again(&mut self, id: Id) -> Option<Value> {
        let Table { indices, all } = &self.tables.uses;
        let prepared = all[indices.get(id)? as usize];
        let op = self.append_use(prepared);
        Some(self.ir.result(op))
    }

    fn append_use(&mut self, Use { kind, attributes, ty, location }: Use) -> Op {
        self.append_plain(PlainOp { kind, location, operands: &[], result_types: &[ty], attributes })
    }

    fn prepare_use(&mut self, id: Id, definition: Instruction<'a>) -> Checked<Use> {
        let ty = self.result_type(definition)?;
        let is_spellable = ty != Type::NONE && !self.tables.decorations.has_any(id);
        let spelled = match definition.op() {
            Opcode::Undef if is_spellable => Some((Opcode::Undef, None)),
            opcode @ Opcode::ConstantCompositeReplicateEXT => {
                self.replicated(definition, ty)?.map(|value| (opcode, Some(value)))
            }
            _ => self.plain(id)?.map(|plain| (Opcode::Constant, Some(plain.value))),
        };
        let (code, entry, location) = match spelled {
            Some((opcode, value)) => (Code::Core(opcode), (key::VALUE, value), self.name_location(id)),
            None => {
                let name = self.symbol(id)?;
                let is_variable = self
                    .tables
                    .symbols
                    .ops
                    .get(name)
                    .is_some_and(|op| self.ir.code(op) == Pseudo::GlobalVariable.into());
                let (code, attribute) = if is_variable {
                    (Pseudo::AddressOf, key::VARIABLE)
                } else {
                    (Pseudo::ReferenceOf, key::SPEC_CONSTANT)
                };
                (code.into(), (attribute, Some(self.ir.symbol_attr(name))), Location::default())
            }
        };
        Ok(Use { kind: self.state(code, location).kind, attributes: self.dictionary([entry]), ty, location })
    }
}
