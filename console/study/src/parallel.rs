//! Spreading work over the cores, within bounded memory.

use rayon::prelude::*;

use crate::Error;

/// On a dataset with more numbers than this, only so many jobs run at once.
const LARGE_VALUE_COUNT: usize = 500_000;
const LARGE_JOBS_AT_ONCE: usize = 2;

/// What all threads together may hold of their folds.
const WORKING_BYTES: usize = 300 << 20;

/// A fold holds lists of its rows, and a label on each for every model.
const BYTES_PER_ROW: usize = 48;

/// Runs `work` on all cores, or on as many as can each test a fold of `row_count` rows within
/// [`WORKING_BYTES`].
pub(crate) fn within_memory<T: Send>(
    row_count: usize,
    work: impl FnOnce() -> Result<T, Error> + Send,
) -> Result<T, Error> {
    let threads = (WORKING_BYTES / (row_count * BYTES_PER_ROW).max(1)).max(LARGE_JOBS_AT_ONCE);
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
/// A job spreads its folds over the cores, so on a large dataset the jobs go in pairs: a thread
/// that waits for a fold would otherwise start yet another job, and hold its copies too.
pub(crate) fn map_jobs<Job: Sync, T: Send>(
    jobs: &[Job],
    value_count: usize,
    work: impl Fn(&Job) -> Result<T, Error> + Sync + Send,
) -> Result<Vec<T>, Error> {
    let at_once = if value_count > LARGE_VALUE_COUNT {
        LARGE_JOBS_AT_ONCE
    } else {
        usize::MAX
    };
    let mut results = Vec::new();
    for jobs in jobs.chunks(at_once) {
        let own: Result<Vec<_>, _> = jobs.par_iter().with_max_len(1).map(&work).collect();
        results.extend(own?);
    }
    Ok(results)
}
