//! Telling the caller how far the work is, and running it within bounded memory.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::Error;

/// What all threads together may hold in copies of the training rows.
const WORKING_BYTES: usize = 300 << 20;

/// A trainer holds its rows, and about as much again in scaled or sorted form.
const COPIES_PER_THREAD: usize = 2;

const LARGE_VALUES: usize = 500_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
}

/// Called from any thread after each fit. Returning `false` cancels.
pub type Watch<'a> = &'a (dyn Fn(Progress) -> bool + Sync);

pub(crate) struct Meter<'a> {
    watch: Watch<'a>,
    done: AtomicUsize,
    total: usize,
    cancelled: AtomicBool,
}

impl<'a> Meter<'a> {
    pub fn new(watch: Watch<'a>, total: usize) -> Self {
        Self {
            watch,
            done: AtomicUsize::new(0),
            total,
            cancelled: AtomicBool::new(false),
        }
    }

    /// Counts `steps` as done. An error means stop.
    pub fn advance(&self, steps: usize) -> Result<(), Error> {
        let done = (self.done.fetch_add(steps, Relaxed) + steps).min(self.total);
        if self.cancelled.load(Relaxed)
            || !(self.watch)(Progress {
                done,
                total: self.total,
            })
        {
            self.cancelled.store(true, Relaxed);
            return Err(Error::Cancelled);
        }
        Ok(())
    }
}

/// Runs `work` on all cores, or on as many as can each train on `values` numbers within [`WORKING_BYTES`].
pub(crate) fn within_memory<T: Send>(
    values: usize,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<T, Error> {
    let threads = (WORKING_BYTES / (values * size_of::<f64>() * COPIES_PER_THREAD).max(1)).max(1);
    if threads >= rayon::current_num_threads() {
        return work();
    }
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()?
        .install(work)
}

/// `work` for each of `jobs`. Each job spreads its folds over the cores, so on large tables they take turns: a
/// thread that waits for a fold would otherwise start another job, and hold its copies too.
pub(crate) fn each<J: Sync, T: Send>(
    jobs: &[J],
    values: usize,
    work: impl Fn(&J) -> Result<T, Error> + Sync + Send,
) -> Result<Vec<T>, Error> {
    if values > LARGE_VALUES {
        jobs.iter().map(work).collect()
    } else {
        jobs.par_iter().with_max_len(1).map(work).collect()
    }
}
