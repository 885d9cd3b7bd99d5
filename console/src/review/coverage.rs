//! How much of each day has samples, and how much has labels.

use std::ops::Range;

use itertools::Itertools;
use jiff::tz::TimeZone;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Mark, Timeline};

#[derive(Clone, Debug, PartialEq)]
pub struct DayCoverage {
    /// From midnight to midnight.
    pub day: Range<LabTime>,
    /// Shares from 0 to 1, of the part of the day that has passed.
    pub sampled: f64,
    pub labelled: f64,
}

/// The days that touch `span`, those without any sample included.
pub fn coverage(
    sampled: &Timeline<bool>,
    labels: &Timeline<Mark>,
    span: Range<LabTime>,
    zone: &TimeZone,
) -> Vec<DayCoverage> {
    let dates = std::iter::successors(Some(span.start.date(zone)), |date| date.tomorrow().ok());
    let midnights = dates.map_while(|date| LabTime::day_start(date, zone));
    let days = midnights
        .tuple_windows()
        .take_while(|&(start, _)| start < span.end);
    days.map(|(start, end)| {
        let passed = start..end.min(span.end);
        DayCoverage {
            day: start..end,
            sampled: share(sampled, &passed, |&is_sampled| is_sampled),
            labelled: share(labels, &passed, |mark| mark.class().is_some()),
        }
    })
    .collect()
}

fn share<T: Clone + PartialEq>(
    timeline: &Timeline<T>,
    span: &Range<LabTime>,
    counts: fn(&T) -> bool,
) -> f64 {
    let counted: Length = timeline
        .pieces(span.clone())
        .filter(|piece| counts(timeline.at(piece.start)))
        .map(|piece| piece.end - piece.start)
        .sum();
    counted.share_of(span.end - span.start)
}

#[cfg(test)]
mod tests {
    use tacit_recording::Mark;
    use tacit_recording::time::HOUR;

    use super::*;

    #[test]
    fn an_empty_day_is_listed_and_the_last_counts_only_what_has_passed() {
        let mut sampled = Timeline::default();
        let mut labels = Timeline::default();
        let hours = |start, end| LabTime(0) + start * HOUR..LabTime(0) + end * HOUR;
        sampled.paint(hours(12, 24), true);
        sampled.paint(hours(48, 54), true);
        labels.paint(hours(12, 24), Mark::answer("empty"));
        labels.paint(hours(18, 24), Mark::Excluded);
        let days = coverage(&sampled, &labels, hours(12, 54), &TimeZone::UTC);
        let shares: Vec<_> = days.iter().map(|day| (day.sampled, day.labelled)).collect();
        assert_eq!(shares, [(0.5, 0.25), (0.0, 0.0), (1.0, 0.0)]);
    }
}
