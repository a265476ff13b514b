//! Parallel loops whose results do not depend on the number of threads.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Below this many instructions, starting threads costs more than it saves.
const WORTH_THREADS: usize = 20_000;

/// How many full buffers may wait for a busy consumer.
const MOST_AHEAD: usize = 16;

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
/// `scratch` makes the reusable state of a thread. A result must not depend on what earlier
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
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    let length = run_length(items.len());
    let runs = Mutex::new(items.chunks(length).zip(results.chunks_mut(length)));
    let next_run = || lock(&runs).next();
    on_threads(items.len(), &|| {
        let mut state = None;
        while let Some((items, results)) = next_run() {
            let state = state.get_or_insert_with(&scratch);
            items.iter().zip(results).for_each(|(item, result)| *result = Some(each(state, item)));
        }
    });
    results.into_iter().flatten().collect()
}

/// How many items a thread takes at a time. The others are idle while it ends its last run.
fn run_length(items: usize) -> usize {
    items.div_ceil(32 * threads())
}

/// Runs `work` once on each thread, but at most `most` times. It is not generic, so that rayon's code is
/// compiled once and not for each loop.
fn on_threads(most: usize, work: &(dyn Fn() + Sync)) {
    rayon::scope(|scope| {
        (1..threads().min(most)).for_each(|_| scope.spawn(|_| work()));
        work();
    });
}

/// [`map`] for items that are changed in place. `each` also gets the item's position.
pub fn map_mut<T: Send, R: Send>(
    items: &mut [T],
    instructions: usize,
    each: impl Fn(usize, &mut T) -> R + Sync + Send,
) -> Vec<R> {
    // One thread takes each item, so no lock is ever waited for.
    let cells: Vec<Mutex<(usize, &mut T)>> = items.iter_mut().enumerate().map(Mutex::new).collect();
    let change = |(): &mut (), cell: &Mutex<(usize, &mut T)>| {
        let (at, item) = &mut *lock(cell);
        each(*at, item)
    };
    map(&cells, instructions, || (), change)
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
    let produce = |(): &mut (), item: &T, (bytes, error): &mut (Vec<u8>, Option<E>)| {
        *error = fill(item, bytes).err();
    };
    let consume = |_: &T, (bytes, error): &mut (Vec<u8>, Option<E>)| {
        error.take().map_or(Ok(()), Err)?;
        sink(bytes);
        bytes.clear();
        Ok(())
    };
    in_order(items, instructions, || (), produce, consume)
}

/// Lets `produce` fill a buffer for each item on any thread, and hands the buffers to `consume` in order, up
/// to its first error. A buffer is used again as `consume` leaves it. `scratch` is as for [`map`].
pub fn in_order<'a, T: Sync, S, B: Default + Send, E: Send>(
    items: &'a [T],
    instructions: usize,
    scratch: impl Fn() -> S + Sync,
    produce: impl Fn(&mut S, &'a T, &mut B) + Sync,
    consume: impl FnMut(&'a T, &mut B) -> Result<(), E> + Send,
) -> Result<(), E> {
    let next = AtomicUsize::new(0);
    let queue = Mutex::new(Queue { turn: 0, early: BTreeMap::new(), spare: Vec::new() });
    let consumer = Mutex::new((consume, Ok(())));
    let work = || {
        let mut state = scratch();
        let mut buffer = B::default();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return };
            produce(&mut state, item, &mut buffer);
            let mut waiting = lock(&queue);
            waiting.early.insert(index, buffer);
            // The thread that takes the buffer whose turn it is holds that turn, and no other waits for it.
            while let Some((turn, mut full)) = waiting.take_turn() {
                drop(waiting);
                let (consume, outcome) = &mut *lock(&consumer);
                if outcome.is_ok() {
                    *outcome = consume(&items[turn], &mut full);
                }
                if outcome.is_err() {
                    return next.store(items.len(), Ordering::Relaxed);
                }
                waiting = lock(&queue);
                waiting.turn += 1;
                waiting.spare.push(full);
            }
            buffer = waiting.spare.pop().unwrap_or_default();
            if waiting.early.len() > MOST_AHEAD {
                // A slow consumer, such as a pipe, must not make the whole output pile up.
                drop(waiting);
                drop(lock(&consumer));
            }
        }
    };
    if instructions < WORTH_THREADS || items.len() < 2 {
        work();
    } else {
        on_threads(items.len(), &work);
    }
    consumer.into_inner().unwrap_or_else(PoisonError::into_inner).1
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Puts the buffers of [`in_order`] back in order, so that no thread waits for a slower one.
struct Queue<B> {
    turn: usize,
    early: BTreeMap<usize, B>,
    spare: Vec<B>,
}

impl<B> Queue<B> {
    fn take_turn(&mut self) -> Option<(usize, B)> {
        self.early.remove_entry(&self.turn)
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
