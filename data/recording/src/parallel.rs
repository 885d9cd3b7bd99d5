//! Sharing work among the cores.
//!
//! These are plain threads, because rayon's pool panics where a memory cap leaves no room for its
//! stacks. Here a thread that cannot start leaves its share to the others.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use crate::read::{Problem, memory};

/// Rows in one job. A job takes far longer than starting a thread does.
pub const ROWS_PER_JOB: usize = 1 << 15;
/// The address space that glibc takes to make a thread's heap. It counts against a memory cap.
const THREAD_MEMORY: usize = 256 << 20;
/// Results are taken one at a time, so more threads than this only wait.
pub const MOST_THREADS: usize = 8;

/// Does `work` on each job, and gives the results to `take` in the jobs' order until it fails.
///
/// Other threads join in once there is a second job.
pub fn in_order<Job, Done: Send>(
    jobs: impl Iterator<Item = Job> + Send,
    work: impl Fn(Job) -> Done + Sync,
    take: impl FnMut(Done) -> Result<(), Problem> + Send,
) -> Result<(), Problem> {
    let jobs = Mutex::new(jobs.fuse().enumerate());
    let results = Mutex::new(Results {
        waiting: BTreeMap::new(),
        next_due: 0,
        take,
        outcome: Ok(()),
    });
    let has_failed = AtomicBool::new(false);

    let next_job = || {
        if has_failed.load(Ordering::Relaxed) {
            return None;
        }
        lock(&jobs).next()
    };
    let run = |(position, job)| {
        let done = work(job);
        let mut results = lock(&results);
        results.hand_in(position, done);
        has_failed.store(results.outcome.is_err(), Ordering::Relaxed);
    };
    let run_the_rest = || {
        while let Some(job) = next_job() {
            run(job);
        }
    };

    thread::scope(|scope| {
        let first = next_job();
        let second = next_job();
        if second.is_some() {
            for _ in 1..thread_count() {
                let _ = thread::Builder::new().spawn_scoped(scope, run_the_rest);
            }
        }
        for job in first.into_iter().chain(second) {
            run(job);
        }
        run_the_rest();
    });
    let results = results.into_inner();
    results.unwrap_or_else(PoisonError::into_inner).outcome
}

/// The results of `work` on each job. The jobs go over `rows`, and few are not worth a thread.
pub fn map<Job: Send, Done: Send>(
    jobs: Vec<Job>,
    rows: usize,
    work: impl Fn(Job) -> Done + Sync,
) -> Vec<Done> {
    if rows < ROWS_PER_JOB {
        return jobs.into_iter().map(work).collect();
    }
    let mut results = Vec::new();
    // Only `take` could fail.
    let _ = in_order(jobs.into_iter(), work, |done| {
        results.push(done);
        Ok(())
    });
    results
}

fn thread_count() -> usize {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let wanted = cores.min(MOST_THREADS);
    match memory::afford(wanted * THREAD_MEMORY) {
        Ok(()) => wanted,
        Err(_) => 1,
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Results<Done, Take> {
    /// Those that came before their turn.
    waiting: BTreeMap<usize, Done>,
    next_due: usize,
    take: Take,
    outcome: Result<(), Problem>,
}

impl<Done, Take: FnMut(Done) -> Result<(), Problem>> Results<Done, Take> {
    fn hand_in(&mut self, position: usize, done: Done) {
        self.waiting.insert(position, done);
        while self.outcome.is_ok()
            && let Some(due) = self.waiting.remove(&self.next_due)
        {
            self.outcome = (self.take)(due);
            self.next_due += 1;
        }
    }
}
