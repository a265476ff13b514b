//! Reads an op's custom form by following its template.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Parsed, Parser, Use};
use crate::segments::group;
use crate::template::{Inference, MAX_SLOTS, Piece, Slot};
use crate::{Arity, Attr, AttrSpec, DYNAMIC, Form, OpState, Type, TypeClass, TypeData, ValueSpec};

/// The operands and types in the order of the text, and which of them each slot has.
#[derive(Default)]
struct Found {
    operands: SmallVec<[Use; 8]>,
    types: SmallVec<[Type; 12]>,
    operand_slots: [Range<u32>; MAX_SLOTS],
    type_slots: [Range<u32>; MAX_SLOTS],
}

fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// Shares out the items from `start` to `end` among the operand slots, if there are enough.
fn share(form: &Form, slots: &mut [Range<u32>], start: usize, end: usize) -> bool {
    let singles = form.operands.iter().filter(|spec| spec.arity == Arity::One).count();
    let fits = if singles == form.operands.len() { end - start == singles } else { end - start >= singles };
    if !fits {
        return false;
    }
    for (slot, range) in slots[..form.operands.len()].iter_mut().enumerate() {
        let own = group(form.operands, end - start, slot);
        *range = (start + own.start) as u32..(start + own.end) as u32;
    }
    true
}

