//! How well answers match the labels that a source has.

use std::ops::Range;

use itertools::Itertools;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use serde::Serialize;
use tacit_learn::Timetable;
use tacit_learn::fusion::class_label;
use tacit_learn::score::{Confusion, Events};
use tacit_protocol::Label;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{ZoneLog, class_count, compare_classes};

use super::NumberScores;
use crate::vote::MAX_ROOM_CLASSES;

/// Over the rows that have both a label and an answer.
#[derive(Clone, Debug, Serialize)]
pub struct Scores {
    pub scored_rows: usize,
    pub accuracy: f64,
    pub macro_f1: Option<f64>,
    /// The model's own, and then any that only the source has.
    pub classes: Vec<String>,
    /// The source's classes that the model cannot give.
    pub unknown_classes: Vec<String>,
    pub confusion: Confusion,
    pub events: usize,
    pub missed_events: usize,
    pub false_changes: usize,
    pub median_delay_s: Option<f64>,
    pub worst_delay_s: Option<f64>,
    pub commonest_class: Baseline,
    /// The scored rows within the time that a model learned from.
    pub rows_in_training_time: usize,
    pub days: Vec<Stretch>,
    /// Each starts on a Monday.
    pub weeks: Vec<Stretch>,
}

impl Scores {
    /// The model's own classes that the source has and that no row was given, each with its rows.
    pub fn unanswered_classes(&self) -> impl Iterator<Item = (&str, u64)> {
        let confusion = &self.confusion;
        let is_never_given = move |&class: &usize| {
            (0..confusion.classes()).all(|truth| confusion.count(truth, class) == 0)
        };
        (0..self.classes.len() - self.unknown_classes.len())
            .filter(is_never_given)
            .map(move |class| (self.classes[class].as_str(), confusion.support(class)))
            .filter(|&(_, rows)| rows > 0)
    }
}

/// What always answering one class would score.
#[derive(Clone, Debug, Serialize)]
pub struct Baseline {
    pub class: String,
    pub accuracy: f64,
    pub macro_f1: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Stretch {
    pub start: Date,
    pub rows: usize,
    pub accuracy: f64,
    pub macro_f1: Option<f64>,
    /// With only one, there is no F1.
    pub true_classes: usize,
}

/// At most one of them.
#[derive(Default)]
pub(super) struct Judgement {
    pub scores: Option<Scores>,
    pub errors: Option<NumberScores>,
}

/// What is to be scored.
pub(super) struct Trial<'a> {
    pub times: &'a [LabTime],
    pub period: Length,
    pub time_zone: &'a TimeZone,
    pub answers: &'a ZoneLog,
    /// All that could have been answered. None if the answers are numbers.
    pub classes: Vec<String>,
    pub truth: &'a ZoneLog,
    pub learned_from: Vec<Range<LabTime>>,
}

pub(super) fn lab_span(span: &Range<Timestamp>) -> Range<LabTime> {
    span.start.into()..span.end.into()
}

#[derive(Default)]
struct Rows {
    times: Vec<LabTime>,
    truth: Vec<Option<Label>>,
    given: Vec<Label>,
}

