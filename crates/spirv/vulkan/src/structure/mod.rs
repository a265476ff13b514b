//! Turns any control-flow graph into selections and loops, without copying code.
//!
//! Each block is written once, after all that branch to it. Where invocations that are bound for
//! different blocks meet, a variable holds the *goal* of each, and `if (goal == block)` lets the right
//! ones in. Where all are bound for one block, as in code that was structured, there is no variable.
//! Since a block stands once, the invocations that reach it in one turn of its loop are together there.
//!
//! | step | what it does |
//! |---|---|
//! | [`prepare`] | drops dead blocks and turns phis into variables, so that edges can move freely |
//! | [`marks`] | reads what the front end said about convergence, and its hints |
//! | [`reducible`] | gives each cycle a single entry |
//! | [`nest`] | decides which block goes inside which |
//! | [`emit`] | writes the constructs |
//! | [`Body::restore_dominance`] | carries the values whose definitions no longer dominate their uses |

mod edit;
mod emit;
mod goals;
mod marks;
mod nest;
mod prepare;
mod reducible;

use spiracle_optimize::{Body, Target};
use spiracle_ssa::{Function, Globals, Module};
use spiracle_support::Diagnostic;

use self::edit::Editor;
use crate::MARKS;
use crate::rewrite::Imports;

/// Past this many variables times blocks, the variables stay. Each could need a phi in each block.
const MOST_PROMOTED: usize = 1 << 21;

/// A phi for more predecessors than this might not fit in an instruction.
const MOST_BLOCKS_FOR_PHIS: usize = 30_000;

/// Structures every function anew. Of the merge instructions that there are, only the controls are kept.
///
/// # Errors
/// If convergence is asked for in a cycle with several entries, which has no turns to count.
pub fn structurize(module: &mut Module) -> Result<(), Diagnostic> {
    let imports = Imports::named(module, MARKS);
    module.declarations.retain(|&global| !imports.contains(global));
    let mut target = Target::of(module);
    target.is_structured = true;
    target.allow_narrow_numbers();
    let job = |globals: &mut Globals, function: &mut Function| {
        if function.order.is_empty() {
            return Ok(());
        }
        function.resolve_aliases();
        let mut editor = Editor::new(globals, function);
        prepare::prepare(&mut editor);
        let marks = marks::take(&mut editor, &imports);
        let flow = reducible::make_reducible(&mut editor, &marks)?;
        let nest = nest::Nest::new(&mut editor, &marks, flow);
        emit::emit(&mut editor, &nest, &marks);
        let flow = editor.flow();
        let body = Body::new(&target, editor.globals, editor.function);
        let rerouted = body.map_or(0, |mut body| body.restore_dominance(&flow));
        let variables = rerouted + editor.finish().len();
        let blocks = function.order.len();
        if blocks <= MOST_BLOCKS_FOR_PHIS
            && variables * blocks <= MOST_PROMOTED
            && let Some(mut body) = Body::new(&target, globals, function)
        {
            body.promote_variables();
        }
        Ok(())
    };
    module.map_functions(job).into_iter().collect()
}
