//! Gives every value the name that `mlir-opt` gives it.

use std::hash::BuildHasher;
use std::ops::Range;

use cranelift_entity::EntityRef;
use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::Printer;
use crate::{Ir, Op, Region, SideTable, Traits, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Style {
    #[default]
    Unknown,
    Number,
    /// One of several results, which share a number.
    Member,
    Argument,
    /// The number is an index into the namer's texts.
    Text,
}

/// Whether every value below `op` is inside a function. Each function's names then start afresh.
pub(super) fn are_all_in_functions(ir: &Ir, op: Op) -> bool {
    let mut blocks = ir.regions(op).iter().flat_map(|&region| ir.blocks(region));
    ir.results(op).len() == 0
        && (ir.has_trait(op, Traits::FUNCTION)
            || blocks.all(|&block| {
                ir.arguments(block).is_empty() && ir.ops(block).all(|inner| are_all_in_functions(ir, inner))
            }))
}

#[derive(Clone, Copy, Default)]
struct Counters {
    value: u32,
    argument: u32,
    conflict: u32,
}

fn next(counter: &mut u32) -> u32 {
    std::mem::replace(counter, *counter + 1)
}

#[derive(Default)]
pub(super) struct Namer {
    names: SideTable<Value, (Style, u32)>,
    counters: Counters,
    /// The names that ops suggested, one after another, and the hash and place of each.
    text: String,
    texts: Vec<(u64, Range<usize>)>,
    /// The indices of the texts in the enclosing regions.
    taken: HashTable<usize>,
    draft: String,
}

impl Printer<'_> {
    /// Names the results of `op` and all values inside it.
    pub(super) fn name_values(&mut self, op: Op) {
        let namer = &mut self.namer;
        namer.counters = Counters::default();
        namer.text.clear();
        namer.texts.clear();
        self.name_results(op);
        self.ir.regions(op).iter().rev().for_each(|&region| self.name_region(region));
    }

    /// A region's own values come before those nested in it. In the custom form, sibling regions reuse names.
    fn name_region(&mut self, region: Region) {
        let (ir, counters, first_text) = (self.ir, self.namer.counters, self.namer.texts.len());
        let mut nested = Vec::new();
        for (position, &block) in ir.blocks(region).iter().enumerate() {
            for &argument in ir.arguments(block) {
                let name = match position {
                    0 => (Style::Argument, next(&mut self.namer.counters.argument)),
                    _ => (Style::Number, next(&mut self.namer.counters.value)),
                };
                self.namer.names[argument] = name;
            }
            for op in ir.ops(block) {
                self.name_results(op);
                nested.extend(ir.regions(op).iter().copied());
            }
        }
        let own_texts = first_text..self.namer.texts.len();
        nested.into_iter().rev().for_each(|inner| self.name_region(inner));
        for index in own_texts {
            let entry = self.namer.taken.find_entry(self.namer.texts[index].0, |&taken| taken == index);
            entry.into_iter().for_each(|entry| _ = entry.remove());
        }
        if !self.shared.is_generic {
            self.namer.counters = counters;
        }
    }

    #[inline]
    fn name_results(&mut self, op: Op) {
        let (results, namer) = (self.ir.results(op), &mut self.namer);
        namer.draft.clear();
        if let Some(suggest) =
            self.ir.def(op).and_then(|def| def.form.name_result).filter(|_| !self.shared.is_generic)
        {
            suggest(self.ir, op, &mut namer.draft);
        }
        let name = match results.len() {
            0 => return,
            1 if !namer.draft.is_empty() => (Style::Text, namer.claim_draft()),
            1 => (Style::Number, next(&mut namer.counters.value)),
            _ => (Style::Member, next(&mut namer.counters.value)),
        };
        results.for_each(|result| namer.names[result] = name);
    }

    #[inline]
    pub fn value(&mut self, value: Value) -> &mut Self {
        match self.namer.names[value] {
            (Style::Number, number) => self.text("%").integer(number),
            (Style::Text, index) => {
                self.out.push('%');
                self.out.push_str(&self.namer.text[self.namer.texts[index as usize].1.clone()]);
                self
            }
            (Style::Argument, number) => self.text("%arg").integer(number),
            (Style::Member, number) => {
                let first = self.ir.defining_op(value).map_or(value, |op| self.ir.result(op));
                self.text("%").integer(number).text("#").integer(value.index() - first.index())
            }
            (Style::Unknown, _) => self.text("<<UNKNOWN SSA VALUE>>"),
        }
    }

    pub fn values(&mut self, values: &[Value]) -> &mut Self {
        self.list(values.iter().copied(), Self::value)
    }

    /// `%name = ` or `%name:count = `, if the op has results.
    #[inline]
    pub(super) fn result_names(&mut self, op: Op) {
        let mut results = self.ir.results(op);
        let (count, Some(first)) = (results.len(), results.next()) else { return };
        match self.namer.names[first] {
            (Style::Member, number) => self.text("%").integer(number).text(":").integer(count),
            _ => self.value(first),
        };
        self.text(" = ");
    }
}

impl Namer {
    fn claim_draft(&mut self) -> u32 {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'$' | b'.' | b'_' | b'-');
        if !self.draft.bytes().all(is_plain) {
            let escape = |byte| match byte {
                _ if is_plain(byte) => char::from(byte).into(),
                b' ' => "_".into(),
                _ => format!("{byte:X}"),
            };
            self.draft = self.draft.bytes().map(escape).collect();
        }
        if self.draft.starts_with(|first: char| first.is_ascii_digit()) {
            self.draft.insert(0, '_');
        }
        let stem = self.draft.len();
        let hash = loop {
            let hash = FixedState::default().hash_one(&self.draft);
            if self.taken.find(hash, |&index| self.text[self.texts[index].1.clone()] == self.draft).is_none()
            {
                break hash;
            }
            self.draft.truncate(stem);
            self.draft.push('_');
            self.draft.push_str(itoa::Buffer::new().format(next(&mut self.counters.conflict)));
        };
        let (index, start) = (self.texts.len(), self.text.len());
        self.text.push_str(&self.draft);
        self.texts.push((hash, start..self.text.len()));
        self.taken.insert_unique(hash, index, |&index| self.texts[index].0);
        index as u32
    }
}
