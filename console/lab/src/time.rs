//! Times as people type them, lengths as a lab's settings hold them, and the collector's own clock.

use std::ops::{Add, Sub};

use jiff::Timestamp;
use jiff::civil::{DateTime, Time};
use jiff::tz::TimeZone;
use tacit_recording::time::{LabTime, Length};

/// Milliseconds since the collector started. Replies are awaited in real time, even in a replay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct RealTime(pub i64);

impl Add<Length> for RealTime {
    type Output = Self;

    fn add(self, length: Length) -> Self {
        Self(self.0 + length.0)
    }
}

impl Sub for RealTime {
    type Output = Length;

    fn sub(self, earlier: Self) -> Length {
        Length(self.0 - earlier.0)
    }
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum TimeError {
    #[error("`{0}` is not a time. Write it as 14:30, 2026-03-14 or \"2026-03-14 14:30\"")]
    NotATime(String),
    #[error(transparent)]
    OffTheCalendar(#[from] jiff::Error),
}

/// Reads `2026-03-14T12:58:00Z`, `2026-03-14 12:58`, `2026-03-14`, or `12:58` for the last time
/// that the clock showed it.
pub fn parse(text: &str, now: LabTime, zone: &TimeZone) -> Result<LabTime, TimeError> {
    if let Ok(instant) = text.parse::<Timestamp>() {
        return Ok(instant.into());
    }
    if let Ok(local) = text.parse::<DateTime>() {
        return from_local(local, zone);
    }
    let time_of_day = Time::strptime("%H:%M", text)
        .or_else(|_| Time::strptime("%H:%M:%S", text))
        .map_err(|_| TimeError::NotATime(text.to_owned()))?;

    let mut date = now.date(zone);
    if from_local(date.to_datetime(time_of_day), zone)? > now {
        date = date.yesterday()?;
    }
    from_local(date.to_datetime(time_of_day), zone)
}

fn from_local(local: DateTime, zone: &TimeZone) -> Result<LabTime, TimeError> {
    Ok(zone.to_timestamp(local)?.into())
}

/// Reads the start and the end of a span. A bare time of day for its end is the first one after its
/// start.
pub fn parse_span(
    from: Option<&str>,
    to: Option<&str>,
    now: LabTime,
    zone: &TimeZone,
) -> Result<(Option<LabTime>, Option<LabTime>), TimeError> {
    let start = from.map(|text| parse(text, now, zone)).transpose()?;
    let latest_end = match start {
        // Not 24 hours later: the day that summer time begins has 23.
        Some(start) => start.zoned(zone).tomorrow()?.timestamp().into(),
        None => now,
    };
    let end = to.map(|text| parse(text, latest_end, zone)).transpose()?;
    Ok((start, end))
}

/// For `#[serde(with)]`: a [`Length`] as `"30s"`, in files that people edit.
pub(crate) mod in_words {
    use serde::{Deserialize, Deserializer, Serializer, de};
    use tacit_recording::time::Length;

    pub fn serialize<S: Serializer>(length: &Length, output: S) -> Result<S::Ok, S::Error> {
        output.collect_str(length)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Length, D::Error> {
        String::deserialize(input)?
            .parse()
            .map_err(de::Error::custom)
    }

    /// The same for a field that may be absent.
    pub mod optional {
        use serde::{Deserializer, Serialize, Serializer};
        use tacit_recording::time::Length;

        pub fn serialize<S: Serializer>(
            length: &Option<Length>,
            output: S,
        ) -> Result<S::Ok, S::Error> {
            length.map(|length| length.to_string()).serialize(output)
        }

        pub fn deserialize<'de, D: Deserializer<'de>>(
            input: D,
        ) -> Result<Option<Length>, D::Error> {
            super::deserialize(input).map(Some)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn length_in_paris(from: &str, to: &str) -> Length {
        let paris = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let now = LabTime::wall_clock();
        let (start, end) = parse_span(Some(from), Some(to), now, &paris).unwrap();
        end.unwrap() - start.unwrap()
    }

    #[test]
    fn a_bare_end_is_the_first_after_the_start() {
        assert_eq!(
            length_in_paris("2026-03-28 14:00", "14:30"),
            Length::minutes(30)
        );
        assert_eq!(
            length_in_paris("2026-03-28 23:00", "06:00"),
            Length::hours(6)
        );
        assert_eq!(length_in_paris("2026-03-14", "2026-03-16"), Length::days(2));
    }
}
