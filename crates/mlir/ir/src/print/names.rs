//! Gives every value the name that `mlir-opt` gives it.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::Printer;
use super::texts::{Text, Texts};
use crate::{Ir, Op, Region, SideTable, Traits, Value, View};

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
    /// With the `%`.
    names: SideTable<Value, Text>,
    texts: Texts,
    counters: Counters,
    /// The names that ops suggested in the open regions, each with its hash.
    taken: HashTable<(u64, Text)>,
    /// The same, outermost first.
    trail: Vec<(u64, Text)>,
    draft: String,
}

impl Printer<'_> {
    /// Names the results of `op` and all values inside it.
    pub(super) fn name_values(&mut self, op: Op) {
        let namer = &mut self.namer;
        namer.counters = Counters::default();
        namer.texts.bytes.clear();
        namer.names.start_over();
        self.name_results(&self.ir.view(op));
        self.ir.regions(op).iter().rev().for_each(|&region| self.name_region(region));
        self.namer.release_from(0);
    }

    /// A region's own values come before those nested in it. In the custom form, sibling regions reuse names.
    fn name_region(&mut self, region: Region) {
        let ir = self.ir;
        let counters = self.namer.counters;
        let first_own = self.namer.trail.len();
        let mut nested = Vec::new();
        for (position, &block) in ir.blocks(region).iter().enumerate() {
            let namer = &mut self.namer;
            for &argument in ir.arguments(block) {
                let (prefix, number) = match position {
                    0 => ("%arg", next(&mut namer.counters.argument)),
                    _ => ("%", next(&mut namer.counters.value)),
                };
                *namer.names.at(argument) = namer.numbered(prefix, number);
            }
            for op in ir.views(block) {
                self.name_results(&op);
                op.regions().iter().for_each(|&inner| nested.push(inner));
            }
        }
        nested.into_iter().rev().for_each(|inner| self.name_region(inner));
        self.namer.release_from(first_own);
        if !self.shared.is_generic {
            self.namer.counters = counters;
        }
    }

    #[inline(always)]
    fn name_results(&mut self, op: &View<'_>) {
        let namer = &mut self.namer;
        let mut results = op.results();
        let count = results.len();
        let Some(first) = results.next() else { return };
        namer.draft.clear();
        if let Some(suggest) = op.def.and_then(|def| def.form.name_result).filter(|_| !self.shared.is_generic)
        {
            suggest(self.ir, op.op, &mut namer.draft);
        }
        if count > 1 {
            return namer.name_several(op.results());
        }
        *namer.names.at(first) = if namer.draft.is_empty() {
            let number = next(&mut namer.counters.value);
            namer.numbered("%", number)
        } else {
            namer.claim_draft()
        };
    }

    #[inline]
    pub fn value(&mut self, value: Value) -> &mut Self {
        let name = self.namer.names.get(value);
        if name.is_empty() {
            return self.text("<<UNKNOWN SSA VALUE>>");
        }
        self.namer.texts.copy(name, &mut self.out);
        self
    }

    #[inline]
    pub fn values(&mut self, values: &[Value]) -> &mut Self {
        self.list(values.iter().copied(), Self::value)
    }

    /// `%name = ` or `%name:count = `, if the op has results.
    #[inline]
    pub(super) fn result_names(&mut self, op: &View<'_>) {
        let mut results = op.results();
        match (results.len(), results.next()) {
            (_, None) => return,
            (1, Some(only)) => self.value(only),
            _ => self.result_groups(op.results().collect()),
        }
        .text(" = ");
    }

    fn result_groups(&mut self, results: Vec<Value>) -> &mut Self {
        let stem = |&value: &Value| {
            self.namer.texts.get(self.namer.names.get(value)).split(|&byte| byte == b'#').next()
        };
        let groups: Vec<_> = results.chunk_by(|one, next| stem(one) == stem(next)).collect();
        self.list(groups, |printer, group| {
            printer.value(group[0]);
            if group.len() > 1 {
                printer.out.truncate(printer.out.len() - "#0".len());
                printer.text(":").integer(group.len());
            }
            printer
        })
    }
}

impl Namer {
    #[inline]
    fn numbered(&mut self, prefix: &str, number: u32) -> Text {
        let start = self.texts.bytes.len();
        self.texts.bytes.extend_from_slice(prefix.as_bytes());
        self.push_number(number);
        self.texts.since(start)
    }

    #[inline]
    fn push_number(&mut self, number: u32) {
        self.texts.bytes.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    }

    /// Several results share a number, unless the draft has names for them.
    fn name_several(&mut self, mut results: impl Iterator<Item = Value>) {
        if self.draft.is_empty() {
            let prefix = format!("%{}#", next(&mut self.counters.value));
            return self.name_group(&prefix, results);
        }
        for group in std::mem::take(&mut self.draft).split(',') {
            let (stem, count) = group.split_once(':').unwrap_or((group, "1"));
            self.draft = stem.to_owned();
            let name = self.claim_draft();
            match count.parse().unwrap_or(1) {
                1 => {
                    if let Some(result) = results.next() {
                        *self.names.at(result) = name;
                    }
                }
                count => {
                    let prefix = format!("{}#", String::from_utf8_lossy(self.texts.get(name)));
                    self.name_group(&prefix, results.by_ref().take(count));
                }
            }
        }
    }

    fn name_group(&mut self, prefix: &str, results: impl Iterator<Item = Value>) {
        for (index, result) in (0..).zip(results) {
            *self.names.at(result) = self.numbered(prefix, index);
        }
    }

    fn claim_draft(&mut self) -> Text {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'$' | b'.' | b'_' | b'-');
        if !self.draft.bytes().all(is_plain) {
            let escape = |byte| match byte {
                _ if is_plain(byte) => char::from(byte).into(),
                b' ' => "_".into(),
                _ => format!("{byte:X}"),
            };
            self.draft = self.draft.bytes().map(escape).collect();
        }
        let start = self.texts.bytes.len();
        self.texts.bytes.push(b'%');
        if self.draft.as_bytes()[0].is_ascii_digit() {
            self.texts.bytes.push(b'_');
        }
        self.texts.bytes.extend_from_slice(self.draft.as_bytes());
        let stem_end = self.texts.bytes.len();
        loop {
            let name = &self.texts.bytes[start..];
            let hash = FixedState::default().hash_one(name);
            if self.taken.find(hash, |&(_, text)| self.texts.get(text) == name).is_none() {
                let claim = (hash, self.texts.since(start));
                self.taken.insert_unique(hash, claim, |&(hash, _)| hash);
                self.trail.push(claim);
                return claim.1;
            }
            self.texts.bytes.truncate(stem_end);
            self.texts.bytes.push(b'_');
            let number = next(&mut self.counters.conflict);
            self.push_number(number);
        }
    }

    /// Frees the suggested names from this one of the trail on.
    fn release_from(&mut self, first: usize) {
        for claim in self.trail.drain(first..) {
            if let Ok(entry) = self.taken.find_entry(claim.0, |&other| other == claim) {
                entry.remove();
            }
        }
    }
}
