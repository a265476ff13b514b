//! Functions: their signatures, and the values that their code sees.

use std::ops::Range;

use spiracle_binary::{Id, Instruction, Module};
use spiracle_dialect::{enums, key};
use spiracle_grammar::Op as Opcode;
use spiracle_ir::verify::Checked;
use spiracle_ir::{Attr, Block, Op, OpState, Type, Value};
use spiracle_support::HashMap;

use super::control_flow::Constructs;
use super::structure::{BlockIndex, Scope};
use super::{ById, Importer};
use crate::debug::DebugInfo;

/// Where ops are being added.
pub(super) struct Body {
    /// The instructions from the first function or graph on.
    pub code: Range<u32>,
    pub module_block: Option<Block>,
    pub function: Option<Op>,
    /// The instructions of that function.
    inside: Range<u32>,
    pub block: Option<Block>,
    pub label: Id,
    pub scope: Scope,
    pub constructs: Constructs,
    /// Each label's place in its function.
    pub block_indices: ById<BlockIndex>,
    /// Each local id's value, and the region that defines it.
    locals: ById<(Value, Scope)>,
    /// Stand-ins for the ids that a phi names before their definition.
    awaited: HashMap<Id, Value>,
}

impl Body {
    pub fn new(module: &Module) -> Self {
        let starts_code = |instruction: Instruction<'_>| {
            matches!(instruction.op(), Opcode::Function | Opcode::GraphEntryPointARM | Opcode::GraphARM)
        };
        let end = module.instruction_count();
        Self {
            code: module.instructions().position(starts_code).map_or(end, |start| start as u32)..end,
            module_block: None,
            function: None,
            inside: 0..0,
            block: None,
            label: Id::default(),
            scope: None,
            constructs: Constructs::default(),
            block_indices: ById::new(module),
            locals: ById::new(module),
            awaited: HashMap::default(),
        }
    }
}

/// The end of the current block, to go back to.
#[derive(Clone, Copy)]
pub(super) struct Mark(Option<Op>);

