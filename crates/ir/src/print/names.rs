//! Gives every value the name that `mlir-opt` gives it.

use std::fmt::Write;

use cranelift_entity::EntityRef;
use spiracle_support::HashSet;

use super::Printer;
use crate::{Ir, Op, Region, Value};

#[derive(Clone, Copy, Default)]
enum ValueName {
    #[default]
    Unknown,
    Number(u32),
    /// One of several results, which share a number.
    Member(u32),
    Argument(u32),
    /// An index into the texts.
    Text(u32),
}

#[derive(Default)]
pub(super) struct Names {
    by_value: Vec<ValueName>,
    texts: Vec<Box<str>>,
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

struct Namer<'a> {
    ir: &'a Ir,
    names: Names,
    is_generic: bool,
    counters: Counters,
    /// The texts of the enclosing regions.
    taken: HashSet<Box<str>>,
    draft: String,
}

impl Names {
    pub fn new(ir: &Ir, root: Op, is_generic: bool) -> Self {
        let names = Self { by_value: vec![ValueName::Unknown; ir.value_count()], texts: Vec::new() };
        let mut namer = Namer {
            ir,
            names,
            is_generic,
            counters: Counters::default(),
            taken: HashSet::default(),
            draft: String::new(),
        };
        namer.name_results(root);
        ir.regions(root).iter().rev().for_each(|&region| namer.name_region(region));
        namer.names
    }
}

impl Namer<'_> {
    /// A region's own values come before those nested in it. In the custom form, sibling regions reuse names.
    fn name_region(&mut self, region: Region) {
        let (ir, counters, first_text) = (self.ir, self.counters, self.names.texts.len());
        let mut nested = Vec::new();
        for (position, &block) in ir.blocks(region).iter().enumerate() {
            for argument in ir.arguments(block) {
                self.names.by_value[argument.index()] = match position {
                    0 => ValueName::Argument(next(&mut self.counters.argument)),
                    _ => ValueName::Number(next(&mut self.counters.value)),
                };
            }
            for op in ir.ops(block) {
                self.name_results(op);
                nested.extend_from_slice(ir.regions(op));
            }
        }
        let own_texts = first_text..self.names.texts.len();
        nested.into_iter().rev().for_each(|inner| self.name_region(inner));
        for text in &self.names.texts[own_texts] {
            self.taken.remove(text);
        }
        if !self.is_generic {
            self.counters = counters;
        }
    }

    fn name_results(&mut self, op: Op) {
        let results = self.ir.results(op);
        self.draft.clear();
        if let Some(suggest) =
            self.ir.def(op).and_then(|def| def.form.name_result).filter(|_| !self.is_generic)
        {
            suggest(self.ir, op, &mut self.draft);
        }
        let name = match results.len() {
            0 => return,
            1 if !self.draft.is_empty() => self.claim_draft(),
            1 => ValueName::Number(next(&mut self.counters.value)),
            _ => ValueName::Member(next(&mut self.counters.value)),
        };
        results.for_each(|result| self.names.by_value[result.index()] = name);
    }

    fn claim_draft(&mut self) -> ValueName {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"$._-".contains(&byte);
        if !self.draft.bytes().all(is_plain) {
            let escape = |byte| {
                if is_plain(byte) {
                    char::from(byte).into()
                } else if byte == b' ' {
                    "_".into()
                } else {
                    format!("{byte:X}")
                }
            };
            self.draft = self.draft.bytes().map(escape).collect();
        }
        if self.draft.starts_with(|first: char| first.is_ascii_digit()) {
            self.draft.insert(0, '_');
        }
        let stem = self.draft.len();
        while self.taken.contains(&self.draft[..]) {
            self.draft.truncate(stem);
            let _ = write!(self.draft, "_{}", next(&mut self.counters.conflict));
        }
        self.taken.insert(self.draft[..].into());
        self.names.texts.push(self.draft[..].into());
        ValueName::Text(self.names.texts.len() as u32 - 1)
    }
}

impl Printer<'_> {
    #[inline]
    pub fn value(&mut self, value: Value) -> &mut Self {
        let (ir, names) = (self.ir, &self.shared.names);
        match names.by_value.get(value.index()).copied().unwrap_or_default() {
            ValueName::Number(number) => self.text("%").integer(number),
            ValueName::Text(index) => self.text("%").text(&names.texts[index as usize]),
            ValueName::Argument(number) => self.text("%arg").integer(number),
            ValueName::Member(number) => {
                let first = ir.defining_op(value).map_or(value, |op| ir.result(op));
                self.text("%").integer(number).text("#").integer(value.index() - first.index())
            }
            ValueName::Unknown => self.text("<<UNKNOWN SSA VALUE>>"),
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
        match self.shared.names.by_value[first.index()] {
            ValueName::Member(number) => self.text("%").integer(number).text(":").integer(count),
            _ => self.value(first),
        };
        self.text(" = ");
    }
}
