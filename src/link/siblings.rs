//! The several `spirv.module`s of one text.

use spiracle_binary::Module;

use super::inputs::to_ssa;
use crate::compile::Lowered;
use crate::{CompileOptions, Diagnostic, ErrorKind, Errors, Input, Place};

/// Joins the modules of one text, if it has several.
pub(crate) fn link(
    mut modules: Vec<Module>,
    input: &Input<'_>,
    options: &CompileOptions,
) -> Result<Lowered, Errors> {
    if modules.len() == 1 {
        return Ok(modules.remove(0).into());
    }
    let mut parts = Vec::new();
    let mut places = Vec::new();
    for module in modules {
        let place =
            module.instructions().map(|one| module.place(one.index())).find(|place| *place != Place::Whole);
        let place = place.unwrap_or_default();
        let name = input
            .position(&place)
            .map_or("another 'spirv.module'".to_owned(), |at| format!("the 'spirv.module' at {at}"));
        parts.push(spiracle_link::Input { name, module: to_ssa(module, options)? });
        places.push(place);
    }
    let linking = spiracle_link::Options { keeps_link_once: true, ..Default::default() };
    let (linked, renamed) = spiracle_link::link(parts.remove(0), parts, linking).map_err(|mut error| {
        if error.diagnostic.place == Place::Whole {
            error.diagnostic.place = places[error.input].clone();
        }
        *error.diagnostic
    })?;
    let warning = |spiracle_link::Renamed { input, old, new }| {
        let message = format!("the entry point '{old}' is now named '{new}'");
        Diagnostic::warning(places[input].clone(), message).of_kind(ErrorKind::Link)
    };
    Ok(Lowered {
        warnings: input.located(renamed.into_iter().map(warning).collect()),
        ..linked.write()?.into()
    })
}
