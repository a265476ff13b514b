//! Rewrites LLVM IR, with exactly the same meaning, until SPIR-V has all its types and operations.
//!
//! Each step may produce what a later one removes, so none needs to know of another's concern:
//! `llvm.fshl.v5i24` becomes shifts of `<5 x i24>`, then of `i24`, then of `i32`. A step rebuilds only
//! the functions that need it, and ordinary ones need none.

mod builder;
mod constant_expressions;
mod constant_tables;
mod expand;
mod flat_casts;
mod functions;
mod handles;
mod integers;
mod long_arrays;
mod memory;
mod pointer_widths;
mod relative_tables;
mod retyping;
mod rewrite;
mod storage;
mod sweep;
mod vectors;
mod whole;

use spiracle_llvm::Module;
use spiracle_support::Diagnostic;

use crate::target::space;
use crate::{Program, Result};

pub(crate) fn program(program: &mut Program) -> Result<(), Diagnostic> {
    whole::program(program)?;
    refuse_obstacles(&program.module)?;
    pointer_widths::check(program)?;
    handles::recover(program);
    // Each pointer of a shader is traced to its variable, so there a cast says nothing.
    if !program.target.is_shader && !program.findings.is_flat {
        program.findings.is_flat = flat_casts::occur_in(&program.module);
    }
    let relative_tables = relative_tables::RelativeTables::convert(program);
    storage::globals(program)?;
    functions::legalize(program, &relative_tables)?;
    constant_tables::copy_where_cast(&mut program.module);
    long_arrays::split(&mut program.module);
    Ok(())
}

/// Refuses the globals that no device has, now that those which nothing needs are gone.
fn refuse_obstacles(module: &Module) -> Result<(), Diagnostic> {
    for (global, data) in module.globals.iter().filter(|(_, data)| data.variable().is_some()) {
        // The inputs and outputs of a shader are each invocation's own anyway.
        if let Some(obstacle) = data.obstacle.filter(|_| !matches!(data.space, space::INPUT | space::OUTPUT))
        {
            return Err(module.error(global, data.origin, &format!("{} is not supported", obstacle.name())));
        }
    }
    Ok(())
}
