//! What a pass works out about a function when it needs to: its flow of control and of values.
//!
//! Neither is kept up to date. A pass that changes the function makes them again.

use std::sync::OnceLock;

use cranelift_entity::EntityRef;
use spiracle_support::{DominanceFrontiers, DominatorTree, Graph, LoopForest};

use crate::{Block, Function, Inst, Value};

/// The control-flow graph of a function with a body. Its nodes are the indices of blocks.
pub struct Flow {
    entry: Block,
    successors: Graph,
    predecessors: Graph,
    /// By block. It costs far less than the dominators.
    is_reached: OnceLock<Vec<bool>>,
    dominators: OnceLock<DominatorTree>,
}

fn node(block: Block) -> u32 {
    block.index() as u32
}

fn block(node: u32) -> Block {
    Block::new(node as usize)
}

impl Flow {
    /// There is none for a prototype.
    pub fn new(function: &Function) -> Option<Self> {
        let entry = *function.order.first()?;
        let mut edges = Vec::with_capacity(2 * function.order.len());
        let mut last_source = vec![None; function.blocks.len()];
        for &from in &function.order {
            let is_new = |to: &Block| last_source[to.index()].replace(from) != Some(from);
            edges.extend(function.successors(from).filter(is_new).map(|to| (node(from), node(to))));
        }
        let successors = Graph::new(function.blocks.len(), edges.iter().copied());
        Some(Self {
            entry,
            predecessors: successors.reversed(),
            successors,
            is_reached: OnceLock::new(),
            dominators: OnceLock::new(),
        })
    }

    #[inline]
    fn dominators(&self) -> &DominatorTree {
        self.dominators.get_or_init(|| DominatorTree::new(&self.successors, node(self.entry)))
    }

    /// The reachable blocks, each followed at once by all that it dominates.
    pub fn dominator_preorder(&self) -> Vec<Block> {
        self.dominators().preorder().into_iter().map(block).collect()
    }

    /// Each once.
    pub fn successors(&self, from: Block) -> impl ExactSizeIterator<Item = Block> + Clone {
        self.successors.successors(node(from)).iter().copied().map(block)
    }

    /// Each once, whether the entry reaches it or not.
    #[inline]
    pub fn predecessors(&self, to: Block) -> impl ExactSizeIterator<Item = Block> + Clone {
        self.predecessors.successors(node(to)).iter().copied().map(block)
    }

    /// The reachable blocks, each before its successors except along back edges.
    pub fn reverse_postorder(&self) -> Vec<Block> {
        self.successors.reverse_postorder(node(self.entry)).into_iter().map(block).collect()
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        let is_reached = self.is_reached.get_or_init(|| {
            let mut is_reached = vec![false; self.successors.node_count()];
            self.successors.depth_first(node(self.entry), |at, _| is_reached[at as usize] = true, |_| {});
            is_reached
        });
        is_reached[block.index()]
    }

    /// A reachable block dominates itself.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        self.dominators().dominates(node(above), node(below))
    }

    pub fn immediate_dominator(&self, below: Block) -> Option<Block> {
        self.dominators().immediate_dominator(node(below)).map(block)
    }

    pub fn frontiers(&self) -> DominanceFrontiers {
        DominanceFrontiers::new(&self.predecessors, self.dominators())
    }

    pub fn loops(&self) -> LoopForest {
        LoopForest::new(&self.successors, &self.predecessors, self.dominators(), node(self.entry))
    }

    /// The loops that there would be with more edges, each to a block that dominates its source.
    pub fn loops_with(&self, back_edges: &[(Block, Block)]) -> LoopForest {
        let added = back_edges.iter().map(|&(from, to)| (node(from), node(to)));
        let successors = Graph::new(self.successors.node_count(), self.successors.edges().chain(added));
        LoopForest::new(&successors, &successors.reversed(), self.dominators(), node(self.entry))
    }
}

/// The users of each instruction's result.
pub struct Uses(Graph);

impl Uses {
    pub fn new(function: &Function) -> Self {
        let mut edges = Vec::with_capacity(2 * function.inst_count());
        for user in function.insts().filter(|&user| !function.is_alias(user)) {
            for value in function.get(user).operands.iter().filter_map(|operand| operand.as_value()) {
                if let Value::Local(used) = function.resolve(value) {
                    edges.push((used.index() as u32, user.index() as u32));
                }
            }
        }
        Self(Graph::new(function.inst_count(), edges.iter().copied()))
    }

    /// In the function's order, once for each operand.
    pub fn of(&self, inst: Inst) -> impl ExactSizeIterator<Item = Inst> + Clone {
        self.0.successors(inst.index() as u32).iter().map(|&user| Inst::new(user as usize))
    }
}
