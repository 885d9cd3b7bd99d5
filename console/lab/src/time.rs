//! Times as people type them, lengths as a lab's settings hold them, and the collector's own clock.

use std::ops::{Add, Sub};

use color_eyre::eyre::{Result, eyre};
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

/// Reads `2026-03-14T12:58:00Z`, `2026-03-14 12:58`, `2026-03-14`, or `12:58` for the last time that the
/// clock showed it.
pub fn parse(text: &str, now: LabTime, zone: &TimeZone) -> Result<LabTime> {
    let local = |time: DateTime| Ok(LabTime::from(zone.to_timestamp(time)?));
    if let Ok(time) = text.parse::<Timestamp>() {
        Ok(time.into())
    } else if let Ok(time) = text.parse::<DateTime>() {
        local(time)
    } else if let Ok(time) =
        Time::strptime("%H:%M", text).or_else(|_| Time::strptime("%H:%M:%S", text))
    {
        let today = now.date(zone);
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
    now: LabTime,
    zone: &TimeZone,
) -> Result<(Option<LabTime>, Option<LabTime>)> {
    let start = from.map(|text| parse(text, now, zone)).transpose()?;
    // Not 24 hours later: the day that summer time begins has 23.
    let day_later = start
        .map(|start| start.zoned(zone).tomorrow())
        .transpose()?;
    let latest = day_later.map_or(now, |time| time.timestamp().into());
    Ok((start, to.map(|text| parse(text, latest, zone)).transpose()?))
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

    #[test]
    fn a_bare_end_is_the_first_after_the_start() {
        let paris = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let length =
            |from, to| match parse_span(Some(from), Some(to), LabTime::wall_clock(), &paris)
                .unwrap()
            {
                (Some(start), Some(end)) => end - start,
                other => panic!("{other:?}"),
            };
        assert_eq!(length("2026-03-28 14:00", "14:30"), Length::minutes(30));
        assert_eq!(length("2026-03-28 23:00", "06:00"), Length::hours(6));
        assert_eq!(length("2026-03-14", "2026-03-16"), Length::days(2));
    }
}
