//! What each of many roots reaches in one graph.
//!
//! A walk for each root is quadratic where they share most of the graph, as entry points share a
//! library. Here the nodes that add nothing are first bypassed. The roots then go in batches, with a bit
//! each, and a batch walks what it reaches once.

use std::collections::VecDeque;

use crate::Graph;

type Batch = u128;

impl Graph {
    /// For each of `roots`, what `pick` makes of the nodes that it reaches, in the order of the nodes.
    pub fn reached_from_each<T: Copy>(&self, roots: &[u32], pick: impl Fn(u32) -> Option<T>) -> Vec<Vec<T>> {
        self.bypassed(roots, |node| pick(node).is_some()).reached_in_batches(roots, pick)
    }

    /// A graph in which each root reaches the same wanted nodes, with no edge to a node that leads to none
    /// of them, or that only leads on to one other.
    fn bypassed(&self, roots: &[u32], is_wanted: impl Fn(u32) -> bool) -> Self {
        let mut stand_ins: Vec<Option<u32>> = (0..self.node_count() as u32).map(Some).collect();
        let mut is_seen = vec![false; self.node_count()];
        let mut edges = Vec::new();
        let mut leave = |node: u32| {
            let first = edges.len();
            edges.extend(
                self.successors(node).iter().filter_map(|&next| Some((node, stand_ins[next as usize]?))),
            );
            let only = edges.get(first).map(|&(_, next)| next);
            if !is_wanted(node) && edges[first..].iter().all(|&(_, next)| Some(next) == only) {
                stand_ins[node as usize] = only;
            }
        };
        roots.iter().for_each(|&root| self.walk_unseen(root, &mut is_seen, |_, _| {}, &mut leave));
        Self::new(self.node_count(), edges.iter().copied())
    }

    fn reached_in_batches<T: Copy>(&self, roots: &[u32], pick: impl Fn(u32) -> Option<T>) -> Vec<Vec<T>> {
        let mut results = vec![Vec::new(); roots.len()];
        let mut reached_by: Vec<Batch> = vec![0; self.node_count()];
        let mut is_seen = vec![false; self.node_count()];
        let size = Batch::BITS as usize;
        for (batch, results) in roots.chunks(size).zip(results.chunks_mut(size)) {
            let mut postorder = Vec::new();
            for (bit, &root) in batch.iter().enumerate() {
                reached_by[root as usize] |= 1 << bit;
                self.walk_unseen(root, &mut is_seen, |_, _| {}, |node| postorder.push(node));
            }
            self.spread(&postorder, &mut reached_by);
            let mut picked = Vec::new();
            for node in postorder {
                is_seen[node as usize] = false;
                let roots = std::mem::take(&mut reached_by[node as usize]);
                picked.extend(pick(node).map(|item| (node, item, roots)));
            }
            picked.sort_unstable_by_key(|&(node, ..)| node);
            for (_, item, mut roots) in picked {
                while roots != 0 {
                    results[roots.trailing_zeros() as usize].push(item);
                    roots &= roots - 1;
                }
            }
        }
        results
    }

    /// Passes each node's roots on to its successors. But for cycles, the first round does it all.
    fn spread(&self, postorder: &[u32], reached_by: &mut [Batch]) {
        let mut pending: VecDeque<u32> = postorder.iter().rev().copied().collect();
        while let Some(node) = pending.pop_front() {
            let roots = reached_by[node as usize];
            for &next in self.successors(node) {
                if roots & !reached_by[next as usize] != 0 {
                    reached_by[next as usize] |= roots;
                    pending.push_back(next);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::graph::samples;

    #[test]
    fn each_root_gets_what_a_walk_of_its_own_finds() {
        let mut random = fastrand::Rng::with_seed(2);
        let is_wanted = |node: &u32| !node.is_multiple_of(3);
        for graph in samples::random_graphs() {
            // Up to three batches.
            let roots: Vec<_> =
                (0..random.usize(..300)).map(|_| random.u32(samples::nodes(&graph))).collect();
            let found = graph.reached_from_each(&roots, |node| Some(node).filter(is_wanted));
            for (&root, found) in roots.iter().zip(found) {
                let mut expected = graph.reverse_postorder(root);
                expected.retain(is_wanted);
                expected.sort_unstable();
                assert_eq!(found, expected, "from {root} in {graph:?}");
            }
        }
    }
}
