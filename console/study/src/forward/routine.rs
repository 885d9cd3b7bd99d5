//! How far a room's routine alone gets, and the days that break it.

use itertools::Itertools;
use tacit_learn::Timetable;
use tacit_learn::folds::ForwardFolds;
use tacit_learn::score::ForwardScore;
use tacit_recording::Dataset;

use super::{Baseline, OffRoutine};
use crate::Interval;

/// A day breaks the routine if the timetable is wrong for this many times as much of it as of the
/// median day, and for at least this share: three hours of a whole day.
const TIMES_USUAL_ERROR: f64 = 2.0;
const LEAST_ERROR: f64 = 0.125;

#[derive(Debug)]
pub(super) struct Routine {
    commonest: ForwardScore,
    /// `None` where the tests are not of whole days, since a timetable needs some to learn from.
    timetable: Option<ForwardScore>,
    /// Among the dataset's calendar days.
    pub broken_days: Vec<usize>,
}

impl Routine {
    pub fn of(dataset: &Dataset, folds: &ForwardFolds) -> Self {
        let test = |learn: fn(&Dataset, &[usize]) -> Timetable| {
            let of_fold = |fold| learn(dataset, &folds.training(fold, dataset)).labels(dataset);
            let labels: Vec<_> = (0..folds.count()).map(of_fold).collect();
            ForwardScore::of_labels(dataset, folds, &labels)
        };
        let timetable = folds.tests_whole_days().then(|| test(Timetable::of));
        Self {
            commonest: test(Timetable::constant),
            broken_days: timetable.as_ref().map(broken_days).unwrap_or_default(),
            timetable,
        }
    }

    pub fn off_routine(&self, score: &ForwardScore) -> Option<OffRoutine> {
        let days = self.broken_days.iter().copied();
        (days.len() > 0).then(|| OffRoutine {
            days: days.len(),
            accuracy: score.confusion_on(days).accuracy(),
        })
    }

    pub fn baselines(&self) -> Vec<Baseline> {
        let baseline = |name: &str, score: &ForwardScore| {
            let confusion = score.confusion();
            Baseline {
                name: name.to_owned(),
                macro_f1: confusion.macro_f1(),
                accuracy: confusion.accuracy(),
                f1_over_starts: Interval::of(score.f1_of_each_start()),
                off_routine: self.off_routine(score),
                packets: None,
            }
        };
        let mut baselines = vec![baseline(Baseline::COMMONEST, &self.commonest)];
        baselines.extend(
            self.timetable
                .iter()
                .map(|score| baseline(Baseline::TIMETABLE, score)),
        );
        baselines
    }
}

fn broken_days(timetable: &ForwardScore) -> Vec<usize> {
    let error = |day: usize| 1.0 - timetable.confusion_on([day]).accuracy();
    let days = timetable.tested_days();
    let errors: Vec<_> = days.clone().map(error).sorted_by(f64::total_cmp).collect();
    let usual_error = errors.get(errors.len().saturating_sub(1) / 2).copied();
    let limit = (TIMES_USUAL_ERROR * usual_error.unwrap_or(0.0)).max(LEAST_ERROR);
    days.filter(|&day| error(day) >= limit).collect()
}
