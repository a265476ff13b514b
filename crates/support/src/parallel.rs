//! Parallel loops whose results do not depend on the number of threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};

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

/// Turns each item into bytes, and hands those to `sink` in order, up to the first error.
///
/// Each thread has one buffer, so the whole output is never in memory and writing overlaps the work.
/// `fill` must not start parallel work of its own.
pub fn stream<T: Sync, E: Send>(
    items: &[T],
    instructions: usize,
    fill: impl Fn(&T, &mut Vec<u8>) -> Result<(), E> + Sync,
    sink: &mut (dyn FnMut(&[u8]) + Send),
) -> Result<(), E> {
    let (next, turn_passed) = (AtomicUsize::new(0), Condvar::new());
    let shared = Mutex::new((0, sink, Ok(())));
    let work = || {
        let mut buffer = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return };
            buffer.clear();
            let filled = fill(item, &mut buffer);
            let waited =
                shared.lock().and_then(|guard| turn_passed.wait_while(guard, |(turn, ..)| *turn != index));
            let (turn, sink, outcome) = &mut *waited.unwrap_or_else(PoisonError::into_inner);
            if outcome.is_ok() {
                *outcome = filled.map(|()| sink(&buffer));
            }
            *turn += 1;
            turn_passed.notify_all();
        }
    };
    if instructions < WORTH_THREADS {
        work();
    } else {
        rayon::scope(|scope| (0..rayon::current_num_threads()).for_each(|_| scope.spawn(|_| work())));
    }
    shared.into_inner().unwrap_or_else(PoisonError::into_inner).2
}

/// Runs two jobs, side by side if `instructions` is large enough to pay for threads.
pub fn join<A: Send, B: Send>(
    instructions: usize,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if instructions < WORTH_THREADS { (first(), second()) } else { rayon::join(first, second) }
}
