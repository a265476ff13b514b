//! Graphs, whose inputs and outputs are instructions in the binary and a signature in the dialect.

use std::ops::Range;

use spiracle_binary::{Id, Instruction};
use spiracle_dialect::{Pseudo, key};
use spiracle_grammar::Op as Opcode;
use spiracle_ir::verify::Checked;
use spiracle_ir::{Attr, Location, Op};

use super::Importer;

impl<'a> Importer<'a> {
    pub(super) fn graph_head(&mut self, graph: Instruction<'a>) -> Checked<Op> {
        let signature = graph
            .result_type()
            .and_then(|ty| self.module.definition(ty))
            .filter(|ty| ty.op() == Opcode::TypeGraphARM);
        let signature = signature.ok_or_else(|| self.error("its type is not a graph type"))?;
        let types =
            signature.inputs_from(1).iter().map(|&ty| self.ty(Id(ty))).collect::<Checked<Vec<_>>>()?;
        let split = types.split_at_checked(signature.input::<u32>(0) as usize);
        let (inputs, results) = split.ok_or_else(|| self.error("its type has more inputs than operands"))?;
        let is_entry_point =
            self.module.instructions_in(self.body.code.start..graph.index().0).any(|earlier| {
                earlier.op() == Opcode::GraphEntryPointARM && Some(earlier.input(0)) == graph.result()
            });
        let (mut state, signature) =
            (self.global_state(Opcode::GraphARM, graph)?, self.signature_attr(inputs, results));
        state.set_attr(self.ir, key::FUNCTION_TYPE, signature);
        state.set_attr(self.ir, key::ENTRY_POINT, if is_entry_point { Attr::TRUE } else { Attr::FALSE });
        let (region, block) = self.ir.new_body();
        inputs.iter().for_each(|&ty| _ = self.ir.add_argument(block, ty, Location::default()));
        state.regions.push(region);
        Ok(self.ir.create(&state))
    }

    pub(super) fn graph_body(&mut self, graph: Op, inside: Range<u32>) -> Checked {
        let Some(block) = self.ir.body(graph) else { return Ok(()) };
        self.enter_body(graph, block, inside.clone());
        let mut outputs = vec![None; self.ir.signature(graph).map_or(0, |(_, results)| results.len())];
        for instruction in self.module.instructions_in(inside) {
            self.at = instruction.index();
            match (instruction.op(), instruction.result()) {
                (Opcode::GraphInputARM, Some(id)) => {
                    let index = self.port(instruction.inputs(), self.ir.arguments(block).len())?;
                    if self.decorations.has_any(id) {
                        return Err(self.id_error(id, "has no place for a decoration in the dialect"));
                    }
                    let location = self.name_location(id);
                    self.ir.set_argument_location(block, index, location);
                    self.define(id, self.ir.arguments(block)[index]);
                }
                (Opcode::GraphSetOutputARM, _) => {
                    let index = self.port(instruction.inputs_from(1), outputs.len())?;
                    outputs[index] = Some(self.value(instruction.input(0))?);
                }
                _ => self.instruction(instruction, false)?,
            }
        }
        let mut state = self.state(Pseudo::GraphOutputs, Location::default());
        state.operands = outputs
            .into_iter()
            .collect::<Option<_>>()
            .ok_or_else(|| self.error("an output of its graph is never set"))?;
        self.append(&state);
        self.leave_body()
    }

    /// Which input or output some index operands choose.
    fn port(&self, indices: &[u32], count: usize) -> Checked<usize> {
        let index = match *indices {
            [only] => self
                .module
                .definition(Id(only))
                .filter(|index| matches!(index.op(), Opcode::Constant | Opcode::ConstantNull)),
            _ => return Err(self.error("the dialect has no form for an element of an array of tensors")),
        };
        let index = index.map(|index| index.input::<u32>(0) as usize).filter(|&index| index < count);
        index.ok_or_else(|| self.error("its index is not a constant within the graph's type"))
    }
}
