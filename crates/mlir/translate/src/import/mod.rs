//! Reads a flat module into a `spirv.module`.
//!
//! Each instruction is tried as MLIR's own op, and becomes a generic op if that op's verifier refuses
//! it. Types and constants are read when something uses them.
//!
//! The order of those uses decides their names. So one thread reads the declarations, and all that a
//! `survey` has found the functions to mention. The tables are then frozen, and the bodies of the
//! functions are read side by side.

mod bodies;
mod by_id;
mod constants;
mod control_flow;
mod debug;
mod decorations;
mod entry_points;
mod functions;
mod generic;
mod globals;
mod graphs;
mod instructions;
mod operations;
mod phis;
mod repeats;
mod structs;
mod structure;
mod survey;
mod symbols;
mod types;
mod uses;

use std::fmt::Display;
use std::ops::Deref;
use std::sync::Arc;

use by_id::ById;
use cranelift_entity::SecondaryMap;
use spiracle_binary::{Id, Instruction, InstructionIndex, Module};
use spiracle_dialect::{Code, is_recent, row_of};
use spiracle_grammar::Decoration;
use spiracle_ir::verify::{Checked, Checker, Verifier};
use spiracle_ir::{Attr, Block, Ir, Location, Name, Op, OpKind, OpState};
use spiracle_model::Model;
use spiracle_support::{Diagnostic, HashMap, limits};

use crate::debug::Line;
use crate::fields::Fields;

/// The text must be readable, with its regions around the deepest type.
const DEEPEST_DECLARATION: usize = limits::NESTING - structure::DEEPEST as usize - 8;

/// What has been made of the module's declarations.
struct Tables<'a> {
    /// The first instruction of the first function or graph.
    code_start: u32,
    /// How many repeated instructions a thread may remember.
    most_shapes: usize,
    debug: debug::Table,
    decorations: decorations::Table<'a>,
    symbols: symbols::Table,
    types: types::Table,
    structs: structs::Table,
    constants: constants::Table,
    uses: uses::Table,
}

/// The tables, which are frozen while the importers of bodies share them.
#[derive(Clone)]
struct Shared<'a>(Arc<Tables<'a>>);

impl<'a> Shared<'a> {
    fn is_frozen(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    fn edit(&mut self) -> &mut Tables<'a> {
        Arc::get_mut(&mut self.0).expect("a body's importer stops at `Importer::may_declare`")
    }
}

impl<'a> Deref for Shared<'a> {
    type Target = Tables<'a>;

    #[inline]
    fn deref(&self) -> &Tables<'a> {
        &self.0
    }
}

/// The module has one, and so does each thread that reads bodies.
struct Importer<'a> {
    ir: &'a mut Ir,
    model: &'a Model<'a>,
    module: &'a Module,
    tables: Shared<'a>,
    /// The instruction that errors point at.
    at: InstructionIndex,
    /// The line in force.
    line: Option<Line>,
    /// How many declarations are waiting for one that they refer to.
    depth: usize,
    kinds: HashMap<Code, Option<OpKind>>,
    fields: SecondaryMap<OpKind, Option<Fields>>,
    files: HashMap<Id, Name>,
    decoration_names: HashMap<Decoration, Name>,
    shapes: HashMap<repeats::Pattern, repeats::Shape>,
    checker: Checker,
    module_block: Option<Block>,
    /// The module-level ops that come before the functions.
    declarations: Vec<Op>,
    body: bodies::Body,
}

/// Returns a verified `spirv.module`, which is in no block.
pub fn import(ir: &mut Ir, module: &Module) -> Result<Op, Vec<Diagnostic>> {
    let model = Model::new(module);
    import_model(ir, &model, repeats::MOST_SHAPES).map_err(|error| vec![*error])
}

fn import_model(ir: &mut Ir, model: &Model<'_>, most_shapes: usize) -> Checked<Op> {
    let survey = survey::Survey::new(model)?;
    let tables = Tables {
        code_start: survey.code_start,
        most_shapes,
        debug: debug::Table::new(ir, model),
        decorations: decorations::Table::new(model)?,
        symbols: symbols::Table::new(model.module),
        types: types::Table::new(model, survey.copies_logically),
        structs: structs::Table::default(),
        constants: constants::Table::default(),
        uses: uses::Table::new(model.module),
    };
    Importer::new(ir, model, Shared(Arc::new(tables))).module(&survey)
}

/// An error about one instruction.
#[cold]
fn refusal(module: &Module, at: InstructionIndex, message: impl Display) -> Box<Diagnostic> {
    let opcode = module.instruction(at).op();
    Box::new(Diagnostic::error(module.place(at), format!("cannot import {opcode}: {message}")))
}

impl<'a> Importer<'a> {
    fn new(ir: &'a mut Ir, model: &'a Model<'a>, tables: Shared<'a>) -> Self {
        Self {
            ir,
            model,
            module: model.module,
            tables,
            at: InstructionIndex(0),
            line: None,
            depth: 0,
            kinds: HashMap::default(),
            fields: SecondaryMap::new(),
            files: HashMap::default(),
            decoration_names: HashMap::default(),
            shapes: HashMap::default(),
            checker: Checker::default(),
            module_block: None,
            declarations: Vec::new(),
            body: bodies::Body::default(),
        }
    }

    #[cold]
    fn error(&self, message: impl Display) -> Box<Diagnostic> {
        refusal(self.module, self.at, message)
    }

    #[cold]
    fn id_error(&self, id: Id, complaint: &str) -> Box<Diagnostic> {
        self.error(format_args!("%{} {complaint}", self.module.original_id(id)))
    }

    /// Comes before any change to the tables. An id was declared in each way that suits it before they froze.
    fn may_declare(&self, id: Id) -> Checked {
        if self.tables.is_frozen() { Err(self.id_error(id, "cannot be used in this way")) } else { Ok(()) }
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

    /// Checks an op that is in its place, but not what is inside it.
    #[inline]
    fn check(&mut self, op: Op) -> Checked {
        let verifier =
            Verifier { ir: self.ir, symbols: &self.tables.symbols.ops, function: self.body.function };
        self.checker.op(&verifier, op)
    }

    /// The op that `state` describes, if its verifier takes it.
    #[inline]
    fn verified(&mut self, state: &OpState, parent: Option<Block>) -> Option<Op> {
        let op = self.ir.create(state);
        if let Some(block) = parent {
            self.ir.append(block, op);
        }
        let is_valid = self.check(op).is_ok();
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
