//! Attributes as decorations, in the forms that [`spiracle_dialect::decorations`] describes.

use spiracle_binary::{Id, Section};
use spiracle_dialect::attributes::{Record, RecordKind};
use spiracle_dialect::{decorations, key};
use spiracle_grammar::{Category, Decoration, Enumerant, Op as Opcode, OperandKind, OperandSpec, Quantifier};
use spiracle_ir::verify::Checked;
use spiracle_ir::{Attr, AttrData, Op, Traits};

use super::{Exporter, Words};

#[derive(Clone, Copy)]
pub(super) enum Decoratee {
    Whole(Id),
    Member(Id, u32),
}

impl Exporter<'_> {
    /// Every attribute that the op's row does not claim is a decoration, or belongs to another dialect.
    pub(super) fn decorate_op(&mut self, op: Op, result: impl Into<Option<Id>>) -> Checked {
        let ir = self.ir;
        let dictionary = self.ir.dictionary(op);
        let Some(row) = ir.def(op).filter(|_| dictionary != Attr::EMPTY_DICTIONARY) else { return Ok(()) };
        // A symbol's row lists some decorations too, to check their values.
        let is_listed_decoration = |name: &str| {
            row.traits.has(Traits::SYMBOL)
                && [key::LOCATION, key::BINDING, key::DESCRIPTOR_SET, key::BUILT_IN, key::LINKAGE]
                    .contains(&name)
        };
        self.decorate_from(dictionary, result.into(), |name| {
            (row.form.attributes.iter().any(|spec| spec.name == name) && !is_listed_decoration(name))
                || (row.traits.has(Traits::FUNCTION) && key::LEFT_BY_CONVERSION.contains(&name))
        })
    }

    pub(super) fn decorate_from(
        &mut self,
        dictionary: Attr,
        id: Option<Id>,
        is_claimed: impl Fn(&str) -> bool,
    ) -> Checked {
        for &(name, value) in self.ir.entries(dictionary) {
            let text = self.ir.text(name);
            if is_claimed(text) || text.contains('.') || text == key::VISIBILITY {
                continue;
            }
            let decoration =
                *self.decorations.entry(name).or_insert_with(|| decorations::from_attribute_name(text));
            let is_foreign =
                || matches!(self.ir.attr_data(value), AttrData::Opaque(text, _) if text.starts_with('#'));
            match (decoration, id) {
                (Some(decoration), Some(id)) => self.decorate(Decoratee::Whole(id), decoration, value)?,
                (Some(decoration), None) => {
                    return Err(self
                        .ir
                        .op_error(self.op, format_args!("has no result to decorate with {decoration}")));
                }
                (None, _) if is_foreign() => {}
                (None, _) => {
                    return Err(self.error(format_args!(
                        "non-argument attributes expected to have snake-case-ified decoration name, unhandled attribute with name : {text}"
                    )));
                }
            }
        }
        Ok(())
    }

    pub(super) fn decorate_argument(&mut self, id: Id, attributes: Attr) -> Checked {
        let ir = self.ir;
        if let Some(decoration) =
            ir.entry(attributes, key::ARGUMENT_DECORATION).and_then(|one| ir.as_enum(one))
        {
            self.decorate(Decoratee::Whole(id), decoration, Attr::UNIT)?;
        }
        if let Some(alignment) = ir.entry(attributes, key::ARGUMENT_ALIGNMENT) {
            self.decorate(Decoratee::Whole(id), Decoration::Alignment, alignment)?;
        }
        let listed = ir.entry(attributes, key::PARAMETER_ATTRIBUTES).and_then(|all| ir.as_array(all));
        for &one in listed.unwrap_or_default() {
            self.decorate(Decoratee::Whole(id), Decoration::FuncParamAttr, one)?;
        }
        ir.entry(attributes, key::ARGUMENT_DECORATIONS)
            .map_or(Ok(()), |many| self.decorate_from(many, Some(id), |_| false))
    }

    pub(super) fn decorate(&mut self, target: Decoratee, decoration: Decoration, value: Attr) -> Checked {
        let ir = self.ir;
        if let Some(kind) = RecordKind::of_decoration(decoration) {
            return self.decorate_with_records(target, decoration, kind, value);
        }
        match ir.as_array(value) {
            Some(lists @ [first, ..]) if ir.as_array(*first).is_some() => lists.iter().try_for_each(|list| {
                self.decorate_once(
                    target,
                    decoration,
                    ir.as_array(*list).unwrap_or(std::slice::from_ref(list)),
                )
            }),
            Some(operands) => self.decorate_once(target, decoration, operands),
            // MLIR also takes a decoration's own name in place of `unit`.
            None if value == Attr::UNIT
                || (parameters(decoration).is_empty() && ir.as_enum(value) == Some(decoration)) =>
            {
                self.decorate_once(target, decoration, &[])
            }
            None => self.decorate_once(target, decoration, &[value]),
        }
    }

    /// Linkage is one record. A cache control is an array of them, and a decoration for each.
    fn decorate_with_records(
        &mut self,
        target: Decoratee,
        decoration: Decoration,
        kind: RecordKind,
        value: Attr,
    ) -> Checked {
        let ir = self.ir;
        let expecting =
            |what| self.error(format_args!("expecting {what} attribute of {decoration} for {decoration}"));
        let listed = match (kind, ir.as_array(value)) {
            (RecordKind::Linkage, _) => std::slice::from_ref(&value),
            (_, Some([])) => return Err(expecting("non-empty array")),
            (_, Some(listed)) => listed,
            (_, None) => return Err(expecting("array")),
        };
        let records: Option<Vec<_>> = listed.iter().map(|&one| Record::of(ir, one, kind)).collect();
        for record in
            records.ok_or_else(|| expecting(if kind == RecordKind::Linkage { "an" } else { "array" }))?
        {
            self.decorate_once(
                target,
                decoration,
                &record.fields.iter().flatten().copied().collect::<Vec<_>>(),
            )?;
        }
        Ok(())
    }

    fn decorate_once(&mut self, target: Decoratee, decoration: Decoration, operands: &[Attr]) -> Checked {
        let specs = parameters(decoration);
        let least = specs.iter().filter(|spec| spec.quantifier == Quantifier::One).count();
        let repeated = specs.last().filter(|spec| spec.quantifier == Quantifier::Any);
        if operands.len() < least || (operands.len() > specs.len() && repeated.is_none()) {
            let found = operands.len();
            return Err(self
                .error(format_args!("the decoration {decoration} takes {least} operands, but has {found}")));
        }
        let mut words = Words::new();
        for (&operand, spec) in operands.iter().zip(specs.iter().chain(repeated.into_iter().cycle())) {
            if !self.push_parameter(&mut words, spec.kind, operand)? {
                let kind = spec.kind.name();
                let found = self.ir.show_attr(operand);
                return Err(self.error(format_args!(
                    "expected a {kind} for the decoration {decoration}, but found {found}"
                )));
            }
        }
        self.write_decoration(target, decoration, &words);
        Ok(())
    }

    /// Returns whether `operand` suits `kind`.
    fn push_parameter(&mut self, words: &mut Words, kind: OperandKind, operand: Attr) -> Checked<bool> {
        let ir = self.ir;
        let is_enum = matches!(kind.category(), Category::ValueEnum | Category::BitEnum);
        let word = match (ir.attr_data(operand), ir.as_bytes(operand)) {
            (_, Some(text)) if kind == OperandKind::LiteralString => {
                return self.push_string(words, text).map(|()| true);
            }
            _ if kind == OperandKind::LiteralString => None,
            (&AttrData::Symbol(name), _) if kind.category() == Category::Id => Some(self.symbol(name)?.0),
            (&AttrData::Type(ty), _) if kind.category() == Category::Id => Some(self.ty(ty)?.0),
            _ if kind.category() == Category::Id => None,
            (&AttrData::Enum(_, value), _) if is_enum => Some(value),
            (&AttrData::String(name), _) if is_enum => {
                let mut names = ir.text(name).split('|');
                names.try_fold(0, |mask, name| Some(mask | kind.namespace().named(name)?.value))
            }
            (&AttrData::Float { ty, bits }, _) if kind == OperandKind::LiteralFloat => {
                ir.as_float(ty).and_then(|format| format.value_of(bits)).map(|value| (value as f32).to_bits())
            }
            _ => ir
                .int_value(operand)
                .filter(|number| (i32::MIN.into()..=u32::MAX.into()).contains(number))
                .map(|number| number as u32),
        };
        words.extend(word);
        Ok(word.is_some())
    }

    pub(super) fn write_decoration(&mut self, target: Decoratee, decoration: Decoration, operands: &[u32]) {
        let [on_whole, on_member] = match decoration {
            Decoration::UserSemantic | Decoration::UserTypeGOOGLE => {
                [Opcode::DecorateString, Opcode::MemberDecorateString]
            }
            _ if !operands.is_empty()
                && parameters(decoration).iter().any(|spec| spec.kind.category() == Category::Id) =>
            {
                [Opcode::DecorateId, Opcode::MemberDecorateIdEXT]
            }
            _ => [Opcode::Decorate, Opcode::MemberDecorate],
        };
        let (opcode, id, member) = match target {
            Decoratee::Whole(id) => (on_whole, id, None),
            Decoratee::Member(id, member) => (on_member, id, Some(member)),
        };
        self.builder
            .emit(Section::Annotations, opcode)
            .word(id)
            .words(member.as_slice())
            .word(decoration)
            .words(operands);
    }
}

fn parameters(decoration: Decoration) -> &'static [OperandSpec] {
    decoration.entry().map_or(&[], |entry| entry.operands())
}
