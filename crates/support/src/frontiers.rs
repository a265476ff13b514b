//! Dominance frontiers: where the values that different paths bring must meet.

use crate::{DominatorTree, Graph};

/// The frontier of a node is the nodes that it does not strictly dominate, but a predecessor of which it does.
#[derive(Clone, Debug)]
pub struct DominanceFrontiers {
    frontiers: Graph,
}

impl DominanceFrontiers {
    pub fn new(predecessors: &Graph, dominators: &DominatorTree) -> Self {
        let count = predecessors.node_count();
        let mut edges = Vec::new();
        let mut last_join = vec![None; count];
        for (join, from) in predecessors.edges().filter(|&(_, from)| dominators.is_reachable(from)) {
            // Up the tree to the join's dominator, or to where an earlier predecessor has been.
            let mut runner = Some(from);
            while let Some(node) = runner.filter(|_| runner != dominators.immediate_dominator(join))
                && last_join[node as usize].replace(join) != Some(join)
            {
                edges.push((node, join));
                runner = dominators.immediate_dominator(node);
            }
        }
        Self { frontiers: Graph::new(count, edges.iter().copied()) }
    }

    /// In ascending order.
    pub fn of(&self, node: u32) -> &[u32] {
        self.frontiers.successors(node)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::samples;

    #[test]
    fn a_frontier_is_where_dominance_just_ends() {
        for graph in samples::random_graphs() {
            let tree = DominatorTree::new(&graph, 0);
            let frontiers = DominanceFrontiers::new(&graph.reversed(), &tree);
            for node in samples::nodes(&graph) {
                let is_in_frontier = |&join: &u32| {
                    graph.edges().any(|(from, to)| to == join && tree.dominates(node, from))
                        && (node == join || !tree.dominates(node, join))
                };
                let expected: Vec<_> = samples::nodes(&graph).filter(is_in_frontier).collect();
                assert_eq!(frontiers.of(node), expected, "of {node} in {graph:?}");
            }
        }
    }
}
