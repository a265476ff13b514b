//! `llvm.global_ctors`, `llvm.global_dtors`, and the other lists that speak to LLVM's own tools.

use spiracle_grammar::{ExecutionMode, Version};
use spiracle_llvm::{Definition, Global};
use spiracle_support::{Diagnostic, Place};

use super::aliases::underlying_global;
use super::is_defined_kernel;
use crate::Program;

pub(super) const NEVER_RUNS: &str = "SPIR-V runs no constructor or destructor that is not a kernel";

#[derive(Default)]
pub(super) struct Constructors {
    /// The constructors and destructors that the host runs.
    pub kernels: Vec<Global>,
    /// The constructors that nothing runs, which is fine only if no kernel sees what they set up.
    pub others: Vec<Global>,
}

/// Removes the lists. `is_closed` says that only what the kernels reach matters.
pub(super) fn take(program: &mut Program, is_closed: bool) -> Result<Constructors, Diagnostic> {
    let mut constructors = Constructors::default();
    let module = &mut program.module;
    for list in module.globals.keys() {
        let data = &module.globals[list];
        let Some(variable) = data.variable().filter(|_| data.name.starts_with("llvm.")) else { continue };
        let mode = match &*data.name {
            "llvm.global_ctors" => Some(ExecutionMode::Initializer),
            "llvm.global_dtors" => Some(ExecutionMode::Finalizer),
            _ => None,
        };
        let entries = variable.initializer.map_or(&[][..], |entries| module.constants.parts(entries));
        let function = |&entry| underlying_global(module, *module.constants.parts(entry).get(1)?);
        for (function, mode) in entries.iter().filter_map(|entry| function(entry).zip(mode)) {
            if is_defined_kernel(&module.globals[function]) {
                constructors.kernels.push(function);
                // Before that version, a host finds them by their names.
                if program.target.max_version >= Version::V1_1 {
                    program.findings.implicit_runs.entry(function).or_default().push(mode);
                }
            } else if !is_closed {
                let error = module.error(list, data.origin, NEVER_RUNS);
                return Err(error.with_note(Place::Whole, "`--kernel NAME` drops one that no kernel needs"));
            } else if mode == ExecutionMode::Initializer {
                constructors.others.push(function);
            }
        }
        module.globals[list].definition = Definition::Absent;
    }
    Ok(constructors)
}
