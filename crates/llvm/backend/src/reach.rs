//! Walks the references between globals.

use spiracle_llvm::{Global, Module};
use spiracle_support::Graph;

/// `roots` and all that `edges` lead to from them. But for cycles, each comes after those that it leads to.
pub(crate) fn postorder(
    module: &Module,
    edges: impl Iterator<Item = (Global, Global)> + Clone,
    roots: impl Iterator<Item = Global> + Clone,
) -> Vec<Global> {
    // One more node leads to all the roots.
    let start = module.globals.len() as u32;
    let edges = edges.map(|(from, to)| (from.as_u32(), to.as_u32()));
    let graph = Graph::new(start as usize + 1, edges.chain(roots.map(|root| (start, root.as_u32()))));
    graph.reverse_postorder(start)[1..].iter().rev().map(|&global| Global::from_u32(global)).collect()
}

/// `functions`, and all that call one of them at any depth. Each of `calls` is a caller and its callee.
pub(crate) fn with_callers(module: &Module, calls: &[(Global, Global)], functions: &[Global]) -> Vec<Global> {
    let to_callers = calls.iter().map(|&(caller, callee)| (callee, caller));
    let mut reached = postorder(module, to_callers, functions.iter().copied());
    reached.reverse();
    reached
}
