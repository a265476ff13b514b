//! Passes over the ops that cannot be read, so that the device code around them can be compiled.
//!
//! Such an op keeps only its name, its place, what it [mentions](Ir::mentions), and its results, whose types
//! come from their first uses. Its end is found without its grammar: at the first line, outside brackets, that
//! starts another op.

use super::{Parsed, Parser, Refusal, Use};
use crate::{Attr, Block, Ir, Location, Name, Op, OpState, Traits, Type, Value};

/// What the parser does about an op that it cannot read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tolerance {
    /// It is an error.
    #[default]
    None,
    /// An unknown op is read if it is in the generic form.
    GenericOps,
    /// An unknown op in its custom form is passed over too.
    UnknownOps,
    /// Outside [device code](Traits::DEVICE), so is a known op that is written in an unknown way.
    HostCode,
}

/// The ops that are written without their dialect.
const SHORT_NAMES: [&str; 5] = ["module", "return", "call", "call_indirect", "constant"];

/// The attribute that lists what an op's skipped text names.
const MENTIONS: &str = "passed_over.mentions";

impl Ir {
    /// For an op that was passed over, the names in its text of symbols, and of ops in known dialects.
    pub fn mentions(&self, op: Op) -> impl Iterator<Item = Name> {
        let names = if self.def(op).is_none() { self.array_of(op, MENTIONS) } else { &[] };
        names.iter().filter_map(|&name| self.as_name(name))
    }
}

impl Parser<'_> {
    /// Reads an op and its result names, or else passes over both.
    #[inline]
    pub(super) fn tolerated_operation(&mut self, block: Block) -> Parsed {
        if self.tolerance < Tolerance::UnknownOps {
            return self.operation(block);
        }
        let Self { at, depth, default_dialect, tolerance, .. } = *self;
        let last = self.ir.last_op(block);
        let regions = self.open_regions();
        let Err(refusal) = self.operation(block) else { return Ok(()) };
        if self.ir.last_op(block) != last {
            return Err(refusal);
        }
        self.abandon_regions(regions);
        (self.at, self.depth, self.default_dialect, self.tolerance) = (at, depth, default_dialect, tolerance);
        self.custom_op = None;
        self.pass_over(block, refusal)
    }

    #[cold]
    fn pass_over(&mut self, block: Block, refusal: Refusal) -> Parsed {
        let start = self.at;
        let Ok(names) = self.result_names() else { return Err(refusal) };
        let at = self.at;
        let name = self.peek_word();
        let kind = self.ir.op_kind(name);
        let is_known = self.ir.kind_def(kind).is_some() || !name.contains('.');
        let is_misspelt = self.ir.dialect_of(name).is_some_and(|dialect| dialect.is_complete);
        let results: usize = names.iter().map(|&(_, count): &(Use, u32)| count as usize).sum();
        let may_pass = (self.tolerance == Tolerance::HostCode || !is_known)
            && !is_misspelt
            && (!name.is_empty() || self.peek() == b'"')
            && results <= spiracle_support::limits::MLIR_RESULTS;
        let mut mentions = Vec::new();
        if !may_pass || !self.skip_operation(&mut mentions) || self.expand_by(results, at).is_err() {
            return Err(refusal);
        }
        // A known name would promise a known shape.
        let kind = if is_known { self.ir.op_kind("unreadable") } else { kind };
        let mut state = OpState::new(kind, Location::at(at));
        state.result_types.resize(results, Type::NONE);
        let mentions = self.ir.array_attr(&mentions);
        state.set_attr(self.ir, MENTIONS, mentions);
        let op = self.ir.create(&state);
        self.ir.append(block, op);
        self.passed_over.insert(op);
        self.name_results(op, &names, start)
    }

    /// Gives a result of an op that was passed over the type that a use says it has.
    pub(super) fn learn_type(&mut self, value: Value, ty: Type) {
        let is_open = |op: Op| self.passed_over.contains(&op) && self.ir.type_of(value) == Type::NONE;
        if self.ir.defining_op(value).is_some_and(is_open) {
            self.ir.set_type(value, ty);
        }
    }

    /// Moves past one op. It fails if the op does not end, or holds device code.
    fn skip_operation(&mut self, mentions: &mut Vec<Attr>) -> bool {
        let mut open = 0usize;
        let mut is_symbol = false;
        loop {
            let word = self.peek_word();
            let Ok(length) = (match self.peek() {
                b'"' => self.string_length(self.at),
                _ => Ok(word.len().max(1)),
            }) else {
                return false;
            };
            let token = self.text.get(self.at..self.at + length).unwrap_or_default();
            match self.peek() {
                _ if self.at >= self.text.len() => return open == 0,
                _ if self.is_device_op(token.trim_matches('"')) => return false,
                // No dialect has such a character outside a string.
                0x7f.. => return false,
                b'(' | b'[' | b'{' => open += 1,
                b')' | b']' | b'}' if open == 0 => return self.peek() == b'}',
                b')' | b']' | b'}' => open -= 1,
                _ => {}
            }
            let name = token.trim_matches('"');
            if is_symbol || self.ir.dialect_of(name).is_some() {
                mentions.push(self.ir.string_attr(name));
            }
            is_symbol = token == "@";
            let end = self.at + length;
            self.advance(length);
            if open == 0 && self.text.as_bytes()[end..self.at].contains(&b'\n') && self.is_at_statement() {
                return true;
            }
        }
    }

    fn is_device_op(&self, name: &str) -> bool {
        let mut rows = self.ir.dialect_of(name).into_iter().flat_map(|dialect| dialect.rows());
        rows.any(|row| row.traits.has(Traits::DEVICE) && row.name == name)
    }

    /// Whether an op, a label or an alias definition starts here.
    fn is_at_statement(&mut self) -> bool {
        let start = self.at;
        let is_there = match self.peek() {
            b'^' | b'"' => true,
            b'%' => self.result_names().is_ok(),
            b'#' | b'!' => self.sigil_name().is_ok() && self.peek() == b'=',
            b'{' => self.rest().starts_with(b"{-#"),
            _ => self.peek_word().contains('.') || SHORT_NAMES.contains(&self.peek_word()),
        };
        self.at = start;
        is_there
    }
}
