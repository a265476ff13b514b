//! Parallel loops whose results do not depend on the number of threads.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// Below this many instructions, starting threads costs more than it saves.
const WORTH_THREADS: usize = 20_000;

/// How many jobs can run at once. Asking starts the threads.
pub fn threads() -> usize {
    rayon::current_num_threads()
}

/// How many threads a job of `instructions` is worth. A small job starts none.
pub fn threads_for(instructions: usize) -> usize {
    if instructions < WORTH_THREADS { 1 } else { threads() }
}

/// Maps `items` in order. `instructions` is the size of the whole job; a small job starts no threads.
///
/// `scratch` makes the reusable state of a run of items. A result must not depend on what earlier
/// items left in it.
pub fn map<'a, T: Sync, S, R: Send>(
    items: &'a [T],
    instructions: usize,
    scratch: impl Fn() -> S + Sync + Send,
    each: impl Fn(&mut S, &'a T) -> R + Sync + Send,
) -> Vec<R> {
    if instructions < WORTH_THREADS || items.len() < 2 {
        let mut state = scratch();
        return items.iter().map(|item| each(&mut state, item)).collect();
    }
    let run_length = items.len().div_ceil(4 * rayon::current_num_threads());
    items.par_iter().with_min_len(run_length).map_init(scratch, each).collect()
}

/// [`map`] for items that are changed in place. `each` also gets the item's position.
pub fn map_mut<T: Send, R: Send>(
    items: &mut [T],
    instructions: usize,
    each: impl Fn(usize, &mut T) -> R + Sync + Send,
) -> Vec<R> {
    if instructions < WORTH_THREADS || items.len() < 2 {
        return items.iter_mut().enumerate().map(|(at, item)| each(at, item)).collect();
    }
    items.par_iter_mut().enumerate().map(|(at, item)| each(at, item)).collect()
}

/// Turns each item into bytes, and hands those to `sink` in order, up to the first error.
///
/// Buffers are reused, so little of the output is in memory at once, and writing overlaps the work.
pub fn stream<T: Sync, E: Send>(
    items: &[T],
    instructions: usize,
    fill: impl Fn(&T, &mut Vec<u8>) -> Result<(), E> + Sync,
    sink: &mut (dyn FnMut(&[u8]) + Send),
) -> Result<(), E> {
    let next = AtomicUsize::new(0);
    let queue =
        Mutex::new(Queue { turn: 0, early: BTreeMap::new(), spare: Vec::new(), sink, outcome: Ok(()) });
    let work = || {
        let mut buffer = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return };
            let piece = fill(item, &mut buffer).map(|()| buffer);
            buffer = queue.lock().unwrap_or_else(PoisonError::into_inner).exchange(index, piece);
        }
    };
    if instructions < WORTH_THREADS {
        work();
    } else {
        rayon::scope(|scope| (0..rayon::current_num_threads()).for_each(|_| scope.spawn(|_| work())));
    }
    queue.into_inner().unwrap_or_else(PoisonError::into_inner).outcome
}

/// Puts the pieces of a [`stream`] back in order, so that no thread waits for a slower one.
struct Queue<'a, E> {
    turn: usize,
    early: BTreeMap<usize, Result<Vec<u8>, E>>,
    spare: Vec<Vec<u8>>,
    sink: &'a mut (dyn FnMut(&[u8]) + Send),
    outcome: Result<(), E>,
}

impl<E> Queue<'_, E> {
    /// Takes a finished piece, writes all whose turn has come, and returns an empty buffer.
    fn exchange(&mut self, index: usize, piece: Result<Vec<u8>, E>) -> Vec<u8> {
        self.early.insert(index, piece);
        while let Some(piece) = self.early.remove(&self.turn) {
            self.turn += 1;
            if self.outcome.is_ok() {
                self.outcome = piece.map(|mut bytes| {
                    (self.sink)(&bytes);
                    bytes.clear();
                    self.spare.push(bytes);
                });
            }
        }
        self.spare.pop().unwrap_or_default()
    }
}

/// Runs two jobs, side by side if `instructions` is large enough to pay for threads.
pub fn join<A: Send, B: Send>(
    instructions: usize,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if instructions < WORTH_THREADS { (first(), second()) } else { rayon::join(first, second) }
}
