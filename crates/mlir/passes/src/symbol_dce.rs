//! `--symbol-dce`: removes the symbols that are not public, and that no remaining op refers to.

use spiracle_dialect::generic::{Instruction, Operand};
use spiracle_dialect::types::push_parts;
use spiracle_ir::SymbolTable;

use crate::prelude::*;

pub fn run(ir: &mut Ir, root: Op) -> Outcome {
    let tables = scope::symbol_tables(ir, root, "SymbolDCE")?;
    let mut search = Search {
        ir,
        is_seen_from_outside: ir.parent_op(root).is_some() && ir.symbol_name(root).is_some(),
        tables: tables.iter().map(|&table| (table, SymbolTable::new(ir, table))).collect(),
        live: HashSet::default(),
        seen: HashSet::default(),
        pending: Vec::new(),
    };
    search.keep(root);
    while let Some((table, item)) = search.pending.pop() {
        search.visit(table, item);
    }
    let symbols = tables.iter().flat_map(|&table| ir.children(table));
    let dead: Vec<Op> = symbols.filter(|op| !search.live.contains(op)).collect();
    dead.into_iter().for_each(|op| ir.detach(op));
    Ok(())
}

/// What may refer to a symbol.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    Op(Op),
    Attr(Attr),
    Type(Type),
}

struct Search<'a> {
    ir: &'a Ir,
    /// Whether ops around the root may name its `nested` symbols.
    is_seen_from_outside: bool,
    tables: HashMap<Op, SymbolTable>,
    live: HashSet<Op>,
    /// Each item comes with the table in which its names are looked up.
    seen: HashSet<(Op, Item)>,
    pending: Vec<(Op, Item)>,
}

impl Search<'_> {
    fn keep(&mut self, op: Op) {
        if self.live.insert(op) {
            self.pending.push((self.ir.enclosing(op, Traits::SYMBOL_TABLE).unwrap_or(op), Item::Op(op)));
        }
    }

    fn reach(&mut self, table: Op, items: impl IntoIterator<Item = Item>) {
        self.pending.extend(items.into_iter().map(|item| (table, item)).filter(|&one| self.seen.insert(one)));
    }

    fn may_go(&self, op: Op) -> bool {
        let is_hidden = match self.ir.attr(op, key::VISIBILITY).and_then(|attr| self.ir.as_bytes(attr)) {
            Some(b"private") => true,
            Some(b"nested") => !self.is_seen_from_outside,
            _ => false,
        };
        let is_exported = self.ir.attr(op, key::LINKAGE).is_some() && self.ir.body(op).is_some();
        is_hidden && !is_exported && self.ir.symbol_name(op).is_some()
    }

    fn visit(&mut self, table: Op, item: Item) {
        match item {
            Item::Op(op) => self.op(table, op),
            Item::Attr(attr) => self.attr(table, attr),
            Item::Type(ty) => {
                let mut parts = Vec::new();
                push_parts(self.ir, ty, &mut parts);
                self.reach(table, parts.into_iter().map(Item::Type));
                if let Some(SpirvType::Generic { instruction, decorations, .. }) = self.ir.spirv_type(ty) {
                    self.instruction(table, instruction);
                    self.reach(table, decorations.iter().map(|one| Item::Attr(one.value)));
                }
                if let Some(body) = self.ir.as_struct(ty) {
                    let decorations = body.members.iter().flat_map(|member| &member.decorations);
                    self.reach(table, decorations.chain(&body.decorations).map(|one| Item::Attr(one.value)));
                }
            }
        }
    }

    fn op(&mut self, table: Op, op: Op) {
        let ir = self.ir;
        let is_table = ir.has_trait(op, Traits::SYMBOL_TABLE);
        self.reach(table, [Item::Attr(ir.dictionary(op))]);
        self.reach(table, ir.results(op).map(|result| Item::Type(ir.type_of(result))));
        if ir.code(op) == Pseudo::Module.into() {
            // Its unused blocks may name its own constants.
            self.reach(op, [Item::Attr(ir.dictionary(op))]);
        }
        for child in ir.children(op) {
            if !is_table {
                self.pending.push((table, Item::Op(child)));
            } else if !self.may_go(child) {
                self.keep(child);
            }
        }
    }

    fn attr(&mut self, table: Op, attr: Attr) {
        match self.ir.attr_data(attr) {
            AttrData::Symbol(name) => self.follow(table, &[*name]),
            AttrData::NestedSymbol(path) => self.follow(table, path),
            AttrData::Type(ty) => self.reach(table, [Item::Type(*ty)]),
            AttrData::Array(parts) => self.reach(table, parts.iter().copied().map(Item::Attr)),
            AttrData::Dictionary(entries) => {
                self.reach(table, entries.iter().map(|entry| Item::Attr(entry.1)))
            }
            _ => {
                if let Some(instruction) = self.ir.dialect_attr(attr) {
                    self.instruction(table, instruction);
                }
            }
        }
    }

    fn instruction(&mut self, table: Op, instruction: &Instruction) {
        for operand in &instruction.operands {
            match *operand {
                Operand::Symbol(name) => self.follow(table, &[name]),
                Operand::Type(ty) => self.reach(table, [Item::Type(ty)]),
                _ => {}
            }
        }
    }

    /// Keeps each symbol along `@outer::@inner`.
    fn follow(&mut self, mut table: Op, path: &[Name]) {
        for &name in path {
            let Some(symbol) = self.tables.get(&table).and_then(|symbols| symbols.get(name)) else { return };
            self.keep(symbol);
            table = symbol;
        }
    }
}
