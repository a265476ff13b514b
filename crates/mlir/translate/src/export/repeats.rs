//! Ops that repeat an earlier one but for their SSA operands, and so differ from it only in ids.

use spiracle_binary::Id;
use spiracle_grammar::Op as Opcode;
use spiracle_ir::verify::Checked;
use spiracle_ir::{Attr, Ir, Op, OpKind, Type};

use super::{Exporter, UNASSIGNED};

/// An op's kind, attributes, result type and number of operands.
pub(super) type Signature = (OpKind, Attr, Type, u32);

/// An instruction around its result and its SSA operands.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    opcode: Opcode,
    result_type: Id,
    /// The set and number of an extended instruction.
    before: Option<[u32; 2]>,
    after: Option<u32>,
}

/// Only for an op with one result, and with no name or line.
#[inline]
fn signature(ir: &Ir, op: Op) -> Option<Signature> {
    let is_plain = ir.results(op).len() == 1 && ir.location(op).attr().is_none();
    is_plain.then(|| (ir.kind(op), ir.dictionary(op), ir.result_type(op), ir.operands(op).len() as u32))
}

impl Exporter<'_> {
    /// Writes `op` if one like it was written before, and says whether it did.
    #[inline]
    pub(super) fn repeat(&mut self, op: Op) -> Checked<bool> {
        let ir = self.ir;
        let known = signature(ir, op).and_then(|signature| self.shapes.get(&signature));
        let Some(&Shape { opcode, result_type, before, after }) = known else { return Ok(false) };
        for &operand in ir.operands(op) {
            if self.values[operand] == UNASSIGNED {
                self.value(operand)?;
            }
        }
        let id = self.builder.fresh_id();
        self.values[ir.result(op)] = id;
        self.set_line(None);
        let mut instruction = self.body.code.begin(opcode, self.builder.origin);
        instruction.word(result_type).word(id).words(before.as_slice().as_flattened());
        ir.operands(op).iter().for_each(|&operand| _ = instruction.word(self.values[operand]));
        instruction.words(after.as_slice());
        drop(instruction);
        self.decorate_op(op, id).map(|()| true)
    }

    /// Notes the words that `op` became, if they follow from its signature.
    pub(super) fn remember(&mut self, op: Op, opcode: Opcode, result_type: Id, words: &[u32]) {
        let ir = self.ir;
        let values_lead =
            self.fields[ir.kind(op)].as_ref().is_some_and(|fields| fields.leading_values().is_some());
        let Some(signature) = signature(ir, op).filter(|_| values_lead) else { return };
        let before = words.first_chunk().copied().filter(|_| opcode == Opcode::ExtInst);
        // More than one word may hold a default scope, which depends on an operand's type.
        if let after @ ([] | [_]) = &words[before.map_or(0, |words| words.len()) + ir.operands(op).len()..] {
            self.shapes
                .insert(signature, Shape { opcode, result_type, before, after: after.first().copied() });
        }
    }
}
