//! How a zone's belief fared on each day: against the labels, and in the random questions.

use std::ops::Range;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;
use tacit_learn::Belief;
use tacit_recording::Timeline;
use tacit_recording::time::LabTime;

use super::ZoneRecord;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DayScore {
    pub date: Date,
    /// The time that had both a label and a fresh belief.
    pub judged_s: f64,
    /// For a number, the share that was within one.
    pub accuracy: Option<f64>,
    pub macro_f1: Option<f64>,
    pub mae: Option<f64>,
    /// The random questions about it that have an answer, and those that agree with the belief.
    pub answers: usize,
    pub answers_right: usize,
}

impl DayScore {
    /// For each day of `span` that has labels or answers to be judged by.
    pub(crate) fn all(
        span: &Range<LabTime>,
        time_zone: &TimeZone,
        zone: &ZoneRecord,
        belief: &Timeline<Belief>,
    ) -> Vec<Self> {
        let mut days = Vec::new();
        let mut start = span.start;
        while start < span.end {
            let end = start
                .next_midnight(time_zone)
                .unwrap_or(span.end)
                .min(span.end);
            let record = zone.track_record(&(start..end), belief);
            let trials = zone
                .trials
                .iter()
                .filter(|trial| (start..end).contains(&trial.time));
            let answers = trials.filter_map(|trial| trial.was_right);
            let day = Self {
                date: start.date(time_zone),
                judged_s: record.judged_s,
                accuracy: record
                    .accuracy
                    .or(record.number_score.map(|score| score.within_one)),
                macro_f1: record.macro_f1,
                mae: record.number_score.map(|score| score.mae),
                answers: answers.clone().count(),
                answers_right: answers.filter(|&was_right| was_right).count(),
            };
            if day.accuracy.is_some() || day.answers > 0 {
                days.push(day);
            }
            start = end;
        }
        days
    }

    /// As in `1/2`, if it has any.
    pub fn answers_text(&self) -> Option<String> {
        (self.answers > 0).then(|| format!("{}/{}", self.answers_right, self.answers))
    }
}
