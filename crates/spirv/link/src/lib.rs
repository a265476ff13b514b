//! Joins modules into one, on the SSA form.
//!
//! The inputs are first made to agree, each on its own: in version, and in what a module-wide workgroup
//! size means. They are then put end to end. Last, equal declarations are merged and imports are bound.

mod adapt;
mod names;
mod settings;
mod symbols;
mod unify;
mod upgrade;
mod workgroup_size;

pub use names::Renamed;
use spiracle_grammar::{Decoration, Op, StorageClass, is_spec_constant, is_variable};
use spiracle_ssa::{Global, Globals, Module};
use spiracle_support::{Diagnostic, ErrorKind, Place};

pub struct Input {
    /// What messages call it.
    pub name: String,
    pub module: Module,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Keep the exports of a result that has entry points.
    pub is_library: bool,
    /// Refuse an import that nothing defines.
    pub needs_definitions: bool,
    /// Keep `LinkOnceODR` on what stays exported. Otherwise it becomes `Export`, which needs no extension.
    pub keeps_link_once: bool,
}

/// A problem in the input with this index.
#[derive(Debug)]
pub struct Error {
    pub input: usize,
    pub diagnostic: Box<Diagnostic>,
}

impl Error {
    fn new(input: usize, place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self { input, diagnostic: Box::new(Diagnostic::error(place, message).of_kind(ErrorKind::Link)) }
    }
}

/// Joins `first` and `others`. The result declares all that any of them did, and no interface is completed.
pub fn link(first: Input, others: Vec<Input>, options: Options) -> Result<(Module, Vec<Renamed>), Error> {
    let mut inputs = others;
    inputs.insert(0, first);
    let mut linked = settings::merged(&inputs)?;
    workgroup_size::confine(&mut inputs)?;
    let renamed = names::separate_entry_points(&mut inputs);

    let mut input_names = Vec::new();
    let mut symbols = Vec::new();
    for (index, Input { name, mut module }) in inputs.into_iter().enumerate() {
        upgrade::to_version(&mut module, linked.version);
        let ends = symbols::Ends::of(&linked);
        linked.append(module);
        symbols.extend(symbols::added(&linked, ends, index));
        input_names.push(name);
    }
    linked.merge_equal(is_known_by_spelling);
    symbols::resolve(&mut linked, symbols, &input_names, options)?;
    // Binding may have made one of two structs, and so of the types that are built on them.
    linked.merge_equal(is_known_by_spelling);
    names::separate_functions(&mut linked);
    Ok((linked, renamed))
}

/// The linkage names of what `module` defines.
pub fn exported_names(module: &Module) -> impl Iterator<Item = String> {
    symbols::added(module, symbols::Ends::default(), 0).into_iter().filter_map(symbols::Symbol::exported_name)
}

/// Whether two such globals that are spelled alike are one thing. Two private variables never are, and
/// what has a linkage name goes by that.
fn is_known_by_spelling(globals: &Globals, global: Global) -> bool {
    let declaration = globals.get(global);
    let has = |kind| globals.has_decoration(declaration.attached.decorations, kind);
    match declaration.op {
        op if is_variable(op) => {
            let is_outside = declaration.literal(0) == Some(StorageClass::PushConstant)
                || [Decoration::Binding, Decoration::BuiltIn, Decoration::Location].into_iter().any(has);
            is_outside && !has(Decoration::LinkageAttributes)
        }
        // One with its text may go on in the next instruction.
        Op::Source => declaration.operands.len() <= 3,
        Op::SourceExtension | Op::ModuleProcessed | Op::SamplerImageAddressingModeNV => true,
        op => is_spec_constant(op),
    }
}
