//! Decides which block goes inside which, in a reducible graph.
//!
//! This is the dominator tree, but for the blocks that leave a loop. Such a block either *follows* the
//! loop, or is *pulled* into it, as the `x` of `if (c) { x; break; }` is.

use cranelift_entity::SecondaryMap;
use spiracle_grammar::Op;
use spiracle_ssa::{Block, Effects, Flow};
use spiracle_support::LoopForest;

use super::Editor;
use super::edit::{block_of, node_of};
use super::marks::Marks;

/// The most blocks behind a loop's main exit that are pulled into it to save a goal.
const PULLED_BLOCKS: u32 = 16;

#[derive(Clone, Debug)]
pub(super) struct Loop {
    /// The one block that branches back. It is the continue target, and nobody's child.
    pub latch: Block,
    pub followers: Vec<Block>,
    /// The loop control and its parameters, or nothing.
    pub control: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    /// Its position in reverse postorder.
    pub rank: u32,
    /// The header of the innermost loop that it is written in and does not head.
    pub home: Option<Block>,
    /// The block that has it as a child. A follower has none.
    pub parent: Option<Block>,
    /// By rank.
    pub children: Vec<Block>,
    /// Whether several blocks branch forward to it.
    pub is_join: bool,
    pub heads: Option<Loop>,
    pub below: Subtree,
}

/// About a block and all that it dominates.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Subtree {
    pub size: u32,
    pub is_convergent: bool,
    /// The lowest rank of the immediate dominator of a block that it branches to.
    first_reached: u32,
    /// The lowest rank of a header that it branches back to.
    first_continued: u32,
}

pub(super) struct Nest {
    pub nodes: SecondaryMap<Block, Node>,
    pub flow: Flow,
    pub entry: Block,
    loops: LoopForest,
}

impl Nest {
    pub fn new(editor: &mut Editor<'_>, marks: &Marks, flow: Flow) -> Self {
        let blocks = editor.function.order.len();
        let latches = make_latches(editor, &flow);
        // Only a new latch changes the flow.
        let flow = if editor.function.order.len() == blocks { flow } else { editor.flow() };
        let order = flow.reverse_postorder();
        let mut ranks = SecondaryMap::new();
        order.iter().zip(0..).for_each(|(&block, rank)| ranks[block] = rank);
        let loops = flow.loops_with(&marks.back_edges(&flow, &ranks));
        let mut nest = Self { nodes: SecondaryMap::new(), flow, entry: order[0], loops };
        for &block in &order {
            let forward = nest.flow.predecessors(block).filter(|&from| ranks[from] < ranks[block]);
            nest.nodes[block] = Node { rank: ranks[block], is_join: forward.count() > 1, ..Node::default() };
        }
        for (header, latch) in latches {
            nest.nodes[header].heads = Some(Loop { latch, followers: Vec::new(), control: Vec::new() });
        }
        for (block, hints) in marks.hints.iter().filter(|(_, hints)| !hints.for_loop.is_empty()) {
            if let Some(found) = nest.natural_loop(block).and_then(|header| nest.nodes[header].heads.as_mut())
            {
                found.control.clone_from(&hints.for_loop);
            }
        }
        nest.measure(editor, &order);
        let pulled = nest.pulled_exits(&order);
        order[1..].iter().for_each(|&block| nest.place(block, pulled[block]));
        nest
    }

    /// The header of the innermost loop that `block` is written in.
    pub fn written_in(&self, block: Block) -> Option<Block> {
        if self.nodes[block].heads.is_some() { Some(block) } else { self.nodes[block].home }
    }

    /// Whether `block` is written in the loop of `header`, at any depth.
    pub fn is_inside(&self, block: Block, header: Block) -> bool {
        let mut around = std::iter::successors(self.written_in(block), |&inner| self.nodes[inner].home);
        around.any(|outer| outer == header)
    }

    fn natural_loop(&self, block: Block) -> Option<Block> {
        self.loops.innermost(node_of(block)).map(block_of)
    }

    fn is_in_natural_loop(&self, block: Block, header: Block) -> bool {
        self.loops.contains(node_of(header), node_of(block))
    }

    /// The header that `block` branches back to.
    fn continued_by(&self, block: Block) -> Option<Block> {
        self.flow
            .successors(block)
            .find(|&to| self.nodes[to].heads.as_ref().is_some_and(|it| it.latch == block))
    }

