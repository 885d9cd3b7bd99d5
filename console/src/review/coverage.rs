//! How much of each day has samples, and how much has labels.

use std::ops::Range;

use jiff::tz::TimeZone;
use tacit_lab::Timeline;
use tacit_lab::time::{self, Millis};

#[derive(Clone, Debug, PartialEq)]
pub struct DayCoverage {
    /// From midnight to midnight.
    pub day: Range<Millis>,
    /// Shares from 0 to 1, of the part of the day that has passed.
    pub sampled: f64,
    pub labelled: f64,
}

/// The days that touch `span`, those without any sample included.
pub fn coverage(
    sampled: &Timeline<bool>,
    labels: &Timeline,
    span: Range<Millis>,
    zone: &TimeZone,
) -> Vec<DayCoverage> {
    let dates = std::iter::successors(Some(time::date(span.start, zone)), |date| {
        date.tomorrow().ok()
    });
    let midnights = dates.map_while(|date| time::day_start(date, zone));
    let days = midnights
        .clone()
        .zip(midnights.skip(1))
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
    span: &Range<Millis>,
    counts: fn(&T) -> bool,
) -> f64 {
    let counted = timeline
        .pieces(span.clone())
        .filter(|piece| counts(timeline.at(piece.start)));
    counted.map(|piece| piece.end - piece.start).sum::<Millis>() as f64
        / (span.end - span.start) as f64
}

#[cfg(test)]
mod tests {
    use tacit_lab::Mark;
    use tacit_lab::time::{DAY, HOUR};

    use super::*;
    use crate::review::answers::answer;

    #[test]
    fn an_empty_day_is_listed_and_the_last_counts_only_what_has_passed() {
        let (mut sampled, mut labels) = (Timeline::default(), Timeline::default());
        sampled.paint(12 * HOUR..DAY, true);
        sampled.paint(2 * DAY..2 * DAY + 6 * HOUR, true);
        labels.paint(12 * HOUR..DAY, answer("empty"));
        labels.paint(18 * HOUR..DAY, Mark::Excluded);
        let days = coverage(
            &sampled,
            &labels,
            12 * HOUR..2 * DAY + 6 * HOUR,
            &TimeZone::UTC,
        );
        let shares: Vec<_> = days.iter().map(|day| (day.sampled, day.labelled)).collect();
        assert_eq!(shares, [(0.5, 0.25), (0.0, 0.0), (1.0, 0.0)]);
    }
}
