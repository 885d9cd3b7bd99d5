//! Times as a file gives them, before it is known which instants they are.

use jiff::civil::Date;

use crate::steps::median_step;
use crate::time::{DAY, HOUR, LabTime, Length};

/// A wall clock's reading or a counter's: the time since the zero of its [`Basis`].
pub type RawTime = Length;

/// The time of a row that has none.
pub const NO_TIME: RawTime = Length(i64::MIN);
/// Made-up times stop at about the year 5000, within what a date can show.
pub const FURTHEST: RawTime = Length(100_000_000_000_000);
/// Where dates are counted from, and the date of a log that has none.
pub const FIRST_DAY: Date = Date::constant(1970, 1, 1);
/// A pause of unknown length is made this many steps long, which is a gap.
pub const STEPS_IN_PAUSE: i64 = 10;

/// What a column's times count from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// 1970 in UTC, so that they are true instants.
    Utc { first_offset: Length },
    /// 1970 on a wall clock, in a zone that the file does not give.
    Wall,
    /// The last midnight.
    ClockAlone,
    /// The start of the board.
    Elapsed,
    /// Nothing. Rows are this far apart.
    Period(Length),
}

/// The time of each row of a sheet.
pub struct RowTimes {
    pub times: Vec<RawTime>,
    /// The smallest step that the column can show.
    pub tick: Length,
    pub basis: Basis,
}

/// Room for a time on each row. Plain zeros come from the system untouched, so the threads that
/// fill them share the cost of the fresh memory.
pub fn blank_times(rows: usize) -> Vec<RawTime> {
    vec![0; rows].into_iter().map(Length).collect()
}

/// The start of a day on the wall clock.
pub fn midnight(date: Date) -> RawTime {
    Length::seconds(FIRST_DAY.duration_until(date).as_secs())
}

/// The instant of a time that has a date, on a clock that is `offset` ahead of UTC.
pub fn instant(time: RawTime, offset: Length) -> LabTime {
    LabTime::UNIX_EPOCH + (time - offset)
}

impl Basis {
    /// Puts one node's times on the calendar if they have no date, starting on or after `from`.
    pub fn give_dates(self, times: &mut [RawTime], from: RawTime) {
        match self {
            Self::Utc { .. } | Self::Wall => {}
            Self::ClockAlone => count_midnights(times, from),
            Self::Elapsed => bridge_restarts(times, from),
            Self::Period(period) => {
                let mut elapsed = Length::ZERO;
                for time in times {
                    *time = from + elapsed;
                    elapsed = (elapsed + period).min(FURTHEST);
                }
            }
        }
    }
}

/// A clock that goes back a little is rows out of order. By more, it has passed midnight.
fn count_midnights(times: &mut [RawTime], from: RawTime) {
    let mut earliest = from;
    for time in times {
        let wait = ((*time - earliest) % DAY + DAY) % DAY;
        *time = (earliest + wait).min(FURTHEST);
        earliest = *time - HOUR;
    }
}

/// A count that falls by more than half is a restart. How long it took is unknown, so it is a gap.
fn bridge_restarts(times: &mut [RawTime], from: RawTime) {
    let step = median_step(times).unwrap_or_default();
    let pause = step.abs().max(Length::MILLISECOND) * STEPS_IN_PAUSE;
    let mut zero = from;
    let mut last_count = Length::ZERO;
    for time in times {
        if *time < last_count / 2 {
            zero = (zero + last_count + pause).min(FURTHEST);
        }
        last_count = *time;
        *time += zero;
    }
}
