//! The instructions inside a block, as named ops or as generic ones.

use smallvec::SmallVec;
use spiracle_binary::{Id, Instruction, decode_string};
use spiracle_dialect::generic::{self, Operand};
use spiracle_dialect::key::{self, MemoryOperand};
use spiracle_dialect::{Code, Pseudo, Spirv, enums};
use spiracle_grammar::{
    Category, ExtInstSet, GlslOp, MemoryAccess, Namespace, Op as Opcode, OpenClOp, OperandKind as Kind,
    Scope, bits_of,
};
use spiracle_ir::verify::Checked;
use spiracle_ir::{Attr, Enum, Location, Op, OpState, Traits, Type, Value};

use super::{Importer, decorations};
use crate::fields::{self, Field, SCOPED_ACCESSES};

type Words<'a> = std::slice::Iter<'a, u32>;

impl<'a> Importer<'a> {
    /// Imports anything but a label, phi, merge or branch. `ends_block` says that it is a terminator.
    pub(super) fn instruction(&mut self, instruction: Instruction<'a>, ends_block: bool) -> Checked {
        let (opcode, id) = (instruction.op(), instruction.result());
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
        let (location, mark) = (self.location(id.or(ends_block.then_some(self.body.label))), self.mark());
        // What a terminator may be depends on its block and its function.
        let named = if ends_block {
            self.named_op(code, instruction, inputs, location)?
        } else {
            self.repeated_or_named_op(code, instruction, inputs, location)?
        };
        let op = match named.filter(|&op| self.ir.has_trait(op, Traits::TERMINATOR) == ends_block) {
            Some(op) => op,
            None => {
                self.rewind(mark);
                self.generic_op(instruction, ends_block, location)?
            }
        };
        if let Some((id, result)) = id.zip(self.ir.results(op).next()) {
            self.define(id, result);
        }
        Ok(())
    }

    /// Appends MLIR's op for an instruction, if there is one and its verifier takes these operands.
    pub(super) fn named_op(
        &mut self,
        code: Code,
        instruction: Instruction<'a>,
        inputs: &'a [u32],
        location: Location,
    ) -> Checked<Option<Op>> {
        let Some(kind) = self.kind(code).filter(|&kind| self.fields[kind].is_some()) else { return Ok(None) };
        let (mut state, ty) = (OpState::new(kind, location), self.result_type(instruction)?);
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
        Ok(if clashes || words.len() > 0 { None } else { self.verified(&state, self.body.block) })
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

    fn generic_op(
        &mut self,
        instruction: Instruction<'a>,
        ends_block: bool,
        location: Location,
    ) -> Checked<Op> {
        let mut state = self.state(if ends_block { Pseudo::GenericExit } else { Pseudo::Generic }, location);
        let generic = self.generic_instruction(instruction, Some(&mut state.operands))?;
        state.attributes = self.decoration_attrs(instruction.result())?;
        state.result_types.extend(instruction.result_type().map(|ty| self.ty(ty)).transpose()?);
        let generic = self.ir.make_dialect_attr(generic);
        state.set_attr(self.ir, key::INSTRUCTION, generic);
        let op = self.append(&state);
        self.check(op).map(|()| op).map_err(|error| self.error(error.message))
    }

    /// The decorations of a phi, which no block argument can hold, as ops of their own.
    pub(super) fn decorate_phi(&mut self, id: Id) -> Checked {
        for applied in self.tables.decorations.of(id) {
            let mut state = self.state(Pseudo::Generic, Location::default());
            let mut operands =
                vec![Operand::Value, Operand::Named(Kind::Decoration.namespace(), applied.kind.0)];
            state.operands.push(self.value(id)?);
            self.push_generic_operands(decorations::parameters(applied), None, &mut operands, None)?;
            let generic = generic::Instruction { opcode: applied.form, operands: operands.into() };
            let generic = self.ir.make_dialect_attr(generic);
            state.set_attr(self.ir, key::INSTRUCTION, generic);
            self.append(&state);
        }
        Ok(())
    }

    /// In a function, SSA operands go to `values`. Elsewhere they are symbols.
    pub(super) fn generic_instruction(
        &mut self,
        instruction: Instruction<'a>,
        values: Option<&mut SmallVec<[Value; 6]>>,
    ) -> Checked<generic::Instruction> {
        let mut operands = Vec::new();
        let set = self.model.extended_set(instruction);
        self.push_generic_operands(self.operands(instruction), set, &mut operands, values)?;
        Ok(generic::Instruction { opcode: instruction.op(), operands: operands.into() })
    }

    fn push_generic_operands(
        &mut self,
        given: impl IntoIterator<Item = spiracle_binary::operands::Operand<'a>>,
        set: Option<ExtInstSet>,
        operands: &mut Vec<Operand>,
        mut values: Option<&mut SmallVec<[Value; 6]>>,
    ) -> Checked {
        for operand in given {
            let word = operand.words[0];
            let namespace = match (operand.kind, operand.kind.category()) {
                (_, Category::Id) => {
                    operands.push(self.id_operand(Id(word), values.as_deref_mut())?);
                    continue;
                }
                (Kind::LiteralString, _) => {
                    operands.push(Operand::Text(self.ir.string_attr(decode_string(operand.words))));
                    continue;
                }
                (Kind::LiteralSpecConstantOpInteger, _) => Some(Namespace::OPCODES),
                (Kind::LiteralExtInstInteger, _) => {
                    set.map(ExtInstSet::namespace).filter(|set| set.get(word).is_some())
                }
                (kind, Category::ValueEnum) => Some(kind.namespace()),
                (kind, Category::BitEnum) => {
                    Some(kind.namespace()).filter(|bits| word != 0 || bits.get(0).is_some())
                }
                _ => None,
            };
            operands.extend(operand.words.iter().map(|&word| {
                namespace.map_or(Operand::Word(word), |namespace| Operand::Named(namespace, word))
            }));
        }
        Ok(())
    }

    pub(super) fn id_operand(
        &mut self,
        id: Id,
        values: Option<&mut SmallVec<[Value; 6]>>,
    ) -> Checked<Operand> {
        let definition = self.definition(id)?;
        let plain = self
            .plain(id)?
            .filter(|plain| self.ir.attr_type(plain.value).is_some() && self.tables.debug.name(id).is_none());
        Ok(match (definition.op(), plain, values) {
            _ if spiracle_grammar::is_type(definition.op()) => Operand::Type(self.ty(id)?),
            (Opcode::String, ..) => Operand::String(self.ir.string_attr(decode_string(definition.inputs()))),
            (Opcode::ExtInstImport, ..) => Operand::Import(self.ir.name(&definition.string(0).0)),
            // A variable in `Workgroup` may start only as this very instruction, not as any zero.
            (opcode, Some(plain), _) if opcode != Opcode::ConstantNull => Operand::Constant(plain.value),
            (_, _, Some(values)) if self.is_value(definition)? => {
                values.push(self.value(id)?);
                Operand::Value
            }
            _ => Operand::Symbol(self.symbol(id)?),
        })
    }
}
