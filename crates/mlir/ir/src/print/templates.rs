//! Prints an op's custom form by following its template.

use super::Printer;
use crate::template::{Piece, Plan, Slot, group};
use crate::{AttrData, Form, Op, Value, View};

impl<'a> Printer<'a> {
    pub(super) fn by_template(&mut self, form: &Form, view: &View<'_>) {
        let View { op, operands, .. } = *view;
        let ir = self.ir;
        let Plan { template, is_fixed, .. } = &ir.context.kinds[view.kind()].plan;
        let mut pieces = &template.pieces[..];
        while let [piece, rest @ ..] = pieces {
            pieces = rest;
            match *piece {
                Piece::Space => self.text(" "),
                // Most are one byte, which is not worth a call to copy it.
                Piece::Literal(text) if text.len() == 1 => self.text(&text[..1]),
                Piece::Literal(text) => self.text(text),
                Piece::Operands(slot) if *is_fixed => self.value(operands[slot]),
                Piece::Types(slot) if *is_fixed => match slot.checked_sub(form.operands.len()) {
                    Some(index) => self.type_of(ir.result_at(op, index)),
                    None => self.type_of(operands[slot]),
                },
                Piece::Operands(slot) => self.values(self.slot_operands(form, op, slot)),
                Piece::AllOperands => self.values(operands),
                Piece::Types(slot) if slot < form.operands.len() => {
                    self.types_of(self.slot_operands(form, op, slot))
                }
                Piece::Types(slot) => self.list(ir.slot_types(op, form, slot), Self::ty),
                Piece::AllOperandTypes => self.types_of(operands),
                Piece::OtherAttributes => self.other_attributes(op, &template.placed),
                Piece::Attribute(_, spec) => {
                    match ir.attr(op, spec.name).map(|attr| (attr, ir.attr_data(attr))) {
                        Some((_, &AttrData::Enum(enumeration, value))) => {
                            self.text("<").enumerant(enumeration, value).text(">")
                        }
                        Some((attr, _)) if spec.rule.implied_type.is_some() => self.untyped_attribute(attr),
                        Some((attr, _)) => self.attribute(attr),
                        None => continue,
                    }
                }
                Piece::Group(length) => {
                    if !self.has_group(form, op, &rest[..length]) {
                        pieces = &rest[length..];
                    }
                    continue;
                }
            };
        }
    }

    fn slot_operands(&self, form: &Form, op: Op, slot: Slot) -> &'a [Value] {
        let operands = self.ir.own_operands(op);
        &operands[group(form.operands, operands.len(), slot)]
    }

    fn has_group(&self, form: &Form, op: Op, pieces: &[Piece]) -> bool {
        let is_present = |piece: &Piece| match *piece {
            Piece::Operands(slot) | Piece::Types(slot) => {
                Some(self.ir.slot_types(op, form, slot).next().is_some())
            }
            Piece::Attribute(_, spec) => Some(self.ir.attr(op, spec.name).is_some()),
            _ => None,
        };
        pieces.iter().find_map(is_present).unwrap_or(false)
    }
}
