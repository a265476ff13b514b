//! Any instruction as a generic op or type, for what MLIR's own cannot say.

use smallvec::SmallVec;
use spiracle_binary::operands::{self, Operand as Encoded};
use spiracle_binary::{Id, Instruction, decode_string};
use spiracle_dialect::generic::{self, Operand};
use spiracle_dialect::{Pseudo, key};
use spiracle_grammar::{Category, ExtInstSet, Namespace, Op as Opcode, OperandKind as Kind};
use spiracle_ir::verify::Checked;
use spiracle_ir::{Location, Op, Value};

use super::instructions::Role;
use super::{Importer, decorations};

impl<'a> Importer<'a> {
    pub(super) fn generic_op(
        &mut self,
        instruction: Instruction<'a>,
        role: Role,
        location: Location,
    ) -> Checked<Op> {
        let code = match role {
            Role::Inner => Pseudo::Generic,
            Role::Terminator => Pseudo::GenericExit,
        };
        let mut state = self.state(code, location);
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
        given: impl IntoIterator<Item = Encoded<'a>>,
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

    /// Every instruction has been seen to match the grammar.
    pub(super) fn operands(&self, instruction: Instruction<'a>) -> SmallVec<[Encoded<'a>; 8]> {
        let mut found = SmallVec::new();
        let _ = operands::walk(instruction, self.module, |operand| found.push(operand));
        found
    }
}
