//! MLIR's core: interned types and attributes, operations in regions, and their text.
//!
//! An [`Ir`] owns everything, and everything else is a 32-bit handle into it. This crate knows no
//! dialect: a [`Dialect`] is a table of [`OpDef`] rows that drive the parser, printer and verifier.

mod attributes;
mod dialect;
mod expansion;
mod floats;
mod intern;
mod kinds;
mod layout;
mod location;
mod operations;
pub mod parse;
pub mod print;
mod symbols;
mod template;
mod types;
pub mod verify;

use std::sync::atomic::AtomicUsize;

use cranelift_entity::PrimaryMap;
use spiracle_support::HashMap;

pub use attributes::{Attr, AttrData, DialectAttr, Enum, Enumeration, NamedAttr, sign_extend, truncate};
pub use dialect::{
    Arity, AttrRule, AttrSite, AttrSpec, Constraint, Dialect, Form, OpDef, Relation, Successors, Syntax,
    Traits, TypeClass, ValueSpec,
};
pub use expansion::Overspent;
pub use floats::FloatKind;
pub use intern::Name;
pub use kinds::OpKind;
pub use layout::{Block, Region};
pub use location::{Location, LocationData};
pub use operations::{Op, OpState, Successor, Value, ValueDef};
pub use symbols::{SYMBOL_NAME, SymbolTable};
pub use types::{DYNAMIC, DialectType, Signedness, Type, TypeData};

use crate::intern::Interner;

/// The arenas of one compilation. Nothing in them is freed before the whole is dropped.
pub struct Ir {
    dialects: &'static [&'static Dialect],
    names: Interner<Name, Box<str>>,
    types: Interner<Type, TypeData>,
    type_bodies: HashMap<Type, Type>,
    expansion: AtomicUsize,
    attrs: Interner<Attr, AttrData>,
    kinds: PrimaryMap<OpKind, kinds::KindData>,
    kinds_by_name: HashMap<Box<str>, OpKind>,
    ops: PrimaryMap<Op, operations::OpData>,
    op_extras: PrimaryMap<operations::Extra, operations::ExtraData>,
    operand_pool: Vec<Value>,
    values: PrimaryMap<Value, operations::ValueData>,
    op_links: PrimaryMap<Op, layout::Links>,
    blocks: PrimaryMap<Block, layout::BlockData>,
    regions: PrimaryMap<Region, layout::RegionData>,
}

impl Ir {
    pub fn new(dialects: &'static [&'static Dialect]) -> Self {
        let mut ir = Self {
            dialects,
            names: Interner::default(),
            types: Interner::default(),
            type_bodies: HashMap::default(),
            expansion: AtomicUsize::new(0),
            attrs: Interner::default(),
            kinds: PrimaryMap::new(),
            kinds_by_name: HashMap::default(),
            ops: PrimaryMap::new(),
            op_extras: PrimaryMap::new(),
            operand_pool: Vec::new(),
            values: PrimaryMap::new(),
            op_links: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            regions: PrimaryMap::new(),
        };
        ir.intern_common_types();
        ir.intern_common_attrs();
        ir
    }
}
