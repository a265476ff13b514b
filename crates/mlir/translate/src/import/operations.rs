//! The operations that the binary has among its declarations, and MLIR inside the functions that use them:
//! `OpSpecConstantOp` and `OpGraphConstantARM`.

use spiracle_binary::{Id, Instruction};
use spiracle_dialect::{Code, Pseudo, Spirv, is_usable_in_spec_constant};
use spiracle_grammar::Op as Opcode;
use spiracle_ir::verify::Checked;
use spiracle_ir::{Location, Value};
use spiracle_support::{HashMap, HashSet};

use super::Importer;
use super::constants::for_each_id;
use super::instructions::Candidate;

/// How many operations an expression may have and still be spelled out at every use.
const MOST_SPELLED_OPERATIONS: usize = 16;

impl<'a> Importer<'a> {
    /// Chooses the operations to spell out in functions, as MLIR has them. Export merges equal ones and
    /// drops unused ones, so those keep a module-level op.
    pub(super) fn choose_inlined_operations(
        &mut self,
        declarations: impl DoubleEndedIterator<Item = Instruction<'a>> + Clone,
    ) {
        let is_operation = |opcode| matches!(opcode, Opcode::SpecConstantOp | Opcode::GraphConstantARM);
        let (mut sizes, mut seen) = (HashMap::default(), HashSet::default());
        for operation in declarations.clone().filter(|instruction| is_operation(instruction.op())) {
            let Some(id) = operation.result() else { continue };
            let mut size = 1;
            for_each_id(self.module, operation, |operand| size += sizes.get(&operand).unwrap_or(&0));
            let has_op =
                operation.op() != Opcode::SpecConstantOp || is_usable_in_spec_constant(operation.input(0));
            let is_first = seen.insert((operation.op(), operation.result_type(), operation.inputs()));
            if has_op && is_first && size <= MOST_SPELLED_OPERATIONS && !self.tables.decorations.has_any(id) {
                sizes.insert(id, size);
            }
        }
        if sizes.is_empty() {
            return;
        }
        let (mut in_operations, mut in_declarations) = (HashSet::default(), HashSet::default());
        // Users come later, so backwards all of them are known when an operation is reached.
        for instruction in declarations.rev().filter(|instruction| instruction.op() != Opcode::Name) {
            let inlined =
                instruction.result().filter(|id| sizes.contains_key(id) && !in_declarations.contains(id));
            let inlined = inlined.filter(|&id| in_operations.contains(&id) || self.is_used_by_code(id));
            self.tables.edit().constants.operations.extend(inlined);
            let users = if inlined.is_some() { &mut in_operations } else { &mut in_declarations };
            for_each_id(self.module, instruction, |id| _ = users.insert(id));
        }
    }

    /// `spirv.SpecConstantOperation` or `spirv.ARM.GraphConstant`, if MLIR takes this one.
    pub(super) fn spell_operation(&mut self, id: Id, definition: Instruction<'a>) -> Checked<Option<Value>> {
        let location = self.name_location(id);
        let mark = self.mark();
        if definition.op() == Opcode::GraphConstantARM {
            let code = definition.op().into();
            let op = self.named_op(Candidate {
                instruction: definition,
                code,
                inputs: definition.inputs(),
                location,
            })?;
            return Ok(op.filter(|&op| self.ir.results(op).len() == 1).map(|op| self.ir.result(op)));
        }
        let wrapped = Candidate {
            instruction: definition,
            code: Code::Core(definition.input(0)),
            inputs: definition.inputs_from(1),
            location: Location::default(),
        };
        let inner = self.nested(|this| this.named_op(wrapped))?;
        let is_constant = |&operand: &Value| {
            let source = self.ir.defining_op(operand).map(|op| self.ir.code(op));
            matches!(
                source,
                Some(
                    Code::Core(Opcode::Constant | Opcode::SpecConstantOp) | Code::Pseudo(Pseudo::ReferenceOf)
                )
            )
        };
        let Some(inner) = inner.filter(|&inner| self.ir.operands(inner).iter().all(is_constant)) else {
            self.rewind(mark);
            return Ok(None);
        };
        let (region, block) = self.ir.new_body();
        let mut yielding = self.state(Pseudo::Yield, Location::default());
        yielding.operands.push(self.ir.result(inner));
        let yielding = self.ir.create(&yielding);
        self.ir.detach(inner);
        [inner, yielding].into_iter().for_each(|op| self.ir.append(block, op));
        let mut state = self.state(Opcode::SpecConstantOp, location);
        state.regions.push(region);
        state.result_types.push(self.ir.result_type(inner));
        let op = self.append(&state);
        Ok(Some(self.ir.result(op)))
    }
}
