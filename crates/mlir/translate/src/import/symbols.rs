//! A name for each module-level op: the entry point's, the debug name, or a made-up one.

use spiracle_binary::{Id, Module};
use spiracle_grammar::Op as Opcode;
use spiracle_ir::verify::Checked;
use spiracle_ir::{Ir, Name, SymbolTable};
use spiracle_support::{HashMap, HashSet};

use super::{ById, Importer};
use crate::debug::MADE_UP;

/// The names that are taken, each with the last suffix tried on it.
#[derive(Default)]
pub(super) struct Namer(HashMap<Name, u32>);

impl Namer {
    /// `wanted`, or that with a number after it.
    pub fn claim(&mut self, ir: &mut Ir, wanted: Name) -> Name {
        let mut name = wanted;
        while self.0.contains_key(&name) {
            let suffix = self.0.entry(wanted).or_default();
            *suffix += 1;
            name = ir.name(&format!("{}_{suffix}", ir.text(wanted)));
        }
        self.0.insert(name, 0);
        name
    }
}

pub(super) struct Table {
    names: ById<Name>,
    namer: Namer,
    pub entry_points: HashSet<Id>,
    /// The ops that exist so far.
    pub ops: SymbolTable,
}

impl Table {
    pub fn new(module: &Module) -> Self {
        Self {
            names: ById::new(module),
            namer: Namer::default(),
            entry_points: HashSet::default(),
            ops: SymbolTable::default(),
        }
    }
}

impl Importer<'_> {
    /// MLIR names an entry point by its function's symbol, so those names have the first pick.
    pub(super) fn note_entry_point(&mut self, id: Id, wanted: Name) {
        self.tables.edit().symbols.entry_points.insert(id);
        if self.tables.symbols.names.get(id).is_none() && !self.ir.text(wanted).is_empty() {
            let name = self.tables.edit().symbols.namer.claim(self.ir, wanted);
            self.tables.edit().symbols.names.set(id, name);
        }
    }

    pub(super) fn made_up_name(&mut self, noun: &str, id: Id) -> Name {
        self.ir.name(&format!("{MADE_UP}{noun}_{}", self.module.original_id(id)))
    }

    /// The symbol that `id` has or will have.
    pub(super) fn symbol_name(&mut self, id: Id) -> Name {
        self.tables.symbols.names.get(id).unwrap_or_else(|| {
            let noun = match self.module.definition(id).map(|definition| definition.op()) {
                Some(Opcode::Function) => "fn",
                Some(Opcode::GraphARM) => "graph",
                Some(Opcode::Variable) => "var",
                Some(
                    Opcode::SpecConstant
                    | Opcode::SpecConstantTrue
                    | Opcode::SpecConstantFalse
                    | Opcode::SpecConstantComposite,
                ) => "spec_const",
                _ => "id",
            };
            let wanted = self.tables.debug.name(id).unwrap_or_else(|| self.made_up_name(noun, id));
            let name = self.tables.edit().symbols.namer.claim(self.ir, wanted);
            self.tables.edit().symbols.names.set(id, name);
            name
        })
    }

    /// The symbol of a module-level id. A constant, which otherwise has none, gets one now.
    pub(super) fn symbol(&mut self, id: Id) -> Checked<Name> {
        let definition = self.definition(id)?;
        if self.is_local(definition) {
            return Err(self.id_error(id, "is local to a function, and cannot be named here"));
        }
        if self.tables.symbols.names.get(id).is_none() {
            self.may_declare(id)?;
        }
        let name = self.symbol_name(id);
        if self.tables.constants.is_inlined(definition) && self.tables.symbols.ops.get(name).is_none() {
            self.may_declare(id)?;
            let line = self.line.take();
            let user = self.at;
            self.nested(|this| this.declare_generic(definition))?;
            self.line = line;
            self.at = user;
        }
        Ok(name)
    }
}
