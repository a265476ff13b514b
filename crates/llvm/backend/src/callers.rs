//! Follows calls backward.

use spiracle_llvm::{Global, Module};
use spiracle_support::Graph;

/// `functions`, and all that call one of them at any depth. Each of `calls` is a caller and its callee.
pub(crate) fn with_callers(module: &Module, calls: &[(Global, Global)], functions: &[Global]) -> Vec<Global> {
    let root = module.globals.len() as u32;
    let to_callers = calls.iter().map(|(caller, callee)| (callee.as_u32(), caller.as_u32()));
    let edges = to_callers.chain(functions.iter().map(|function| (root, function.as_u32())));
    let reached = Graph::new(root as usize + 1, edges).reverse_postorder(root);
    reached[1..].iter().map(|&function| Global::from_u32(function)).collect()
}
