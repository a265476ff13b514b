//! Reads a flat module into a `spirv.module`.
//!
//! Each instruction is tried as MLIR's own op, and becomes a generic op if that op's verifier refuses
//! it. Types and constants are read when something uses them.

mod constants;
mod control_flow;
mod debug;
mod decorations;
mod flow_graph;
mod functions;
mod globals;
mod graphs;
mod instructions;
mod repeats;
mod structure;
mod symbols;
mod types;

use std::fmt::Display;

use cranelift_entity::SecondaryMap;
use spiracle_binary::{Id, Instruction, InstructionIndex, Module};
use spiracle_dialect::{Code, is_recent, row_of};
use spiracle_grammar::Op as Opcode;
use spiracle_ir::verify::{self, Checked, Verifier};
use spiracle_ir::{Attr, Ir, Location, Op, OpKind, OpState};
use spiracle_support::{Diagnostic, HashMap, limits};

use crate::fields::Fields;

/// The text must be readable, with its regions around the deepest type.
const DEEPEST_DECLARATION: usize = limits::NESTING - structure::DEEPEST as usize - 8;

/// How selections and loops are written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Nesting {
    /// As regions, wherever those can hold them.
    Regions,
    /// As plain blocks with marks.
    Flat,
}

/// A table by id. It is made of pages, so that one with few entries takes little memory.
struct ById<T>(Vec<Option<Box<[Option<T>; PAGE]>>>);

const PAGE: usize = 64;

impl<T: Copy> ById<T> {
    fn new(module: &Module) -> Self {
        Self(vec![None; module.id_count().div_ceil(PAGE)])
    }

    #[inline]
    fn get(&self, id: Id) -> Option<T> {
        self.0.get(id.index() / PAGE)?.as_ref()?[id.index() % PAGE]
    }

    /// An id far past those that the module defines has no entry to set.
    #[inline]
    fn set(&mut self, id: Id, value: impl Into<Option<T>>) {
        if let Some(page) = self.0.get_mut(id.index() / PAGE) {
            page.get_or_insert_with(|| Box::new([None; PAGE]))[id.index() % PAGE] = value.into();
        }
    }

    /// Frees the entries of `id` and its neighbours.
    fn clear_around(&mut self, id: Id) {
        self.0.get_mut(id.index() / PAGE).map(Option::take);
    }
}

struct Importer<'a> {
    ir: &'a mut Ir,
    module: &'a Module,
    nesting: Nesting,
    /// The instruction that errors point at.
    at: InstructionIndex,
    /// How many declarations are waiting for one that they refer to.
    depth: usize,
    kinds: HashMap<Code, Option<OpKind>>,
    fields: SecondaryMap<OpKind, Option<Fields>>,
    shapes: HashMap<repeats::Pattern, repeats::Shape>,
    accepted: verify::Accepted,
    debug: debug::Table,
    decorations: decorations::Table<'a>,
    symbols: symbols::Table,
    types: types::Table,
    constants: constants::Table,
    /// The module-level ops that come before the functions.
    declarations: Vec<Op>,
    body: functions::Body,
}

/// Returns a verified `spirv.module`, which is in no block.
pub fn import(ir: &mut Ir, module: &Module) -> Result<Op, Vec<Diagnostic>> {
    module.check_operands().map_err(|error| vec![error])?;
    ir.reserve(2 * module.instruction_count() as usize);
    // Code that never runs may jump into a construct or use its values, which no region allows.
    attempt(ir, module, Nesting::Regions).or_else(|_| attempt(ir, module, Nesting::Flat))
}

fn attempt(ir: &mut Ir, module: &Module, nesting: Nesting) -> Result<Op, Vec<Diagnostic>> {
    // One pass finds all that must be known before the first declaration is read.
    let is_notable = |opcode| {
        decorations::is_tabled(opcode)
            || globals::is_entry_point(opcode)
            || matches!(opcode, Opcode::TypeForwardPointer | Opcode::CopyLogical)
    };
    let notable: Vec<_> = module.instructions().filter(|instruction| is_notable(instruction.op())).collect();
    let mut importer = Importer {
        debug: debug::Table::new(ir, module),
        decorations: decorations::Table::new(module, &notable).map_err(|error| vec![error])?,
        symbols: symbols::Table::new(module),
        types: types::Table::new(module, &notable),
        constants: constants::Table::new(module),
        body: functions::Body::new(module),
        declarations: Vec::new(),
        shapes: HashMap::default(),
        accepted: verify::Accepted::default(),
        kinds: HashMap::default(),
        fields: SecondaryMap::new(),
        at: InstructionIndex(0),
        depth: 0,
        nesting,
        module,
        ir,
    };
    let root = importer.module(&notable).map_err(|error| vec![*error])?;
    ir.apply_replacements();
    verify::verify(ir, root).map(|()| root)
}

impl<'a> Importer<'a> {
    #[cold]
    fn error(&self, message: impl Display) -> Box<Diagnostic> {
        let opcode = self.module.instruction(self.at).op();
        Box::new(Diagnostic::error(self.module.place(self.at), format!("cannot import {opcode}: {message}")))
    }

    #[cold]
    fn id_error(&self, id: Id, complaint: &str) -> Box<Diagnostic> {
        self.error(format_args!("%{} {complaint}", self.module.original_id(id)))
    }

    #[inline]
    fn definition(&self, id: Id) -> Checked<Instruction<'a>> {
        self.module.definition(id).ok_or_else(|| self.id_error(id, "is not defined"))
    }

    /// Runs a step that may recurse.
    fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.depth >= DEEPEST_DECLARATION {
            return Err(
                self.error(format_args!("declarations nest deeper than the limit of {DEEPEST_DECLARATION}"))
            );
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    #[inline]
    fn kind(&mut self, code: Code) -> Option<OpKind> {
        *self.kinds.entry(code).or_insert_with(|| {
            let row = row_of(code).filter(|_| !is_recent(code))?;
            let kind = self.ir.op_kind(row.name);
            self.fields[kind] = Fields::of(row);
            Some(kind)
        })
    }

    /// An empty op of a kind that the dialect has.
    #[inline]
    fn state(&mut self, code: impl Into<Code>, location: Location) -> OpState {
        OpState::new(self.kind(code.into()).expect("the dialect has an op for this code"), location)
    }

    /// The op that `state` describes, if its verifier takes it.
    #[inline]
    fn verified(&mut self, state: &OpState, parent: Option<spiracle_ir::Block>) -> Option<Op> {
        let op = self.ir.create(state);
        parent.inspect(|&block| self.ir.append(block, op));
        let verifier = Verifier { ir: self.ir, symbols: &self.symbols.ops, function: self.body.function };
        let is_valid = verify::verify_alone(&verifier, op, &mut self.accepted).is_ok();
        if !is_valid {
            self.ir.detach(op);
        }
        is_valid.then_some(op)
    }

    fn dictionary(&mut self, entries: impl IntoIterator<Item = (&'static str, Option<Attr>)>) -> Attr {
        let present = entries.into_iter().filter_map(|(name, value)| Some((name, value?)));
        let entries: Vec<_> = present.map(|(name, value)| (self.ir.name(name), value)).collect();
        self.ir.dictionary_attr(&entries)
    }
}
