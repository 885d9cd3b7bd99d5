//! How a model did on what followed its training, day by day, and what that says of days to come.

use std::ops::Range;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_protocol::Label;
use tacit_recording::Dataset;

use super::{Confusion, Risks};
use crate::folds::{ForwardFolds, days};

/// A day is shared out among the folds that were tested on it. Any number up to five divides this.
pub(super) const WHOLE_DAY: u64 = 60;

/// How far the range reaches below and above the measured F1. Real rooms change more from month to
/// month than any few days show, and mostly for the worse.
const REACH_DOWN: Reach = Reach {
    least: 0.02,
    of_spread: 1.65,
    of_shortfall: 0.5,
    of_fragility: 0.75,
};
const REACH_UP: Reach = Reach {
    least: 0.005,
    of_spread: 1.0,
    of_shortfall: 0.1,
    of_fragility: 0.0,
};

/// A wider range would tell a user nothing.
const WIDEST_RANGE: f64 = 0.29;
/// At most this much of the range lies above the measured F1.
const MOST_UP: f64 = 0.08;

/// A length in F1, as a sum of shares.
struct Reach {
    least: f64,
    /// Of the standard deviation that the days and the starting points give.
    of_spread: f64,
    /// Of what the measured F1 lacks of 1.
    of_shortfall: f64,
    of_fragility: f64,
}

/// The macro F1 to expect over the weeks after training.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expected {
    pub macro_f1: f64,
    pub low: f64,
    pub high: f64,
    /// The tested days differed by more than the range is wide.
    #[serde(default)]
    pub is_rough: bool,
}

#[derive(Clone, Debug)]
pub struct ForwardScore {
    /// For each calendar day of the dataset, one for each fold. It is empty where the fold was not
    /// tested.
    by_day: Vec<Vec<Confusion>>,
    tests_whole_days: bool,
}

impl ForwardScore {
    /// `answers` gives a fold's labels on some or all of the rows that it is
    /// [tested](ForwardFolds::tested) on, in their order.
    pub fn new<Answers: IntoIterator<Item = (usize, Label)>>(
        dataset: &Dataset,
        folds: &ForwardFolds,
        mut answers: impl FnMut(usize) -> Answers,
    ) -> Self {
        Self::of_days(dataset, folds, |fold, days| {
            let mut answers = answers(fold).into_iter().peekable();
            let of_day = |day: &Range<usize>| {
                let own = answers.peeking_take_while(|&(row, _)| row < day.end);
                Confusion::of_rows(own.map(|(row, given)| (dataset.target.labels[row], given)))
            };
            days.iter().map(of_day).collect()
        })
    }

    /// Of a label for every row, from each fold.
    pub fn of_labels(dataset: &Dataset, folds: &ForwardFolds, labels: &[Vec<Label>]) -> Self {
        Self::of_days(dataset, folds, |fold, days| {
            let start = folds.start(fold, dataset);
            let is_tested = folds.is_tested(fold, dataset);
            let of_day = |day: &Range<usize>| {
                let rows = (day.start.max(start)..day.end).filter(|&row| is_tested(row));
                Confusion::of_rows(rows.map(|row| (dataset.target.labels[row], labels[fold][row])))
            };
            days.iter().map(of_day).collect()
        })
    }

    /// `test` gives a fold's confusion on each of the days.
    fn of_days(
        dataset: &Dataset,
        folds: &ForwardFolds,
        mut test: impl FnMut(usize, &[Range<usize>]) -> Vec<Confusion>,
    ) -> Self {
        let days = days(dataset);
        let mut by_day = vec![Vec::new(); days.len()];
        for fold in 0..folds.count() {
            for (confusions, confusion) in by_day.iter_mut().zip(test(fold, &days)) {
                confusions.push(confusion);
            }
        }
        Self {
            by_day,
            tests_whole_days: folds.tests_whole_days(),
        }
    }

