//! The natural loops of a graph, and how they nest.
//!
//! A back edge goes to a node that dominates its source, and that node heads a loop. Headers are
//! taken from the inside out, and a finished loop is passed over in one step, so the time is near linear.

use crate::{DominatorTree, Graph};

/// A loop is known by its header.
#[derive(Clone, Debug)]
pub struct LoopForest {
    /// By node, the innermost loop that holds it and that it does not head.
    around: Vec<Option<u32>>,
    /// By node, how many loops hold it.
    depths: Vec<u32>,
    headers: Vec<u32>,
    is_header: Vec<bool>,
    is_reducible: bool,
}

impl LoopForest {
    pub fn new(successors: &Graph, predecessors: &Graph, dominators: &DominatorTree, root: u32) -> Self {
        let count = successors.node_count();
        let order = successors.reverse_postorder(root);
        let mut forest = Self {
            around: vec![None; count],
            depths: vec![0; count],
            headers: Vec::new(),
            is_header: vec![false; count],
            is_reducible: true,
        };
        let mut outermost = Outermost((0..count as u32).collect());
        let mut is_later = vec![false; count];
        for &header in order.iter().rev() {
            is_later[header as usize] = true;
            let mut pending = Vec::new();
            for &from in predecessors.successors(header).iter().filter(|&&from| is_later[from as usize]) {
                if dominators.dominates(header, from) {
                    pending.push(from);
                } else {
                    forest.is_reducible = false;
                }
            }
            if !pending.is_empty() {
                forest.headers.push(header);
                forest.is_header[header as usize] = true;
            }
            while let Some(node) = pending.pop() {
                let node = outermost.of(node);
                if node != header {
                    outermost.0[node as usize] = header;
                    forest.around[node as usize] = Some(header);
                    pending.extend(
                        predecessors.successors(node).iter().filter(|&&from| dominators.is_reachable(from)),
                    );
                }
            }
        }
        for node in order.into_iter().map(|node| node as usize) {
            let outside = forest.around[node].map_or(0, |header| forest.depths[header as usize]);
            forest.depths[node] = outside + u32::from(forest.is_header[node]);
        }
        forest
    }

    /// Every loop, each before those that hold it.
    pub fn headers(&self) -> &[u32] {
        &self.headers
    }

    /// The innermost loop that holds `node`. A header is in its own loop.
    pub fn innermost(&self, node: u32) -> Option<u32> {
        if self.is_header[node as usize] { Some(node) } else { self.around[node as usize] }
    }

    /// The loop just around the loop `header`.
    pub fn parent(&self, header: u32) -> Option<u32> {
        self.around[header as usize]
    }

    pub fn depth(&self, node: u32) -> u32 {
        self.depths[node as usize]
    }

    pub fn contains(&self, header: u32, node: u32) -> bool {
        let mut loops = std::iter::successors(self.innermost(node), |&inner| self.parent(inner));
        loops.find(|&around| self.depth(around) <= self.depth(header)) == Some(header)
    }

    /// Whether every cycle is entered only at a header. Any other cycle is no loop of this forest.
    pub fn is_reducible(&self) -> bool {
        self.is_reducible
    }
}

/// By node, a step toward the header of the outermost finished loop that holds it.
struct Outermost(Vec<u32>);

impl Outermost {
    fn of(&mut self, mut node: u32) -> u32 {
        while self.0[node as usize] != node {
            let above = self.0[self.0[node as usize] as usize];
            self.0[node as usize] = above;
            node = above;
        }
        node
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::samples;

    #[test]
    fn a_loop_holds_what_reaches_a_back_edge_without_its_header() {
        for graph in samples::random_graphs() {
            let tree = DominatorTree::new(&graph, 0);
            let forest = LoopForest::new(&graph, &graph.reversed(), &tree, 0);
            for header in samples::nodes(&graph) {
                let is_latch =
                    |&from: &u32| graph.successors(from).contains(&header) && tree.dominates(header, from);
                let without_header = samples::keeping(&graph, |_, to| to != header);
                for node in samples::nodes(&graph) {
                    let expected = tree.is_reachable(node)
                        && without_header.reverse_postorder(node).iter().any(is_latch);
                    assert_eq!(forest.contains(header, node), expected, "{node} in {header} of {graph:?}");
                }
            }
            let forward = samples::keeping(&graph, |from, to| !tree.dominates(to, from));
            let has_cycle = forward
                .edges()
                .any(|(from, to)| tree.is_reachable(from) && forward.reverse_postorder(to).contains(&from));
            assert_eq!(forest.is_reducible(), !has_cycle, "{graph:?}");
        }
    }
}
