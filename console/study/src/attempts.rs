//! Trying many models, where one that cannot be trained is only a note.

use std::fmt::Display;

use tacit_learn::TrainError;

use crate::{Error, parallel, text};

/// One for each model that was asked for, in order.
pub(crate) type OfEach<T> = Vec<Result<T, TrainError>>;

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
pub(crate) fn attempt_each<Job: Sync, T: Send>(
    jobs: &[Job],
    value_count: usize,
    work: impl Fn(&Job) -> Result<T, Error> + Sync + Send,
) -> Result<OfEach<T>, Error> {
    parallel::map_jobs(jobs, value_count, |job| match work(job) {
        Ok(success) => Ok(Ok(success)),
        Err(Error::Train(cause)) => Ok(Err(cause)),
        Err(fatal) => Err(fatal),
    })
}

/// Like [`attempt_each`], with the failures put into words.
pub(crate) fn attempt_all<Job: Display + Sync, T: Send>(
    jobs: &[Job],
    value_count: usize,
    work: impl Fn(&Job) -> Result<T, Error> + Sync + Send,
) -> Result<Attempts<T>, Error> {
    let outcomes = attempt_each(jobs, value_count, work)?;
    Ok(Attempts::of(jobs.iter().zip(outcomes)))
}

impl<T> Attempts<T> {
    pub fn of(jobs: impl Iterator<Item = (impl Display, Result<T, TrainError>)>) -> Self {
        let mut successes = Vec::new();
        let mut failures = Vec::new();
        for (job, outcome) in jobs {
            match outcome {
                Ok(success) => successes.push(success),
                Err(cause) => add_failure(&mut failures, job.to_string(), cause),
            }
        }
        Self {
            successes,
            notes: failures.iter().map(Failure::note).collect(),
        }
    }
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

/// Adds each of `more` that `notes` does not have yet.
pub(crate) fn add_new_notes(notes: &mut Vec<String>, more: Vec<String>) {
    for note in more {
        if !notes.contains(&note) {
            notes.push(note);
        }
    }
}
