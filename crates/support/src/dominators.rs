//! Dominators by the Lengauer-Tarjan algorithm, without recursion.

use crate::Graph;

const NONE: u32 = u32::MAX;

/// Answers "does every path from the root to `b` pass through `a`?" in constant time.
#[derive(Clone, Debug, Default)]
pub struct DominatorTree {
    parent: Vec<u32>,
    /// A node's number in a preorder walk of the tree, and the size of its subtree.
    subtree: Vec<(u32, u32)>,
}

impl DominatorTree {
    pub fn new(graph: &Graph, root: u32) -> Self {
        let mut number = vec![NONE; graph.node_count()];
        let (mut nodes, mut walk_parent) = (Vec::new(), Vec::new());
        let enter = |node: u32, parent: u32| {
            number[node as usize] = nodes.len() as u32;
            nodes.push(node);
            walk_parent.push(number[parent as usize]);
        };
        graph.depth_first(root, enter, |_| {});
        let reached = graph.edges().filter(|&(from, _)| number[from as usize] != NONE);
        let edges = reached.map(|(from, to)| (number[to as usize], number[from as usize]));
        let dominator = immediate_dominators(&Graph::new(nodes.len(), edges), &walk_parent);

        // A dominator has a lower number than the nodes below it, so two sweeps lay out the tree.
        let mut size = vec![1; nodes.len()];
        for at in (1..nodes.len()).rev() {
            size[dominator[at] as usize] += size[at];
        }
        let mut tree = Self { parent: vec![NONE; number.len()], subtree: vec![(NONE, 0); number.len()] };
        tree.subtree[root as usize] = (0, size[0]);
        let mut next_free = vec![1; nodes.len()];
        for at in 1..nodes.len() {
            let above = dominator[at] as usize;
            let start = next_free[above];
            next_free[above] += size[at];
            next_free[at] = start + 1;
            tree.parent[nodes[at] as usize] = nodes[above];
            tree.subtree[nodes[at] as usize] = (start, size[at]);
        }
        tree
    }

    #[inline]
    pub fn is_reachable(&self, node: u32) -> bool {
        self.subtree[node as usize].0 != NONE
    }

    /// The root and unreachable nodes have none.
    #[inline]
    pub fn immediate_dominator(&self, node: u32) -> Option<u32> {
        Some(self.parent[node as usize]).filter(|&parent| parent != NONE)
    }

    /// The reachable nodes, each followed at once by all that it dominates.
    pub fn preorder(&self) -> Vec<u32> {
        let reachable = (0..).zip(&self.subtree).filter(|(_, subtree)| subtree.0 != NONE);
        let mut order = vec![0; reachable.clone().count()];
        reachable.for_each(|(node, subtree)| order[subtree.0 as usize] = node);
        order
    }

    /// A reachable node dominates itself. The answer is false if either node is unreachable.
    #[inline]
    pub fn dominates(&self, a: u32, b: u32) -> bool {
        let (start, size) = self.subtree[a as usize];
        self.subtree[b as usize].0.wrapping_sub(start) < size
    }
}

/// Nodes are numbered in depth-first preorder, here and in the result.
fn immediate_dominators(predecessors: &Graph, walk_parent: &[u32]) -> Vec<u32> {
    let count = walk_parent.len();
    let mut forest = Forest {
        ancestor: vec![NONE; count],
        best: (0..count as u32).collect(),
        semi: (0..count as u32).collect(),
        path: Vec::new(),
    };
    let mut dominator = vec![0; count];
    // Linked lists of the nodes that wait on each semidominator.
    let (mut first_waiting, mut next_waiting) = (vec![NONE; count], vec![NONE; count]);
    for node in (1..count).rev() {
        for &from in predecessors.successors(node as u32) {
            let best = forest.lowest_above(from);
            forest.semi[node] = forest.semi[node].min(forest.semi[best as usize]);
        }
        next_waiting[node] = std::mem::replace(&mut first_waiting[forest.semi[node] as usize], node as u32);
        let parent = walk_parent[node];
        forest.ancestor[node] = parent;
        let mut waiting = std::mem::replace(&mut first_waiting[parent as usize], NONE);
        while waiting != NONE {
            let best = forest.lowest_above(waiting);
            let is_lower = forest.semi[best as usize] < forest.semi[waiting as usize];
            dominator[waiting as usize] = if is_lower { best } else { parent };
            waiting = next_waiting[waiting as usize];
        }
    }
    for node in 1..count {
        if dominator[node] != forest.semi[node] {
            dominator[node] = dominator[dominator[node] as usize];
        }
    }
    dominator
}

/// The part of the depth-first tree that is already processed, with compressed paths.
struct Forest {
    ancestor: Vec<u32>,
    best: Vec<u32>,
    semi: Vec<u32>,
    path: Vec<usize>,
}

impl Forest {
    /// The node with the lowest semidominator between `node` and its tree's root.
    fn lowest_above(&mut self, node: u32) -> u32 {
        let mut at = node as usize;
        while self.ancestor[at] != NONE && self.ancestor[self.ancestor[at] as usize] != NONE {
            self.path.push(at);
            at = self.ancestor[at] as usize;
        }
        while let Some(at) = self.path.pop() {
            let above = self.ancestor[at] as usize;
            if self.semi[self.best[above] as usize] < self.semi[self.best[at] as usize] {
                self.best[at] = self.best[above];
            }
            self.ancestor[at] = self.ancestor[above];
        }
        self.best[node as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::samples;

    #[test]
    fn a_dominator_is_a_node_whose_removal_cuts_the_path() {
        for graph in samples::random_graphs() {
            let tree = DominatorTree::new(&graph, 0);
            let reached = graph.reverse_postorder(0);
            for a in samples::nodes(&graph) {
                let reached_without = samples::keeping(&graph, |from, _| from != a).reverse_postorder(0);
                for b in samples::nodes(&graph) {
                    let expected = reached.contains(&b) && (a == b || !reached_without.contains(&b));
                    assert_eq!(tree.dominates(a, b), expected, "{a} over {b} in {graph:?}");
                }
            }
        }
    }
}
