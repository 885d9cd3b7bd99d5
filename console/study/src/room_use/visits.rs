//! The stretches in which somebody was there, and how long they lasted.

use std::ops::Range;

use tacit_recording::Timeline;
use tacit_recording::time::{HOUR, LabTime, Length};

use super::{Presence, Scope, Tally};

/// Each with the length at which the next begins.
const BINS: [(&str, Length); 6] = [
    ("under 5min", Length::minutes(5)),
    ("5 to 15min", Length::minutes(15)),
    ("15min to 1h", HOUR),
    ("1 to 2h", Length::hours(2)),
    ("2 to 4h", Length::hours(4)),
    ("4h or more", Length::MAX),
];

/// From the first person's coming to the last one's going.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Visit {
    pub span: Range<LabTime>,
    /// Whether it was known to be empty before and after. If not, the visit may have been longer.
    pub is_whole: bool,
    pub most_people: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Visits {
    /// In order.
    pub all: Vec<Visit>,
    /// Of the whole ones, the shortest first.
    pub lengths: Vec<Length>,
}

pub struct LengthBin {
    pub name: &'static str,
    pub visits: usize,
}

impl Visit {
    pub fn length(&self) -> Length {
        self.span.end - self.span.start
    }
}

impl Visits {
    pub(super) fn of(presence: &Timeline<Option<Presence>>, scope: &Scope) -> Self {
        let mut spans: Vec<Range<LabTime>> = Vec::new();
        let goes_on = |last: &Range<LabTime>, next: LabTime| {
            next - last.end <= scope.longest_break
                && Tally::of(presence, last.end..next).unknown == Length::ZERO
        };
        for (stretch, known) in presence.stretches(scope.span.clone()) {
            if known.as_ref().is_some_and(|known| known.is_in_use) {
                match spans.last_mut().filter(|last| goes_on(last, stretch.start)) {
                    Some(last) => last.end = stretch.end,
                    None => spans.push(stretch),
                }
            }
        }

        let is_known = |time| presence.at(time).is_some();
        let all = Vec::from_iter(spans.into_iter().map(|span| Visit {
            is_whole: is_known(span.start - Length::MILLISECOND) && is_known(span.end),
            most_people: Tally::of(presence, span.clone()).most_people,
            span,
        }));
        let whole = all.iter().filter(|visit| visit.is_whole);
        let mut lengths = Vec::from_iter(whole.map(Visit::length));
        lengths.sort_unstable();
        Self { all, lengths }
    }

    /// How many border on unknown time, and so have no length.
    pub(super) fn cut_count(&self) -> usize {
        self.all.len() - self.lengths.len()
    }

    pub fn median(&self) -> Option<Length> {
        let count = self.lengths.len();
        let upper = *self.lengths.get(count / 2)?;
        Some((self.lengths[(count - 1) / 2] + upper) / 2)
    }

    pub fn longest(&self) -> Option<Length> {
        self.lengths.last().copied()
    }

    pub fn bins(&self) -> [LengthBin; BINS.len()] {
        let mut counted = 0;
        BINS.map(|(name, end)| {
            let visits = self.lengths.partition_point(|&length| length < end) - counted;
            counted += visits;
            LengthBin { name, visits }
        })
    }
}
