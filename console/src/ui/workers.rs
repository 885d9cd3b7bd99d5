//! The threads that run jobs.

use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::thread;

use color_eyre::eyre::eyre;
use rayon::ThreadPoolBuilder;
use tacit_lab::Lab;

use super::jobs::{Job, JobProgress, Outcome};
use super::message::{FinishedJob, Message};

pub struct Workers {
    messages: Sender<Message>,
    /// The jobs whose outcomes the screen has not taken yet.
    pub running: usize,
}

impl Workers {
    pub fn new(messages: Sender<Message>) -> Self {
        Self {
            messages,
            running: 0,
        }
    }

    /// For a short job, which nobody watches or cancels.
    pub fn run(&mut self, job: Job, lab: &Arc<Lab>) {
        self.spawn(lab, move |lab| {
            let progress = Arc::default();
            let outcome = job.run(lab, &progress);
            Message::Finished(Box::new(FinishedJob { outcome, progress }))
        });
    }

    /// A long job gets a pool of its own, and leaves the common one to the reading that keys ask
    /// for.
    pub fn run_task(&mut self, job: Job, progress: Arc<JobProgress>, lab: &Arc<Lab>) {
        self.spawn(lab, move |lab| match ThreadPoolBuilder::new().build() {
            Ok(pool) => {
                let outcome = pool.install(|| job.run(lab, &progress));
                Message::Finished(Box::new(FinishedJob { outcome, progress }))
            }
            Err(error) => cannot_start_thread(error),
        });
    }

    /// A job that was cancelled has no outcome, even if it had finished by then.
    pub fn take_outcome(&mut self, job: FinishedJob) -> Option<Outcome> {
        self.running -= 1;
        if job.progress.is_cancelled() {
            return None;
        }
        Some(job.outcome)
    }

    /// Sending fails only once the screen has ended, and then nobody needs the message.
    fn spawn(&mut self, lab: &Arc<Lab>, work: impl FnOnce(&Lab) -> Message + Send + 'static) {
        let lab = Arc::clone(lab);
        let messages = self.messages.clone();
        let spawned = thread::Builder::new().name("job".into()).spawn(move || {
            let _ = messages.send(work(&lab));
        });
        match spawned {
            Ok(_) => self.running += 1,
            Err(error) => {
                let _ = self.messages.send(cannot_start_thread(error));
            }
        }
    }
}

fn cannot_start_thread(error: impl std::error::Error) -> Message {
    Message::Failed(eyre!("cannot start a thread ({error})"))
}
