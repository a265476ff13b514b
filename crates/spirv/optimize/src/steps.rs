//! What can be asked of the optimizer, one step at a time.

use spiracle_ssa::Module;
use spiracle_support::{Diagnostic, HashSet};

use crate::loops::Unrolling;
use crate::{Body, Goal, Kept, Rewrite, Target, calls, dead, for_each_body, pipeline, variables};

/// One thing to do to a module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Optimize(Goal),
    Pass(Pass),
    Rewrite(Rewrite),
}

/// A pass that keeps what a module means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    Inline,
    WrapKills,
    MergeReturns,
    LocalizePrivates,
    PromoteVariables,
    PropagateCopies,
    Simplify,
    PropagateConstants,
    CleanFlow,
    RemoveDeadCode,
    RemoveDeadFunctions,
    RemoveDeadGlobals,
    Unroll,
    Hoist,
    MergeEqual,
    /// Only what reading and writing a module do.
    Renumber,
}

impl Step {
    pub fn run(&self, module: &mut Module, kept: Kept) -> Result<(), Diagnostic> {
        match self {
            Self::Optimize(goal) => pipeline::optimize(module, *goal, kept)?,
            Self::Rewrite(rewrite) => rewrite.run(module)?,
            Self::Pass(pass) => pass.run(module, kept),
        }
        if !module.is_opaque() {
            let target = &Target::of(module);
            module.map_functions(|globals, function| {
                if let Some(mut body) = Body::new(target, globals, function) {
                    body.hide_forbidden_constants();
                }
            });
        }
        Ok(())
    }
}

impl Pass {
    pub fn run(self, module: &mut Module, kept: Kept) {
        if module.is_opaque() {
            return;
        }
        let target = &Target::of(module);
        let mut on_bodies = |pass: fn(&mut Body<'_>) -> bool| drop(for_each_body(module, target, pass));
        match self {
            Self::MergeReturns => on_bodies(|body| body.merge_returns() && body.promote_variables()),
            Self::PromoteVariables => on_bodies(|body| body.promote_variables()),
            Self::Simplify => on_bodies(|body| body.simplify_instructions() | body.remove_dead_code()),
            Self::PropagateConstants => {
                on_bodies(|body| body.propagate_constants() | body.simplify_instructions())
            }
            Self::PropagateCopies => on_bodies(|body| body.propagate_copies() && body.remove_dead_code()),
            Self::CleanFlow => on_bodies(|body| body.clean_flow()),
            Self::Hoist => on_bodies(|body| body.hoist_invariants()),
            Self::Unroll => on_bodies(|body| {
                body.unroll_loops(&mut Unrolling::new(body.size(), Goal::Legality)) && body.clean_flow()
            }),
            Self::RemoveDeadCode => {
                on_bodies(|body| body.remove_dead_code());
                dead::remove_dead_globals(module, target, kept);
            }
            Self::Inline => _ = pipeline::inline(module, target, pipeline::may_inline),
            Self::WrapKills => calls::wrap_kills(module, target),
            Self::LocalizePrivates => _ = variables::localize_privates(module, target),
            Self::RemoveDeadFunctions => _ = dead::remove_dead_functions(module, target),
            Self::RemoveDeadGlobals => dead::remove_dead_globals(module, target, kept),
            Self::MergeEqual => merge_equal(module),
            Self::Renumber => {}
        }
    }
}

fn merge_equal(module: &mut Module) {
    module.merge_equal(|_, _| false);
    let mut capabilities = HashSet::default();
    module.capabilities.retain(|&capability| capabilities.insert(capability));
    let mut extensions = HashSet::default();
    module.extensions.retain(|extension| extensions.insert(extension.clone()));
}
