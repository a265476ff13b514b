//! Rewrites LLVM IR, with exactly the same meaning, until SPIR-V has all its types and operations.
//!
//! Each step may produce what a later one removes, so none needs to know of another's concern:
//! `llvm.fshl.v5i24` becomes shifts of `<5 x i24>`, then of `i24`, then of `i32`. A step rebuilds only
//! the functions that need it, and ordinary ones need none.

mod builder;
mod constant_expressions;
mod constant_tables;
mod expand;
mod handles;
mod integers;
mod memory;
mod pointer_widths;
mod relative_tables;
mod rewrite;
mod storage;
mod sweep;
mod vectors;
mod whole;

use spiracle_llvm::{Body, Global, Module};
use spiracle_support::Diagnostic;

use crate::{Program, Result};

pub(crate) fn program(program: &mut Program) -> Result<(), Diagnostic> {
    whole::program(program)?;
    refuse_obstacles(&program.module)?;
    pointer_widths::check(program)?;
    handles::recover(program);
    let relative_tables = relative_tables::RelativeTables::convert(program);
    storage::globals(program)?;
    let mut steps = Steps { relative_tables, ..Steps::default() };
    for global in program.module.globals.keys() {
        let Some(function) = program.module.globals[global].function_mut() else { continue };
        if let Some(mut body) = function.body.take() {
            let outcome = steps.run(program, &mut body);
            outcome.map_err(|(origin, why)| program.module.error(global, origin, &why))?;
            set_body(program, global, body);
        }
        steps.signature(program, global);
    }
    constant_tables::copy_where_cast(&mut program.module);
    Ok(())
}

/// Refuses the globals that no device has, now that those which nothing needs are gone.
fn refuse_obstacles(module: &Module) -> Result<(), Diagnostic> {
    for (global, data) in module.globals.iter().filter(|(_, data)| data.variable().is_some()) {
        if let Some(obstacle) = data.obstacle {
            return Err(module.error(global, data.origin, &format!("{} is not supported", obstacle.name())));
        }
    }
    Ok(())
}

fn set_body(program: &mut Program, global: Global, body: Body) {
    if let Some(function) = program.module.globals[global].function_mut() {
        function.body = Some(body);
    }
}

#[derive(Default)]
struct Steps {
    relative_tables: relative_tables::RelativeTables,
    constant_expressions: constant_expressions::Expander,
    vectors: rewrite::Retyping<vectors::Vectors>,
    integers: rewrite::Retyping<integers::Integers>,
}

impl Steps {
    fn run(&mut self, program: &mut Program, body: &mut Body) -> rewrite::Outcome<()> {
        self.constant_expressions.start_function();
        let mut changed = rewrite::run(&mut self.relative_tables, program, body)?;
        changed |= rewrite::run(&mut self.constant_expressions, program, body)?;
        // An expansion may be written in terms of simpler things that need one too.
        while rewrite::run(&mut expand::Expand, program, body)? {
            changed = true;
        }
        changed |= rewrite::run(&mut memory::Memory, program, body)?;
        changed |= rewrite::run(&mut self.vectors, program, body)?;
        changed |= rewrite::run(&mut self.integers, program, body)?;
        if changed {
            rewrite::run(&mut sweep::Sweep::new(body), program, body)?;
        }
        Ok(())
    }

    fn signature(&mut self, program: &mut Program, global: Global) {
        let Some(mut signature) = program.module.globals[global].function().map(|it| it.signature.clone())
        else {
            return;
        };
        for ty in signature.parameters.iter_mut().chain([&mut signature.result]) {
            *ty = self.vectors.carrier(program, *ty);
            *ty = self.integers.carrier(program, *ty);
        }
        if let Some(function) = program.module.globals[global].function_mut() {
            function.signature = signature;
        }
    }
}
