//! The instructions inside a block. Each is tried as a named op, whose fields are read from its words.

use spiracle_binary::{Id, Instruction};
use spiracle_dialect::key::MemoryOperand;
use spiracle_dialect::{Code, Spirv, enums, is_physical_pointer};
use spiracle_grammar::{ExtInstSet, GlslOp, MemoryAccess, Op as Opcode, OpenClOp, Scope, bits_of};
use spiracle_ir::verify::Checked;
use spiracle_ir::{Attr, Enum, Location, Op, OpState, Traits, Type};

use super::Importer;
use crate::fields::{self, Field, SCOPED_ACCESSES};

type Words<'a> = std::slice::Iter<'a, u32>;

/// Where an instruction stands in its block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Inner,
    Terminator,
}

/// An instruction, and the named op that it may become.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub instruction: Instruction<'a>,
    pub code: Code,
    /// The words that end the instruction, after any that only say which op it is.
    pub inputs: &'a [u32],
    pub location: Location,
}

impl<'a> Importer<'a> {
    /// Imports anything but a label, phi, merge or branch.
    pub(super) fn instruction(&mut self, instruction: Instruction<'a>, role: Role) -> Checked {
        let opcode = instruction.op();
        let id = instruction.result();
        let (code, inputs) = match (opcode, instruction.inputs()) {
            (Opcode::Line | Opcode::NoLine, _) => return self.track_line(instruction),
            (Opcode::Nop, _) => return Ok(()),
            (Opcode::Undef, _) if id.is_some_and(|id| !self.tables.decorations.has_any(id)) => return Ok(()),
            (Opcode::ExtInst, &[set, number, ref rest @ ..]) => match self.module.imported_set(Id(set)) {
                Some(ExtInstSet::Glsl) => (Code::Glsl(GlslOp(number)), rest),
                Some(ExtInstSet::OpenCl) => (Code::OpenCl(OpenClOp(number)), rest),
                _ => (Code::Foreign, rest),
            },
            (_, inputs) => (Code::Core(opcode), inputs),
        };
        let ends_block = role == Role::Terminator;
        let location = self.location(id.or(ends_block.then_some(self.body.label)));
        let candidate = Candidate { instruction, code, inputs, location };
        let mark = self.mark();
        let named = match role {
            Role::Inner => self.repeated_or_named_op(candidate)?,
            // What a terminator may be depends on its block and its function.
            Role::Terminator => self.named_op(candidate)?,
        };
        let op = match named.filter(|&op| self.ir.has_trait(op, Traits::TERMINATOR) == ends_block) {
            Some(op) => op,
            None => {
                self.rewind(mark);
                self.generic_op(instruction, role, location)?
            }
        };
        if let Some((id, result)) = id.zip(self.ir.results(op).next()) {
            self.define(id, result);
        }
        Ok(())
    }

    /// Appends MLIR's op for an instruction, if there is one and its verifier takes these operands.
    pub(super) fn named_op(&mut self, candidate: Candidate<'a>) -> Checked<Option<Op>> {
        let Candidate { instruction, code, inputs, location } = candidate;
        let Some(kind) = self.kind(code).filter(|&kind| self.fields[kind].is_some()) else { return Ok(None) };
        let mut state = OpState::new(kind, location);
        let ty = self.result_type(instruction)?;
        state.result_types.extend((ty != Type::NONE).then_some(ty));
        let mut words = inputs.iter();
        for index in 0.. {
            let Some(field) = self.fields[kind].as_ref().and_then(|fields| fields.get(index)) else { break };
            if !self.read_field(field, &mut words, &mut state)? {
                return Ok(None);
            }
        }
        let decorations = self.decoration_attrs(instruction.result())?;
        // `alignment` on a load is its memory operand's, so the decoration of that name needs the generic op.
        let claimed = self.ir.kind_def(kind).map_or(&[][..], |row| row.form.attributes);
        let clashes =
            decorations.iter().any(|&(name, _)| claimed.iter().any(|spec| spec.name == self.ir.text(name)));
        state.attributes.extend(decorations);
        let fits = !clashes && words.len() == 0 && self.suits_addressing(code, &state);
        Ok(if fits { self.verified(&state, self.body.block) } else { None })
    }

