//! Trying many models, where one that cannot be trained is only a note.

use std::fmt::Display;

use tacit_learn::TrainError;

use crate::{Error, parallel, text};

pub(crate) struct Attempts<T> {
    pub successes: Vec<T>,
    /// One sentence for each cause of failure.
    pub notes: Vec<String>,
}

/// The jobs that failed for one cause.
struct Failure {
    cause: TrainError,
    jobs: Vec<String>,
}

/// Runs `work` on every job, each of which trains on `value_count` numbers. Any error but a
/// model's own ends them all.
pub(crate) fn attempt_all<Job: Display + Sync, T: Send>(
    jobs: &[Job],
    value_count: usize,
    work: impl Fn(&Job) -> Result<T, Error> + Sync + Send,
) -> Result<Attempts<T>, Error> {
    let outcomes = parallel::map_jobs(jobs, value_count, |job| match work(job) {
        Ok(success) => Ok(Ok(success)),
        Err(Error::Train(cause)) => Ok(Err(cause)),
        Err(fatal) => Err(fatal),
    })?;

    let mut successes = Vec::new();
    let mut failures = Vec::new();
    for (job, outcome) in jobs.iter().zip(outcomes) {
        match outcome {
            Ok(success) => successes.push(success),
            Err(cause) => add_failure(&mut failures, job.to_string(), cause),
        }
    }
    Ok(Attempts {
        successes,
        notes: failures.iter().map(Failure::note).collect(),
    })
}

fn add_failure(failures: &mut Vec<Failure>, job: String, cause: TrainError) {
    match failures.iter_mut().find(|failure| failure.cause == cause) {
        Some(failure) => failure.jobs.push(job),
        None => failures.push(Failure {
            cause,
            jobs: vec![job],
        }),
    }
}

impl Failure {
    fn note(&self) -> String {
        format!("No result for {}: {}.", text::list(&self.jobs), self.cause)
    }
}
