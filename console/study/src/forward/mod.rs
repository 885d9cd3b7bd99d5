//! Testing forward in time, which decides everything that is recommended.

mod inputs;
mod judge;
mod outlook;
mod promise;
mod quiet_days;
mod risk_test;
mod routine;

pub(crate) use inputs::{Inputs, SchemeInputs};
pub use outlook::{Baseline, OffRoutine, Outlook};
pub(crate) use promise::{limits, promise, unknown_outlook};
use routine::Routine;
use tacit_learn::features::Features;
use tacit_learn::folds::ForwardFolds;
use tacit_learn::score::{ForwardScore, Risks};
use tacit_recording::Dataset;

use crate::Interval;

/// What every model of one dataset is tested against.
#[derive(Debug)]
pub(crate) struct ForwardTest {
    pub folds: ForwardFolds,
    routine: Routine,
}

impl ForwardTest {
    /// On the dataset's own folds, if it is long enough for any.
    pub fn of(dataset: &Dataset) -> Option<Self> {
        Some(Self::new(dataset, ForwardFolds::of(dataset)?))
    }

    pub fn new(dataset: &Dataset, folds: ForwardFolds) -> Self {
        Self {
            routine: Routine::of(dataset, &folds),
            folds,
        }
    }

    /// What a model with these `features` and `risks` promises, given its `score`.
    pub fn outlook(&self, score: &ForwardScore, features: Features, risks: Risks) -> Outlook {
        let confusion = score.confusion();
        Outlook {
            features,
            risks,
            macro_f1: confusion.macro_f1(),
            accuracy: confusion.accuracy(),
            f1_over_starts: Interval::of(score.f1_of_each_start()),
            expected: score.expected(risks),
            off_routine: self.routine.off_routine(score),
        }
    }

    /// The answers that need no sensor.
    pub fn baselines(&self) -> Vec<Baseline> {
        self.routine.baselines()
    }
}
