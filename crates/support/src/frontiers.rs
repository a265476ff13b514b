//! Dominance frontiers: where the values that different paths bring must meet.

use crate::{DominatorTree, Graph};

/// The frontier of a node is the nodes that it does not strictly dominate, but a predecessor of which it does.
#[derive(Clone, Debug)]
pub struct DominanceFrontiers {
    frontiers: Graph,
    /// By node, the last call of [`Self::iterated`] that found it.
    found_in: Vec<u32>,
    calls: u32,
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
        Self { frontiers: Graph::new(count, edges.iter().copied()), found_in: vec![0; count], calls: 0 }
    }

    /// In ascending order.
    pub fn of(&self, node: u32) -> &[u32] {
        self.frontiers.successors(node)
    }

    /// The nodes that need a phi for a variable that `definitions` write. The time is that of the answer,
    /// not of the graph, so it can be asked for each of many variables.
    pub fn iterated(&mut self, definitions: impl IntoIterator<Item = u32>) -> Vec<u32> {
        self.calls += 1;
        let mut found = Vec::new();
        let mut pending = Vec::from_iter(definitions);
        while let Some(node) = pending.pop() {
            for &join in self.frontiers.successors(node) {
                if std::mem::replace(&mut self.found_in[join as usize], self.calls) != self.calls {
                    found.push(join);
                    pending.push(join);
                }
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frontier_is_where_dominance_just_ends() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let count = random.u32(1..12);
            let edges: Vec<_> = (0..2 * count).map(|_| (random.u32(..count), random.u32(..count))).collect();
            let graph = Graph::new(count as usize, edges.iter().copied());
            let tree = DominatorTree::new(&graph, 0);
            let mut frontiers = DominanceFrontiers::new(&graph.reversed(), &tree);
            for node in 0..count {
                let is_in_frontier = |&join: &u32| {
                    edges.iter().any(|&(from, to)| to == join && tree.dominates(node, from))
                        && (node == join || !tree.dominates(node, join))
                };
                assert_eq!(
                    frontiers.of(node),
                    (0..count).filter(is_in_frontier).collect::<Vec<_>>(),
                    "{edges:?}"
                );

                let mut iterated = frontiers.iterated([node]);
                iterated.sort_unstable();
                let mut closed: Vec<_> =
                    iterated.iter().chain([&node]).flat_map(|&one| frontiers.of(one)).copied().collect();
                closed.sort_unstable();
                closed.dedup();
                assert_eq!(iterated, closed, "{edges:?}");
            }
        }
    }
}
