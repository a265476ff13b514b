//! Operations in the generic form, and the regions, blocks and signatures that every form shares.

use std::convert::Infallible;

use smallvec::SmallVec;
use spiracle_support::parallel;

use super::Printer;
use crate::{
    Attr, Block, Ir, Op, Region, SEGMENT_SIZES, SYMBOL_NAME, Successors, Syntax, Traits, Type, Value, View,
};

/// Cuts the ops of a symbol table into runs for the threads. Nearly all text is in the isolated ops, so each
/// run has the same number of those, and a lone one is left whole for the threads to share what is inside it.
fn pieces<'o>(ir: &Ir, ops: &'o [Op]) -> Vec<&'o [Op]> {
    /// Enough to keep a run's text in the processor's cache, and few enough to be written one by one.
    const MOST_PIECES: usize = 512;
    let isolated: Vec<usize> = (0..ops.len()).filter(|&at| ir.has_trait(ops[at], Traits::ISOLATED)).collect();
    let each = isolated.len().div_ceil(MOST_PIECES).max(1);
    let mut bounds = vec![0];
    bounds.extend(isolated.iter().step_by(each).skip(1));
    bounds.push(ops.len());
    bounds.windows(2).map(|pair| &ops[pair[0]..pair[1]]).collect()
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
        self.trailing_location(view.location(), false).flush_if_full();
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
            .map(|&entry| (ir.text(entry.0), Ok(entry)))
            .filter(|entry| inherent.contains(&entry.0));
        let mut entries: Vec<_> =
            stored.chain(segments.into_iter().map(|(name, counts)| (name, Err(counts)))).collect();
        entries.sort_by_key(|entry| entry.0);
        if !entries.is_empty() {
            self.text(" <{").list(entries, |printer, (name, entry)| match entry {
                Ok(entry) => printer.entry(entry),
                Err(counts) if counts.is_empty() => printer.text(name).text(" = array<i32>"),
                Err(counts) => {
                    printer.text(name).text(" = array<i32: ").list(counts, Self::integer).text(">")
                }
            });
            self.text("}>");
        }
    }

    pub fn block_name(&mut self, block: Block) -> &mut Self {
        let position = self.ir.position(block);
        self.text("^bb").integer(position)
    }

    /// `^block` or `^block(%a, %b : i32, i32)`.
    pub fn successor(&mut self, (block, arguments): (Block, &[Value])) -> &mut Self {
        self.block_name(block);
        if arguments.is_empty() {
            self
        } else {
            self.text("(").values(arguments).text(" : ").types_of(arguments).text(")")
        }
    }

    /// `{ blocks }`. The entry block gets a label only if `labels_entry` and it has arguments or is empty.
    pub fn region(&mut self, region: Region, labels_entry: bool) -> &mut Self {
        self.region_without(region, labels_entry, None)
    }

    /// Like [`Self::region`], but for a terminator that the parser puts back.
    pub fn region_without(&mut self, region: Region, labels_entry: bool, left_out: Option<Op>) -> &mut Self {
        let (ir, blocks) = (self.ir, self.ir.blocks(region));
        let owner = ir.region_owner(region).and_then(|owner| ir.def(owner));
        let outer_dialect =
            std::mem::replace(&mut self.default_dialect, owner.map_or("", |def| def.form.default_dialect));
        let predecessors = (blocks.len() > 1).then(|| ir.control_flow(region).reversed());
        self.text("{");
        for (position, &block) in (0..).zip(blocks) {
            if position > 0
                || labels_entry && (!ir.arguments(block).is_empty() || ir.first_op(block).is_none())
            {
                self.label(block, predecessors.as_ref().map_or(&[], |graph| graph.successors(position)));
            }
            self.indent += 1;
            if owner.is_some_and(|def| def.traits.has(Traits::SYMBOL_TABLE)) {
                self.symbols_side_by_side(block);
            } else {
                let shown = ir.views(block).filter(|view| Some(view.op) != left_out);
                shown.for_each(|op| self.newline(0).operation(&op));
            }
            self.indent -= 1;
        }
        self.default_dialect = outer_dialect;
        self.newline(0).text("}")
    }

    fn symbols_side_by_side(&mut self, block: Block) {
        let Self { ir, shared, indent, default_dialect, .. } = *self;
        let ops: Vec<Op> = ir.ops(block).collect();
        let pieces = pieces(ir, &ops);
        let are_independent =
            shared.names_by_function && pieces.len() > 1 && ir.enclosing(ops[0], Traits::FUNCTION).is_none();
        self.flush();
        let Some(sink) = self.sink.as_deref_mut().filter(|_| are_independent) else {
            return ir.views(block).for_each(|op| self.newline(0).operation(&op));
        };
        let new_printer = || Printer { indent, default_dialect, ..Printer::new(ir, shared) };
        let fill = |printer: &mut Printer<'_>, ops: &&[Op], text: &mut Vec<u8>| {
            std::mem::swap(&mut printer.out, text);
            ops.iter().for_each(|&op| printer.newline(0).operation(&ir.view(op)));
            std::mem::swap(&mut printer.out, text);
        };
        let write = |_: &&[Op], text: &mut Vec<u8>| {
            sink(text);
            text.clear();
            Ok::<(), Infallible>(())
        };
        let Ok(()) = parallel::in_order(&pieces, ir.work(), new_printer, fill, write);
    }

    fn label(&mut self, block: Block, predecessors: &[u32]) {
        self.newline(0).block_name(block);
        let count = self.ir.arguments(block).len();
        if count > 0 {
            self.text("(").list(0..count, |printer, index| printer.argument(block, index, None)).text(")");
        }
        self.text(":");
        match predecessors.len() {
            0 if self.ir.position(block) == 0 => return,
            0 => self.text("  // no predecessors"),
            1 => self.text("  // pred: "),
            count => self.text("  // ").integer(count).text(" preds: "),
        };
        self.list(predecessors, |printer, &position| printer.text("^bb").integer(position));
    }

    /// `%name: type {attributes}`.
    pub fn argument(&mut self, block: Block, index: usize, attributes: Option<Attr>) -> &mut Self {
        let value = self.ir.arguments(block)[index];
        self.value(value).text(": ").type_of(value).argument_attributes(attributes);
        self.trailing_location(self.ir.argument_location(block, index), true)
    }

    pub fn argument_attributes(&mut self, attributes: Option<Attr>) -> &mut Self {
        match attributes {
            None | Some(Attr::EMPTY_DICTIONARY) => self,
            Some(attributes) => self.text(" ").attribute(attributes),
        }
    }

    /// ` @name`, if the op has one.
    pub fn symbol_name(&mut self, op: Op) -> &mut Self {
        match self.ir.symbol_name(op) {
            Some(name) => self.text(" ").symbol(name),
            None => self,
        }
    }

    /// ` @name(arguments) -> results`.
    pub fn function_signature(&mut self, op: Op) -> &mut Self {
        let ir = self.ir;
        let (inputs, results) = ir.signature(op).unwrap_or_default();
        let [of_inputs, of_results] = ["arg_attrs", "res_attrs"].map(|name| ir.array_of(op, name));
        self.symbol_name(op).text("(").list(inputs.iter().enumerate(), |printer, (index, &ty)| {
            match ir.body(op) {
                Some(entry) => printer.argument(entry, index, of_inputs.get(index).copied()),
                None => printer.ty(ty).argument_attributes(of_inputs.get(index).copied()),
            }
        });
        self.text(")");
        match *results {
            [] => self,
            [only]
                if ir.as_function(only).is_none()
                    && of_results.iter().all(|&attrs| attrs == Attr::EMPTY_DICTIONARY) =>
            {
                self.text(" -> ").ty(only)
            }
            _ => self
                .text(" -> (")
                .list(results.iter().enumerate(), |printer, (index, &ty)| {
                    printer.ty(ty).argument_attributes(of_results.get(index).copied())
                })
                .text(")"),
        }
    }

    /// What follows the signature: the attributes that are not `placed` elsewhere, and the body.
    pub fn function_body(&mut self, op: Op, placed: &[&str]) {
        self.keyword_attributes(
            op,
            &[&[SYMBOL_NAME, "function_type", "arg_attrs", "res_attrs"], placed].concat(),
        );
        if let Some(region) = self.ir.body(op).and_then(|entry| self.ir.parent_region(entry)) {
            self.text(" ").region(region, false);
        }
    }
}
