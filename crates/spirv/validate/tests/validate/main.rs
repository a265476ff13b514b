//! The validator on modules written as assembly text.

mod robustness;
mod rules;

use spiracle_asm::{Assembled, AssemblyOptions};
use spiracle_validate::Options;

fn assemble(text: &str, options: &Options) -> Assembled {
    let version = Some(options.target_env.max_version());
    spiracle_asm::assemble_module(text.as_bytes(), AssemblyOptions { version, preserve_numeric_ids: false })
        .unwrap_or_else(|error| panic!("{error}"))
}

/// Each error with its VUID, in the names of the text.
fn errors(text: &str, options: &Options) -> Vec<String> {
    let Assembled { module, names } = assemble(text, options);
    let errors = spiracle_validate::validate_named(spiracle_model::Model::new(&module), options, &|id| {
        Some(names.get(&module, id))
    });
    errors.iter().map(ToString::to_string).collect()
}
