//! Regions and their blocks. The ops of a symbol table are printed on all threads.

use std::convert::Infallible;

use spiracle_support::parallel;

use super::Printer;
use crate::{Attr, Block, Ir, Op, Region, Traits, Value};

impl Printer<'_> {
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
        let ir = self.ir;
        let blocks = self.ir.blocks(region);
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
        self.argument_location(self.ir.argument_location(block, index))
    }

    pub fn argument_attributes(&mut self, attributes: Option<Attr>) -> &mut Self {
        match attributes {
            None | Some(Attr::EMPTY_DICTIONARY) => self,
            Some(attributes) => self.text(" ").attribute(attributes),
        }
    }
}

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
