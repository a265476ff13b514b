//! The ops directly inside the module.

use spiracle_binary::{Id, Section};
use spiracle_dialect::generic::Instruction;
use spiracle_dialect::{Code, Pseudo, Spirv, key};
use spiracle_grammar::{Enumerant, Op as Opcode, Yields};
use spiracle_ir::verify::Checked;
use spiracle_ir::{Attr, Name, Op, Type};

use super::debug::write_with_line;
use super::generic::Order;
use super::{Exporter, UNASSIGNED, Words, enum_word, is_function, number_words};

#[derive(Clone, Copy, Default)]
pub(super) struct Global {
    id: Id,
    is_started: bool,
}

impl Exporter<'_> {
    /// The id that a module-level op has or will have.
    pub(super) fn global_id(&mut self, op: Op) -> Id {
        let global = self.globals.entry(op).or_default();
        if global.id == UNASSIGNED {
            global.id = self.builder.fresh_id();
        }
        global.id
    }

    pub(super) fn symbol_op(&self, name: Name) -> Checked<Op> {
        let undefined = || self.error(format_args!("@{} is not defined in this module", self.ir.text(name)));
        self.symbols.get(name).ok_or_else(undefined)
    }

    /// The id of a symbol. It is written now, unless it is a function, which any code may call ahead.
    pub(super) fn symbol(&mut self, name: Name) -> Checked<Id> {
        let op = self.symbol_op(name)?;
        if !is_function(self.ir, op) {
            let user = self.op;
            self.nested(|this| this.global(op))?;
            self.point_at(user);
        }
        Ok(self.global_id(op))
    }

    fn symbol_attr(&mut self, reference: Option<Attr>) -> Checked<Id> {
        let name = reference.and_then(|reference| self.ir.as_name(reference));
        self.symbol(name.ok_or_else(|| self.error("expected a symbol"))?)
    }

    /// The id of the symbol that an attribute of `op` names.
    pub(super) fn referenced(&mut self, op: Op, attribute: &str) -> Checked<Id> {
        self.symbol_attr(self.ir.attr(op, attribute))
    }

    fn push_symbols(&mut self, words: &mut Words, references: impl IntoIterator<Item = Attr>) -> Checked {
        references.into_iter().try_for_each(|one| self.symbol_attr(Some(one)).map(|id| words.push(id.0)))
    }

    /// Writes a module-level op other than a function, unless that has happened or is under way.
    pub(super) fn global(&mut self, op: Op) -> Checked {
        if std::mem::replace(&mut self.globals.entry(op).or_default().is_started, true) {
            return Ok(());
        }
        self.point_at(op);
        let ir = self.ir;
        let mut words = Words::new();
        let listed = |name| ir.array_of(op, name).iter().copied();
        let opcode = match ir.code(op) {
            Code::Pseudo(Pseudo::GlobalVariable) => {
                words.extend(
                    ir.symbol_type(op).and_then(|ty| ir.as_pointer(ty)).map(|(_, storage)| storage.0),
                );
                self.push_symbols(&mut words, ir.attr(op, key::INITIALIZER))?;
                Opcode::Variable
            }
            Code::Core(Opcode::SpecConstant) => {
                let value = ir.attr(op, key::DEFAULT_VALUE);
                let ty = ir.symbol_type(op);
                let plain;
                (plain, words) =
                    self.constant_instruction(value.unwrap_or(Attr::UNIT), ty.unwrap_or(Type::NONE))?;
                match plain {
                    Opcode::ConstantTrue => Opcode::SpecConstantTrue,
                    Opcode::ConstantFalse => Opcode::SpecConstantFalse,
                    _ => Opcode::SpecConstant,
                }
            }
            Code::Core(
                opcode @ (Opcode::SpecConstantComposite | Opcode::SpecConstantCompositeReplicateEXT),
            ) => {
                self.push_symbols(
                    &mut words,
                    listed(key::CONSTITUENTS).chain(ir.attr(op, key::CONSTITUENT)),
                )?;
                opcode
            }
            Code::Core(opcode @ (Opcode::EntryPoint | Opcode::GraphEntryPointARM)) => {
                words.extend(ir.enum_of::<u32>(op, key::EXECUTION_MODEL));
                words.push(self.referenced(op, key::FUNCTION)?.0);
                let name = ir.attr(op, key::ENTRY_POINT_NAME).or(ir.attr(op, key::FUNCTION));
                self.push_string(
                    &mut words,
                    name.and_then(|name| ir.as_name(name)).map_or("", |name| ir.text(name)),
                )?;
                self.push_symbols(&mut words, listed(key::INTERFACE))?;
                opcode
            }
            Code::Core(Opcode::ExecutionMode) => {
                words.extend([self.referenced(op, key::FUNCTION)?.0, enum_word(ir, op, key::EXECUTION_MODE)]);
                words.extend(number_words(ir, op, key::VALUES));
                Opcode::ExecutionMode
            }
            Code::Core(Opcode::ExecutionModeId) => {
                words.extend([self.referenced(op, key::FUNCTION)?.0, enum_word(ir, op, key::EXECUTION_MODE)]);
                self.push_symbols(&mut words, listed(key::VALUES))?;
                self.has_free_operands = true;
                Opcode::ExecutionModeId
            }
            Code::Pseudo(Pseudo::GenericGlobal) => {
                let instruction =
                    Instruction::of(ir, op).ok_or_else(|| self.error("expected an instruction"))?;
                words = self.generic_operands(instruction, Order::of(instruction.opcode))?;
                instruction.opcode
            }
            // A constant here has no user, since functions cannot see it.
            code if super::constants::is_written_on_use(code) => return Ok(()),
            _ => return Err(ir.op_error(op, "cannot be serialized outside a function")),
        };
        self.write_global(op, opcode, words)
    }

    fn write_global(&mut self, op: Op, opcode: Opcode, mut words: Words) -> Checked {
        let has_result = opcode.entry().is_some_and(|entry| entry.yields != Yields::Nothing);
        let id = has_result.then(|| self.global_id(op));
        let ty = self.ir.symbol_type(op).map(|ty| self.ty(ty)).transpose()?;
        words.insert_many(0, ty.into_iter().chain(id).map(u32::from));
        let (section, line) = match Section::of(opcode).filter(|&section| section != Section::Declarations) {
            Some(section) => (section, None),
            // Reflection data follows the functions that it describes.
            None if Order::of(opcode) == Order::AsWritten
                && !self.builder.section(Section::Functions).is_empty() =>
            {
                (Section::Functions, None)
            }
            None => (Section::Declarations, self.line_of(op)?),
        };
        let origin = self.builder.origin;
        write_with_line(self.builder.section(section), origin, line, opcode, &words);
        id.map_or(Ok(()), |id| self.name_symbol(id, op))?;
        self.decorate_op(op, id)
    }
}
