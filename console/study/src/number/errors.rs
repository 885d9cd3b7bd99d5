//! How far off a model of a number was, and the baselines that it should beat.

use serde::Serialize;
use tacit_learn::Timetable;
use tacit_learn::features::Features;
use tacit_learn::folds::ForwardFolds;
use tacit_learn::score::{Deviation, ExpectedError, ForwardDeviation};
use tacit_recording::Dataset;

use crate::Baseline;

/// On rows that came after all that the model had learned from.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Errors {
    #[serde(rename = "inputs")]
    pub features: Features,
    /// The mean absolute error.
    pub mae: f64,
    /// The share of the rows on which it was off by at most 1.
    pub within_one: f64,
    /// `None` if the days are too few to tell.
    pub expected: Option<ExpectedError>,
}

/// An answer that needs no sensor.
#[derive(Clone, Debug, Serialize)]
pub struct NumberBaseline {
    pub name: &'static str,
    pub mae: f64,
    pub within_one: f64,
}

/// What a test of numbers found, beside its models' own errors.
#[derive(Clone, Debug, Default, Serialize)]
pub struct NumberOutlook {
    /// Of the recommended model, or else of the best.
    pub expected: Option<ExpectedError>,
    /// The constant, and then the timetable.
    pub baselines: Vec<NumberBaseline>,
}

impl Errors {
    /// `beliefs` has a number for every row from each fold, with NaN for none.
    pub(crate) fn of(
        dataset: &Dataset,
        folds: &ForwardFolds,
        beliefs: &[Vec<f64>],
        features: Features,
    ) -> Self {
        let score = ForwardDeviation::of_numbers(dataset, folds, beliefs);
        let deviation = score.deviation();
        let of_constant = test_forward(dataset, folds, Timetable::constant);
        Self {
            features,
            mae: deviation.mean_absolute_error(),
            within_one: deviation.within_one(),
            expected: score.expected(of_constant.mean_absolute_error()),
        }
    }

    /// What it was tested on, as in `on later days`.
    pub fn test(&self) -> &'static str {
        match self.expected {
            Some(_) => "on later days",
            None => "on later rows",
        }
    }
}

impl NumberBaseline {
    pub const CONSTANT: &str = "constant";
    pub const TIMETABLE: &str = Baseline::TIMETABLE;

    pub(crate) fn new(name: &'static str, deviation: &Deviation) -> Self {
        Self {
            name,
            mae: deviation.mean_absolute_error(),
            within_one: deviation.within_one(),
        }
    }

    /// Both, in the test that the models have. Each fold takes medians of its own past.
    pub(crate) fn forward(dataset: &Dataset, folds: &ForwardFolds) -> Vec<Self> {
        vec![
            Self::new(
                Self::CONSTANT,
                &test_forward(dataset, folds, Timetable::constant),
            ),
            Self::new(
                Self::TIMETABLE,
                &test_forward(dataset, folds, Timetable::of),
            ),
        ]
    }

    /// The first of those with the least error.
    pub fn best(baselines: &[Self]) -> Option<&Self> {
        baselines.iter().min_by(|a, b| a.mae.total_cmp(&b.mae))
    }
}

fn test_forward(
    dataset: &Dataset,
    folds: &ForwardFolds,
    learn: fn(&Dataset, &[usize]) -> Timetable<f64>,
) -> Deviation {
    let answers = |fold| learn(dataset, &folds.training(fold, dataset)).labels(dataset);
    let numbers: Vec<_> = (0..folds.count()).map(answers).collect();
    ForwardDeviation::of_numbers(dataset, folds, &numbers).deviation()
}
