//! Passes over dialect text.

use spiracle_ir::print::{self, Locations};
use spiracle_passes::Pipeline;

use crate::{Diagnostic, Errors, Input, InputKind, Place};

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
    let pipeline = Pipeline::parse(pipeline).map_err(|message| Diagnostic::error(Place::Whole, message))?;
    input.expect(&[InputKind::Mlir])?;
    let (mut ir, text) = (spiracle_dialect::new_ir(), input.text());
    let root = spiracle_dialect::read(&mut ir, text, 0..text.len(), Default::default())?;
    let report = pipeline.run(&mut ir, root)?;
    let options = print::Options { locations: Locations::Explicit, ..Default::default() };
    Ok(report + &print::to_string(&ir, root, options))
}
