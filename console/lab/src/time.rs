//! Times and lengths of time, as people type them and as a lab's files hold them.

use std::fmt;
use std::str::FromStr;

use color_eyre::eyre::{Result, eyre};
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};
pub use tacit_recording::Millis;

pub const SECOND: Millis = 1_000;
pub const MINUTE: Millis = 60 * SECOND;
pub const HOUR: Millis = 60 * MINUTE;
pub const DAY: Millis = 24 * HOUR;

/// Every time there is.
pub const ALWAYS: std::ops::Range<Millis> = Millis::MIN..Millis::MAX;

pub fn wall_clock() -> Millis {
    Timestamp::now().as_millisecond()
}

/// A time past the calendar's ends becomes the nearest one on it.
pub fn timestamp(time: Millis) -> Timestamp {
    Timestamp::from_millisecond(time).unwrap_or(if time < 0 {
        Timestamp::MIN
    } else {
        Timestamp::MAX
    })
}

pub fn zoned(time: Millis, zone: &TimeZone) -> ZonedDateTime {
    timestamp(time).to_zoned_datetime(zone.clone())
}

pub fn date(time: Millis, zone: &TimeZone) -> Date {
    zone.to_datetime(timestamp(time)).date()
}

/// When the day began that `time` is in.
pub fn midnight(time: Millis, zone: &TimeZone) -> Millis {
    day_start(date(time, zone), zone).unwrap_or(time)
}

pub fn day_start(date: Date, zone: &TimeZone) -> Option<Millis> {
    Some(
        zone.to_timestamp(date.to_datetime(Time::midnight()))
            .ok()?
            .as_millisecond(),
    )
}

/// RFC 3339 with an offset. The milliseconds are always there, since pandas wants one format per column.
pub fn rfc3339(time: Millis, zone: &TimeZone) -> impl fmt::Display {
    let (time, offset) = (timestamp(time), zone.to_offset(timestamp(time)));
    fmt::from_fn(move |formatter| write!(formatter, "{:.3}", time.display_with_offset(offset)))
}

/// To the second, for people.
pub fn readable(time: Millis, zone: &TimeZone) -> String {
    zoned(time, zone).strftime("%Y-%m-%d %H:%M:%S").to_string()
}

/// Reads `2026-03-14T12:58:00Z`, `2026-03-14 12:58`, `2026-03-14`, or `12:58` for the last time that the
/// clock showed it.
pub fn parse(text: &str, now: Millis, zone: &TimeZone) -> Result<Millis> {
    let local = |time: DateTime| Ok(zone.to_timestamp(time)?.as_millisecond());
    if let Ok(time) = text.parse::<Timestamp>() {
        Ok(time.as_millisecond())
    } else if let Ok(time) = text.parse::<DateTime>() {
        local(time)
    } else if let Ok(time) =
        Time::strptime("%H:%M", text).or_else(|_| Time::strptime("%H:%M:%S", text))
    {
        let today = date(now, zone);
        let is_ahead = local(today.to_datetime(time))? > now;
        local(if is_ahead { today.yesterday()? } else { today }.to_datetime(time))
    } else {
        Err(eyre!(
            "`{text}` is not a time. Write it as 14:30, 2026-03-14 or \"2026-03-14 14:30\""
        ))
    }
}

/// Reads the ends of a span. A bare time of day for its end is the first one after its start.
pub fn parse_span(
    from: Option<&str>,
    to: Option<&str>,
    now: Millis,
    zone: &TimeZone,
) -> Result<(Option<Millis>, Option<Millis>)> {
    let start = from.map(|text| parse(text, now, zone)).transpose()?;
    // Not 24 hours later: the day that summer time begins has 23.
    let day_later = start
        .map(|start| zoned(start, zone).tomorrow())
        .transpose()?;
    let latest = day_later.map_or(now, |time| time.timestamp().as_millisecond());
    Ok((start, to.map(|text| parse(text, latest, zone)).transpose()?))
}

/// A length of time that reads and prints as `30s` or `1h 30m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Length(pub Millis);

impl Length {
    /// Rounded down to one unit, as for "heard 5m ago".
    pub fn roughly(self) -> String {
        let units = [
            (2 * DAY, DAY, "d"),
            (2 * HOUR, HOUR, "h"),
            (2 * MINUTE, MINUTE, "m"),
        ];
        let (_, unit, name) = units
            .into_iter()
            .find(|unit| self.0 >= unit.0)
            .unwrap_or((0, SECOND, "s"));
        format!("{}{name}", self.0.max(0) / unit)
    }
}

impl FromStr for Length {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        tacit_recording::parse_duration(text)
            .map(Self)
            .map_err(|error| error.to_string())
    }
}

impl TryFrom<String> for Length {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Length {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&tacit_recording::format_duration(self.0))
    }
}

impl From<Length> for String {
    fn from(length: Length) -> Self {
        length.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_end_is_the_first_after_the_start() {
        let paris = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let length =
            |from, to| match parse_span(Some(from), Some(to), wall_clock(), &paris).unwrap() {
                (Some(start), Some(end)) => end - start,
                other => panic!("{other:?}"),
            };
        assert_eq!(length("2026-03-28 14:00", "14:30"), 30 * MINUTE);
        assert_eq!(length("2026-03-28 23:00", "06:00"), 6 * HOUR);
        assert_eq!(length("2026-03-14", "2026-03-16"), 2 * DAY);
    }
}
