//! Symbols: ops that are referred to by name.

use spiracle_support::HashMap;

use crate::{AttrData, Ir, Name, Op, Type};

/// The attribute that holds a symbol's name.
pub const SYMBOL_NAME: &str = "sym_name";

/// The symbols directly inside one op, as they were when the table was made.
#[derive(Default)]
pub struct SymbolTable {
    symbols: HashMap<Name, Op>,
    /// The first op that repeats a name, and the op that had the name before.
    pub redefinition: Option<(Op, Op)>,
}

impl SymbolTable {
    pub fn new(ir: &Ir, owner: Op) -> Self {
        let mut table = Self::default();
        for op in ir.children(owner) {
            let Some(name) = ir.symbol_name(op) else { continue };
            let first = *table.symbols.entry(name).or_insert(op);
            if first != op {
                table.redefinition.get_or_insert((op, first));
            }
        }
        table
    }

    pub fn get(&self, name: Name) -> Option<Op> {
        self.symbols.get(&name).copied()
    }

    /// The symbol that an attribute of `op` refers to.
    #[inline]
    pub fn referenced(&self, ir: &Ir, op: Op, attribute: &str) -> Option<Op> {
        self.get(ir.as_name(ir.attr(op, attribute)?)?)
    }

    pub fn insert(&mut self, name: Name, op: Op) {
        self.symbols.insert(name, op);
    }
}

impl Ir {
    pub fn symbol_name(&self, op: Op) -> Option<Name> {
        let AttrData::String(name) = *self.attr_data(self.attr(op, SYMBOL_NAME)?) else { return None };
        Some(name)
    }

    /// The inputs and results of a function-like op.
    pub fn signature(&self, function: Op) -> Option<(&[Type], &[Type])> {
        self.as_function(self.as_type(self.attr(function, "function_type")?)?)
    }
}
