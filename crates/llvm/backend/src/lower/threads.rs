//! Lowers the functions of a large module on all threads.
//!
//! Each thread lowers a run of functions with a fork of the lowerer, and the builder joins what they wrote.
//! The words are the same for any number of threads, provided that lowering a function does not depend on
//! those before it. So whatever functions share is either declared before the first of them, or found by
//! its contents through [`Builder::declare_once`](spiracle_binary::Builder::declare_once). The tables of
//! the lowerer only remember what the builder would answer again.

use spiracle_binary::{Builder, Section, Stream};
use spiracle_llvm::{Body, Global, forks};
use spiracle_support::{Diagnostic, parallel};

use super::{Lowerer, function};

/// What a fork leaves, apart from tables that are of no more use.
struct Outcome {
    builder: Builder,
    imports: Vec<Global>,
    forbids_contraction: bool,
}

impl Lowerer {
    /// Defines the functions. An error is that of the first function that has one.
    pub(super) fn define_all(&mut self, bodies: Vec<(Global, Body)>) -> Result<(), Diagnostic> {
        let instructions = bodies.iter().map(|(_, body)| body.locals().len()).sum();
        let mut runs = forks::runs(bodies, forks::threads_for(instructions), |(_, body)| body.locals().len());
        if runs.len() < 2 {
            self.make_room(instructions);
            return runs.into_iter().flatten().try_for_each(|(global, body)| self.define(global, body));
        }
        let outcomes = parallel::map_mut(&mut runs, instructions, |at, run| {
            let mut fork = self.fork();
            // The others are appended to the first.
            fork.make_room(if at == 0 {
                instructions
            } else {
                run.iter().map(|(_, body)| body.locals().len()).sum()
            });
            run.drain(..).try_for_each(|(global, body)| fork.define(global, body))?;
            let imports = fork.imports();
            Ok(Outcome { builder: fork.builder, imports, forbids_contraction: fork.forbids_contraction })
        });
        let mut builders = Vec::new();
        for outcome in outcomes.into_iter().collect::<Result<Vec<_>, Diagnostic>>()? {
            for import in outcome.imports {
                self.function_id(import);
            }
            self.forbids_contraction |= outcome.forbids_contraction;
            builders.push(outcome.builder);
        }
        self.builder.join(builders);
        Ok(())
    }

    /// Saves moving the code as it grows. An instruction of LLVM's usually becomes one, or a few.
    fn make_room(&mut self, instructions: usize) {
        *self.builder.section(Section::Functions) = Stream::with_capacity(instructions + instructions / 2);
    }

    fn fork(&self) -> Self {
        Self {
            program: self.program.clone(),
            builder: self.builder.fork(),
            refusal: None,
            type_ids: self.type_ids.clone(),
            constants: self.constants.clone(),
            globals: self.globals.clone(),
            function_ids: self.function_ids.clone(),
            defined: self.defined.clone(),
            unrefined: self.unrefined.clone(),
            builtins: self.builtins.clone(),
            handles: self.handles.clone(),
            builtin_variables: self.builtin_variables.clone(),
            late_constants: self.late_constants.clone(),
            private: self.private.clone(),
            decorated: self.decorated.clone(),
            uncontracted: self.uncontracted.clone(),
            piling_up: self.piling_up.clone(),
            alias_scopes: self.alias_scopes.clone(),
            files: self.files.clone(),
            laid_out_types: self.laid_out_types.clone(),
            constant_buffer_members: self.constant_buffer_members.clone(),
            function: function::State::default(),
            ..*self
        }
    }
}
