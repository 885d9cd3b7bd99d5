//! Sharing the blocks of a file among the cores.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::thread;

use crate::{Problem, limits};

/// Bytes in a block, which stays in a core's cache.
pub(super) const BLOCK: usize = 256 << 10;
/// More than the work on any block allocates.
const BLOCK_MEMORY: usize = 16 << 20;
/// The address space that glibc takes for a new thread's heap, which counts against a memory cap.
const THREAD_MEMORY: usize = 128 << 20;
/// Results are taken one at a time, so more threads than this only wait.
const MOST_THREADS: usize = 8;

/// Does `work` on blocks `0..count`, and gives the results to `take` in that order, until either fails.
///
/// These are plain threads because a pool panics where a memory cap leaves no room for its stacks.
pub(super) fn in_order<T: Send, E: Send + From<Problem>>(
    count: usize,
    work: impl Fn(usize) -> Result<T, E> + Sync,
    take: impl FnMut(T) -> Result<(), E> + Send,
) -> Result<(), E> {
    let (next, queue) = (
        AtomicUsize::new(0),
        Mutex::new((BTreeMap::new(), 0, take, Ok(()))),
    );
    let worker = || {
        while let Some(block) = Some(next.fetch_add(1, Relaxed)).filter(|&block| block < count) {
            let result = limits::afford(BLOCK_MEMORY)
                .map_err(E::from)
                .and_then(|()| work(block));
            let (waiting, due, take, outcome) =
                &mut *queue.lock().unwrap_or_else(PoisonError::into_inner);
            if result.is_err() || outcome.is_err() {
                next.store(count, Relaxed);
            }
            waiting.insert(block, result);
            while let Some(result) = waiting.remove(due).filter(|_| outcome.is_ok()) {
                (*outcome, *due) = (result.and_then(&mut *take), *due + 1);
            }
        }
    };
    thread::scope(|scope| {
        let threads = thread::available_parallelism()
            .map_or(1, usize::from)
            .min(count / 2)
            .min(MOST_THREADS);
        if threads > 1 && limits::afford(threads * 2 * THREAD_MEMORY).is_ok() {
            // A thread that does not start leaves its share to the others.
            (1..threads).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, worker)));
        }
        worker();
    });
    queue.into_inner().unwrap_or_else(PoisonError::into_inner).3
}
