//! Functions and graphs, around their bodies.

use spiracle_binary::{Id, Pending, Section, Stream};
use spiracle_dialect::{Pseudo, Spirv, key};
use spiracle_grammar::{FunctionControl, Op as Opcode};
use spiracle_ir::verify::Checked;
use spiracle_ir::{Op, Type};

use super::Exporter;
use super::control_flow::Edge;
use super::debug::{LineWords, write_with_line};
use crate::debug::{DebugInfo, detail};

/// The function that is being written.
#[derive(Default)]
pub(super) struct Body<'a> {
    /// Its variables, which SPIR-V wants at the start of the first block.
    pub variables: Stream,
    pub code: Stream,
    pub first_label: Id,
    /// The block that `code` ends in.
    pub label: Id,
    /// The line in force at the end of `code`.
    pub line: Option<LineWords>,
    /// The edges whose values are not yet in their phis.
    pub edges: Vec<Edge<'a>>,
}

impl Exporter<'_> {
    /// Starts an instruction in the current block.
    #[inline]
    pub(super) fn emit(&mut self, opcode: Opcode) -> Pending<'_> {
        self.body.code.begin(opcode, self.builder.origin)
    }

    /// Makes `line` the line of the instructions that follow.
    #[inline]
    pub(super) fn set_line(&mut self, line: Option<LineWords>) {
        if std::mem::replace(&mut self.body.line, line) != line {
            match line {
                Some(line) => _ = self.emit(Opcode::Line).words(&line),
                None => _ = self.emit(Opcode::NoLine),
            }
        }
    }

    pub(super) fn function(&mut self, op: Op) -> Checked {
        let (ir, id, entry) = (self.ir, self.global_id(op), self.ir.body(op));
        let (inputs, results) = ir.signature(op).unwrap_or_default();
        let section = if entry.is_some() { Section::Functions } else { Section::Prototypes };
        let signature = self.type_list([results.first().unwrap_or(&Type::NONE)].into_iter().chain(inputs))?;
        let ty = self.builder.declare(Opcode::TypeFunction, None, &signature);
        let (origin, line) = (self.builder.origin, self.line_of(op)?);
        self.name_symbol(id, op)?;
        self.decorate_op(op, id)?;

        // Anything that the body refers to must be written before the function starts.
        let mut head = Stream::default();
        let mut control = FunctionControl(self.enum_word(op, key::FUNCTION_CONTROL));
        if ir.attr(op, key::NO_INLINE).is_some() && !control.contains(FunctionControl::Inline) {
            control = control | FunctionControl::DontInline;
        }
        let operands = [signature[0], id.0, control.0, ty.0];
        write_with_line(&mut head, origin, line, Opcode::Function, &operands);
        for (index, &ty) in signature[1..].iter().enumerate() {
            let parameter = self.parameter(op, index)?;
            head.begin(Opcode::FunctionParameter, origin).word(ty).word(parameter);
        }
        if entry.is_some() {
            self.body.first_label = self.builder.fresh_id();
            (self.body.label, self.body.line) = (self.body.first_label, None);
            head.begin(Opcode::Label, origin).word(self.body.label);
            self.region(op)?;
            self.fill_phis()?;
        }
        let stream = self.builder.section(section);
        [&mut head, &mut self.body.variables, &mut self.body.code]
            .into_iter()
            .for_each(|part| stream.append(part));
        stream.begin(Opcode::FunctionEnd, origin);
        Ok(())
    }

    /// Gives an argument of a function or graph its id, name and decorations.
    fn parameter(&mut self, function: Op, index: usize) -> Checked<Id> {
        let (ir, id) = (self.ir, self.builder.fresh_id());
        if let Some(entry) = ir.body(function) {
            self.values[ir.arguments(entry)[index]] = id;
            self.name(id, ir.argument_location(entry, index))?;
        }
        let names = self.detail_list(DebugInfo::read(ir, ir.location(function)).details, detail::PARAMETERS);
        names
            .get(index)
            .and_then(|&name| ir.as_bytes(name))
            .map_or(Ok(()), |name| self.write_name(id, name))?;
        let attributes = ir.array_of(function, key::ARGUMENT_ATTRIBUTES).get(index);
        attributes.map_or(Ok(()), |&attributes| self.decorate_argument(id, attributes)).map(|()| id)
    }

    /// A graph is one run of instructions, between its inputs and its outputs.
    pub(super) fn graph(&mut self, op: Op) -> Checked {
        let (ir, id) = (self.ir, self.global_id(op));
        let [entry] = *ir.blocks(ir.regions(op)[0]) else {
            return Err(ir.op_error(op, "must have exactly one block"));
        };
        let (inputs, results) = ir.signature(op).unwrap_or_default();
        let mut signature = self.type_list(inputs.iter().chain(results))?;
        signature.insert(0, inputs.len() as u32);
        let ty = self.builder.declare(Opcode::TypeGraphARM, None, &signature);
        self.name_symbol(id, op)?;
        self.decorate_op(op, id)?;
        self.body.line = None;
        self.emit(Opcode::GraphARM).words(&[ty, id]);
        let is_explicit = ir.attr(op, key::EXPLICIT_PORTS).is_some();
        for (index, &ty) in signature[1..=inputs.len()].iter().enumerate().filter(|_| !is_explicit) {
            let operands = [Id(ty), self.parameter(op, index)?, self.word_constant(index as u32)?];
            self.emit(Opcode::GraphInputARM).words(&operands);
        }
        for inner in ir.ops(entry) {
            self.point_at(inner);
            if is_explicit && ir.operands(inner).iter().any(|&operand| ir.defining_op(operand).is_none()) {
                return Err(self.error("a graph with explicit ports reads its inputs with OpGraphInputARM"));
            } else if ir.code(inner) != Pseudo::GraphOutputs.into() {
                self.instruction(inner)?;
                continue;
            }
            for (index, &output) in (0..).zip(ir.operands(inner)) {
                let operands = [self.value(output)?, self.word_constant(index)?];
                self.emit(Opcode::GraphSetOutputARM).words(&operands);
            }
            self.emit(Opcode::GraphEndARM);
        }
        if !self.body.variables.is_empty() {
            return Err(ir.op_error(op, "cannot hold variables"));
        }
        self.builder.section(Section::Graphs).append(&mut self.body.code);
        Ok(())
    }
}