    fn measure(&mut self, editor: &Editor<'_>, order: &[Block]) {
        for &block in order {
            let function = &*editor.function;
            let mut effects = function.blocks[block]
                .insts
                .iter()
                .map(|&inst| Effects::of(function.get(inst), editor.globals));
            let reached = self.flow.successors(block).filter_map(|to| self.flow.immediate_dominator(to));
            self.nodes[block].below = Subtree {
                size: 1,
                is_convergent: effects.any(|effects| effects.is_convergent),
                first_reached: reached.map(|above| self.nodes[above].rank).min().unwrap_or(u32::MAX),
                first_continued: self.continued_by(block).map_or(u32::MAX, |header| self.nodes[header].rank),
            };
        }
        for &block in order.iter().rev() {
            let Some(above) = self.flow.immediate_dominator(block) else { continue };
            let part = self.nodes[block].below;
            let whole = &mut self.nodes[above].below;
            whole.size += part.size;
            whole.is_convergent |= part.is_convergent;
            whole.first_reached = whole.first_reached.min(part.first_reached);
            whole.first_continued = whole.first_continued.min(part.first_continued);
        }
    }

    /// The exits that go inside the loop that they leave: all that can, but for the one with the most behind it.
    fn pulled_exits(&self, order: &[Block]) -> SecondaryMap<Block, bool> {
        let mut exits: SecondaryMap<Block, Vec<Block>> = SecondaryMap::new();
        for &block in order {
            if let Some(header) =
                self.flow.immediate_dominator(block).and_then(|above| self.natural_loop(above))
                && !self.is_in_natural_loop(block, header)
            {
                exits[header].push(block);
            }
        }
        let holds_latch = |exit: Block| self.nodes[exit].below.first_continued < self.nodes[exit].rank;
        let goes_on = |exit: Block| self.nodes[exit].below.first_reached < self.nodes[exit].rank;
        let mut pulled = SecondaryMap::new();
        for exits in exits.values() {
            let main =
                exits.iter().copied().max_by_key(|&exit| (holds_latch(exit), self.nodes[exit].below.size));
            for &exit in exits {
                let node = &self.nodes[exit];
                let leaves_latch =
                    self.flow.immediate_dominator(exit).is_some_and(|from| self.continued_by(from).is_some());
                // An operation that depends on the others waits for them after the loop, unless a mark put it inside.
                let can = !(node.is_join || node.below.is_convergent || holds_latch(exit) || leaves_latch);
                let has_rival = || exits.iter().any(|&other| other != exit && goes_on(other));
                pulled[exit] = can && (Some(exit) != main || node.below.size <= PULLED_BLOCKS && has_rival());
            }
        }
        pulled
    }

    fn place(&mut self, block: Block, is_pulled: bool) {
        if let Some(header) = self.continued_by(block) {
            self.nodes[block].home = Some(header);
            return;
        }
        let Some(mut above) = self.flow.immediate_dominator(block) else { return };
        let mut home = self.written_in(above);
        let mut left = None;
        // What was pulled into a loop takes along all that it dominates.
        while let Some(header) = home
            && !is_pulled
            && self.is_in_natural_loop(above, header)
            && !self.is_in_natural_loop(block, header)
        {
            (above, left, home) = (header, Some(header), self.nodes[header].home);
        }
        self.nodes[block].home = home;
        match left.and_then(|header| self.nodes[header].heads.as_mut()) {
            Some(left) => left.followers.push(block),
            None => {
                self.nodes[block].parent = Some(above);
                self.nodes[above].children.push(block);
            }
        }
    }
}

/// Gives each loop one block that branches back, and that is fit to be its continue construct.
fn make_latches(editor: &mut Editor<'_>, flow: &Flow) -> Vec<(Block, Block)> {
    let loops = flow.loops();
    let mut latches = Vec::new();
    for header in loops.headers().iter().copied().map(block_of) {
        let sources: Vec<Block> =
            flow.predecessors(header).filter(|&from| flow.dominates(header, from)).collect();
        let is_fit = |latch: Block| match editor.function.get(editor.terminator(latch)).op {
            Op::Branch => true,
            // As in `do … while`. With one predecessor it is better off in the body, where its exit can be pulled.
            Op::BranchConditional => {
                let leaves =
                    |to: Block| !loops.contains(node_of(header), node_of(to)) && !flow.dominates(to, latch);
                flow.predecessors(latch).len() > 1 && flow.successors(latch).any(leaves)
            }
            _ => false,
        };
        let latch = match sources[..] {
            [only]
                if only != header
                    && loops.innermost(node_of(only)) == Some(node_of(header))
                    && is_fit(only) =>
            {
                only
            }
            _ => {
                let latch = editor.append_block();
                editor.at(latch).branch(header);
                for from in sources {
                    editor.retarget(from, |to| if to == header { latch } else { to });
                }
                latch
            }
        };
        latches.push((header, latch));
    }
    latches
}
