//! Writes a verified `spirv.module` as a flat module.
//!
//! Types, constants and module-level ops are written when they are first needed. So each comes after
//! what it refers to, whatever the order of the text, and those that nothing uses cost nothing. The
//! bodies of functions are written on all threads: see `body`.

mod body;
mod constants;
mod debug;
mod decorations;
mod functions;
mod generic;
mod globals;
mod types;

use std::fmt::Display;

use smallvec::SmallVec;
use spiracle_binary::{Builder, Id, Module, Origin, Section};
use spiracle_dialect::attributes::Vce;
use spiracle_dialect::{Code, Pseudo, Spirv, key};
use spiracle_grammar::{Decoration, Op as Opcode, Version};
use spiracle_ir::verify::Checked;
use spiracle_ir::{Attr, Ir, Location, Name, Op, SymbolTable, Type};
use spiracle_support::{Diagnostic, HashMap, limits, parallel};

#[derive(Clone, Copy, Default)]
pub struct ExportOptions<'a> {
    /// With it, every op gets an `OpLine` for its place in this file.
    pub source: Option<SourceFile<'a>>,
    /// Whether a module may leave its version, capabilities and extensions to the caller.
    pub allows_missing_vce: bool,
}

#[derive(Clone, Copy)]
pub struct SourceFile<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

/// Operands that are being put together.
type Words = SmallVec<[u32; 16]>;

/// In a table of ids, one that is not assigned yet.
const UNASSIGNED: Id = Id(0);

struct Exporter<'a> {
    ir: &'a Ir,
    symbols: SymbolTable,
    builder: Builder,
    /// The op that errors and origins point at.
    op: Op,
    /// How many types and module-level ops are waiting for one that they refer to.
    depth: usize,
    lines: &'a debug::Lines<'a>,
    types: types::Table,
    /// By value, or by whole dictionary for a decorated constant.
    constants: HashMap<(Attr, Type), Id>,
    globals: HashMap<Op, globals::Global>,
    decorations: HashMap<Name, Option<Decoration>>,
    debug: debug::State,
    /// Whether the text spelled out operands that no verifier has compared with the grammar.
    has_free_operands: bool,
}

/// Writes the module as it is declared: nothing is deduced or validated.
pub fn export(ir: &Ir, module: Op, options: ExportOptions<'_>) -> Result<Module, Diagnostic> {
    write(ir, module, options)?.into_module()
}

/// The words of [`export`].
pub fn export_words(ir: &Ir, module: Op, options: ExportOptions<'_>) -> Result<Vec<u32>, Diagnostic> {
    match write(ir, module, options)? {
        Written { builder, version, has_free_operands: false } => builder.into_words(version),
        written => written.into_module().map(Module::into_words),
    }
}

struct Written {
    builder: Builder,
    version: Version,
    has_free_operands: bool,
}

impl Written {
    fn into_module(self) -> Result<Module, Diagnostic> {
        let module = self.builder.finish(self.version)?;
        if self.has_free_operands {
            module.check_operands()?;
        }
        Ok(module)
    }
}

fn write(ir: &Ir, module: Op, options: ExportOptions<'_>) -> Result<Written, Diagnostic> {
    if ir.code(module) != Pseudo::Module.into() {
        return Err(
            *ir.error(module, format_args!("expected a 'spirv.module' op, got '{}'", ir.op_name(module)))
        );
    }
    let lines = debug::Lines::new(options.source);
    let mut exporter = Exporter {
        ir,
        symbols: SymbolTable::new(ir, module),
        builder: Builder::default(),
        op: module,
        depth: 0,
        lines: &lines,
        types: types::Table::new(ir, module),
        constants: HashMap::default(),
        globals: HashMap::default(),
        decorations: HashMap::default(),
        debug: debug::State::default(),
        has_free_operands: false,
    };
    let version = exporter.module(module, options).map_err(|error| *error)?;
    Ok(Written { builder: exporter.builder, version, has_free_operands: exporter.has_free_operands })
}

