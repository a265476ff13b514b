//! Operations: the choice of a custom form, and the generic form.

use smallvec::SmallVec;

use super::Printer;
use crate::{NamedAttr, Op, SEGMENT_SIZES, Successors, Syntax, Traits, Type, View};

/// An entry of the `<{...}>` of a registered op.
enum Property {
    Stored(NamedAttr),
    /// How many operands go to each successor. The op keeps that with its edges, not as an attribute.
    Counts(Vec<u32>),
}

impl Printer<'_> {
    pub(super) fn operation(&mut self, view: &View<'_>) {
        let op = view.op;
        if view.has_trait(Traits::FUNCTION)
            && self.shared.names_by_function
            && self.ir.enclosing(op, Traits::FUNCTION).is_none()
        {
            self.name_values(op);
        }
        self.result_names(view);
        self.unnamed_operation(view);
        self.op_location(view.location()).flush_if_full();
    }

    /// The op without the names of its results, and without its location.
    #[inline]
    pub fn unnamed_operation(&mut self, view: &View<'_>) {
        let op = view.op;
        match view.def.filter(|_| !self.shared.is_generic) {
            None => _ = self.generic_operation(op),
            Some(def) => {
                self.text(if self.default_dialect.is_empty() { def.name } else { self.short_name(def.name) });
                match def.form.syntax {
                    Syntax::Custom(_, print) => print(self, op),
                    Syntax::Template(_) | Syntax::Upgraded(..) => self.by_template(def.form, view),
                }
            }
        }
    }

    /// Without the dialect's prefix, if that is the default here.
    fn short_name(&self, name: &'static str) -> &'static str {
        let short = name.strip_prefix(self.default_dialect).and_then(|rest| rest.strip_prefix('.'));
        short.filter(|short| !short.contains('.')).unwrap_or(name)
    }

    /// The op from its quoted name on.
    pub fn generic_operation(&mut self, op: Op) -> &mut Self {
        let ir = self.ir;
        self.string(ir.op_name(op)).text("(").values(ir.operands(op)).text(")");
        if !ir.successors(op).is_empty() {
            self.text("[")
                .list(ir.successors(op), |printer, successor| printer.block_name(successor.block))
                .text("]");
        }
        let mut inherent: Vec<&str> =
            ir.def(op).iter().flat_map(|def| def.form.attributes).map(|spec| spec.name).collect();
        inherent.extend(ir.def(op).filter(|def| def.form.has_segments()).map(|_| SEGMENT_SIZES));
        // Aliases are numbered as if the properties came after the regions.
        let is_outline = self.outline.is_some();
        if !is_outline {
            self.properties(op, &inherent);
        }
        if !ir.regions(op).is_empty() {
            self.text(" (").list(ir.regions(op), |printer, &region| printer.region(region, true)).text(")");
        }
        if is_outline {
            self.properties(op, &inherent);
        }
        self.other_attributes(op, &inherent).text(" : ").operation_type(op)
    }

    /// `(operand types) -> result types`.
    pub fn operation_type(&mut self, op: Op) -> &mut Self {
        let ir = self.ir;
        let inputs: SmallVec<[Type; 8]> =
            ir.operands(op).iter().map(|&operand| ir.type_of(operand)).collect();
        let results: SmallVec<[Type; 2]> = ir.results(op).map(|result| ir.type_of(result)).collect();
        self.function_type(&inputs, &results)
    }

    fn properties(&mut self, op: Op, inherent: &[&str]) {
        let ir = self.ir;
        if let Some(properties) = ir.properties(op) {
            self.text(" <").attribute(properties).text(">");
        }
        let own = vec![1; ir.own_operands(op).len()];
        let passed: Vec<u32> = ir.successors(op).iter().map(|successor| successor.argument_count).collect();
        let segments = match (ir.def(op).map(|def| def.form.successors), &passed[..]) {
            (Some(Successors::Two), _) => vec![(SEGMENT_SIZES, [own, passed].concat())],
            (Some(Successors::Cases), [default, cases @ ..]) => vec![
                ("case_operand_segments", cases.to_vec()),
                (SEGMENT_SIZES, [own, vec![*default, cases.iter().sum()]].concat()),
            ],
            _ => Vec::new(),
        };
        let stored = ir
            .attributes(op)
            .iter()
            .map(|&entry| (ir.text(entry.0), Property::Stored(entry)))
            .filter(|entry| inherent.contains(&entry.0));
        let mut entries: Vec<_> = stored
            .chain(segments.into_iter().map(|(name, counts)| (name, Property::Counts(counts))))
            .collect();
        entries.sort_by_key(|entry| entry.0);
        if !entries.is_empty() {
            self.text(" <{").list(entries, |printer, (name, entry)| match entry {
                Property::Stored(entry) => printer.entry(entry),
                Property::Counts(counts) if counts.is_empty() => printer.text(name).text(" = array<i32>"),
                Property::Counts(counts) => {
                    printer.text(name).text(" = array<i32: ").list(counts, Self::integer).text(">")
                }
            });
            self.text("}>");
        }
    }
}
