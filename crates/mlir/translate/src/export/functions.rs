//! Functions and graphs: their heads, and what their bodies ask of the module.

use spiracle_binary::{Id, Section};
use spiracle_dialect::{Spirv, key};
use spiracle_grammar::{FunctionControl, Op as Opcode};
use spiracle_ir::verify::Checked;
use spiracle_ir::{Op, Type};

use super::body::{Body, Ids, Need, Request, Step};
use super::debug::write_with_line;
use super::generic::Order;
use super::{Exporter, Words, enum_word, origin_of};
use crate::debug::detail;

impl Exporter<'_> {
    /// Leaves `body` empty.
    pub(super) fn function(&mut self, op: Op, body: &mut Body) -> Checked {
        let ir = self.ir;
        self.point_at(op);
        let id = self.global_id(op);
        let (inputs, results) = ir.signature(op).unwrap_or_default();
        let (opcode, section, operands) = if ir.code(op) == Opcode::GraphARM.into() {
            let mut signature = self.type_list(inputs.iter().chain(results))?;
            signature.insert(0, inputs.len() as u32);
            let ty = self.builder.declare(Opcode::TypeGraphARM, None, &signature);
            (Opcode::GraphARM, Section::Graphs, Words::from_slice(&[ty.0, id.0]))
        } else {
            let signature =
                self.type_list([results.first().unwrap_or(&Type::NONE)].into_iter().chain(inputs))?;
            let ty = self.builder.declare(Opcode::TypeFunction, None, &signature);
            let section = if ir.body(op).is_some() { Section::Functions } else { Section::Prototypes };
            (Opcode::Function, section, Words::from_slice(&[signature[0], id.0, self.control(op).0, ty.0]))
        };
        let line = if opcode == Opcode::Function { self.line_of(op)? } else { None };
        self.name_symbol(id, op)?;
        self.decorate_op(op, id)?;

        // Anything that the body refers to must be written before the function starts.
        let ids = self.take_steps(op, body)?;
        let origin = origin_of(ir.location(op));
        let stream = self.builder.section(section);
        write_with_line(stream, origin, line, opcode, &operands);
        body.start.move_to(stream, &ids);
        body.rest.move_to(stream, &ids);
        if opcode == Opcode::Function {
            stream.begin(Opcode::FunctionEnd, origin);
        }
        Ok(())
    }

    fn control(&self, function: Op) -> FunctionControl {
        let control = FunctionControl(enum_word(self.ir, function, key::FUNCTION_CONTROL));
        let is_kept_apart =
            self.ir.attr(function, key::NO_INLINE).is_some() && !control.contains(FunctionControl::Inline);
        if is_kept_apart { control | FunctionControl::DontInline } else { control }
    }

    fn take_steps(&mut self, function: Op, body: &mut Body) -> Checked<Ids> {
        let mut ids = Ids::default();
        for Step { ids_before, op, request } in body.steps.drain(..) {
            self.deal_ids(&mut ids, ids_before);
            self.point_at(op);
            match request {
                Request::Need(need) => {
                    let id = self.meet(need, function, &ids)?;
                    ids.extend([id]);
                }
                Request::Name(id, location) => self.name(ids.get(id), location)?,
                Request::Decorate(id) => self.decorate_op(op, id.map(|id| ids.get(id)))?,
                Request::Describe(section, opcode, operands) => {
                    let operands: Words = operands.iter().map(|&word| ids.resolve(word)).collect();
                    self.builder.emit(section, opcode).words(&operands);
                }
            }
        }
        self.deal_ids(&mut ids, body.id_count);
        self.has_free_operands |= body.has_free_operands;
        body.error.take().map_or(Ok(ids), Err)
    }

    /// Adds new ids until there are `count`.
    fn deal_ids(&mut self, ids: &mut Ids, count: u32) {
        ids.extend((ids.count()..count).map(|_| self.builder.fresh_id()));
    }

    fn meet(&mut self, need: Need, function: Op, ids: &Ids) -> Checked<Id> {
        match need {
            Need::Operand(operand) => self.generic_id(operand, Order::DefinitionsFirst),
            Need::Result => self.result_of(self.op),
            Need::Operation(opcode, operands) => {
                self.operation(self.op, (opcode, operands.iter().map(|&word| ids.resolve(word)).collect()))
            }
            Need::Undefined(ty) => self.shared(ty, (Opcode::Undef, Words::new())),
            Need::Number(number) => self.word_constant(number),
            Need::Set(set) => Ok(self.builder.import(set.import_name())),
            Need::File(name) => self.file(name),
            Need::Parameter(index) => self.parameter(function, index),
        }
    }

    /// Gives an argument of a function or graph its id, name and decorations.
    fn parameter(&mut self, function: Op, index: usize) -> Checked<Id> {
        let ir = self.ir;
        let id = self.builder.fresh_id();
        if let Some(entry) = ir.body(function) {
            self.name(id, ir.argument_location(entry, index))?;
        }
        let names = self.detail_list(ir.location_metadata(ir.location(function)), detail::PARAMETERS);
        if let Some(name) = names.get(index).and_then(|&name| ir.as_bytes(name)) {
            self.write_name(id, name)?;
        }
        if let Some(&attributes) = ir.array_of(function, key::ARGUMENT_ATTRIBUTES).get(index) {
            self.decorate_argument(id, attributes)?;
        }
        Ok(id)
    }
}