impl Trial<'_> {
    /// `timetable` is the baseline that training made for a number.
    pub fn judge(&self, timetable: Option<&Timetable<f64>>) -> Judgement {
        Judgement {
            scores: self.score(),
            errors: self.number_scores(timetable),
        }
    }

    /// `None` if the answers are numbers, or if no row has both a label and an answer.
    fn score(&self) -> Option<Scores> {
        self.classes.first()?;
        let mut classes = self.classes.clone();
        // Met in their own order, the source's other classes are listed in it.
        let span = *self.times.first()?..self.times.last()?.just_after();
        let true_classes = self.truth.within(span).map(|span| span.class).unique();
        for class in true_classes.sorted_by(|one, other| compare_classes(one, other)) {
            label_among(&mut classes, &class);
        }
        let rows = self.rows(&mut classes);
        let confusion = Confusion::of(&rows.truth, &rows.given);
        let events = Events::of(&rows.times, self.period, &rows.truth, &rows.given);
        Some(Scores {
            commonest_class: Baseline::of(&confusion, &classes)?,
            scored_rows: rows.times.len(),
            accuracy: confusion.accuracy(),
            macro_f1: confusion.reported_f1(),
            unknown_classes: classes[self.classes.len()..].to_vec(),
            classes,
            confusion,
            events: events.count,
            missed_events: events.missed,
            false_changes: events.false_changes,
            median_delay_s: events.median_delay().map(Length::as_seconds),
            worst_delay_s: events.worst_delay().map(Length::as_seconds),
            rows_in_training_time: self.rows_in_training_time(&rows.times),
            days: rows.stretches(self.time_zone, |day| day),
            weeks: rows.stretches(self.time_zone, monday),
        })
    }

    pub fn rows_in_training_time(&self, times: &[LabTime]) -> usize {
        let is_learned = |time: &&LabTime| self.learned_from.iter().any(|span| span.contains(time));
        times.iter().filter(is_learned).count()
    }

    fn rows(&self, classes: &mut Vec<String>) -> Rows {
        let mut rows = Rows::default();
        let spans = self
            .truth
            .along(self.times)
            .zip(self.answers.along(self.times));
        for (&time, (truth, answer)) in self.times.iter().zip(spans) {
            if let Some((truth, answer)) = truth.zip(answer)
                && truth.origin.is_test()
                && let Some(given) = label_among(classes, &answer.class)
                && let Some(truth) = label_among(classes, &truth.class)
            {
                rows.times.push(time);
                rows.truth.push(Some(truth));
                rows.given.push(given);
            }
        }
        rows
    }
}

/// Another room's `1` is this one's `occupied`. A class that is new is added.
fn label_among(classes: &mut Vec<String>, class: &str) -> Option<Label> {
    class_label(classes, class).or_else(|| {
        let count = class_count(class);
        let same_count = classes
            .iter()
            .position(|known| count.is_some() && class_count(known) == count);
        if same_count.is_none() && classes.len() < MAX_ROOM_CLASSES {
            classes.push(class.to_owned());
            return class_label(classes, class);
        }
        same_count.map(|position| Label(position as u8))
    })
}

pub(super) fn monday(day: Date) -> Date {
    day.saturating_sub(day.weekday().to_monday_zero_offset().days())
}

/// The first day and the rows of each. `start_of` gives the first day of a day's stretch.
pub(super) fn stretches(
    times: &[LabTime],
    zone: &TimeZone,
    start_of: impl Fn(Date) -> Date,
) -> Vec<(Date, Range<usize>)> {
    let mut stretches = Vec::new();
    let mut first = 0;
    while let Some(time) = times.get(first) {
        let start = start_of(time.date(zone));
        let count = times[first..].partition_point(|time| start_of(time.date(zone)) <= start);
        let end = first + count.max(1);
        stretches.push((start, first..end));
        first = end;
    }
    stretches
}

impl Rows {
    fn stretches(&self, zone: &TimeZone, start_of: impl Fn(Date) -> Date) -> Vec<Stretch> {
        let stretch = |(start, rows): (Date, Range<usize>)| {
            let confusion = Confusion::of(&self.truth[rows.clone()], &self.given[rows.clone()]);
            Stretch {
                start,
                rows: rows.len(),
                accuracy: confusion.accuracy(),
                macro_f1: confusion.reported_f1(),
                true_classes: confusion.true_classes(),
            }
        };
        stretches(&self.times, zone, start_of)
            .into_iter()
            .map(stretch)
            .collect()
    }
}

impl Baseline {
    fn of(scored: &Confusion, classes: &[String]) -> Option<Self> {
        let commonest = scored.commonest_class()?;
        let confusion = scored.if_always(commonest);
        Some(Self {
            class: classes[commonest].clone(),
            accuracy: confusion.accuracy(),
            macro_f1: confusion.reported_f1(),
        })
    }
}
