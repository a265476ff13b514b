//! Builds the insides of isolated ops on several threads.
//!
//! No value crosses the edge of an isolated op, so a thread needs nothing of another's work. Each gets a
//! fork of the [`Ir`]: the shared context, a copy of the ops so far, and arenas of its own for new ones.

use std::sync::atomic::{AtomicUsize, Ordering};

use spiracle_support::parallel;

use crate::arenas::MOST_ARENAS;
use crate::{Block, Ir, Region};

/// Each costs a copy of the context, and takes arena numbers.
const MOST_FORKS: usize = 32;

/// A step on an op takes about as long as checking so many instructions.
const INSTRUCTIONS_PER_OP: usize = 4;

/// A named type got different bodies in two forks.
#[derive(Clone, Copy, Debug)]
pub struct BodiesDiffer;

/// The items that no thread has taken yet, and what this thread has made of the others.
pub struct Jobs<'a, T, R> {
    items: &'a [T],
    next: &'a AtomicUsize,
    results: Vec<(usize, R)>,
}

impl<'a, T, R> Jobs<'a, T, R> {
    /// Takes items, in rising order, until none is left.
    pub fn run(&mut self, mut each: impl FnMut(&'a T) -> R) {
        loop {
            let index = self.next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = self.items.get(index) else { return };
            self.results.push((index, each(item)));
        }
    }
}

/// How many threads are worth starting to build so many ops.
pub(crate) fn threads_for(ops: usize) -> usize {
    parallel::threads_for(INSTRUCTIONS_PER_OP * ops).min(MOST_FORKS)
}

impl Ir {
    /// The size of a job on all ops, as the loops of [`parallel`] take it.
    pub fn work(&self) -> usize {
        INSTRUCTIONS_PER_OP * self.ops.len()
    }

    /// Calls `work` on each thread, and returns the result for each item, in order. The items add about `ops`
    /// ops in all, and few start no threads.
    ///
    /// An item may fill the one region that `region_of` gives it. Any other change to what was there before
    /// may be lost, and an item's result must not depend on which thread had the others.
    pub fn fill_regions<T: Sync, R: Send>(
        &mut self,
        items: &[T],
        ops: usize,
        region_of: impl Fn(&T) -> Region,
        work: impl Fn(&mut Ir, &mut Jobs<'_, T, R>) + Sync,
    ) -> Result<Vec<R>, BodiesDiffer> {
        let next = AtomicUsize::new(0);
        let work_in = |ir: &mut Ir| {
            let mut jobs = Jobs { items, next: &next, results: Vec::new() };
            ir.reserve(ops);
            work(ir, &mut jobs);
            jobs.results
        };
        let has_numbers = self.ops.arena_count() + MOST_FORKS < MOST_ARENAS / 2;
        let threads = if items.len() > 1 && has_numbers { threads_for(ops).min(items.len()) } else { 1 };
        if threads == 1 {
            return Ok(work_in(self).into_iter().map(|(_, result)| result).collect());
        }

        self.context.start_sharing();
        let in_fork = |_: &mut (), _: &()| {
            let mut fork = self.fork();
            let results = work_in(&mut fork);
            (fork, results)
        };
        let forks = parallel::map(&vec![(); threads], INSTRUCTIONS_PER_OP * ops, || (), in_fork);
        self.context.stop_sharing();

        let mut results = Vec::with_capacity(items.len());
        let mut outcome = Ok(());
        for (fork, own_results) in forks {
            let regions = own_results.iter().map(|&(index, _)| region_of(&items[index]));
            let filled: Vec<(Region, Vec<Block>)> =
                regions.map(|region| (region, fork.blocks(region).to_vec())).collect();
            outcome = outcome.and(self.join(fork));
            filled.into_iter().for_each(|(region, blocks)| self.set_blocks(region, &blocks));
            results.extend(own_results);
        }
        results.sort_by_key(|&(index, _)| index);
        outcome.map(|()| results.into_iter().map(|(_, result)| result).collect())
    }

    fn fork(&self) -> Self {
        Self {
            context: self.context.clone(),
            ops: self.ops.fork(),
            op_extras: self.op_extras.fork(),
            operand_pool: self.operand_pool.fork(),
            values: self.values.fork(),
            blocks: self.blocks.fork(),
            regions: self.regions.fork(),
        }
    }

    fn join(&mut self, fork: Self) -> Result<(), BodiesDiffer> {
        self.ops.join(fork.ops);
        self.op_extras.join(fork.op_extras);
        self.operand_pool.join(fork.operand_pool);
        self.values.join(fork.values);
        self.blocks.join(fork.blocks);
        self.regions.join(fork.regions);
        let agrees = |(named, body)| *self.context.type_bodies.entry(named).or_insert(body) == body;
        if fork.context.type_bodies.into_iter().all(agrees) { Ok(()) } else { Err(BodiesDiffer) }
    }
}