impl Exporter<'_> {
    fn module(&mut self, module: Op, options: ExportOptions<'_>) -> Checked<Version> {
        let ir = self.ir;
        self.point_at(module);
        let vce = ir.attr(module, key::VCE).and_then(|vce| ir.dialect_attr::<Vce>(vce));
        if vce.is_none() && !options.allows_missing_vce {
            return Err(self.error("module must have 'vce_triple' attribute to be serializeable"));
        }
        for &capability in vce.iter().flat_map(|vce| &vce.capabilities) {
            self.builder.emit(Section::Capabilities, Opcode::Capability).word(capability);
        }
        for extension in vce.iter().flat_map(|vce| &vce.extensions) {
            self.builder.emit(Section::Extensions, Opcode::Extension).string(extension.name());
        }
        let models = [key::ADDRESSING_MODEL, key::MEMORY_MODEL].map(|name| enum_word(ir, module, name));
        self.builder.emit(Section::MemoryModel, Opcode::MemoryModel).words(&models);
        self.module_details(module)?;
        self.children(module)?;
        self.point_at(module);
        self.decorated_constants(module)?;
        for &unused in ir.array_of(module, key::UNUSED_BLOCKS) {
            self.ty(ir.as_type(unused).ok_or_else(|| self.error("each unused block must be a type"))?)?;
        }
        Ok(vce.map_or(Version::V1_0, |vce| vce.version))
    }

    fn children(&mut self, module: Op) -> Checked {
        let Self { ir, lines, .. } = *self;
        let functions: Vec<Op> = ir.children(module).filter(|&op| is_function(ir, op)).collect();
        let mut rest = ir.children(module);
        let recipes = body::Recipes::new(ir);
        let new_writer = || body::Writer::new(ir, lines, &recipes, module);
        let write = |writer: &mut body::Writer<'_>, &op: &Op, body: &mut body::Body| writer.write(op, body);
        parallel::in_order(&functions, ir.work(), new_writer, write, |&function, body| {
            rest.by_ref().take_while(|&op| op != function).try_for_each(|op| self.global(op))?;
            self.function(function, body)
        })?;
        rest.try_for_each(|op| self.global(op))
    }

    #[inline]
    fn point_at(&mut self, op: Op) {
        self.op = op;
        self.builder.origin = origin_of(self.ir.location(op));
    }

    #[cold]
    fn error(&self, message: impl Display) -> Box<Diagnostic> {
        self.ir.error(self.op, message)
    }

    /// Runs a step that may recurse.
    fn nested<T>(&mut self, step: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.depth > limits::NESTING {
            return Err(
                self.error(format_args!("declarations nest deeper than the limit of {}", limits::NESTING))
            );
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    fn literal<'t>(&self, text: &'t (impl AsRef<[u8]> + ?Sized)) -> Checked<&'t [u8]> {
        literal(self.ir, self.op, text.as_ref())
    }

    fn push_string(&self, words: &mut Words, text: &(impl AsRef<[u8]> + ?Sized)) -> Checked {
        words.extend(spiracle_binary::encode_string(self.literal(text)?));
        Ok(())
    }
}

fn is_function(ir: &Ir, op: Op) -> bool {
    matches!(ir.code(op), Code::Core(Opcode::Function | Opcode::GraphARM))
}

#[inline]
fn origin_of(location: Location) -> Origin {
    location.offset().map(Origin::at).unwrap_or_default()
}

/// An enum attribute that the verifier has seen.
fn enum_word(ir: &Ir, op: Op, name: &str) -> u32 {
    ir.enum_of(op, name).unwrap_or_default()
}

/// An array of 32-bit integers that the verifier has seen.
fn number_words(ir: &Ir, op: Op, name: &str) -> impl Iterator<Item = u32> {
    ir.array_of(op, name).iter().map(|&number| ir.int_value(number).unwrap_or_default() as u32)
}

/// Refuses text that a literal string cannot hold.
fn literal<'t>(ir: &Ir, op: Op, text: &'t [u8]) -> Checked<&'t [u8]> {
    if text.contains(&0) {
        return Err(ir.error(
            op,
            format_args!("a SPIR-V string cannot hold a zero byte: \"{}\"", text.escape_ascii()),
        ));
    }
    Ok(text)
}
