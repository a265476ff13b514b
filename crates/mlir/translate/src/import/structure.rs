//! Which selections and loops of a function can be regions, and which blocks each one holds.
//!
//! A construct holds the blocks that its header dominates, up to its merge block. It can be a region
//! if no branch leaves it except to that merge block.

use spiracle_model::{Block, Cfg, ConstructKind, Constructs};
use spiracle_support::Graph;

/// Deeper constructs stay flat, which bounds both indentation and recursion.
pub(super) const DEEPEST: u32 = 48;

/// A block, by its place in its function.
pub(super) type BlockIndex = u32;

/// A construct is known by its header. `None` is the function's own body.
pub(super) type Scope = Option<BlockIndex>;

#[derive(Clone, Copy, Default)]
pub(super) struct Placement {
    /// The region that holds the block. For a header, the one around its construct.
    pub scope: Scope,
    /// Whether the block is the header of a region.
    pub opens: bool,
    /// The region that it is the merge block of.
    pub closes: Scope,
}

/// A placement for each block.
pub(super) fn place(cfg: &Cfg) -> Vec<Placement> {
    let constructs = Constructs::new(cfg);
    let branches = &cfg.branches;
    let order = &constructs.order;
    let mut nest = Nest::new(&cfg.blocks, &constructs);
    nest.refuse_escapes(branches, order);
    nest.refuse_unfit_loops(branches, order);
    nest.flatten_refused(order)
}

/// Placements, as if every construct could be a region.
struct Nest<'a> {
    flat: &'a [Block],
    blocks: Vec<Placement>,
    /// By header, how many constructs are around its blocks.
    depths: Vec<u32>,
    /// By header, whether its construct can be a region.
    fits: Vec<bool>,
    /// The blocks that nothing leads to.
    strays: Vec<BlockIndex>,
}

impl<'a> Nest<'a> {
    fn new(flat: &'a [Block], constructs: &Constructs) -> Self {
        let count = flat.len();
        let tree = &constructs.dominators;
        let strays = (0..count as u32).filter(|&block| !tree.is_reachable(block)).collect();
        let mut nest = Self {
            flat,
            blocks: vec![Placement::default(); count],
            depths: vec![0; count],
            fits: vec![false; count],
            strays,
        };
        for &block in &constructs.order {
            let at = block as usize;
            // The cases of a switch and the continue construct of a loop are in their header's region.
            let outer = constructs.outer(block);
            nest.blocks[at] = Placement {
                scope: (outer.kind != ConstructKind::Function).then_some(outer.header),
                opens: flat[at].merge.is_some_and(|merge| tree.immediate_dominator(merge) == Some(block)),
                closes: tree
                    .immediate_dominator(block)
                    .filter(|&above| flat[above as usize].merge == Some(block)),
            };
            nest.depths[at] = nest.depth(nest.blocks[at].scope) + 1;
            nest.fits[at] = nest.blocks[at].opens && nest.depths[at] <= DEEPEST;
        }
        for index in 0..nest.strays.len() {
            let stray = nest.strays[index];
            nest.blocks[stray as usize].scope = nest.inside(stray - 1);
        }
        nest
    }

    /// The scope of the block's branch.
    fn inside(&self, block: BlockIndex) -> Scope {
        let placement = self.blocks[block as usize];
        if placement.opens { Some(block) } else { placement.scope }
    }

    fn depth(&self, scope: Scope) -> u32 {
        scope.map_or(0, |header| self.depths[header as usize])
    }

    /// MLIR's loop has no say in its continue target: that is the block with the back edge.
    fn refuse_unfit_loops(&mut self, branches: &Graph, order: &[BlockIndex]) {
        let predecessors = branches.reversed();
        for &header in order.iter().rev() {
            let Some(continuing) = self.flat[header as usize].continue_target else {
                continue;
            };
            let Placement { scope, closes, .. } = self.blocks[continuing as usize];
            let is_latch = |block| {
                self.flat[block as usize].merge.is_none() && branches.successors(block).contains(&header)
            };
            // The target may move down to the back edge only if no `continue` relies on where it is.
            let is_movable = matches!(*predecessors.successors(continuing), [only]
                if self.inside(only) == Some(header) && (only == header || branches.successors(only).len() == 1));
            let step =
                |&block: &BlockIndex| match (self.flat[block as usize].merge, branches.successors(block)) {
                    (Some(merge), _) => self.fits[block as usize].then_some(merge),
                    (None, &[next]) => (next > block).then_some(next),
                    _ => None,
                };
            let can_move = || is_movable && std::iter::successors(Some(continuing), step).any(is_latch);
            self.fits[header as usize] &=
                scope == Some(header) && closes.is_none() && (is_latch(continuing) || can_move());
        }
    }

    /// A branch that leaves a construct other than to its merge block rules out a region, and so for
    /// each construct that it crosses.
    fn refuse_escapes(&mut self, branches: &Graph, order: &[BlockIndex]) {
        // By header, the least depth that a branch from inside reaches.
        let mut reach = self.depths.clone();
        for (from, to) in branches.edges() {
            let Some(source) = self.inside(from) else { continue };
            let Placement { scope, opens, closes } = self.blocks[to as usize];
            // A back edge leads inside the loop, and so is no deeper than its source.
            let enters_loop = opens && self.flat[to as usize].continue_target.is_some();
            let is_back_edge = enters_loop && from >= to;
            let target = if is_back_edge { Some(to) } else { closes.or(scope) };
            reach[source as usize] = reach[source as usize].min(self.depth(target));
        }
        for &header in order.iter().rev().filter(|&&block| self.blocks[block as usize].opens) {
            let at = header as usize;
            self.fits[at] &= reach[at] >= self.depths[at];
            if let Some(outer) = self.blocks[at].scope {
                reach[outer as usize] = reach[outer as usize].min(reach[at]);
            }
        }
    }

    /// Moves the blocks of each construct that is no region to the nearest region around it.
    fn flatten_refused(mut self, order: &[BlockIndex]) -> Vec<Placement> {
        for &block in order.iter().chain(&self.strays) {
            let Placement { scope, closes, .. } = self.blocks[block as usize];
            let fits = |&header: &BlockIndex| self.fits[header as usize];
            let scope =
                scope.and_then(
                    |header| if fits(&header) { Some(header) } else { self.blocks[header as usize].scope },
                );
            self.blocks[block as usize] =
                Placement { scope, opens: fits(&block), closes: closes.filter(fits) };
        }
        self.blocks
    }
}
