//! The baseline that needs no sensor: what was usual at this time of the week.

use itertools::Itertools;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use tacit_protocol::Label;
use tacit_recording::Dataset;
use tacit_recording::time::LabTime;

use crate::score::Deviation;
use crate::thinning::commonest_class;

const SLOT_MINUTES: usize = 30;
const SLOTS_PER_DAY: usize = 24 * 60 / SLOT_MINUTES;
const DAYS_PER_WEEK: usize = 7;
const SATURDAY: usize = 5;

/// A day of the week has a timetable of its own once it has been seen this often.
const WEEKS_FOR_OWN_DAY: usize = 3;

/// What a timetable can hold: a class, or a number.
pub trait Usual: Copy + PartialEq {
    /// The one answer that does best on the labelled `rows`: the commonest class, or the median.
    fn among(dataset: &Dataset, rows: impl Iterator<Item = usize>) -> Self;
}

impl Usual for Label {
    fn among(dataset: &Dataset, rows: impl Iterator<Item = usize>) -> Self {
        commonest_class(rows.filter_map(|row| dataset.target.labels[row]))
    }
}

impl Usual for f64 {
    fn among(dataset: &Dataset, rows: impl Iterator<Item = usize>) -> Self {
        let runs = rows
            .map(|row| dataset.target.numbers[row])
            .dedup_with_count();
        let numbers = runs.map(|(count, number)| (number, count as u64));
        Deviation::best_constant(numbers.collect()).map_or(0.0, |(median, _)| median)
    }
}

/// An answer for each half hour of the week.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Timetable<Answer = Label> {
    answers: Vec<Answer>,
}

impl<Answer: Usual> Timetable<Answer> {
    /// From the labelled `rows`. A half hour goes by the same one on its own day of the week, or
    /// else on working days or weekends, or else on any day, or else by all rows.
    pub fn of(dataset: &Dataset, rows: &[usize]) -> Self {
        let mut seen = vec![Vec::new(); DAYS_PER_WEEK * SLOTS_PER_DAY];
        let mut weeks_seen = vec![0; seen.len()];
        let mut last_slot = None;
        for &row in rows {
            let slot = slot_of(dataset.times[row], &dataset.time_zone);
            seen[slot].extend(dataset.target.labels[row].map(|_| row));
            weeks_seen[slot] += usize::from(last_slot.replace(slot) != Some(slot));
        }
        let overall = Answer::among(dataset, seen.iter().flatten().copied());

        let usual = |slot: usize| {
            let day = slot / SLOTS_PER_DAY;
            let own_day = if weeks_seen[slot] >= WEEKS_FOR_OWN_DAY {
                day..day + 1
            } else {
                0..0
            };
            let like_days = if day < SATURDAY {
                0..SATURDAY
            } else {
                SATURDAY..DAYS_PER_WEEK
            };
            for days in [own_day, like_days, 0..DAYS_PER_WEEK] {
                let slots = days.map(|day| day * SLOTS_PER_DAY + slot % SLOTS_PER_DAY);
                let mut rows = slots.flat_map(|slot| &seen[slot]).copied().peekable();
                if rows.peek().is_some() {
                    return Answer::among(dataset, rows);
                }
            }
            overall
        };
        Self {
            answers: (0..seen.len()).map(usual).collect(),
        }
    }

    /// The timetable that always gives what is usual on the labelled `rows`.
    pub fn constant(dataset: &Dataset, rows: &[usize]) -> Self {
        let usual = Answer::among(dataset, rows.iter().copied());
        Self {
            answers: vec![usual; DAYS_PER_WEEK * SLOTS_PER_DAY],
        }
    }

    /// One for each row.
    pub fn labels(&self, dataset: &Dataset) -> Vec<Answer> {
        if let Ok(&answer) = self.answers.iter().all_equal_value() {
            return vec![answer; dataset.times.len()];
        }
        let answer_at = |&time| self.answers[slot_of(time, &dataset.time_zone)];
        dataset.times.iter().map(answer_at).collect()
    }

    /// `None` only from a timetable that was cut short in a file.
    pub fn at(&self, time: LabTime, time_zone: &TimeZone) -> Option<Answer> {
        self.answers.get(slot_of(time, time_zone)).copied()
    }
}

fn slot_of(time: LabTime, time_zone: &TimeZone) -> usize {
    time.minute_of_week(time_zone) as usize / SLOT_MINUTES
}