    /// The verifier asks the module for its addressing model, which an op in an unfinished region cannot reach.
    fn suits_addressing(&self, code: Code, state: &OpState) -> bool {
        let pointer = match code {
            Code::Core(Opcode::ConvertPtrToU) => state.operands.first().map(|&it| self.ir.type_of(it)),
            Code::Core(Opcode::ConvertUToPtr) => state.result_types.first().copied(),
            _ => None,
        };
        pointer.is_none_or(|pointer| is_physical_pointer(self.ir, self.model.addressing, pointer))
    }

    /// Returns whether the op can say what the words say.
    #[inline]
    fn read_field(&mut self, field: Field, words: &mut Words<'a>, state: &mut OpState) -> Checked<bool> {
        let (name, value) = match (field, words.as_slice().first()) {
            (Field::OtherValues, _) => {
                return words.try_fold(true, |all, &id| Ok(all && self.push_value(Id(id), state)?));
            }
            (Field::Numbers(name), _) => {
                let numbers = self.ir.i32_array_attr(std::mem::take(words).as_slice());
                state.set_attr(self.ir, name, numbers);
                return Ok(true);
            }
            // If the operand is not optional, the verifier misses it.
            (_, None) => return Ok(true),
            (Field::Memory(keys, pointer), _) => {
                return Ok(self.read_memory_operand(keys, pointer, words, state).is_some());
            }
            (Field::Value, Some(&id)) => {
                words.next();
                return self.push_value(Id(id), state);
            }
            (Field::ResultStorage, _) => {
                let pointer = state.result_types.first().and_then(|&ty| self.ir.as_pointer(ty));
                return Ok(pointer.map(|(_, storage)| storage.0) == words.next().copied());
            }
            (Field::Symbol(name), Some(&id)) => {
                (name, Some(self.symbol(Id(id)).map(|symbol| self.ir.symbol_attr(symbol))?))
            }
            (Field::Type(name), Some(&id)) => (name, Some(self.ty(Id(id)).map(|ty| self.ir.type_attr(ty))?)),
            (Field::EnumId(name, enumeration), Some(&id)) => {
                (name, self.word_constant(id).and_then(|word| self.known_enum(enumeration, word)))
            }
            (Field::Enum(name, enumeration), Some(&word)) => (name, self.known_enum(enumeration, word)),
            (Field::Number(name), Some(&word)) => (name, Some(self.ir.int_attr(Type::I32, word.into()))),
        };
        words.next();
        Ok(value.map(|value| state.set_attr(self.ir, name, value)).is_some())
    }

    /// Returns whether `id` is a value.
    #[inline]
    fn push_value(&mut self, id: Id, state: &mut OpState) -> Checked<bool> {
        let value = self.optional_value(id)?;
        state.operands.extend(value);
        Ok(value.is_some())
    }

    fn known_enum(&mut self, enumeration: Enum, word: u32) -> Option<Attr> {
        let is_known = |value| enumeration.0.name_of(value).is_some();
        let is_spelled =
            is_known(word) || (enumeration.0.is_mask() && word != 0 && bits_of(word).all(is_known));
        is_spelled.then(|| self.ir.enum_attr(enumeration, word))
    }

    fn read_memory_operand(
        &mut self,
        keys: &MemoryOperand,
        pointer: usize,
        words: &mut Words<'a>,
        state: &mut OpState,
    ) -> Option<()> {
        let mask = MemoryAccess(*words.next()?);
        if mask.intersects(MemoryAccess::AliasScopeINTELMask | MemoryAccess::NoAliasINTELMask) {
            return None;
        }
        let value = self.known_enum(enums::MEMORY_ACCESS, mask.0)?;
        state.set_attr(self.ir, keys.mask, value);
        if mask.contains(MemoryAccess::Aligned) {
            let alignment = self.ir.int_attr(Type::I32, (*words.next()?).into());
            state.set_attr(self.ir, keys.alignment, alignment);
        }
        for (_, name) in SCOPED_ACCESSES.into_iter().zip(keys.scopes).filter(|&(bit, _)| mask.contains(bit)) {
            let storage = self
                .ir
                .as_pointer(self.ir.type_of(*state.operands.get(pointer)?))
                .map(|(_, storage)| storage);
            let scope = self.word_constant(*words.next()?)?;
            if Scope(scope) != fields::default_scope(storage) {
                let scope = self.known_enum(enums::SCOPE, scope)?;
                state.set_attr(self.ir, name, scope);
            }
        }
        Some(())
    }
}
