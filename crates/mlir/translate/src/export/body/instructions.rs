//! The ops inside a block that are one instruction each.

use spiracle_binary::Section;
use spiracle_dialect::generic::{Instruction, Operand};
use spiracle_dialect::key::{self, MemoryOperand};
use spiracle_dialect::{Code, Pseudo, Spirv};
use spiracle_grammar::{Enumerant, MemoryAccess, Op as Opcode, Yields};
use spiracle_ir::verify::Checked;
use spiracle_ir::{Op, Traits, Type};

use super::{Local, Need, Request, Word, Writer, line_operands};
use crate::export::constants::is_written_on_use;
use crate::export::{literal, number_words};
use crate::fields::{self, Field, Fields, SCOPED_ACCESSES};

impl Writer<'_> {
    #[inline]
    pub(super) fn instruction(&mut self, op: Op, code: Code) -> Checked {
        let ir = self.ir;
        self.operands.clear();
        let opcode = match code {
            _ if is_written_on_use(code) => {
                self.keep_if_decorated(op, code);
                return Ok(());
            }
            Code::Core(Opcode::SpecConstantOp | Opcode::GraphConstantARM) => {
                return self.declared_operation(op);
            }
            Code::Pseudo(Pseudo::Generic | Pseudo::GenericExit) => {
                let instruction =
                    Instruction::of(ir, op).ok_or_else(|| ir.error(op, "expected an instruction"))?;
                self.push_generic_operands(op, instruction)?;
                let is_description = |&section: &Section| {
                    section < Section::Declarations && instruction.yields() == Yields::Nothing
                };
                if let Some(section) = Section::of(instruction.opcode).filter(is_description) {
                    self.request(Request::Describe(section, instruction.opcode, self.operands[..].into()));
                    self.decorate(None);
                    return Ok(());
                }
                instruction.opcode
            }
            _ => self.push_operands(op, code)?,
        };
        let yields = opcode.entry().map_or(Yields::Nothing, |entry| entry.yields);
        let id = (yields != Yields::Nothing).then(|| self.fresh_id());
        let mut ty = Local::NONE;
        if let Some(id) = id {
            let result = ir.results(op).next();
            ty = self.ty(result.map_or(Type::NONE, |result| ir.type_of(result)));
            if let Some(result) = result {
                self.values[result] = id;
            }
        }
        match (id, opcode) {
            (Some(id), Opcode::Variable | Opcode::UntypedVariableKHR) => self.variable(op, opcode, ty, id)?,
            _ => {
                let line = self.line_of(op);
                self.set_line(line)?;
                let origin = self.origin();
                let code = &mut self.body.rest;
                let start = code.begin();
                if yields == Yields::TypedId {
                    code.words.push(ty.into());
                }
                code.words.extend(id.map(Word::from));
                self.operands.iter().for_each(|&operand| code.words.push(operand));
                code.end(start, opcode, origin)?;
            }
        }
        if let Some(named) = id.or_else(|| ir.has_trait(op, Traits::TERMINATOR).then_some(self.label)) {
            self.name(named, ir.location(op));
        }
        self.decorate(id);
        Ok(())
    }

    fn variable(&mut self, op: Op, opcode: Opcode, ty: Local, id: Local) -> Checked {
        let line = self.line_of(op);
        self.has_variables = true;
        // Past the first block, the op may run again, and must then start afresh.
        let starts_afresh = self.label != self.first_label && self.ir.code(op) == opcode.into();
        if starts_afresh && let [_, initializer] = self.operands[..] {
            self.operands.pop();
            self.emit(Opcode::Store, &[id.into(), initializer])?;
        }
        self.operands.splice(..0, [ty.into(), id.into()]);
        let origin = self.origin();
        let start = &mut self.body.start;
        if let Some(line) = line {
            start.push(Opcode::Line, origin, &line_operands(line))?;
        }
        start.push(opcode, origin, &self.operands)?;
        if line.is_some() { start.push(Opcode::NoLine, origin, &[]) } else { Ok(()) }
    }

    /// A decoration on a constant can matter though nothing uses it, as `WorkgroupSize` does.
    #[inline]
    fn keep_if_decorated(&mut self, op: Op, code: Code) {
        let ir = self.ir;
        if ir.attributes(op).len() != ir.def(op).map_or(0, |row| row.form.attributes.len()) {
            match code {
                Code::Pseudo(_) => self.decorate(None),
                _ => _ = self.value(ir.result(op)),
            }
        }
    }

    /// An op that the text has in a body and the binary has among its declarations.
    fn declared_operation(&mut self, op: Op) -> Checked {
        let inner = self.ir.children(op).next().unwrap_or(op);
        let mut opcode = self.push_operands(inner, self.ir.code(inner))?;
        if opcode != Opcode::GraphConstantARM {
            self.operands.insert(0, opcode.0.into());
            opcode = Opcode::SpecConstantOp;
        }
        self.values[self.ir.result(op)] = self.need(Need::Operation(opcode, self.operands[..].into()));
        Ok(())
    }

    #[inline]
    fn push(&mut self, operand: impl Into<Word>) {
        self.operands.push(operand.into());
    }

    /// Adds the operands of a named op, and returns its opcode.
    #[inline]
    fn push_operands(&mut self, op: Op, code: Code) -> Checked<Opcode> {
        let ir = self.ir;
        let kind = ir.kind(op);
        let fields = self.fields[kind].take().or_else(|| Fields::of(ir.def(op)?));
        let fields =
            fields.ok_or_else(|| ir.op_error(op, "has no SPIR-V instruction to be serialized as"))?;
        let opcode = match (code, fields::extended(code)) {
            (Code::Core(opcode), _) => opcode,
            (_, extended) => {
                if let Some((set, number)) = extended {
                    let set = self.set(set);
                    self.push(set);
                    self.push(number);
                }
                Opcode::ExtInst
            }
        };
        let mut values = ir.operands(op).iter();
        for &field in fields.list() {
            match field {
                Field::Value => match values.next() {
                    Some(&value) => {
                        let id = self.value(value);
                        self.push(id);
                    }
                    None => self.body.has_free_operands |= opcode == Opcode::ExtInst,
                },
                Field::OtherValues => {
                    for &value in values.by_ref() {
                        let id = self.value(value);
                        self.push(id);
                    }
                }
                _ => self.push_attribute(op, field)?,
            }
        }
        self.fields[kind] = Some(fields);
        if values.len() > 0 {
            return Err(ir.op_error(op, format_args!("has {} operands too many", values.len())));
        }
        Ok(opcode)
    }

    fn push_attribute(&mut self, op: Op, field: Field) -> Checked {
        let ir = self.ir;
        let word: Option<Word> = match field {
            Field::Symbol(name) => {
                let symbol = ir.attr(op, name).and_then(|symbol| ir.as_name(symbol));
                let symbol = symbol.ok_or_else(|| ir.error(op, "expected a symbol"))?;
                Some(self.need(Need::Operand(Operand::Symbol(symbol))).into())
            }
            Field::Type(name) => {
                Some(self.ty(ir.attr(op, name).and_then(|ty| ir.as_type(ty)).unwrap_or(Type::NONE)).into())
            }
            Field::EnumId(name, _) => ir.enum_of(op, name).map(|number| self.number(number).into()),
            Field::Enum(name, _) => ir.enum_of::<u32>(op, name).map(Word::from),
            Field::Number(name) => {
                ir.attr(op, name).and_then(|number| ir.int_value(number)).map(|number| (number as u32).into())
            }
            Field::Numbers(name) => {
                number_words(ir, op, name).for_each(|number| self.push(number));
                None
            }
            Field::Memory(keys, pointer) => return self.push_memory_operand(op, keys, pointer),
            Field::ResultStorage => ir.as_pointer(ir.result_type(op)).map(|(_, storage)| storage.0.into()),
            Field::Value | Field::OtherValues => None,
        };
        self.operands.extend(word);
        Ok(())
    }

    fn push_memory_operand(&mut self, op: Op, keys: &MemoryOperand, pointer: usize) -> Checked {
        let ir = self.ir;
        // A copy's second memory operand needs a first before it.
        let filler = || ir.attr(op, key::SOURCE_ACCESS.mask).map(|_| MemoryAccess::None);
        let Some(mask) = ir.enum_of::<MemoryAccess>(op, keys.mask).or_else(filler) else { return Ok(()) };
        self.body.has_free_operands |=
            mask.intersects(MemoryAccess::AliasScopeINTELMask | MemoryAccess::NoAliasINTELMask);
        self.push(mask.0);
        if mask.contains(MemoryAccess::Aligned) {
            self.push_attribute(op, Field::Number(keys.alignment))?;
        }
        for (bit, name) in SCOPED_ACCESSES.into_iter().zip(keys.scopes) {
            if mask.contains(bit) {
                let storage = ir.as_pointer(ir.operand_type(op, pointer)).map(|(_, storage)| storage);
                let scope = self.number(ir.enum_of(op, name).unwrap_or(fields::default_scope(storage)).0);
                self.push(scope);
            } else if ir.attr(op, name).is_some() {
                return Err(ir.op_error(op, format_args!("has '{name}' without the memory operand '{bit}'")));
            }
        }
        Ok(())
    }

    fn push_generic_operands(&mut self, op: Op, instruction: &Instruction) -> Checked {
        let ir = self.ir;
        let mut values = ir.operands(op).iter();
        self.body.has_free_operands = true;
        for &operand in &instruction.operands {
            let word = match operand {
                Operand::Word(word) | Operand::Named(_, word) => word.into(),
                Operand::Text(text) => {
                    let text = literal(ir, op, ir.as_bytes(text).unwrap_or_default())?;
                    self.operands.extend(spiracle_binary::encode_string(text).map(Word::from));
                    continue;
                }
                Operand::Value => {
                    let value =
                        values.next().ok_or_else(|| ir.error(op, "'_' has no value to stand for here"))?;
                    self.value(*value).into()
                }
                _ => self.need(Need::Operand(operand)).into(),
            };
            self.operands.push(word);
        }
        Ok(())
    }
}
