//! Several modules in, one out.

mod inputs;
#[cfg(feature = "mlir")]
pub(crate) mod siblings;

use std::fmt;

use spiracle_grammar::Extension;
use spiracle_support::wording::escaped;

use self::inputs::{read_all, with_link_once};
use crate::compile::{Lowered, finish};
use crate::{CompileOptions, Compiled, Diagnostic, ErrorKind, Errors, Input, InputKind, Place};

/// How to [`link`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LinkOptions {
    /// How each input is read, and how the result is completed and validated.
    pub compile: CompileOptions,
    /// Whether to keep the exports of a result that has entry points.
    pub create_library: bool,
    /// Whether an import that no input defines is an error. Otherwise it stays an import.
    pub require_definitions: bool,
}

/// The result of [`link`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Linked {
    /// The one module. Each of its warnings starts with the name of its input.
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
    input_name: Option<String>,
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.input_name {
            Some(name) => write!(f, "in {}: {}", escaped(name), self.errors),
            None => self.errors.fmt(f),
        }
    }
}

impl std::error::Error for LinkError {}

/// Joins inputs of any kind that [`compile`](crate::compile()) takes into one complete, valid module.
///
/// Imports are bound to the exports of the same name. Types, resources, built-ins and specialization
/// constants that are declared alike become one. Errors call an input by its [name](Input::with_name).
///
/// ```
/// use spiracle::{Input, LinkOptions};
///
/// let program = r#"OpMemoryModel Logical GLSL450  OpEntryPoint Vertex %main "main"
///     OpDecorate %setup LinkageAttributes "setup" Import
///     %void = OpTypeVoid  %action = OpTypeFunction %void
///     %setup = OpFunction %void None %action  OpFunctionEnd
///     %main = OpFunction %void None %action  %entry = OpLabel
///     %call = OpFunctionCall %void %setup  OpReturn  OpFunctionEnd"#;
/// let library = r#"OpMemoryModel Logical GLSL450  OpName %body "body"
///     OpDecorate %body LinkageAttributes "setup" Export
///     %void = OpTypeVoid  %action = OpTypeFunction %void
///     %body = OpFunction %void None %action  %entry = OpLabel  OpReturn  OpFunctionEnd"#;
/// let linked = spiracle::link(&[Input::new(program), Input::new(library)], &LinkOptions::default())?;
/// assert!(linked.module.disassemble(&Default::default())?.to_string().contains("OpFunctionCall %void %body"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn link(inputs: &[Input<'_>], options: &LinkOptions) -> Result<Linked, LinkError> {
    let name =
        |index: usize| inputs[index].name().map_or_else(|| format!("input {}", index + 1), str::to_owned);
    let in_input = |index: usize, errors: Errors| LinkError {
        input: Some(index),
        errors: errors.located(&inputs[index]),
        input_name: Some(name(index)),
    };
    let wrong_use =
        |message| in_result(Diagnostic::error(Place::Whole, message).of_kind(ErrorKind::Options).into());
    if inputs.is_empty() {
        return Err(wrong_use("there is nothing to link"));
    } else if !options.compile.kernels.is_empty() {
        return Err(wrong_use("kernels are named when an input is compiled, not when it is linked"));
    }
    // The linker must see which definitions can be merged, even if the result may not say so.
    let (reading, allows_link_once) = with_link_once(&options.compile);
    let ready = read_all(inputs, &reading).map_err(|(index, errors)| in_input(index, errors))?;
    let mut modules = Vec::new();
    let mut warnings = Vec::new();
    for (index, part) in ready.into_iter().enumerate() {
        modules.push(spiracle_link::Input { name: name(index), module: part.module });
        let located = inputs[index].located(part.warnings);
        warnings.extend(located.iter().map(|warning| from_input(&name(index), warning)));
    }
    let is_link_once = |(input, part): (&Input<'_>, &spiracle_link::Input)| {
        !input.is_llvm()
            && part.module.extensions.iter().any(|name| name == Extension::SPV_KHR_linkonce_odr.name())
    };
    let keeps_link_once = allows_link_once || inputs.iter().zip(&modules).any(is_link_once);
    let linking = spiracle_link::Options {
        is_library: options.create_library,
        needs_definitions: options.require_definitions,
        keeps_link_once,
    };
    let (linked, renamed) =
        spiracle_link::link(modules.remove(0), modules, linking).map_err(|mut error| {
            // A place in bitcode is a number that only its front end can make sense of.
            if inputs[error.input].kind() == InputKind::LlvmBitcode {
                error.diagnostic.place = Place::Whole;
            }
            in_input(error.input, (*error.diagnostic).into())
        })?;
    let finished = linked
        .write()
        .map_err(Errors::from)
        .and_then(|module| finish(Lowered { warnings, ..module.into() }, &options.compile));
    let module = finished.map_err(|errors| {
        // An input that is invalid on its own is the likely cause, and its errors have places.
        let alone = CompileOptions { target_env: Default::default(), ..reading };
        let fault = |(index, input)| Some(in_input(index, crate::compile(input, &alone).err()?));
        inputs.iter().enumerate().find_map(fault).unwrap_or_else(|| in_result(errors))
    })?;
    let renamed =
        renamed.into_iter().map(|one| RenamedEntryPoint { input: one.input, old: one.old, new: one.new });
    Ok(Linked { module, renamed_entry_points: renamed.collect() })
}

/// The result has no text, so the words of a warning must say where it is.
fn from_input(name: &str, warning: &Diagnostic) -> Diagnostic {
    Diagnostic::warning(Place::Whole, format!("in {}: {warning}", escaped(name))).of_kind(warning.kind)
}

/// A place in the result is one in no input.
fn in_result(errors: Errors) -> LinkError {
    let placeless = |mut diagnostic: Diagnostic| {
        diagnostic.notes.iter_mut().for_each(|note| note.place = Place::Whole);
        diagnostic.place = Place::Whole;
        diagnostic
    };
    let errors: Vec<_> = errors.diagnostics().iter().cloned().map(placeless).collect();
    LinkError { input: None, errors: errors.into(), input_name: None }
}
