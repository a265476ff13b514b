//! Functions: their signatures and their parameters.

use spiracle_binary::{Id, Instruction};
use spiracle_dialect::{enums, key};
use spiracle_grammar::Op as Opcode;
use spiracle_ir::verify::Checked;
use spiracle_ir::{Attr, Block, Op, OpState, Type};
use spiracle_model::Function;

use super::Importer;
use super::control_flow::Nesting;
use super::instructions::Role;
use crate::debug::DebugInfo;

/// How the decorations of a function's arguments are written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ArgumentForm {
    /// MLIR's wherever it will do. It holds one decoration with no operands.
    Short,
    /// It holds any, and lifts MLIR's demand for an aliasing decoration on a physical pointer.
    General,
}

impl<'a> Importer<'a> {
    /// The instructions between the head of a function and its first block or its end.
    fn before_blocks(&self, function: &Function) -> impl Iterator<Item = Instruction<'a>> + use<'a> {
        let inside = self.module.instructions_in(function.range.start + 1..function.range.end - 1);
        inside.take_while(|instruction| instruction.op() != Opcode::Label)
    }

    pub(super) fn function_head(&mut self, function: Instruction<'a>, known: &Function) -> Checked<Op> {
        let parameters: Vec<_> = self
            .before_blocks(known)
            .filter(|instruction| instruction.op() == Opcode::FunctionParameter)
            .collect();
        let ids: Vec<Id> = parameters.iter().filter_map(|parameter| parameter.result()).collect();
        let inputs =
            parameters.iter().map(|&parameter| self.result_type(parameter)).collect::<Checked<Vec<_>>>()?;
        let result = Some(self.result_type(function)?).filter(|&result| result != Type::NONE);
        let signature = self.signature_attr(&inputs, result.as_slice());
        if self.ir.as_type(signature) != Some(self.ty(function.input(1))?) {
            return Err(
                self.id_error(function.input(1), "is not the type of this function's parameters and result")
            );
        }
        let mut state = self.global_state(Opcode::Function, function)?;
        let control = self.ir.enum_attr(enums::FUNCTION_CONTROL, function.input::<u32>(0));
        state.set_attr(self.ir, key::FUNCTION_TYPE, signature);
        state.set_attr(self.ir, key::FUNCTION_CONTROL, control);
        let region = self.ir.new_region();
        state.regions.push(region);
        if known.block_count() == 0 {
            let id = known.id;
            state.location =
                DebugInfo { details: self.parameter_details(&ids), ..self.symbol_info(id) }.location(self.ir);
        }
        self.set_argument_attributes(&mut state, &ids, ArgumentForm::Short)?;
        if let Some(op) = self.verified(&state, self.module_block) {
            return Ok(op);
        }
        self.set_argument_attributes(&mut state, &ids, ArgumentForm::General)?;
        let op = self.ir.create(&state);
        Ok(self.place_in_module(op))
    }

    fn set_argument_attributes(
        &mut self,
        state: &mut OpState,
        parameters: &[Id],
        form: ArgumentForm,
    ) -> Checked {
        let mut all = Vec::new();
        for &id in parameters {
            let entry = match self.tables.decorations.of(id)[..] {
                [] if form == ArgumentForm::Short => (key::ARGUMENT_DECORATION, None),
                [only] if form == ArgumentForm::Short && only.parameters.is_empty() => {
                    (key::ARGUMENT_DECORATION, Some(self.ir.enum_attr(enums::DECORATION, only.kind)))
                }
                _ => (
                    key::ARGUMENT_DECORATIONS,
                    Some(self.decoration_attrs(Some(id)).map(|entries| self.ir.dictionary_attr(&entries))?),
                ),
            };
            all.push(self.dictionary([entry]));
        }
        if all.iter().any(|&attributes| attributes != Attr::EMPTY_DICTIONARY) {
            let all = self.ir.array_attr(&all);
            state.set_attr(self.ir, key::ARGUMENT_ATTRIBUTES, all);
        }
        Ok(())
    }

    pub(super) fn function_body(
        &mut self,
        op: Op,
        function: &Function,
        entry: Block,
        nesting: Nesting,
    ) -> Checked {
        let has_blocks = function.block_count() > 0;
        for instruction in self.before_blocks(function) {
            self.at = instruction.index();
            match (instruction.op(), instruction.result()) {
                (Opcode::FunctionParameter, Some(id)) => {
                    let ty = self.result_type(instruction)?;
                    let location = self.name_location(id);
                    let argument = self.ir.add_argument(entry, ty, location);
                    self.define(id, argument);
                }
                (Opcode::Line | Opcode::NoLine | Opcode::Nop, _) => {
                    self.instruction(instruction, Role::Inner)?
                }
                // Debug information may come before the first label.
                (Opcode::ExtInst, _) if has_blocks => self.instruction(instruction, Role::Inner)?,
                _ => return Err(self.error("it is in a function, but in no block")),
            }
        }
        let region = self.ir.regions(op)[0];
        if has_blocks {
            self.blocks(region, function, nesting)
        } else {
            self.ir.set_blocks(region, &[]);
            Ok(())
        }
    }
}
