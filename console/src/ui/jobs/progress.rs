//! Watching a job, and cancelling it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use tacit_study::Progress;

/// Shared between a job's thread and the screen's.
#[derive(Default)]
pub struct JobProgress {
    thousandths: AtomicUsize,
    is_cancelled: AtomicBool,
}

impl JobProgress {
    /// Gives whether to go on.
    pub fn report(&self, progress: Progress) -> bool {
        let thousandths = 1_000 * progress.done / progress.total.max(1);
        self.thousandths.fetch_max(thousandths, Relaxed);
        !self.is_cancelled()
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }
}

/// A screen's hold on a long job. Dropping it cancels the job, whose outcome then never arrives.
#[derive(Default)]
pub struct Task {
    progress: Arc<JobProgress>,
}

impl Task {
    pub fn progress(&self) -> Arc<JobProgress> {
        Arc::clone(&self.progress)
    }

    pub fn share_done(&self) -> f64 {
        self.progress.thousandths.load(Relaxed) as f64 / 1_000.0
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.progress.is_cancelled.store(true, Relaxed);
    }
}
