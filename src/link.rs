//! Several modules in, one out.

use std::fmt;

use spiracle_passes::link::{self as linker, Structs};

use crate::compile::finish;
use crate::link_inputs::lower_all;
use crate::{CompileOptions, Compiled, Diagnostic, Errors, Input, Place};

/// How to [`link`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LinkOptions {
    /// How each input is read, and how the result is completed and validated.
    pub compile: CompileOptions,
    /// Whether to keep the exports of a result that has entry points.
    pub create_library: bool,
}

/// The result of [`link`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Linked {
    /// The one module.
    pub module: Compiled,
    /// The entry points that a client must now ask for by another name.
    pub renamed_entry_points: Vec<RenamedEntryPoint>,
}

/// An entry point whose name and execution model an earlier input had too.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenamedEntryPoint {
    /// The index of its input.
    pub input: usize,
    /// Its name in that input.
    pub old: String,
    /// Its name in the result.
    pub new: String,
}

/// Why [`link`] failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkError {
    /// The index of the input that `errors` are about, or `None` if they are about the result.
    pub input: Option<usize>,
    /// What is wrong.
    pub errors: Errors,
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.input {
            Some(index) => write!(f, "in module {}: {}", index + 1, self.errors),
            None => self.errors.fmt(f),
        }
    }
}

impl std::error::Error for LinkError {}

/// Joins inputs of any kind that [`compile`](crate::compile()) takes into one complete, valid module.
///
/// Imports are bound to the exports of the same name. Resources, built-ins and specialization constants
/// that are declared alike become one, and other symbols that collide are renamed.
///
/// ```
/// use spiracle::{Input, LinkOptions};
///
/// let program = r#"spirv.module Logical GLSL450 {
///   spirv.func @setup() "None" attributes {
///     linkage_attributes = #spirv.linkage_attributes<linkage_name = "setup", linkage_type = <Import>>}
///   spirv.func @main() "None" {
///     spirv.FunctionCall @setup() : () -> ()
///     spirv.Return
///   }
///   spirv.EntryPoint "Vertex" @main
/// }"#;
/// let library = r#"spirv.module Logical GLSL450 {
///   spirv.func @body() "None" attributes {
///     linkage_attributes = #spirv.linkage_attributes<linkage_name = "setup", linkage_type = <Export>>} {
///     spirv.Return
///   }
/// }"#;
/// let linked = spiracle::link(&[Input::new(program), Input::new(library)], &LinkOptions::default())?;
/// assert!(linked.module.to_mlir()?.contains("spirv.FunctionCall @body()"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn link(inputs: &[Input<'_>], options: &LinkOptions) -> Result<Linked, LinkError> {
    let (mut ir, mut structs, mut modules) = (spiracle_dialect::new_ir(), Structs::default(), Vec::new());
    for (index, module) in lower_all(inputs, &options.compile)?.into_iter().enumerate() {
        let read = |ir: &mut _| Ok(spiracle_translate::import(ir, &module)?);
        modules.push(structs.read(&mut ir, read).map_err(|errors| LinkError { input: Some(index), errors })?);
    }
    let in_result = |errors: Errors| {
        // A place in the result is one in no file.
        let placeless = |mut diagnostic: Diagnostic| {
            diagnostic.notes.iter_mut().for_each(|note| note.place = Place::Whole);
            diagnostic.place = Place::Whole;
            diagnostic
        };
        LinkError {
            input: None,
            errors: errors.diagnostics().iter().cloned().map(placeless).collect::<Vec<_>>().into(),
        }
    };
    let (&first, others) = modules
        .split_first()
        .ok_or_else(|| in_result(Diagnostic::error(Place::Whole, "there is nothing to link").into()))?;
    let linked = linker::link(&mut ir, first, others, options.create_library)
        .map_err(|(index, error)| LinkError { input: Some(index), ..in_result((*error).into()) })?;
    let module = spiracle_translate::export(&ir, linked.module, Default::default())
        .map_err(Errors::from)
        .and_then(|module| finish(module.into(), &options.compile))
        .map_err(in_result)?;
    let renamed = linked.renamed_entry_points.into_iter();
    let renamed_entry_points =
        renamed.map(|one| RenamedEntryPoint { input: one.module, old: one.old, new: one.new }).collect();
    Ok(Linked { module, renamed_entry_points })
}
