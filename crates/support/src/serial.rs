//! What stands in for the parallel loops without the feature `threads`: the same results, on one thread.

pub fn threads() -> usize {
    1
}

pub fn threads_for(_instructions: usize) -> usize {
    1
}

pub fn map<'a, T, S, R>(
    items: &'a [T],
    _instructions: usize,
    scratch: impl Fn() -> S,
    each: impl Fn(&mut S, &'a T) -> R,
) -> Vec<R> {
    let mut state = scratch();
    items.iter().map(|item| each(&mut state, item)).collect()
}

pub fn map_mut<T, R>(items: &mut [T], _instructions: usize, each: impl Fn(usize, &mut T) -> R) -> Vec<R> {
    items.iter_mut().enumerate().map(|(at, item)| each(at, item)).collect()
}

pub fn stream<T, E>(
    items: &[T],
    _instructions: usize,
    fill: impl Fn(&T, &mut Vec<u8>) -> Result<(), E>,
    sink: &mut (dyn FnMut(&[u8]) + Send),
) -> Result<(), E> {
    items.iter().try_for_each(|item| {
        let mut buffer = Vec::new();
        fill(item, &mut buffer).map(|()| sink(&buffer))
    })
}

pub fn in_order<'a, T, S, B: Default, E>(
    items: &'a [T],
    _instructions: usize,
    scratch: impl Fn() -> S,
    produce: impl Fn(&mut S, &'a T, &mut B),
    mut consume: impl FnMut(&'a T, &mut B) -> Result<(), E>,
) -> Result<(), E> {
    let mut state = scratch();
    let mut buffer = B::default();
    items.iter().try_for_each(|item| {
        produce(&mut state, item, &mut buffer);
        consume(item, &mut buffer)
    })
}

pub fn join<A, B>(_instructions: usize, first: impl FnOnce() -> A, second: impl FnOnce() -> B) -> (A, B) {
    (first(), second())
}
