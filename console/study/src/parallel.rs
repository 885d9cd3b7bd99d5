//! Spreading work over the cores, within bounded memory.

use rayon::prelude::*;

use crate::Error;

/// What all threads together may hold in copies of the training rows.
const WORKING_BYTES: usize = 300 << 20;

/// A trainer holds its rows, and about as much again in scaled or sorted form.
const COPIES_PER_THREAD: usize = 2;

/// On a dataset with more numbers than this, jobs take turns.
const LARGE_VALUE_COUNT: usize = 500_000;

/// Runs `work` on all cores, or on as many as can each train on `value_count` numbers within
/// [`WORKING_BYTES`].
pub(crate) fn within_memory<T: Send>(
    value_count: usize,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<T, Error> {
    let bytes_per_thread = value_count * size_of::<f64>() * COPIES_PER_THREAD;
    let threads = (WORKING_BYTES / bytes_per_thread.max(1)).max(1);
    if threads >= rayon::current_num_threads() {
        return work();
    }
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()?;
    pool.install(work)
}

/// Runs `work` on every job, each of which trains on `value_count` numbers.
///
/// A job spreads its folds over the cores, so on a large dataset the jobs take turns: a thread that
/// waits for a fold would otherwise start another job, and hold its copies too.
pub(crate) fn map_jobs<Job: Sync, T: Send>(
    jobs: &[Job],
    value_count: usize,
    work: impl Fn(&Job) -> Result<T, Error> + Sync + Send,
) -> Result<Vec<T>, Error> {
    if value_count > LARGE_VALUE_COUNT {
        jobs.iter().map(work).collect()
    } else {
        jobs.par_iter().with_max_len(1).map(work).collect()
    }
}
