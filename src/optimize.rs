//! Passes over dialect text.

use std::fmt;
use std::str::FromStr;

use crate::{Diagnostic, ErrorKind, Errors, Input, MlirModule, MlirOptions, Place};

/// Passes in order, for [`MlirModule::run`]. It parses from what `spiracle opt --pass-pipeline` takes.
#[derive(Default)]
pub struct Pipeline(pub(crate) spiracle_passes::Pipeline);

impl Pipeline {
    /// The name and a one-line summary of each pass.
    pub fn passes() -> impl Iterator<Item = (&'static str, &'static str)> {
        spiracle_passes::PASSES.iter().map(|pass| (pass.name, pass.summary))
    }

    /// Appends a pass. `options` is what a pipeline has between braces.
    pub fn add(&mut self, pass: &str, options: &str) -> Result<(), Errors> {
        self.0.add(pass, options).map_err(placeless)
    }
}

impl FromStr for Pipeline {
    type Err = Errors;

    fn from_str(text: &str) -> Result<Self, Errors> {
        spiracle_passes::Pipeline::parse(text).map(Self).map_err(placeless)
    }
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pipeline").finish_non_exhaustive()
    }
}

fn placeless(message: String) -> Errors {
    Diagnostic::error(Place::Whole, message).of_kind(ErrorKind::Options).into()
}

/// Runs a pipeline of passes on MLIR text, and returns the new text with the `loc(...)`s that it had.
///
/// `pipeline` is spelled as for `spiracle opt --pass-pipeline`, where the outer `builtin.module(...)` may
/// be left out. An empty one only verifies the text and brings its syntax up to date.
///
/// ```
/// let text = r#"spirv.module Logical GLSL450 {
///   spirv.func @answer() -> i32 "None" {
///     %six = spirv.Constant 6 : i32
///     %seven = spirv.Constant 7 : i32
///     %product = spirv.IMul %six, %seven : i32
///     spirv.ReturnValue %product : i32
///   }
/// }"#;
/// let folded = spiracle::optimize(&spiracle::Input::new(text), "canonicalize{max-iterations=4}, cse")?;
/// assert!(folded.contains("spirv.Constant 42 : i32") && !folded.contains("spirv.IMul"));
/// # Ok::<(), spiracle::Errors>(())
/// ```
pub fn optimize(input: &Input<'_>, pipeline: &str) -> Result<String, Errors> {
    let pipeline = pipeline.parse()?;
    let mut module = MlirModule::parse(input, MlirOptions::default())?;
    Ok(module.run(&pipeline)? + &module.to_string())
}
