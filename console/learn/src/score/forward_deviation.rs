//! How far a model's numbers were off on what followed its training, and what that says of days to
//! come.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_recording::Dataset;

use super::Deviation;
use super::forward::{WHOLE_DAY, jackknife_variance};
use crate::folds::{ForwardFolds, days};

/// How far the range reaches from the measured error: so many spreads, and a share of that error.
/// The error follows how full the room is, which changes more between months than a few days show.
const SPREADS: f64 = 1.65;
const SHARE_DOWN: f64 = 0.1;
const SHARE_UP: f64 = 0.5;

/// And either way by this share of a constant's error, since a model that is nearly always right
/// errs by the luck of its dead band.
const SHARE_OF_CONSTANT: f64 = 0.04;

/// The mean absolute error to expect over the weeks after training.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExpectedError {
    pub mae: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Debug)]
pub struct ForwardDeviation {
    /// Those that were tested on. Each row counts once, with the mean of the folds that met it.
    days: Vec<Deviation>,
    tests_whole_days: bool,
}

impl ForwardDeviation {
    /// `given` is a fold's number on one of the rising `rows`. A row on which it has none is left
    /// out.
    pub fn new(
        dataset: &Dataset,
        folds: &ForwardFolds,
        rows: impl Iterator<Item = usize>,
        given: impl Fn(usize, usize) -> Option<f64>,
    ) -> Self {
        let target = &dataset.target;
        let starts = Vec::from_iter((0..folds.count()).map(|fold| folds.start(fold, dataset)));
        let mut rows = rows
            .filter(|&row| target.truth_of(row).is_some())
            .peekable();
        let of_day = |day: std::ops::Range<usize>| {
            let mut deviation = Deviation::default();
            for row in rows.peeking_take_while(|&row| row < day.end) {
                let started = starts.partition_point(|&start| start <= row);
                for given in (0..started).filter_map(|fold| given(fold, row)) {
                    deviation.add(target.numbers[row], given, WHOLE_DAY / started as u64);
                }
            }
            (deviation.total() > 0).then_some(deviation)
        };
        Self {
            days: days(dataset).into_iter().filter_map(of_day).collect(),
            tests_whole_days: folds.tests_whole_days(),
        }
    }

    /// Of a number for every row from each fold, with NaN for none.
    pub fn of_numbers(dataset: &Dataset, folds: &ForwardFolds, numbers: &[Vec<f64>]) -> Self {
        let given = |fold: usize, row: usize| Some(numbers[fold][row]).filter(|x| !x.is_nan());
        Self::new(dataset, folds, 0..dataset.times.len(), given)
    }

    /// Of all the tested days.
    pub fn deviation(&self) -> Deviation {
        self.without(None)
    }

    /// `None` if the days were too few. `of_constant` is the error of a constant in the same test.
    pub fn expected(&self, of_constant: f64) -> Option<ExpectedError> {
        if !self.tests_whole_days || self.days.is_empty() {
            return None;
        }
        let mae = self.deviation().mean_absolute_error();
        let without = |day| self.without(Some(day)).mean_absolute_error();
        let variance = jackknife_variance(&Vec::from_iter((0..self.days.len()).map(without)));
        // The days that were tested were a matter of luck, and so are those to come.
        let luck = SPREADS * (2.0 * variance).sqrt() + SHARE_OF_CONSTANT * of_constant;
        Some(ExpectedError {
            mae,
            low: (mae - luck - SHARE_DOWN * mae).max(0.0),
            high: mae + luck + SHARE_UP * mae,
        })
    }

    fn without(&self, left_out: Option<usize>) -> Deviation {
        let mut sum = Deviation::default();
        for (day, deviation) in self.days.iter().enumerate() {
            if Some(day) != left_out {
                sum.merge(deviation);
            }
        }
        sum
    }
}
