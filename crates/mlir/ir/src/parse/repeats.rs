//! Ops that repeat an earlier line but for the names of their values.
//!
//! Generated text has few distinct lines once those names are left out. So a line is looked up in that
//! form before it is parsed. A line that is not found, or whose values have other types, is parsed as
//! usual, which also keeps every error as it would be.

use hashbrown::HashTable;
use spiracle_support::limits;

use super::{Parsed, Parser};
use crate::{Attr, Block, Ir, Location, Op, OpKind, PlainOp, Type, Value};

/// Text with no repeats stops paying for the table here.
const MOST_LINES: usize = 1 << 14;
/// The longest skeleton.
const MOST_WORDS: usize = 128;

/// What a line parsed to.
struct Shape {
    hash: u64,
    skeleton: Box<[u64]>,
    kind: OpKind,
    attributes: Attr,
    operand_types: Box<[Type]>,
    result_types: Box<[Type]>,
    /// The line named one value several times, and so did not show the order of its operands.
    is_splat: bool,
    /// How deeply its types and attributes nest.
    levels: usize,
}

#[derive(Default)]
pub(super) struct Repeats {
    shapes: HashTable<Shape>,
    /// The current line without its value names, eight bytes to a word. A word ends early after a `%`.
    skeleton: Vec<u64>,
    /// What those names stand for.
    values: Vec<Value>,
    /// Whether the op being parsed has looked at more of its operands than their types.
    is_particular: bool,
}

/// Sets the high bit of the first byte of `word` that is `byte`, and of none before it.
#[inline(always)]
fn mark(word: u64, byte: u8) -> u64 {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let differences = word ^ (ONES * u64::from(byte));
    differences.wrapping_sub(ONES) & !differences & (ONES << 7)
}

#[inline(always)]
fn mix(hash: u64, word: u64) -> u64 {
    let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

impl Parser<'_> {
    /// Says that the op being read depends on what defines its operands, so that an equal line
    /// elsewhere may mean something else.
    pub fn depend_on_definitions(&mut self) {
        self.repeats.is_particular = true;
    }

    /// Reads an op in its custom form, and appends it to `block`.
    #[inline]
    pub(super) fn repeated_or_custom_operation(&mut self, block: Block) -> Parsed<Op> {
        let start = self.at;
        let hash = self.scan_line();
        let Repeats { shapes, skeleton, values, .. } = &self.repeats;
        if let Some(hash) = hash
            && let Some(shape) = shapes.find(hash, |shape| shape.has_skeleton(skeleton))
            && shape.suits(self.ir, values)
            && self.depth + shape.levels <= limits::NESTING
        {
            let Shape { kind, attributes, ref result_types, .. } = *shape;
            let op =
                PlainOp { kind, location: Location::at(start), operands: values, result_types, attributes };
            return Ok(self.ir.append_plain(block, op));
        }
        self.new_line(block, start, hash)
    }

    #[inline(never)]
    fn new_line(&mut self, block: Block, start: usize, hash: Option<u64>) -> Parsed<Op> {
        let end = std::mem::replace(&mut self.at, start);
        let before = (self.late_locations.len(), self.payments);
        self.repeats.is_particular = false;
        let (op, levels) = self.measuring_depth(Self::custom_operation)?;
        self.ir.append(block, op);
        let after = (self.late_locations.len(), self.payments);
        // A name without its dialect means one op here and another there.
        let has_full_name = self.text[start..].starts_with(self.ir.op_name(op));
        if let Some(hash) = hash
            && self.at == end
            && has_full_name
            && after == before
            && !self.repeats.is_particular
        {
            self.remember(op, hash, levels);
        }
        Ok(op)
    }

    /// Fills in the skeleton and the values of the line here, moves to the token after it, and returns the
    /// skeleton's hash.
    #[inline(always)]
    fn scan_line(&mut self) -> Option<u64> {
        let text = self.text.as_bytes();
        let mut at = self.at;
        let mut hash = 0;
        self.repeats.skeleton.clear();
        self.repeats.values.clear();
        while self.repeats.skeleton.len() < MOST_WORDS {
            let word = u64::from_le_bytes(*text.get(at..)?.first_chunk()?);
            let stops = mark(word, b'%') | mark(word, b'\n');
            let word = word & (stops ^ stops.wrapping_sub(1));
            self.repeats.skeleton.push(word);
            hash = mix(hash, word);
            if stops == 0 {
                at += 8;
                continue;
            }
            let length = stops.trailing_zeros() / 8;
            at += length as usize;
            if (word >> (8 * length)) as u8 == b'%' {
                let (operand, length) = self.value_name_at(at)?;
                let value = self.defined_value(operand)?;
                self.repeats.values.push(value);
                at += length;
                continue;
            }
            self.at = at;
            self.skip_trivia();
            // An op may go on in the next line, with an operand or a keyword, so what follows is part of the key.
            let next = self.peek();
            self.repeats.skeleton.push(next.into());
            let starts_op = matches!(next, b'%' | b'^' | b'}') || self.peek_word().contains('.');
            return starts_op.then_some(mix(hash, next.into()));
        }
        None
    }

    fn remember(&mut self, op: Op, hash: u64, levels: usize) {
        let Repeats { shapes, skeleton, values, .. } = &mut self.repeats;
        let op = self.ir.view(op);
        let is_splat = values.len() > 1 && is_splat(values);
        let shows_order = is_splat || (1..values.len()).all(|at| !values[..at].contains(&values[at]));
        let is_plain = op.is_plain() && op.location().attr().is_none();
        if !is_plain || !shows_order || op.operands != &values[..] || shapes.len() >= MOST_LINES {
            return;
        }
        let shape = Shape {
            hash,
            skeleton: skeleton[..].into(),
            kind: op.kind(),
            attributes: op.dictionary(),
            operand_types: values.iter().map(|&value| self.ir.type_of(value)).collect(),
            result_types: op.results().map(|result| self.ir.type_of(result)).collect(),
            is_splat,
            levels,
        };
        shapes.entry(hash, |old| old.has_skeleton(skeleton), |old| old.hash).insert(shape);
    }
}

impl Shape {
    #[inline]
    fn has_skeleton(&self, skeleton: &[u64]) -> bool {
        *self.skeleton == *skeleton
    }

    #[inline]
    fn suits(&self, ir: &Ir, values: &[Value]) -> bool {
        values.iter().zip(&self.operand_types).all(|(&value, &ty)| ir.type_of(value) == ty)
            && (!self.is_splat || is_splat(values))
    }
}

fn is_splat(values: &[Value]) -> bool {
    values.windows(2).all(|pair| pair[0] == pair[1])
}
