//! The ops inside a block that are one instruction each.

use spiracle_binary::{Id, Section};
use spiracle_dialect::generic::{Instruction, Operand};
use spiracle_dialect::key::{self, MemoryOperand};
use spiracle_dialect::{Code, Pseudo, Spirv, constants};
use spiracle_grammar::{Enumerant, ExtInstSet, MemoryAccess, Op as Opcode, Yields};
use spiracle_ir::verify::Checked;
use spiracle_ir::{Op, Traits, Type, Value};

use super::constants::is_written_on_use;
use super::debug::write_with_line;
use super::{Exporter, Words};
use crate::fields::{self, Field, Fields, SCOPED_ACCESSES};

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
    #[inline]
    pub(super) fn instruction(&mut self, op: Op) -> Checked {
        if self.repeat(op)? { Ok(()) } else { self.new_instruction(op) }
    }

    fn new_instruction(&mut self, op: Op) -> Checked {
        let (ir, code) = (self.ir, self.ir.code(op));
        let mut words = Words::new();
        let opcode = match code {
            _ if is_written_on_use(code) => return self.keep_if_decorated(op),
            Code::Core(Opcode::SpecConstantOp | Opcode::GraphConstantARM) => {
                return self.declared_operation(op);
            }
            Code::Pseudo(Pseudo::Generic | Pseudo::GenericExit) => {
                let instruction =
                    Instruction::of(ir, op).ok_or_else(|| self.error("expected an instruction"))?;
                words = self.generic_operands(instruction, ir.operands(op), Order::DefinitionsFirst)?;
                let is_description = |&section: &Section| {
                    section < Section::Declarations && instruction.yields() == Yields::Nothing
                };
                if let Some(section) = Section::of(instruction.opcode).filter(is_description) {
                    self.builder.emit(section, instruction.opcode).words(&words);
                    return self.decorate_op(op, None);
                }
                instruction.opcode
            }
            _ => self.push_operands(op, &mut words)?,
        };
        let mut head = [0; 2];
        let yields = opcode.entry().map_or(Yields::Nothing, |entry| entry.yields);
        let id = (yields != Yields::Nothing).then(|| self.builder.fresh_id());
        if let Some(id) = id {
            let result = ir.results(op).next();
            head = [self.ty(result.map_or(Type::NONE, |result| ir.type_of(result)))?.0, id.0];
            result.inspect(|&result| self.values[result] = id);
        }
        let line = self.line_of(op)?;
        if opcode == Opcode::Variable || opcode == Opcode::UntypedVariableKHR {
            // Past the first block, the op may run again, and must then start afresh.
            let initializer = if self.body.label == self.body.first_label || code != opcode.into() {
                None
            } else {
                words.drain(1..).next()
            };
            initializer.inspect(|&value| _ = self.emit(Opcode::Store).words(&[head[1], value]));
            words.insert_from_slice(0, &head);
            write_with_line(&mut self.body.variables, self.builder.origin, line, opcode, &words);
        } else {
            if line.is_none() && yields == Yields::TypedId {
                self.remember(op, opcode, Id(head[0]), &words);
            }
            self.set_line(line);
            self.emit(opcode).words(&head[2 - yields as usize..]).words(&words);
        }
        let label = || ir.has_trait(op, Traits::TERMINATOR).then_some(self.body.label);
        id.or_else(label).map_or(Ok(()), |named| self.name(named, ir.location(op)))?;
        self.decorate_op(op, id)
    }

    /// A decoration on a constant can matter though nothing uses it, as `WorkgroupSize` does.
    #[inline]
    fn keep_if_decorated(&mut self, op: Op) -> Checked {
        let ir = self.ir;
        if ir.attributes(op).len() == ir.def(op).map_or(0, |row| row.form.attributes.len()) {
            return Ok(());
        }
        match ir.code(op) {
            Code::Pseudo(_) => self.decorate_op(op, None),
            _ => self.value(ir.result(op)).map(drop),
        }
    }

    /// An op that the text has in a body and the binary has among its declarations.
    fn declared_operation(&mut self, op: Op) -> Checked {
        let (ir, mut words) = (self.ir, Words::new());
        let mut opcode = self.push_operands(ir.children(op).next().unwrap_or(op), &mut words)?;
        if opcode != Opcode::GraphConstantARM {
            words.insert(0, std::mem::replace(&mut opcode, Opcode::SpecConstantOp).0);
        }
        let (ty, declaration) = (ir.result_type(op), (opcode, words));
        let is_decorated = ir.attributes(op).len() > ir.def(op).map_or(0, |row| row.form.attributes.len());
        let id = if is_decorated { self.distinct(ty, declaration)? } else { self.shared(ty, declaration)? };
        self.values[ir.result(op)] = id;
        self.name_shared(id, ir.location(op))?;
        self.decorate_op(op, id)
    }

    /// Adds the operands of a named op, and returns its opcode.
    fn push_operands(&mut self, op: Op, words: &mut Words) -> Checked<Opcode> {
        let (ir, kind) = (self.ir, self.ir.kind(op));
        if self.fields[kind].is_none() {
            let fields = ir.def(op).and_then(Fields::of);
            self.fields[kind] =
                Some(fields.ok_or_else(|| ir.op_error(op, "has no SPIR-V instruction to be serialized as"))?);
        }
        let opcode = match (ir.code(op), fields::extended(ir.code(op))) {
            (Code::Core(opcode), _) => opcode,
            (_, extended) => {
                words.extend(extended.into_iter().flat_map(|(set, number)| [self.import(set).0, number]));
                Opcode::ExtInst
            }
        };
        let mut values = ir.operands(op).iter();
        for index in 0.. {
            let Some(field) = self.fields[kind].as_ref().and_then(|fields| fields.get(index)) else { break };
            match field {
                Field::Value => match values.next() {
                    Some(&value) => words.push(self.value(value)?.0),
                    None => self.has_free_operands |= opcode == Opcode::ExtInst,
                },
                Field::OtherValues => {
                    values.try_for_each(|&value| self.value(value).map(|id| words.push(id.0)))?
                }
                Field::Symbol(name) => words.push(self.referenced(op, name)?.0),
                Field::Type(name) => words
                    .push(self.ty(ir.attr(op, name).and_then(|ty| ir.as_type(ty)).unwrap_or(Type::NONE))?.0),
                Field::EnumId(name, _) => {
                    if let Some(word) = ir.enum_of(op, name) {
                        words.push(self.word_constant(word)?.0);
                    }
                }
                Field::Enum(name, _) => words.extend(ir.enum_of::<u32>(op, name)),
                Field::Number(name) => words.extend(
                    ir.attr(op, name).and_then(|number| ir.int_value(number)).map(|number| number as u32),
                ),
                Field::Numbers(name) => words.extend(self.number_words(op, name)),
                Field::Memory(keys, pointer) => self.push_memory_operand(op, keys, pointer, words)?,
                Field::ResultStorage => {
                    words.extend(ir.as_pointer(ir.result_type(op)).map(|(_, storage)| storage.0))
                }
            }
        }
        if values.len() > 0 {
            return Err(ir.op_error(op, format_args!("has {} operands too many", values.len())));
        }
        Ok(opcode)
    }

    fn import(&mut self, set: ExtInstSet) -> Id {
        self.imports.iter().find(|known| known.0 == set).map(|known| known.1).unwrap_or_else(|| {
            let id = self.builder.import(set.import_name());
            self.imports.push((set, id));
            id
        })
    }

    fn push_memory_operand(
        &mut self,
        op: Op,
        keys: &MemoryOperand,
        pointer: usize,
        words: &mut Words,
    ) -> Checked {
        let ir = self.ir;
        // A copy's second memory operand needs a first before it.
        let filler = || ir.attr(op, key::SOURCE_ACCESS.mask).map(|_| MemoryAccess::None);
        let Some(mask) = ir.enum_of::<MemoryAccess>(op, keys.mask).or_else(filler) else { return Ok(()) };
        self.has_free_operands |=
            mask.intersects(MemoryAccess::AliasScopeINTELMask | MemoryAccess::NoAliasINTELMask);
        words.push(mask.0);
        let alignment = ir.attr(op, keys.alignment).filter(|_| mask.contains(MemoryAccess::Aligned));
        words.extend(
            alignment.and_then(|alignment| ir.int_value(alignment)).map(|alignment| alignment as u32),
        );
        for (bit, name) in SCOPED_ACCESSES.into_iter().zip(keys.scopes) {
            if mask.contains(bit) {
                let storage = ir.as_pointer(ir.operand_type(op, pointer)).map(|(_, storage)| storage);
                let scope = ir.enum_of(op, name).unwrap_or(fields::default_scope(storage));
                words.push(self.word_constant(scope.0)?.0);
            } else if ir.attr(op, name).is_some() {
                return Err(ir.op_error(op, format_args!("has '{name}' without the memory operand '{bit}'")));
            }
        }
        Ok(())
    }

    pub(super) fn generic_operands(
        &mut self,
        instruction: &Instruction,
        values: &[Value],
        order: Order,
    ) -> Checked<Words> {
        let (ir, mut values, mut words) = (self.ir, values.iter(), Words::new());
        self.has_free_operands = true;
        for &operand in &instruction.operands {
            let word = match operand {
                Operand::Word(word) | Operand::Named(_, word) => word,
                Operand::Text(text) => {
                    self.push_string(&mut words, ir.as_bytes(text).unwrap_or_default())?;
                    continue;
                }
                Operand::Value => {
                    self.value(
                        *values.next().ok_or_else(|| self.error("'_' has no value to stand for here"))?,
                    )?
                    .0
                }
                Operand::Type(ty) => self.ty(ty)?.0,
                Operand::Symbol(name) if order == Order::AsWritten => {
                    self.symbol_op(name).map(|op| self.global_id(op))?.0
                }
                Operand::Symbol(name) => self.symbol(name)?.0,
                Operand::Constant(value) => {
                    let ty = ir.attr_type(value).unwrap_or(Type::NONE);
                    constants::check(ir, value, ty)
                        .map_err(|why| self.error(format_args!("constant(...) {why}")))?;
                    self.constant(value, ty)?.0
                }
                Operand::String(text) => {
                    let text = self.literal(ir.as_bytes(text).unwrap_or_default())?;
                    self.builder.string(text).0
                }
                Operand::Import(name) => {
                    self.literal(ir.text(name)).map(|_| self.builder.import(ir.text(name)))?.0
                }
            };
            words.push(word);
        }
        Ok(words)
    }
}
