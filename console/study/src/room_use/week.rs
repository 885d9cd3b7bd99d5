//! Use by weekday and hour, as the clock on the wall shows them.

use tacit_recording::Timeline;
use tacit_recording::time::{DAY, HOUR, Length};

use super::{Presence, Scope, Tally};

pub const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

/// Every time zone's hours begin, and its clocks change, at a multiple of this.
const STEP: Length = Length::minutes(15);

/// Monday first. An hour that the clocks repeat counts twice, and one that they skip not at all.
#[derive(Clone, Debug)]
pub struct Week(pub Vec<[Tally; 24]>);

impl Week {
    pub(super) fn of(presence: &Timeline<Option<Presence>>, scope: &Scope) -> Self {
        let mut days = vec![[Tally::default(); 24]; WEEKDAYS.len()];
        let mut start = scope.span.start;
        while start < scope.span.end {
            let end = (start.rounded_down(STEP) + STEP).min(scope.span.end);
            let shown = start.time_of_week(&scope.time_zone);
            days[(shown / DAY) as usize][(shown % DAY / HOUR) as usize].add(presence, start..end);
            start = end;
        }
        Self(days)
    }
}
