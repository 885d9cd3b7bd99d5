//! Each day's use, with its first arrival and its last departure.

use std::ops::Range;

use jiff::civil::Date;
use tacit_recording::Timeline;
use tacit_recording::time::{LabTime, Length};

use super::{Presence, Scope, Tally, Visit};

#[derive(Clone, Debug, PartialEq)]
pub struct DayUse {
    pub date: Date,
    /// From midnight to midnight, however long the clocks make that.
    pub span: Range<LabTime>,
    /// What lies outside the report's time is unknown.
    pub tally: Tally,
    /// Those that began on it.
    pub visits: usize,
    pub first_arrival: Bound,
    pub last_departure: Bound,
}

/// A first arrival or a last departure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bound {
    /// `None` if none was seen.
    pub time: Option<LabTime>,
    /// If not, unknown time may hide an earlier arrival, or a later departure.
    pub is_certain: bool,
}

impl DayUse {
    pub(super) fn all(
        presence: &Timeline<Option<Presence>>,
        visits: &[Visit],
        scope: &Scope,
    ) -> Vec<Self> {
        let mut days = Vec::new();
        let mut start = scope.span.start.midnight(&scope.time_zone);
        while start < scope.span.end
            && let Some(end) = start.next_midnight(&scope.time_zone)
        {
            days.push(Self::new(start..end, presence, visits, scope));
            start = end;
        }
        days
    }

    fn new(
        span: Range<LabTime>,
        presence: &Timeline<Option<Presence>>,
        visits: &[Visit],
        scope: &Scope,
    ) -> Self {
        let begun_before = |time| visits.partition_point(|visit| visit.span.start < time);
        let ended_by = |time| visits.partition_point(|visit| visit.span.end <= time);
        let begun = &visits[begun_before(span.start)..begun_before(span.end)];
        let ended = &visits[ended_by(span.start)..ended_by(span.end)];
        let arrival = begun.first().map(|visit| visit.span.start);
        let departure = ended.last().map(|visit| visit.span.end);

        // A coming or going shows only if the moment on its other side is known too, even at
        // midnight.
        let before_arrival = arrival.map_or(span.clone(), |time| {
            span.start.min(time - Length::MILLISECOND)..time
        });
        let after_departure =
            departure.map_or(span.clone(), |time| time..span.end.max(time.just_after()));
        let bound = |time, beyond| Bound {
            time,
            is_certain: Tally::of(presence, beyond).unknown == Length::ZERO,
        };
        Self {
            date: span.start.date(&scope.time_zone),
            tally: Tally::of(presence, span.clone()),
            visits: begun.len(),
            first_arrival: bound(arrival, before_arrival),
            last_departure: bound(departure, after_departure),
            span,
        }
    }
}
