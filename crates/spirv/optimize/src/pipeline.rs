//! The order of the passes.

use spiracle_grammar::{Capability, FunctionControl};
use spiracle_ssa::{Function, Global, Globals, Module};
use spiracle_support::{Diagnostic, HashSet, limits};

use crate::calls::{self, Candidate, Inlined, PastLimit, control_of};
use crate::dead::{self, Kept};
use crate::loops::Unrolling;
use crate::values::is_fixed;
use crate::variables::{localize_privates, simplify_hidden_variables};
use crate::{Body, Target, legalize, rewrite};

/// Rounds end when one changes nothing. This bounds them for code that gives way one step at a time.
const MOST_ROUNDS: usize = 128;

/// A function of up to this many instructions is no longer than a call of it and its own frame.
const TINY_FUNCTION: usize = 8;

/// What a module is optimized for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Calls are inlined, and the loops that ask for it are unrolled.
    Speed,
    /// Only what makes the code shorter is done.
    Size,
    /// As for speed, and resources must come out of variables, phis and calls.
    Legality,
}

impl Body<'_> {
    fn simplify_once(&mut self) -> bool {
        let mut has_changed = self.promote_variables();
        has_changed |= self.simplify_instructions();
        has_changed |= self.remove_dead_code();
        has_changed |= self.clean_flow();
        self.compact();
        has_changed
    }

    fn may_optimize(&self) -> bool {
        !control_of(self.globals, self.function).contains(FunctionControl::OptNoneEXT)
    }

    /// Says whether a loop was left for the limit on growth.
    fn optimize(&mut self, goal: Goal) -> bool {
        let mut unrolling = Unrolling::new(self.size(), goal);
        for _ in 0..MOST_ROUNDS {
            let mut has_changed = self.simplify_once();
            has_changed |= self.hoist_invariants();
            has_changed |= self.unroll_loops(&mut unrolling);
            // These seldom find anything, so they wait until the code has settled.
            has_changed = has_changed
                || goal == Goal::Legality && self.free_resources()
                || self.propagate_constants()
                || self.propagate_copies()
                || goal == Goal::Legality && unrolling.start_freeing_resources();
            if !has_changed {
                break;
            }
        }
        unrolling.is_past_limit
    }

    /// Sheds the garbage of earlier passes, if that is most of the function.
    fn compact(&mut self) {
        let listed: usize = self.function.order.iter().map(|&block| self.insts(block).len()).sum();
        if self.function.inst_count() > 2 * listed {
            self.layout();
            self.function.compact();
            self.forget_layout();
        }
    }
}

/// Runs a pass on every function that has a body.
pub fn for_each_body<R: Send>(
    module: &mut Module,
    target: &Target,
    pass: impl Fn(&mut Body<'_>) -> R + Sync,
) -> Vec<R> {
    let run = |globals: &mut Globals, function: &mut Function| {
        let mut body = Body::new(target, globals, function)?;
        let result = pass(&mut body);
        body.layout();
        body.localize_sampled_images();
        Some(result)
    };
    module.map_functions(run).into_iter().flatten().collect()
}

/// Inlines every call of the functions that `is_wanted` accepts, but for recursion. They stay in the module, with
/// one return each. Variables are left to be promoted.
pub fn inline(
    module: &mut Module,
    target: &Target,
    is_wanted: impl Fn(&Globals, &Function) -> bool + Sync,
) -> Result<(), PastLimit> {
    let outcome = calls::inline(module, target, |callee| is_wanted(callee.globals, callee.function), |_| {});
    for_each_body(module, target, |_| {});
    outcome.past_limit.map_or(Ok(()), Err)
}

/// Whether a function does not ask to stay one.
pub(crate) fn may_inline(globals: &Globals, function: &Function) -> bool {
    !control_of(globals, function).intersects(FunctionControl::DontInline | FunctionControl::OptNoneEXT)
}

fn is_worth_inlining(callee: &Candidate<'_>, target: &Target, goal: Goal) -> bool {
    let control = control_of(callee.globals, callee.function);
    if goal == Goal::Legality && legalize::passes_resources(target, callee.globals, callee.function) {
        return true;
    }
    let is_shorter = callee.calls == 1 && !callee.is_exported()
        || callee.size <= TINY_FUNCTION + callee.function.parameters.len();
    // The compiler behind OpenCL weighs calls for itself.
    let is_asked =
        goal != Goal::Size && !target.has(Capability::Kernel) || control.contains(FunctionControl::Inline);
    may_inline(callee.globals, callee.function) && (is_shorter || is_asked)
}

fn has_callees(module: &Module) -> bool {
    let entry_points: HashSet<Global> = module.entry_points.iter().map(|entry| entry.function).collect();
    module.functions.iter().any(|function| !entry_points.contains(&function.head))
}

/// The module must have no dead function, whose calls would count. Those that inlining leaves dead are removed.
fn inline_for(goal: Goal, module: &mut Module, target: &Target, prepare: fn(&mut Body<'_>)) -> Inlined {
    if !has_callees(module) {
        return Inlined::default();
    }
    if goal != Goal::Size {
        calls::wrap_kills(module, target);
    }
    let outcome = calls::inline(module, target, |callee| is_worth_inlining(callee, target, goal), prepare);
    if outcome.has_changed {
        dead::remove_dead_functions(module, target);
    }
    outcome
}

/// The passes tell constants apart by their handles.
fn has_equal_constants(module: &Module) -> bool {
    let globals = &module.globals;
    let mut constants = module.declarations.iter().filter(|&&global| is_fixed(globals.get(global).op));
    constants.any(|&constant| globals.find(globals.get(constant)) != Some(constant))
}

/// Runs all passes. It fails only if the goal is legality, and a resource cannot be made legal.
pub fn optimize(module: &mut Module, goal: Goal, kept: Kept) -> Result<(), Diagnostic> {
    if module.is_opaque() {
        return Ok(());
    }
    if rewrite::fold_undecorated(module) || has_equal_constants(module) {
        module.merge_equal(|_, _| false);
    }
    let mut target = Target::of(module);
    target.allows_any_phi = goal == Goal::Legality;
    let target = &target;

    if has_callees(module) {
        dead::remove_dead_functions(module, target);
    }
    let mut inlined = inline_for(goal, module, target, |body| {
        if body.may_optimize() {
            body.simplify_once();
        }
    });
    localize_privates(module, target);
    let mut has_loop_past_limit = false;
    for _ in 0..MOST_ROUNDS {
        has_loop_past_limit =
            for_each_body(module, target, |body| body.may_optimize() && body.optimize(goal)).contains(&true);
        dead::remove_dead_globals(module, target, kept);
        // Once some calls are found dead, the rest may be worth inlining.
        let mut has_changed = false;
        if inlined.past_limit.is_none() {
            inlined = inline_for(goal, module, target, |_| {});
            has_changed = inlined.has_changed;
        }
        has_changed |= simplify_hidden_variables(module, target);
        if !has_changed {
            break;
        }
    }
    if goal != Goal::Legality {
        return Ok(());
    }
    let cause = match inlined.past_limit {
        Some(PastLimit { limit, .. }) => {
            Some(format!("inlining would pass the limit of {limit} instructions"))
        }
        None if has_loop_past_limit => {
            Some(format!("unrolling would pass the limit of {} instructions", limits::UNROLLED_INSTRUCTIONS))
        }
        None => None,
    };
    legalize::check(module, target, cause.as_deref())
}
