//! Times as people type them, which a change to or from summer time may skip or repeat.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{AmbiguousOffset, TimeZone};
use tacit_recording::time::LabTime;

#[derive(Clone, Debug, thiserror::Error)]
pub enum TimeError {
    #[error("`{0}` is not a time. Write it as 14:30, 2026-03-14 or \"2026-03-14 14:30\"")]
    NotATime(String),
    #[error(
        "the clocks skipped {}. Give a time before or after they went forward",
        .0.strftime("%F %H:%M")
    )]
    Skipped(DateTime),
    #[error("the clocks showed that time twice. Write \"{first}\" or \"{second}\"")]
    Repeated { first: String, second: String },
    #[error(transparent)]
    OffTheCalendar(#[from] jiff::Error),
}

type Result<T> = std::result::Result<T, TimeError>;

enum Typed {
    Instant(LabTime),
    Local(DateTime),
    OfDay(Time),
}

impl Typed {
    fn read(text: &str, zone: &TimeZone) -> Result<Self> {
        if let Ok(instant) = text.parse::<Timestamp>() {
            return Ok(Self::Instant(instant.into()));
        }
        if let Ok(local) = text.parse::<DateTime>() {
            // A day has one start, even where the clocks change at midnight.
            return Ok(match Date::strptime("%F", text) {
                Ok(_) => Self::Instant(zone.to_timestamp(local)?.into()),
                Err(_) => Self::Local(local),
            });
        }
        Time::strptime("%H:%M", text)
            .or_else(|_| Time::strptime("%H:%M:%S", text))
            .map(Self::OfDay)
            .map_err(|_| TimeError::NotATime(text.to_owned()))
    }

    /// A time of day is the last that the clock showed.
    fn latest(&self, now: LabTime, zone: &TimeZone) -> Result<LabTime> {
        match *self {
            Self::Instant(time) => Ok(time),
            Self::Local(local) => Showings::of(local, zone)?.only(LabTime::MIN, now, zone),
            Self::OfDay(time) => {
                let showings = Showings::latest(time, now, zone)?;
                Ok(if showings.last <= now {
                    showings.last
                } else {
                    showings.first
                })
            }
        }
    }

    /// A time of day is the first that the clock showed after `start`.
    fn after(&self, start: LabTime, now: LabTime, zone: &TimeZone) -> Result<LabTime> {
        match *self {
            Self::Instant(time) => Ok(time),
            Self::Local(local) => Showings::of(local, zone)?.only(start, now, zone),
            Self::OfDay(time) => {
                let same_day = start.date(zone).to_datetime(time);
                let is_to_come = same_day > zone.to_datetime(start.timestamp())
                    || Showings::of(same_day, zone).is_ok_and(|showings| showings.last > start);
                let local = if is_to_come {
                    same_day
                } else {
                    same_day.tomorrow()?
                };
                let showings = Showings::of(local, zone)?;
                Ok(if showings.first > start {
                    showings.first
                } else {
                    showings.last
                })
            }
        }
    }
}

/// When the clock showed a date and time. The two differ only in an hour that is repeated.
struct Showings {
    first: LabTime,
    last: LabTime,
}

impl Showings {
    fn of(local: DateTime, zone: &TimeZone) -> Result<Self> {
        let ambiguous = zone.to_ambiguous_timestamp(local);
        if let AmbiguousOffset::Gap { .. } = ambiguous.offset() {
            return Err(TimeError::Skipped(local));
        }
        Ok(Self {
            first: ambiguous.earlier()?.into(),
            last: ambiguous.later()?.into(),
        })
    }

    /// Today's, unless the clock has yet to reach `time`.
    fn latest(time: Time, now: LabTime, zone: &TimeZone) -> Result<Self> {
        let today = now.date(zone).to_datetime(time);
        let has_passed = today <= zone.to_datetime(now.timestamp())
            || Self::of(today, zone).is_ok_and(|showings| showings.first <= now);
        let local = if has_passed {
            today
        } else {
            today.yesterday()?
        };
        Self::of(local, zone)
    }

    /// The one that can be meant, if it must follow `start`. One that is still to come cannot.
    fn only(self, start: LabTime, now: LabTime, zone: &TimeZone) -> Result<LabTime> {
        if self.first == self.last || self.first <= start {
            Ok(self.last)
        } else if self.last > now {
            Ok(self.first)
        } else {
            Err(TimeError::Repeated {
                first: self.first.readable(zone),
                second: self.last.readable(zone),
            })
        }
    }
}

/// Reads `2026-03-14T12:58:00Z`, `2026-03-14 12:58`, `2026-03-14`, or `12:58` for the last time
/// that the clock showed it.
pub fn parse(text: &str, now: LabTime, zone: &TimeZone) -> Result<LabTime> {
    Typed::read(text, zone)?.latest(now, zone)
}

/// Reads the start and the end of a span. A bare time of day for its end is the first one after its
/// start.
pub fn parse_span(
    from: Option<&str>,
    to: Option<&str>,
    now: LabTime,
    zone: &TimeZone,
) -> Result<(Option<LabTime>, Option<LabTime>)> {
    let (Some(from), Some(to)) = (from, to) else {
        let alone = |text: Option<&str>| text.map(|text| parse(text, now, zone)).transpose();
        return Ok((alone(from)?, alone(to)?));
    };
    let from = Typed::read(from, zone)?;
    let to = Typed::read(to, zone)?;
    let start = from.latest(now, zone)?;
    let end = to.after(start, now, zone)?;

    // In a repeated hour, a span that has not ended if it began the second time began the first.
    if let Typed::OfDay(time) = from
        && !(start < end && end <= now)
    {
        let start = Showings::latest(time, now, zone)?.first;
        let end = to.after(start, now, zone)?;
        if start < end && end <= now {
            return Ok((Some(start), Some(end)));
        }
    }
    Ok((Some(start), Some(end)))
}