impl Parser<'_> {
    pub(super) fn by_template(&mut self, form: &Form, state: &mut OpState) -> Parsed {
        let start = self.at;
        let template = self.ir.context.kinds[state.kind].plan.template.clone();
        let mut found = Found::default();
        let mut pieces = &template.pieces[..];
        while let [piece, rest @ ..] = pieces {
            pieces = rest;
            match *piece {
                Piece::Space => {}
                Piece::Literal(text) => self.template_literal(text)?,
                Piece::Group(length) if !self.starts_group(&rest[..length]) => pieces = &rest[length..],
                Piece::Group(_) => {}
                Piece::OtherAttributes => self.optional_attributes(state)?,
                Piece::Attribute(name, spec) => {
                    let attr = self.template_attribute(spec)?;
                    state.attributes.retain(|entry| entry.0 != name);
                    state.attributes.push((name, attr));
                }
                Piece::Operands(slot) => {
                    let first = found.operands.len() as u32;
                    self.template_operands(form.operands[slot].arity, &mut found)?;
                    found.operand_slots[slot] = first..found.operands.len() as u32;
                }
                Piece::Mixed(slot, name) => {
                    let first = found.operands.len() as u32;
                    let (operands, constants) = self.mixed_list(b"[]")?;
                    found.operands.extend(operands);
                    found.operand_slots[slot] = first..found.operands.len() as u32;
                    state.attributes.push((name, constants));
                }
                Piece::Flag(word, name) => {
                    self.expect_word(word)?;
                    state.attributes.push((name, Attr::UNIT));
                }
                Piece::AllOperands => {
                    self.template_operands(Arity::Variadic, &mut found)?;
                    let (count, expected) = (found.operands.len(), form.operands.len());
                    if !share(form, &mut found.operand_slots, 0, count) {
                        let counts = format!("got {count} operands and {expected} types");
                        return Err(self.op_error(
                            start,
                            format_args!("number of operands and types do not match: {counts}"),
                        ));
                    }
                }
                Piece::Signature => {
                    let (inputs, results) = self.function_type()?;
                    state.result_types.extend(results);
                    return self.resolve_all(state, &found.operands, &inputs, start);
                }
                Piece::Types(slot) => self.slot_types(form, slot, &mut found)?,
                Piece::AllOperandTypes => {
                    let first = found.types.len();
                    self.template_types(&mut found)?;
                    if !share(form, &mut found.type_slots, first, found.types.len()) {
                        return self.resolve_all(state, &found.operands, &found.types[first..], start);
                    }
                }
            }
        }
        for &(slot, inference) in &template.inferences {
            let ty = self.infer(form, inference, &found).map_err(|message| self.op_error(start, message))?;
            let count = if slot < form.operands.len() { found.operand_slots[slot].len() } else { 1 };
            found.type_slots[slot] = found.types.len() as u32..(found.types.len() + count) as u32;
            (0..count).for_each(|_| found.types.push(ty));
        }
        if form.has_segments() {
            state.set_segments(self.ir, found.operand_slots[..form.operands.len()].iter().map(Range::len));
        }
        let (operand_types, result_types) = found.type_slots.split_at(form.operands.len());
        for (operands, types) in found.operand_slots.iter().zip(operand_types) {
            self.resolve_all(state, &found.operands[widen(operands)], &found.types[widen(types)], start)?;
        }
        for types in &result_types[..form.results.len()] {
            state.result_types.extend(found.types[widen(types)].iter().copied());
        }
        Ok(())
    }

    /// `[%a, 4]` in any brackets: the operands, and an array with [`DYNAMIC`] in their places.
    pub fn mixed_list(&mut self, brackets: &[u8; 2]) -> Parsed<(Vec<Use>, Attr)> {
        let mut operands = Vec::new();
        let constants = self.list(brackets, |parser| match parser.peek() {
            b'%' => parser.operand().map(|operand| operands.push(operand)).map(|()| DYNAMIC),
            _ if parser.is_at_number() => parser.integer(),
            _ => Err(parser.op_error(parser.at, "expected SSA value or integer")),
        })?;
        Ok((operands, self.ir.dense_array_attr(Type::I64, constants)))
    }

    #[inline]
    fn template_literal(&mut self, text: &str) -> Parsed {
        match *text.as_bytes() {
            [punctuation] => self.expect(punctuation),
            [b'-', b'>'] => self.expect_arrow(),
            _ => self.expect_word(text),
        }
    }

    /// Whether the text here starts with a group's literals, and then with its operand if it has one.
    fn starts_group(&mut self, pieces: &[Piece]) -> bool {
        let start = self.at;
        let mut pieces = pieces.iter().filter(|piece| !matches!(piece, Piece::Space));
        let is_there = match pieces.next() {
            Some(Piece::Literal(",")) if self.eat(b',') => match pieces.next() {
                // Two optional attributes in a row both start with a comma.
                Some(Piece::Attribute(_, spec)) if spec.rule.enumeration.is_some() => !self.is_at_number(),
                _ => true,
            },
            Some(Piece::Literal(text) | Piece::Flag(text, _)) => self.rest().starts_with(text.as_bytes()),
            Some(Piece::Attribute(_, spec)) => match spec.rule.spelling {
                Some(spelling) => (spelling.is_next)(self),
                None => matches!(self.peek(), b'<' | b'#'),
            },
            _ => self.peek() == b'%',
        };
        self.rewind(start);
        is_there
    }

    #[inline]
    fn template_operands(&mut self, arity: Arity, found: &mut Found) -> Parsed {
        match arity {
            Arity::Optional | Arity::Variadic if self.peek() != b'%' => Ok(()),
            Arity::Variadic => {
                self.separated(|parser| parser.operand().map(|operand| found.operands.push(operand)))
            }
            Arity::One | Arity::Optional => self.operand().map(|operand| found.operands.push(operand)),
        }
    }

    fn template_types(&mut self, found: &mut Found) -> Parsed {
        if matches!(self.peek(), b')' | b'-') {
            Ok(())
        } else {
            self.separated(|parser| parser.ty().map(|ty| found.types.push(ty)))
        }
    }

    #[inline]
    fn slot_types(&mut self, form: &Form, slot: Slot, found: &mut Found) -> Parsed {
        let spec = form.slot_spec(slot);
        let first = found.types.len() as u32;
        let start = self.at;
        if spec.arity == Arity::Variadic {
            self.template_types(found)?;
        } else {
            let ty = self.ty()?;
            let wanted = match (spec.constraint.class, self.ir.type_data(ty)) {
                (TypeClass::Any, _) | (TypeClass::Vector, TypeData::Vector { .. }) => None,
                (TypeClass::Implied(Type::INDEX), _) => None,
                (TypeClass::Vector, _) => Some("vector"),
                (_, data) => (!matches!(data, TypeData::Int { .. })).then_some("integer"),
            };
            if let Some(wanted) = wanted {
                let found = self.ir.show(ty);
                return Err(self.op_error(
                    start,
                    format_args!(
                        "invalid kind of type specified: expected builtin.{wanted}, but found '{found}'"
                    ),
                ));
            }
            found.types.push(ty);
        }
        found.type_slots[slot] = first..found.types.len() as u32;
        Ok(())
    }

    fn template_attribute(&mut self, spec: &AttrSpec) -> Parsed<Attr> {
        match (spec.rule.enumeration, spec.rule.spelling) {
            (_, Some(spelling)) if self.peek() != b'#' => (spelling.parse)(self),
            (Some(enumeration), _) if self.peek() != b'#' => {
                self.bracketed_enum(enumeration).map(|value| self.ir.enum_attr(enumeration, value))
            }
            _ => self.attribute_of_type(spec.rule.implied_type),
        }
    }

    #[inline]
    fn infer(&mut self, form: &Form, inference: Inference, found: &Found) -> Result<Type, String> {
        let of = |slot: Slot| found.types[found.type_slots[slot].start as usize];
        if let Inference::Part(source, ..) | Inference::Predicate(source) = inference
            && let ValueSpec { name, constraint, .. } = form.slot_spec(source)
            && !(constraint.accepts)(self.ir, of(source))
        {
            return Err(format!(
                "'{name}' must be {}, but got '{}'",
                constraint.summary,
                self.ir.show(of(source))
            ));
        }
        Ok(match inference {
            Inference::Fixed(ty) => ty,
            Inference::Copy(source) => of(source),
            Inference::Part(source, part, message) => part(self.ir, of(source))
                .ok_or_else(|| format!("cannot use '{}' here: {message}", self.ir.show(of(source))))?,
            Inference::Predicate(source) => self.ir.with_element(of(source), Type::I1),
        })
    }
}
