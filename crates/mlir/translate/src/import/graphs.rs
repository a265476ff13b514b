//! Graphs, whose inputs and outputs are instructions in the binary and a signature in the dialect.

use std::collections::BTreeMap;
use std::ops::Range;

use spiracle_binary::{Id, Instruction, InstructionIndex};
use spiracle_dialect::types::SpirvType;
use spiracle_dialect::{Pseudo, Spirv, key};
use spiracle_grammar::Op as Opcode;
use spiracle_ir::verify::Checked;
use spiracle_ir::{Attr, Block, Location, Op};

use super::Importer;
use super::instructions::Role;

impl<'a> Importer<'a> {
    pub(super) fn graph_head(&mut self, graph: Instruction<'a>, inside: Range<u32>) -> Checked<Op> {
        let signature = graph
            .result_type()
            .and_then(|ty| self.module.definition(ty))
            .filter(|ty| ty.op() == Opcode::TypeGraphARM);
        let signature = signature.ok_or_else(|| self.error("its type is not a graph type"))?;
        let types =
            signature.inputs_from(1).iter().map(|&ty| self.ty(Id(ty))).collect::<Checked<Vec<_>>>()?;
        let split = types.split_at_checked(signature.input::<u32>(0) as usize);
        let (inputs, results) = split.ok_or_else(|| self.error("its type has more inputs than operands"))?;
        let is_entry_point = graph.result().is_some_and(|id| self.tables.symbols.entry_points.contains(&id));
        let mut state = self.global_state(Opcode::GraphARM, graph)?;
        let signature = self.signature_attr(inputs, results);
        state.set_attr(self.ir, key::FUNCTION_TYPE, signature);
        state.set_attr(self.ir, key::ENTRY_POINT, if is_entry_point { Attr::TRUE } else { Attr::FALSE });
        let are_tensors =
            types.iter().all(|&ty| matches!(self.ir.spirv_type(ty), Some(SpirvType::Tensor { .. })));
        let ports = [(Opcode::GraphInputARM, inputs.len()), (Opcode::GraphSetOutputARM, results.len())];
        if !are_tensors
            || !ports
                .into_iter()
                .all(|(opcode, count)| self.has_each_port_once(inside.clone(), opcode, count))
        {
            state.set_attr(self.ir, key::EXPLICIT_PORTS, Attr::UNIT);
        }
        state.regions.push(self.ir.new_region());
        let op = self.ir.create(&state);
        Ok(self.place_in_module(op))
    }

    pub(super) fn graph_body(&mut self, graph: Op, inside: Range<u32>, block: Block) -> Checked {
        for ty in self.ir.signature(graph).unwrap_or_default().0.to_vec() {
            self.ir.add_argument(block, ty, Location::default());
        }
        let is_explicit = self.ir.attr(graph, key::EXPLICIT_PORTS).is_some();
        let mut outputs = BTreeMap::new();
        for instruction in self.module.instructions_in(inside.clone()) {
            self.at = instruction.index();
            match (self.port(instruction).filter(|_| !is_explicit), instruction.result()) {
                (Some(index), Some(id)) => {
                    let location = self.name_location(id);
                    self.ir.set_argument_location(block, index, location);
                    self.define(id, self.ir.arguments(block)[index]);
                }
                (Some(index), None) => _ = outputs.insert(index, self.value(instruction.input(0))?),
                (None, _) => self.instruction(instruction, Role::Inner)?,
            }
        }
        if is_explicit {
            self.instruction(self.module.instruction(InstructionIndex(inside.end)), Role::Terminator)?;
        } else {
            let mut state = self.state(Pseudo::GraphOutputs, Location::default());
            state.operands.extend(outputs.into_values());
            self.append(&state);
        }
        Ok(())
    }

    fn has_each_port_once(&self, inside: Range<u32>, opcode: Opcode, count: usize) -> bool {
        let ports = self.module.instructions_in(inside).filter(|instruction| instruction.op() == opcode);
        let mut indices: Vec<_> = ports.map(|instruction| self.port(instruction)).collect();
        indices.sort_unstable();
        indices.into_iter().eq((0..count).map(Some))
    }

    /// Which whole input or output an instruction stands for, if that is all that it says.
    fn port(&self, instruction: Instruction<'a>) -> Option<usize> {
        match (instruction.op(), instruction.inputs()) {
            _ if instruction.result().is_some_and(|id| self.tables.decorations.has_any(id)) => None,
            (Opcode::GraphInputARM, &[index]) | (Opcode::GraphSetOutputARM, &[_, index]) => {
                Some(self.word_constant(index)? as usize)
            }
            _ => None,
        }
    }
}
