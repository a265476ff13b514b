//! Ops that repeat an earlier line but for the names of their values.
//!
//! Generated text has few distinct lines once those names are left out. So a line is looked up in that
//! form before it is parsed. A line that is not found, or whose values have other types, is parsed as
//! usual, which also keeps every error as it would be.

use smallvec::SmallVec;
use spiracle_support::{HashMap, limits};

use super::{Parsed, Parser};
use crate::{Attr, Location, Op, OpKind, Type, Value};

/// Text with no repeats stops paying for the table here.
const MOST_LINES: usize = 1 << 14;
const LONGEST_LINE: usize = 1 << 10;

/// What a line parsed to.
struct Shape {
    kind: OpKind,
    attributes: Attr,
    operand_types: SmallVec<[Type; 4]>,
    result_types: SmallVec<[Type; 2]>,
    /// The line named one value several times, and so did not show the order of its operands.
    is_splat: bool,
    /// How deeply its types and attributes nest.
    levels: usize,
}

#[derive(Default)]
pub(super) struct Repeats {
    shapes: HashMap<Box<[u8]>, Shape>,
    /// The current line without its value names, and the values that those stand for.
    skeleton: Vec<u8>,
    values: Vec<Value>,
    /// Whether the op being parsed has looked at more of its operands than their types.
    is_particular: bool,
}

impl Parser<'_> {
    /// Says that the op being read depends on what defines its operands, so that an equal line
    /// elsewhere may mean something else.
    pub fn depend_on_definitions(&mut self) {
        self.repeats.is_particular = true;
    }

    /// Reads an op in its custom form.
    #[inline]
    pub(super) fn repeated_or_custom_operation(&mut self) -> Parsed<Op> {
        let start = self.at;
        let Some(end) = self.scan_line() else {
            self.at = start;
            return self.custom_operation();
        };
        let Repeats { shapes, skeleton, values, .. } = &self.repeats;
        if let Some(shape) = shapes.get(&skeleton[..])
            && shape.suits(self.ir, values)
            && self.depth + shape.levels <= limits::NESTING
        {
            return Ok(self.ir.create_plain(
                shape.kind,
                Location::at(start),
                values,
                &shape.result_types,
                shape.attributes,
            ));
        }
        let before = (self.late_locations.len(), self.payments);
        (self.at, self.repeats.is_particular) = (start, false);
        let (op, levels) = self.measuring_depth(Self::custom_operation)?;
        let after = (self.late_locations.len(), self.payments);
        if self.at == end && !self.repeats.is_particular && after == before {
            self.remember(op, levels);
        }
        Ok(op)
    }

    /// Fills in the skeleton and the values of the line here, and moves to the token after it.
    #[inline]
    fn scan_line(&mut self) -> Option<usize> {
        let text = self.text.as_bytes();
        let end = self.at + memchr::memchr(b'\n', &text[self.at..text.len().min(self.at + LONGEST_LINE)])?;
        self.repeats.skeleton.clear();
        self.repeats.values.clear();
        while let Some(length) = memchr::memchr(b'%', &text[self.at..end]) {
            self.repeats.skeleton.extend_from_slice(&text[self.at..=self.at + length]);
            self.at += length;
            loop {
                let (operand, length) = self.peek_value_name()?;
                let value = self.defined_value(operand)?;
                self.repeats.values.push(value);
                self.at += length;
                if !self.rest().starts_with(b", %") {
                    break;
                }
                self.repeats.skeleton.extend_from_slice(b", %");
                self.at += 2;
            }
        }
        self.repeats.skeleton.extend_from_slice(&text[self.at..end]);
        self.advance(end - self.at);
        // An op may go on in the next line, with an operand or a keyword, so what follows is part of the key.
        let next = self.peek();
        self.repeats.skeleton.push(next);
        (matches!(next, b'%' | b'^' | b'}') || self.peek_word().contains('.')).then_some(self.at)
    }

    fn remember(&mut self, op: Op, levels: usize) {
        let (ir, Repeats { shapes, skeleton, values, .. }) = (&*self.ir, &mut self.repeats);
        // A name without its dialect means one op here and another there.
        let has_full_name = skeleton.starts_with(ir.op_name(op).as_bytes());
        let is_plain =
            ir.regions(op).is_empty() && ir.successors(op).is_empty() && ir.location(op).attr().is_none();
        if !has_full_name || !is_plain || ir.operands(op) != &values[..] || shapes.len() >= MOST_LINES {
            return;
        }
        let is_splat = values.len() > 1 && is_splat(values);
        if is_splat || (1..values.len()).all(|at| !values[..at].contains(&values[at])) {
            let operand_types = values.iter().map(|&value| ir.type_of(value)).collect();
            let result_types = ir.results(op).map(|result| ir.type_of(result)).collect();
            let shape = Shape {
                kind: ir.kind(op),
                attributes: ir.dictionary(op),
                operand_types,
                result_types,
                is_splat,
                levels,
            };
            shapes.insert(skeleton[..].into(), shape);
        }
    }
}

impl Shape {
    #[inline]
    fn suits(&self, ir: &crate::Ir, values: &[Value]) -> bool {
        values.iter().zip(&self.operand_types).all(|(&value, &ty)| ir.type_of(value) == ty)
            && (!self.is_splat || is_splat(values))
    }
}

fn is_splat(values: &[Value]) -> bool {
    values.windows(2).all(|pair| pair[0] == pair[1])
}