    /// The places among the dataset's [`days`] of those that were tested on.
    pub fn tested_days(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.by_day.len()).filter(|&day| self.tested_folds(day).next().is_some())
    }

    /// Of all the tested days.
    pub fn confusion(&self) -> Confusion {
        self.confusion_on(self.tested_days())
    }

    /// Each of `days` counts once, with the mean of the folds that were tested on it.
    pub fn confusion_on(&self, days: impl IntoIterator<Item = usize>) -> Confusion {
        let mut sum = Confusion::default();
        for day in days {
            let folds = self.tested_folds(day);
            let share = WHOLE_DAY / folds.clone().count().max(1) as u64;
            folds.for_each(|confusion| sum.merge(confusion, share));
        }
        sum.divided_by(WHOLE_DAY)
    }

    /// Each fold's own macro F1, on all that it was tested on.
    pub fn f1_of_each_start(&self) -> impl Iterator<Item = f64> {
        (0..self.by_day[0].len()).filter_map(|fold| {
            let mut own = Confusion::default();
            self.by_day.iter().for_each(|day| own.merge(&day[fold], 1));
            (own.total() > 0).then(|| own.macro_f1())
        })
    }

    /// `None` if the days were too few.
    pub fn expected(&self, risks: Risks) -> Option<Expected> {
        if !self.tests_whole_days {
            return None;
        }
        let measured = self.confusion().macro_f1();
        // The days that were tested were a matter of luck, and so are those to come.
        let spread = (2.0 * self.variance_between_days() + self.variance_between_starts()).sqrt();
        let length = |reach: Reach| {
            reach.least
                + reach.of_spread * spread
                + reach.of_shortfall * (1.0 - measured)
                + reach.of_fragility * risks.fragility
        };

        let high = in_hundredths(
            (measured + length(REACH_UP).min(MOST_UP)).min(1.0),
            f64::ceil,
        );
        let lowest = in_hundredths(high - WIDEST_RANGE, f64::round).max(0.0);
        let low = in_hundredths(measured - length(REACH_DOWN), f64::floor).max(lowest);
        Some(Expected {
            macro_f1: risks.worn_f1(measured).max(low),
            low,
            high,
            is_rough: 2.0 * REACH_DOWN.of_spread * spread > WIDEST_RANGE,
        })
    }

    /// Of the F1 of all days together, by leaving out each in turn: the jackknife.
    fn variance_between_days(&self) -> f64 {
        let days: Vec<_> = self
            .tested_days()
            .map(|day| self.confusion_on([day]))
            .collect();
        let mut all = Confusion::default();
        days.iter().for_each(|day| all.merge(day, 1));
        let without = |day| all.without(day).macro_f1();
        jackknife_variance(&Vec::from_iter(days.iter().map(without)))
    }

    /// Of each fold's F1 from that of all the folds, on the same days.
    fn variance_between_starts(&self) -> f64 {
        let folds = self.by_day[0].len();
        let offset = |fold: usize| {
            let days = self
                .tested_days()
                .filter(|&day| self.by_day[day][fold].total() > 0);
            let mut own = Confusion::default();
            days.clone()
                .for_each(|day| own.merge(&self.by_day[day][fold], 1));
            own.macro_f1() - self.confusion_on(days).macro_f1()
        };
        (0..folds).map(|fold| offset(fold).powi(2)).sum::<f64>() / folds as f64
    }

    fn tested_folds(&self, day: usize) -> impl Iterator<Item = &Confusion> + Clone {
        self.by_day[day]
            .iter()
            .filter(|confusion| confusion.total() > 0)
    }
}

/// Of a score of all days, given its value without each of them.
pub(super) fn jackknife_variance(scores: &[f64]) -> f64 {
    let count = scores.len() as f64;
    let mean = scores.iter().sum::<f64>() / count;
    let squares: f64 = scores.iter().map(|score| (score - mean).powi(2)).sum();
    squares * (count - 1.0) / count
}

fn in_hundredths(value: f64, round: fn(f64) -> f64) -> f64 {
    round(value * 100.0) / 100.0
}
