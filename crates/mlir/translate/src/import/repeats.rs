//! Instructions that repeat an earlier one but for their result and their local operands.
//!
//! Such an instruction becomes the same op, so its attributes need not be made or checked again.

use smallvec::SmallVec;
use spiracle_binary::Id;
use spiracle_ir::verify::Checked;
use spiracle_ir::{Attr, Op, OpKind, PlainOp, Type, Value};

use super::Importer;
use super::decorations::Applied;
use super::instructions::Candidate;

/// Code with no repeats stops paying for the table here.
pub(super) const MOST_SHAPES: usize = 1 << 14;

/// An instruction's words, with its decorations for its result and a type for each local value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Pattern([u64; 4]);

#[derive(Clone, Copy)]
pub(super) struct Shape {
    kind: OpKind,
    attributes: Attr,
    result: Option<Type>,
}

impl<'a> Importer<'a> {
    /// [`Self::named_op`], from memory where possible.
    #[inline]
    pub(super) fn repeated_or_named_op(&mut self, candidate: Candidate<'a>) -> Checked<Option<Op>> {
        let Some((pattern, ids)) = self.pattern(candidate) else { return self.named_op(candidate) };
        let Some(&Shape { kind, attributes, result }) = self.shapes.get(&pattern) else {
            let op = self.named_op(candidate)?;
            if let Some(op) = op.filter(|_| self.shapes.len() < self.tables.most_shapes) {
                let ir = &*self.ir;
                let result = ir.results(op).next().map(|result| ir.type_of(result));
                self.shapes
                    .insert(pattern, Shape { kind: ir.kind(op), attributes: ir.dictionary(op), result });
            }
            return Ok(op);
        };
        let location = candidate.location;
        let mut operands = SmallVec::<[Value; 8]>::new();
        for &id in ids {
            operands.push(self.value(Id(id))?);
        }
        let op = PlainOp { kind, location, operands: &operands, result_types: result.as_slice(), attributes };
        Ok(Some(self.append_plain(op)))
    }

    /// Also returns the ids that are SSA operands.
    #[inline]
    fn pattern(&mut self, candidate: Candidate<'a>) -> Option<(Pattern, &'a [u32])> {
        let Candidate { instruction, code, inputs, .. } = candidate;
        // Ids are dense, so none has this bit.
        const TYPE: u32 = 1 << 31;
        let kind = self.kind(code)?;
        let all = instruction.words();
        let mut words = [0; 8];
        let ids = &inputs[..self.fields[kind].as_ref()?.leading_values()?.min(inputs.len())];
        if all.len() > words.len() {
            return None;
        }
        words.iter_mut().zip(all).for_each(|(slot, &word)| *slot = word);
        if let Some(id) = instruction.result() {
            let result_at = all.len() - instruction.inputs().len() - 1;
            words[result_at] = pack(self.tables.decorations.rows(id))?;
        }
        let inputs_at = all.len() - inputs.len();
        for (word, &id) in words[inputs_at..].iter_mut().zip(ids) {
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

/// Up to two decorations that have no parameters, such as `NoContraction`, as one word.
#[inline]
fn pack(decorations: &[Applied<'_>]) -> Option<u32> {
    let half = |one: &Applied<'_>| {
        let number = u16::try_from(one.kind.0.checked_add(1)?).ok()?;
        one.parameters.is_empty().then_some(u32::from(number))
    };
    match decorations {
        [] => Some(0),
        [only] => half(only),
        [first, second] => Some(half(first)? << 16 | half(second)?),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use spiracle_binary::{Builder, Module, Section};
    use spiracle_grammar::{Decoration, Op as Opcode, StorageClass, Version};
    use spiracle_ir::print;
    use spiracle_model::Model;

    use super::*;

    /// One block of look-alike instructions. Their types often disagree, so that MLIR's ops refuse them.
    fn random_module(random: &mut fastrand::Rng) -> Module {
        let mut builder = Builder::default();
        builder.emit(Section::MemoryModel, Opcode::MemoryModel).words(&[0u32, 1]);
        let scalars = [0, 1].map(|sign| builder.declare(Opcode::TypeInt, None, &[32, sign]));
        let pair = builder.declare(Opcode::TypeStruct, None, &scalars.map(u32::from));
        let class = StorageClass::Function.0;
        let pointers = [scalars[0], scalars[1], pair]
            .map(|to| builder.declare(Opcode::TypePointer, None, &[class, to.0]));
        let numbers = [0, 1].map(|number| builder.declare(Opcode::Constant, Some(scalars[0]), &[number]));
        let void = builder.declare(Opcode::TypeVoid, None, &[]);
        let signature = builder.declare(Opcode::TypeFunction, None, &[void.0]);
        let [function, label] = [(); 2].map(|()| builder.fresh_id());
        builder
            .emit(Section::Functions, Opcode::Function)
            .word(void)
            .word(function)
            .word(0u32)
            .word(signature);
        builder.emit(Section::Functions, Opcode::Label).word(label);

        let mut values = numbers.to_vec();
        for _ in 0..400 {
            let mut value = || {
                if random.bool() { numbers[random.usize(..2)] } else { values[random.usize(..values.len())] }
            };
            let [first, second] = [value().0, value().0];
            let scalar = scalars[random.usize(..2)];
            let pointer = pointers[random.usize(..3)];
            let (opcode, ty, operands) = match random.u8(..7) {
                0 => (Opcode::Variable, pointer, vec![class]),
                1 => (Opcode::Variable, pointer, vec![class, first]),
                2 => (Opcode::AccessChain, pointer, vec![first, second]),
                3 => (Opcode::Load, scalar, vec![first, 1]),
                4 => (Opcode::CompositeConstruct, pair, vec![first, second]),
                5 => (Opcode::CompositeExtract, scalar, vec![first, random.u32(..3)]),
                _ => (Opcode::IAdd, scalar, vec![first, second]),
            };
            let id = builder.fresh_id();
            builder.emit(Section::Functions, opcode).word(ty).word(id).words(&operands);
            for decoration in [Decoration::RelaxedPrecision, Decoration::NoSignedWrap, Decoration::NonUniform]
            {
                if random.u8(..6) == 0 {
                    builder.decorate(id, decoration);
                }
            }
            values.push(id);
        }
        builder.emit(Section::Functions, Opcode::Return);
        builder.emit(Section::Functions, Opcode::FunctionEnd);
        builder.finish(Version::V1_0).unwrap()
    }

    #[test]
    fn remembering_changes_no_text() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20 {
            let module = random_module(&mut random);
            let [with, without] = [MOST_SHAPES, 0].map(|most_shapes| {
                let mut ir = spiracle_dialect::new_ir();
                let root = crate::import::import_model(&mut ir, &Model::new(&module), most_shapes).unwrap();
                print::to_string(&ir, root, print::Options::default())
            });
            assert!(with.contains("spirv.IAdd") && with.contains("OpIAdd"));
            assert_eq!(with, without);
        }
    }
}
