//! Spreads work over the cores with scoped threads. A work-stealing pool could run one query inside
//! another that waits for it, which salsa takes for a cycle.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

/// Room for the deepest value and expression that the limits allow, in any build profile.
pub const STACK_SIZE: usize = 32 << 20;

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// `work` on each item, in the items' order. It must call no query.
pub fn map<T, R: Send>(
    jobs: usize,
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator + Send>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    map_with((&(), || Box::new(())), jobs, items, |(), item| work(item))
}

/// The same with a context: `own` on this thread, and one from `fork` on each of the others.
pub fn map_with<C: ?Sized + Send, T, R: Send>(
    (own, fork): (&C, impl Fn() -> Box<C>),
    jobs: usize,
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator + Send>,
    work: impl Fn(&C, T) -> R + Sync,
) -> Vec<R> {
    let items = items.into_iter();
    let (len, items) = (items.len(), Mutex::new(items.enumerate()));
    let run = |context: &C| {
        let taken = std::iter::from_fn(|| lock(&items).next());
        Vec::from_iter(taken.map(|(position, item)| (position, work(context, item))))
    };
    let results = thread::scope(|scope| {
        // A thread that cannot be started leaves its share to the others.
        let spawn = |_| {
            let (context, run) = (fork(), &run);
            thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, move || run(&context)).ok()
        };
        let threads: Vec<_> = (1..jobs.min(len)).filter_map(spawn).collect();
        let mut results = run(own);
        for thread in threads {
            results.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    let mut ordered: Vec<Option<R>> = (0..len).map(|_| None).collect();
    results.into_iter().for_each(|(position, result)| ordered[position] = Some(result));
    ordered.into_iter().flatten().collect()
}

/// Runs the two side by side if there is more than one job. They must call no query.
pub fn both<A: Send, B: Send>(
    jobs: usize,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    let (mut a, mut b) = (None, None);
    let tasks: [Box<dyn FnOnce() + Send>; 2] =
        [Box::new(|| a = Some(first())), Box::new(|| b = Some(second()))];
    map(jobs, tasks, |task| task());
    a.zip(b).expect("both have run")
}

/// Runs `work` on a stack of [`STACK_SIZE`]. A main thread may have as little as one megabyte.
pub fn on_large_stack<R: Send>(work: impl FnOnce() -> R + Send) -> std::io::Result<R> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work)?;
        Ok(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// A panic is reported where it happens, and need not spread to every other user of the lock.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
