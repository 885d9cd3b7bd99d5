//! How far numbers were from those that a source has.

use jiff::civil::Date;
use serde::Serialize;
use tacit_learn::Timetable;
use tacit_learn::score::Deviation;
use tacit_recording::LabelNumber;
use tacit_recording::time::LabTime;

use super::scores::{Trial, monday, stretches};
use crate::NumberBaseline;

/// Over the rows that have both a number and an answer.
#[derive(Clone, Debug, Serialize)]
pub struct NumberScores {
    pub scored_rows: usize,
    pub mae: f64,
    pub within_one: f64,
    /// The one number that would have done best on these rows: their median.
    pub best_constant: f64,
    /// That constant, and then the timetable that training made, if there is one.
    pub baselines: Vec<NumberBaseline>,
    /// Whether it was off by less than every baseline.
    pub beats_baselines: bool,
    /// The scored rows within the time that a model learned from.
    pub rows_in_training_time: usize,
    pub days: Vec<NumberStretch>,
    /// Each starts on a Monday.
    pub weeks: Vec<NumberStretch>,
}

#[derive(Clone, Debug, Serialize)]
pub struct NumberStretch {
    pub start: Date,
    pub rows: usize,
    pub mae: f64,
    pub within_one: f64,
}

impl Trial<'_> {
    /// `None` if the answers are classes, or if no row has both a number and an answer.
    pub fn number_scores(&self, timetable: Option<&Timetable<f64>>) -> Option<NumberScores> {
        if !self.classes.is_empty() {
            return None;
        }
        let (times, pairs) = self.numbers();
        let deviation = Deviation::by_rows(pairs.iter().copied());
        let truths = pairs.iter().map(|&(truth, _)| truth);

        let (best_constant, of_constant) =
            Deviation::best_constant(truths.clone().map(|truth| (truth, 1)).collect())?;
        let mut baselines = vec![NumberBaseline::new(NumberBaseline::CONSTANT, &of_constant)];
        let planned = times
            .iter()
            .map(|&time| timetable?.at(time, self.time_zone));
        if let Some(planned) = planned.collect::<Option<Vec<_>>>() {
            let of_timetable = Deviation::by_rows(truths.zip(planned));
            baselines.push(NumberBaseline::new(
                NumberBaseline::TIMETABLE,
                &of_timetable,
            ));
        }

        let by = |start_of: fn(Date) -> Date| {
            let stretches = stretches(&times, self.time_zone, start_of).into_iter();
            let stretches = stretches.map(|(start, rows)| NumberStretch::of(start, &pairs[rows]));
            stretches.collect()
        };
        let mae = deviation.mean_absolute_error();
        Some(NumberScores {
            scored_rows: times.len(),
            mae,
            within_one: deviation.within_one(),
            best_constant,
            beats_baselines: baselines.iter().all(|baseline| mae < baseline.mae),
            baselines,
            rows_in_training_time: self.rows_in_training_time(&times),
            days: by(|day| day),
            weeks: by(monday),
        })
    }

    /// The times that can be scored, and the truth and the answer at each.
    fn numbers(&self) -> (Vec<LabTime>, Vec<(f64, f64)>) {
        let spans = self
            .truth
            .along(self.times)
            .zip(self.answers.along(self.times));
        let rows = self
            .times
            .iter()
            .zip(spans)
            .filter_map(|(&time, (truth, answer))| {
                let truth = truth.filter(|truth| truth.origin.is_test())?;
                let pair =
                    LabelNumber::value_of(&truth.class).zip(LabelNumber::value_of(&answer?.class));
                Some((time, pair?))
            });
        rows.unzip()
    }
}

impl NumberStretch {
    fn of(start: Date, pairs: &[(f64, f64)]) -> Self {
        let deviation = Deviation::by_rows(pairs.iter().copied());
        Self {
            start,
            rows: pairs.len(),
            mae: deviation.mean_absolute_error(),
            within_one: deviation.within_one(),
        }
    }
}
