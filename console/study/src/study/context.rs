//! What every experiment of a study works from.

use tacit_recording::{Dataset, Recording};

use crate::Options;
use crate::folds::TestFolds;
use crate::forward::ForwardTest;
use crate::progress::ProgressCounter;

pub(super) struct StudyContext<'a> {
    pub recording: &'a Recording,
    /// All nodes' channels, with the room's label.
    pub dataset: &'a Dataset,
    pub folds: &'a TestFolds,
    pub forward: Option<&'a ForwardTest>,
    pub options: &'a Options,
    pub progress: ProgressCounter<'a>,
}

impl StudyContext<'_> {
    /// Rows times columns.
    pub fn value_count(&self) -> usize {
        self.dataset.times.len() * self.dataset.columns.len()
    }
}