impl<'a> Importer<'a> {
    fn parameters(&self, inside: Range<u32>) -> Vec<Instruction<'a>> {
        let head =
            self.module.instructions_in(inside).take_while(|instruction| instruction.op() != Opcode::Label);
        head.filter(|instruction| instruction.op() == Opcode::FunctionParameter).collect()
    }

    pub(super) fn function_head(&mut self, function: Instruction<'a>, inside: Range<u32>) -> Checked<Op> {
        let parameters = self.parameters(inside.clone());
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
        if self.module.instructions_in(inside).any(|instruction| instruction.op() == Opcode::Label) {
            let entry = self.ir.new_block();
            self.ir.append_block(region, entry);
            for (&id, &ty) in ids.iter().zip(&inputs) {
                let location = self.name_location(id);
                self.ir.add_argument(entry, ty, location);
            }
        } else if let Some(id) = function.result() {
            state.location =
                DebugInfo { details: self.parameter_details(&ids), ..self.symbol_info(id) }.location(self.ir);
        }
        self.set_argument_attributes(&mut state, &ids, false)?;
        if let Some(op) = self.verified(&state, self.module_block()) {
            return Ok(op);
        }
        self.set_argument_attributes(&mut state, &ids, true)?;
        Ok(self.ir.create(&state))
    }

    /// MLIR's form holds one decoration with no operands. The general form holds any, and lifts MLIR's
    /// demand for an aliasing decoration on a physical pointer.
    fn set_argument_attributes(
        &mut self,
        state: &mut OpState,
        parameters: &[Id],
        is_general: bool,
    ) -> Checked {
        let mut all = Vec::new();
        for &id in parameters {
            let entry = match self.decorations.of(id)[..] {
                [] if !is_general => (key::ARGUMENT_DECORATION, None),
                [only] if !is_general && only.parameters().is_empty() => {
                    (key::ARGUMENT_DECORATION, Some(self.ir.enum_attr(enums::DECORATION, only.decoration)))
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

    pub(super) fn function_body(&mut self, function: Op, inside: Range<u32>) -> Checked {
        let head = self
            .module
            .instructions_in(inside.clone())
            .take_while(|instruction| instruction.op() != Opcode::Label);
        let first_label = inside.start + head.clone().count() as u32;
        let entry = self.ir.body(function);
        entry.inspect(|&entry| self.enter_body(function, entry, inside.clone()));
        let mut arguments = entry.map_or(Vec::new(), |entry| self.ir.arguments(entry).to_vec()).into_iter();
        for instruction in head {
            self.at = instruction.index();
            match (instruction.op(), instruction.result()) {
                (Opcode::FunctionParameter, Some(id)) => {
                    arguments.next().into_iter().for_each(|argument| self.define(id, argument))
                }
                (Opcode::Line | Opcode::NoLine | Opcode::Nop, _) => self.instruction(instruction, false)?,
                // Debug information may come before the first label.
                (Opcode::ExtInst, _) if entry.is_some() => self.instruction(instruction, false)?,
                _ => return Err(self.error("it is in a function, but in no block")),
            }
        }
        if entry.is_none() {
            return Ok(());
        }
        self.blocks(self.ir.regions(function)[0], first_label..inside.end)?;
        self.leave_body()
    }

    pub(super) fn enter_body(&mut self, function: Op, entry: Block, inside: Range<u32>) {
        let body = &mut self.body;
        (body.function, body.block, body.inside, body.scope) = (Some(function), Some(entry), inside, None);
    }

    pub(super) fn leave_body(&mut self) -> Checked {
        let inside = std::mem::take(&mut self.body.inside);
        self.module
            .instructions_in(inside)
            .filter_map(Instruction::result)
            .for_each(|id| self.body.locals.clear_around(id));
        self.body.function = None;
        self.body.awaited.keys().min().map_or(Ok(()), |&id| Err(self.id_error(id, "is not a value")))
    }

    /// Whether an instruction is inside the current function, or is one that only a function can hold.
    pub(super) fn is_local(&self, definition: Instruction<'_>) -> bool {
        let may_be_global = matches!(
            definition.op(),
            Opcode::Function
                | Opcode::GraphARM
                | Opcode::Undef
                | Opcode::ExtInst
                | Opcode::ExtInstWithForwardRefsKHR
        );
        let index = definition.index().0;
        self.body.code.contains(&index)
            && (!may_be_global || (self.body.inside.contains(&index) && definition.op() != Opcode::Undef))
    }

    /// Whether an id is an SSA value in a function. A module-level one of type void is only a symbol.
    pub(super) fn is_value(&mut self, definition: Instruction<'a>) -> Checked<bool> {
        let is_callable = matches!(definition.op(), Opcode::Function | Opcode::GraphARM);
        Ok(!is_callable
            && definition.result_type().is_some()
            && (self.is_local(definition) || self.result_type(definition)? != Type::NONE))
    }

    #[inline]
    pub(super) fn append(&mut self, state: &OpState) -> Op {
        let op = self.ir.create(state);
        self.body.block.inspect(|&block| self.ir.append(block, op));
        op
    }

    #[inline]
    pub(super) fn mark(&self) -> Mark {
        Mark(self.body.block.and_then(|block| self.ir.last_op(block)))
    }

    /// Takes back the ops that were added since `mark`.
    pub(super) fn rewind(&mut self, Mark(kept): Mark) {
        while let Some(op) = self.mark().0.filter(|&op| Some(op) != kept) {
            self.ir.detach(op);
        }
    }

    #[inline]
    pub(super) fn define(&mut self, id: Id, value: Value) {
        self.body.locals.set(id, (value, self.body.scope));
        if !self.body.awaited.is_empty() {
            self.body.awaited.remove(&id).inspect(|&placeholder| self.ir.replace(placeholder, value));
        }
    }

    /// The value that this function has defined for `id`, in whichever region.
    #[inline]
    pub(super) fn local(&self, id: Id) -> Option<Value> {
        Some(self.body.locals.get(id)?.0)
    }

    #[inline]
    pub(super) fn value(&mut self, id: Id) -> Checked<Value> {
        self.optional_value(id)?.ok_or_else(|| self.id_error(id, "is not a value"))
    }

    /// The value of `id` at the end of the current block, unless it is another kind of id.
    #[inline]
    pub(super) fn optional_value(&mut self, id: Id) -> Checked<Option<Value>> {
        match self.body.locals.get(id) {
            Some((value, scope)) if scope.is_none() || scope == self.body.scope => Ok(Some(value)),
            Some((value, scope)) => {
                Ok(Some(self.body.constructs.bring_out(self.ir, value, scope, self.body.scope)))
            }
            None => self.other_value(id),
        }
    }

    fn other_value(&mut self, id: Id) -> Checked<Option<Value>> {
        if let Some(value) = self.use_again(id) {
            return Ok(Some(value));
        }
        let definition = self.definition(id)?;
        if !self.is_value(definition)? {
            Ok(None)
        } else if !self.is_local(definition) {
            self.materialize(id, definition).map(Some)
        } else if self.body.inside.contains(&definition.index().0) {
            let ty = self.result_type(definition)?;
            Ok(Some(*self.body.awaited.entry(id).or_insert_with(|| self.ir.placeholder(ty))))
        } else {
            Err(self.id_error(id, "belongs to another function"))
        }
    }
}
