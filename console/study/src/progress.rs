//! Telling the caller how far the work is, and letting it cancel.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
}

/// Called from any thread after each fit. Returning `false` cancels.
pub type OnProgress<'a> = &'a (dyn Fn(Progress) -> bool + Sync);

/// Adds up the steps that all threads have done.
pub(crate) struct ProgressCounter<'a> {
    on_progress: OnProgress<'a>,
    done: AtomicUsize,
    total: usize,
    is_cancelled: AtomicBool,
}

impl<'a> ProgressCounter<'a> {
    pub fn new(on_progress: OnProgress<'a>, total: usize) -> Self {
        Self {
            on_progress,
            done: AtomicUsize::new(0),
            total,
            is_cancelled: AtomicBool::new(false),
        }
    }

    /// Counts `steps` as done. Once the caller has cancelled, every call fails.
    pub fn advance(&self, steps: usize) -> Result<(), Error> {
        let done = self.done.fetch_add(steps, Relaxed) + steps;
        let progress = Progress {
            done: done.min(self.total),
            total: self.total,
        };
        if self.is_cancelled.load(Relaxed) || !(self.on_progress)(progress) {
            self.is_cancelled.store(true, Relaxed);
            return Err(Error::Cancelled);
        }
        Ok(())
    }

    /// Runs `test`, which reports its folds to the function that it is given. The count advances by
    /// `fold_count`, even if a model cannot be trained.
    pub fn count_folds<T>(
        &self,
        fold_count: usize,
        test: impl FnOnce(&(dyn Fn(usize) -> bool + Sync)) -> T,
    ) -> Result<T, Error> {
        let folds_done = AtomicUsize::new(0);
        let tested = test(&|folds| {
            folds_done.fetch_add(folds, Relaxed);
            self.advance(folds).is_ok()
        });
        self.advance(fold_count.saturating_sub(folds_done.into_inner()))?;
        Ok(tested)
    }

    pub fn check_cancelled(&self) -> Result<(), Error> {
        self.advance(0)
    }
}
