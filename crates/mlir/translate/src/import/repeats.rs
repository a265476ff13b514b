//! Instructions that repeat an earlier one but for their result and their local operands.
//!
//! Such an instruction becomes the same op, so its attributes need not be made or checked again.

use smallvec::SmallVec;
use spiracle_binary::{Id, Instruction};
use spiracle_dialect::Code;
use spiracle_ir::verify::Checked;
use spiracle_ir::{Attr, Location, Op, OpKind, Type, Value};

use super::Importer;

/// An instruction's words, with a zero for its result and a type for each local value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Pattern([u64; 4]);

#[derive(Clone, Copy)]
pub(super) struct Shape {
    kind: OpKind,
    attributes: Attr,
    result: Option<Type>,
}

impl<'a> Importer<'a> {
    /// [`Self::named_op`], from memory where possible. `inputs` end the instruction.
    #[inline]
    pub(super) fn repeated_or_named_op(
        &mut self,
        code: Code,
        instruction: Instruction<'a>,
        inputs: &'a [u32],
        location: Location,
    ) -> Checked<Option<Op>> {
        let Some((pattern, ids)) = self.pattern(code, instruction, inputs) else {
            return self.named_op(code, instruction, inputs, location);
        };
        let Some(&Shape { kind, attributes, result }) = self.shapes.get(&pattern) else {
            let op = self.named_op(code, instruction, inputs, location)?;
            let ir = &*self.ir;
            let shape = |op| Shape {
                kind: ir.kind(op),
                attributes: ir.dictionary(op),
                result: ir.results(op).next().map(|result| ir.type_of(result)),
            };
            self.shapes.extend(op.map(|op| (pattern, shape(op))));
            return Ok(op);
        };
        let mut operands = SmallVec::<[Value; 8]>::new();
        for &id in ids {
            operands.push(self.value(Id(id))?);
        }
        let op = self.ir.create_plain(kind, location, &operands, result.as_slice(), attributes);
        Ok(Some(self.place(op)))
    }

    /// Also returns the ids that are SSA operands.
    #[inline]
    fn pattern(
        &mut self,
        code: Code,
        instruction: Instruction<'a>,
        inputs: &'a [u32],
    ) -> Option<(Pattern, &'a [u32])> {
        // Ids are dense, so none has this bit.
        const TYPE: u32 = 1 << 31;
        let (kind, all, mut words) = (self.kind(code)?, instruction.words(), [0; 8]);
        let ids = &inputs[..self.fields[kind].as_ref()?.leading_values()?.min(inputs.len())];
        let result = instruction.result();
        if all.len() > words.len() || result.is_some_and(|id| self.tables.decorations.has_any(id)) {
            return None;
        }
        words.iter_mut().zip(all).for_each(|(slot, &word)| *slot = word);
        if result.is_some() {
            let result_at = all.len() - instruction.inputs().len() - 1;
            words[result_at] = 0;
        }
        for (word, &id) in words[all.len() - inputs.len()..].iter_mut().zip(ids) {
            match self.local(Id(id)) {
                Some((value, _)) => *word = TYPE | self.ir.type_of(value).as_u32(),
                None if id >= TYPE => return None,
                None => {}
            }
        }
        Some((
            Pattern(std::array::from_fn(|at| u64::from(words[2 * at]) << 32 | u64::from(words[2 * at + 1]))),
            ids,
        ))
    }
}
