//! A directed graph over the nodes `0..n`, stored as two flat arrays.

/// Adjacency lists that keep the order in which the edges were given.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    starts: Vec<u32>,
    targets: Vec<u32>,
}

impl Graph {
    pub fn new(nodes: usize, edges: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        // A counting sort: `starts[n + 1]` is node n's cursor, and ends as node n + 1's start.
        let mut starts = vec![0; nodes + 2];
        for (from, _) in edges.clone() {
            starts[from as usize + 2] += 1;
        }
        for node in 2..starts.len() {
            starts[node] += starts[node - 1];
        }
        let mut targets = vec![0; starts[nodes + 1] as usize];
        for (from, to) in edges {
            let cursor = &mut starts[from as usize + 1];
            targets[*cursor as usize] = to;
            *cursor += 1;
        }
        starts.pop();
        Self { starts, targets }
    }

    pub fn node_count(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    #[inline]
    pub fn successors(&self, node: u32) -> &[u32] {
        &self.targets[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    pub fn edges(&self) -> impl Iterator<Item = (u32, u32)> + Clone {
        (0..self.node_count() as u32).flat_map(|from| self.successors(from).iter().map(move |&to| (from, to)))
    }

    /// The same nodes with every edge turned around.
    pub fn reversed(&self) -> Self {
        Self::new(self.node_count(), self.edges().map(|(from, to)| (to, from)))
    }

    /// Walks depth first from `root`, calling `enter(node, parent)` and `leave(node)` once for each
    /// node reached. The root is its own parent.
    pub fn depth_first(&self, root: u32, enter: impl FnMut(u32, u32), leave: impl FnMut(u32)) {
        self.walk_unseen(root, &mut vec![false; self.node_count()], enter, leave);
    }

    /// [`Self::depth_first`] around the nodes that are already `seen`.
    pub(crate) fn walk_unseen(
        &self,
        root: u32,
        seen: &mut [bool],
        mut enter: impl FnMut(u32, u32),
        mut leave: impl FnMut(u32),
    ) {
        if std::mem::replace(&mut seen[root as usize], true) {
            return;
        }
        enter(root, root);
        let mut path = vec![(root, self.successors(root).iter())];
        while let Some((node, rest)) = path.last_mut() {
            let node = *node;
            if let Some(&next) = rest.find(|&&next| !seen[next as usize]) {
                seen[next as usize] = true;
                enter(next, node);
                path.push((next, self.successors(next).iter()));
            } else {
                leave(node);
                path.pop();
            }
        }
    }

    /// The strongly connected components, each with its nodes in ascending order.
    pub fn components(&self) -> Vec<Vec<u32>> {
        let mut finished = Vec::with_capacity(self.node_count());
        let mut seen = vec![false; self.node_count()];
        for root in 0..self.node_count() as u32 {
            self.walk_unseen(root, &mut seen, |_, _| {}, |node| finished.push(node));
        }
        // Kosaraju: against the edges, the node that was left last reaches its own component and no other.
        let reversed = self.reversed();
        seen.fill(false);
        let mut components = Vec::new();
        for root in finished.into_iter().rev() {
            let mut component = Vec::new();
            reversed.walk_unseen(root, &mut seen, |node, _| component.push(node), |_| {});
            component.sort_unstable();
            components.extend((!component.is_empty()).then_some(component));
        }
        components
    }

    /// The nodes that `root` reaches, each before its successors except along back edges.
    pub fn reverse_postorder(&self, root: u32) -> Vec<u32> {
        let mut order = Vec::with_capacity(self.node_count());
        self.depth_first(root, |_, _| {}, |node| order.push(node));
        order.reverse();
        order
    }
}

/// Small graphs, on which a test can compare an algorithm with its definition.
#[cfg(test)]
pub(crate) mod samples {
    use std::ops::Range;

    use super::Graph;

    /// Each has one to two edges for a node, so some have nodes that the node 0 does not reach.
    pub fn random_graphs() -> impl Iterator<Item = Graph> {
        let mut random = fastrand::Rng::with_seed(1);
        (0..500).map(move |_| {
            let count = random.u32(1..16);
            let edge_count = random.u32(count..=2 * count);
            let edges: Vec<_> = (0..edge_count).map(|_| (random.u32(..count), random.u32(..count))).collect();
            Graph::new(count as usize, edges.into_iter())
        })
    }

    pub fn nodes(graph: &Graph) -> Range<u32> {
        0..graph.node_count() as u32
    }

    /// The same nodes, with only the edges that `keep` accepts.
    pub fn keeping(graph: &Graph, keep: impl Fn(u32, u32) -> bool) -> Graph {
        Graph::new(graph.node_count(), graph.edges().filter(|&(from, to)| keep(from, to)))
    }
}

#[cfg(test)]
mod tests {
    use super::samples;

    #[test]
    fn a_component_is_the_nodes_that_reach_each_other() {
        for graph in samples::random_graphs() {
            let reaches = |from: u32, to: u32| graph.reverse_postorder(from).contains(&to);
            let components = graph.components();
            assert_eq!(components.concat().len(), graph.node_count());
            for component in components {
                let is_mutual = |&node: &u32| reaches(component[0], node) && reaches(node, component[0]);
                assert_eq!(
                    component,
                    samples::nodes(&graph).filter(is_mutual).collect::<Vec<_>>(),
                    "{graph:?}"
                );
            }
        }
    }
}
