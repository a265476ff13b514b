//! Prints an op's custom form by following its template.

use super::Printer;
use crate::template::{Piece, Slot, group};
use crate::{AttrData, Form, Op, Value};

impl<'a> Printer<'a> {
    pub(super) fn by_template(&mut self, form: &Form, op: Op) {
        let ir = self.ir;
        let template = &ir.context.kinds[ir.kind(op)].plan.template;
        let mut pieces = &template.pieces[..];
        while let [piece, rest @ ..] = pieces {
            pieces = rest;
            match *piece {
                Piece::Space => self.text(" "),
                Piece::Literal(text) => self.text(text),
                Piece::Operands(slot) => self.values(self.slot_operands(form, op, slot)),
                Piece::AllOperands => self.values(ir.operands(op)),
                Piece::Types(slot) => self.list(ir.slot_types(op, form, slot), Self::ty),
                Piece::AllOperandTypes => self.types_of(ir.operands(op)),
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
