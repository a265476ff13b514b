//! Parallel loops whose results do not depend on the number of threads.

use rayon::prelude::*;

/// Below this many instructions, starting threads costs more than it saves.
const WORTH_THREADS: usize = 20_000;

/// Maps `items` in order. `instructions` is the size of the whole job; a small job starts no threads.
///
/// `scratch` makes the reusable state of a run of items. A result must not depend on what earlier
/// items left in it.
pub fn map<T: Sync, S, R: Send>(
    items: &[T],
    instructions: usize,
    scratch: impl Fn() -> S + Sync + Send,
    each: impl Fn(&mut S, &T) -> R + Sync + Send,
) -> Vec<R> {
    if instructions < WORTH_THREADS || items.len() < 2 {
        let mut state = scratch();
        return items.iter().map(|item| each(&mut state, item)).collect();
    }
    let run_length = items.len().div_ceil(4 * rayon::current_num_threads());
    items.par_iter().with_min_len(run_length).map_init(scratch, each).collect()
}

/// Runs two jobs, side by side if `instructions` is large enough to pay for threads.
pub fn join<A: Send, B: Send>(
    instructions: usize,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if instructions < WORTH_THREADS { (first(), second()) } else { rayon::join(first, second) }
}
