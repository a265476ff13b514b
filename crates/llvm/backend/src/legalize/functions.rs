//! Runs the steps that work on one function at a time, on all threads if the module is large.

use spiracle_llvm::forks::{self, Fork};
use spiracle_llvm::{Body, Global};
use spiracle_support::{Diagnostic, parallel};

use super::relative_tables::RelativeTables;
use super::retyping::Retyping;
use super::rewrite::{Outcome, Step, rebuilt};
use super::{constant_expressions, expand, integers, memory, sweep, vectors};
use crate::Program;

type Bodies = Vec<(Global, Body)>;

pub(super) fn legalize(program: &mut Program, relative_tables: &RelativeTables) -> Result<(), Diagnostic> {
    let instructions = program.module.instruction_count();
    let bodies = program.module.take_bodies();
    // An empty body keeps a function from looking like a builtin, and costs a fork nothing.
    for (global, _) in &bodies {
        program.module.globals[*global].set_body(Body::default());
    }
    let new_steps = || Steps { relative_tables: relative_tables.clone(), ..Steps::default() };
    let runs = forks::runs(bodies, forks::threads_for(instructions), |(_, body)| body.locals().len());
    let in_a_fork = |(): &mut (), run: &Bodies| {
        let mut fork = program.clone();
        fork.module.budget = program.module.budget.share(runs.len());
        let bodies = new_steps().changed_bodies(&mut fork, run).ok()?;
        Some(Fork { module: fork.module, bodies })
    };
    // A fork may only have run out of its share of the budget, so one thread finds any error.
    let forks: Option<Vec<Fork>> = match runs.len() {
        0 | 1 => None,
        _ => parallel::map(&runs, instructions, || (), in_a_fork).into_iter().collect(),
    };
    let mut steps = new_steps();
    let changed = match forks {
        Some(_) => Vec::new(),
        None => steps.changed_bodies(program, runs.iter().flatten())?,
    };
    for (global, body) in runs.into_iter().flatten().chain(changed) {
        program.module.globals[global].set_body(body);
    }
    forks::join(&mut program.module, forks.unwrap_or_default());
    program.module.globals.keys().for_each(|global| steps.signature(program, global));
    Ok(())
}

#[derive(Default)]
struct Steps {
    relative_tables: RelativeTables,
    constant_expressions: constant_expressions::Expander,
    vectors: Retyping<vectors::Vectors>,
    integers: Retyping<integers::Integers>,
}

/// A function on its way through the steps.
struct Progress<'a> {
    program: &'a mut Program,
    original: &'a Body,
    changed: Option<Body>,
}

impl Progress<'_> {
    /// Returns whether the step had anything to do.
    fn run(&mut self, step: &mut impl Step) -> Outcome<bool> {
        let body = self.changed.as_ref().unwrap_or(self.original);
        let Some(body) = rebuilt(step, self.program, body)? else { return Ok(false) };
        self.changed = Some(body);
        Ok(true)
    }
}

impl Steps {
    fn changed_bodies<'a>(
        &mut self,
        program: &mut Program,
        bodies: impl IntoIterator<Item = &'a (Global, Body)>,
    ) -> Result<Bodies, Diagnostic> {
        let mut changed = Vec::new();
        for (global, original) in bodies {
            let outcome = self.run(Progress { program, original, changed: None });
            let body = outcome.map_err(|(origin, why)| program.module.error(*global, origin, &why))?;
            changed.extend(body.map(|body| (*global, body)));
        }
        Ok(changed)
    }

    fn run(&mut self, mut function: Progress) -> Outcome<Option<Body>> {
        self.constant_expressions.start_function();
        function.run(&mut self.relative_tables)?;
        function.run(&mut self.constant_expressions)?;
        // An expansion may be written in terms of simpler things that need one too.
        while function.run(&mut expand::Expand)? {}
        function.run(&mut memory::Memory)?;
        function.run(&mut self.vectors)?;
        function.run(&mut self.integers)?;
        if let Some(body) = &function.changed {
            function.run(&mut sweep::Sweep::new(body))?;
        }
        Ok(function.changed)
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
