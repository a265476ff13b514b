//! The SPIR-V validator.
//!
//! Validation has four steps:
//!
//! 1. The [`Model`] indexes the module once: ids, types, decorations, functions and entry points.
//! 2. The declarations are checked in order, for their `structure` and by the rules of their
//!    opcodes in `instructions`.
//! 3. Each function is checked likewise, on its own and in parallel.
//! 4. The rules in `whole` relate distant parts of the module to each other.
//!
//! Every step goes on after an error, unless the module's outline or declarations cannot be read.

#[macro_use]
mod fault;
mod context;
mod echoes;
mod inst;
mod instructions;
mod options;
mod report;
mod structure;
mod whole;

use spiracle_binary::{Id, Module};
use spiracle_model::Model;
use spiracle_support::{Diagnostic, parallel};

use context::Context;
use fault::Faults;
use inst::Inst;
pub use options::{DescriptorLayout, Limits, Options};
use structure::Checker;

/// Every independent error of `module`, in the order of its instructions. A valid module has none.
pub fn validate(module: &Module, options: &Options) -> Vec<Diagnostic> {
    validate_named(Model::new(module), options, &|_| None)
}

/// [`validate`] for a module whose ids have names in the user's text.
pub fn validate_named(
    model: Model<'_>,
    options: &Options,
    name_of: &dyn Fn(Id) -> Option<String>,
) -> Vec<Diagnostic> {
    let cx = Context::new(model, options);
    let faults = find_faults(&cx);
    report::diagnostics(&cx, faults, name_of)
}

fn find_faults(cx: &Context<'_>) -> Faults {
    let mut faults = Faults::default();
    if !structure::check_declarations(cx, &mut faults) {
        return faults;
    }
    let size = cx.module.instruction_count() as usize;
    let (declared, bodies) = parallel::join(
        size,
        || {
            let mut faults = structure::check_declared_opcodes(cx);
            whole::check_declarations(cx, &mut faults);
            faults
        },
        || parallel::map(&cx.functions, size, || Checker::new(cx), Checker::function),
    );
    faults.append(declared);
    let mut uses = Vec::with_capacity(bodies.len());
    for (found, used) in bodies {
        faults.append(found);
        uses.push(used);
    }
    whole::check_uses(cx, &uses, &mut faults);
    faults
}
