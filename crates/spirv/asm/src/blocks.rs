//! The order and the depth in which a function's blocks are best read.

use spiracle_grammar::Op;
use spiracle_model::Cfg;
use spiracle_support::{Graph, limits};

/// Why one block leads to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edge {
    Merge,
    Continue,
    /// To one of several targets, or into a loop's body.
    Inward,
    Onward,
}

/// The edges that leave a block, in the order in which their targets are best read.
pub(crate) fn edges(cfg: &Cfg, from: u32) -> impl DoubleEndedIterator<Item = (Edge, u32)> + Clone {
    let block = cfg.blocks[from as usize];
    let is_onward = block.exit == Op::Branch && block.continue_target.is_none();
    let branch = if is_onward { Edge::Onward } else { Edge::Inward };
    let branches = cfg.branches.successors(from).iter().map(move |&to| (branch, to));
    branches
        .chain(block.continue_target.map(|to| (Edge::Continue, to)))
        .chain(block.merge.map(|to| (Edge::Merge, to)))
}

/// Each block's index and depth, in the order of structured control flow. Blocks that cannot be
/// reached come last.
pub(crate) fn structured_order(cfg: &Cfg) -> Vec<(usize, usize)> {
    let count = cfg.blocks.len();
    // The walk finishes the last target first, so that it ends up last.
    let reversed = (0..count as u32).flat_map(|from| edges(cfg, from).rev().map(move |(_, to)| (from, to)));

    let mut depths = vec![None; count];
    let mut order = Vec::new();
    let enter = |block: u32, _| {
        let depth = *depths[block as usize].get_or_insert(0);
        for (edge, target) in edges(cfg, block).rev() {
            let step = match edge {
                Edge::Merge | Edge::Onward => 0,
                Edge::Continue => 1,
                Edge::Inward => 2,
            };
            depths[target as usize].get_or_insert((depth + step).min(2 * limits::NESTING));
        }
    };
    Graph::new(count, reversed).depth_first(0, enter, |block| order.push(block as usize));
    order.reverse();
    order.extend((0..count).filter(|&block| depths[block].is_none()));
    order.into_iter().map(|block| (block, depths[block].unwrap_or(0))).collect()
}
