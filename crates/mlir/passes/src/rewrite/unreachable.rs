//! Removes the blocks that never run, except those that structured control flow needs.

use spiracle_support::Graph;

use super::structural_blocks;
use crate::prelude::*;

/// Returns whether anything was removed.
pub(super) fn remove(ir: &mut Ir, scope: Op) -> bool {
    let mut has_changed = false;
    for region in scope::regions(ir, scope) {
        if let Some(kept) = blocks_to_keep(ir, region) {
            ir.set_blocks(region, &kept);
            has_changed = true;
        }
    }
    has_changed
}

/// `None` if that is all of them.
fn blocks_to_keep(ir: &Ir, region: Region) -> Option<Vec<Block>> {
    let blocks = ir.blocks(region);
    if blocks.len() < 2 {
        return None;
    }
    let flow = ir.control_flow(region);
    let reached_in = |graph: &Graph| {
        let mut is_reached = vec![false; blocks.len()];
        graph.depth_first(0, |at, _| is_reached[at as usize] = true, |_| {});
        is_reached
    };
    let runs = reached_in(&flow);
    if !runs.contains(&false) {
        return None;
    }
    let structural = structural_blocks(ir, region);
    let to_structure = structural.iter().map(|&block| (0, ir.position(block)));
    let is_kept = reached_in(&Graph::new(blocks.len(), flow.edges().chain(to_structure)));

    // A block that stays though it never runs may depend on one that would go.
    let is_doomed =
        |block: Block| ir.parent_region(block) == Some(region) && !is_kept[ir.position(block) as usize];
    let is_stranded = |block: Block| {
        let mut operands =
            ir.ops(block).flat_map(|op| scope::deep_ops(ir, op)).flat_map(|op| ir.operands(op));
        !ir.arguments(block).is_empty()
            || operands.any(|&value| ir.defining_block(value).is_some_and(is_doomed))
    };
    let kept: Vec<Block> = blocks.iter().copied().filter(|&block| !is_doomed(block)).collect();
    let is_safe = kept.iter().all(|&block| runs[ir.position(block) as usize] || !is_stranded(block));
    (is_safe && kept.len() < blocks.len()).then_some(kept)
}
