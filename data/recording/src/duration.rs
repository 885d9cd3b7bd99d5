//! Lengths of time as people type and read them.

use jiff::{Span, SpanRelativeTo};

use crate::Millis;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} is not a length of time. Give a number above zero and a unit, such as 500ms, 30s, 5min or 1h"
)]
pub struct DurationError(String);

/// Reads `500ms`, `30s`, `5min`, `1h 30min` or `2d`. The result is at least a millisecond.
pub fn parse_duration(text: &str) -> Result<Millis, DurationError> {
    let span = text.trim().to_lowercase().parse::<Span>();
    let duration = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    let millis = duration
        .ok()
        .and_then(|duration| Millis::try_from(duration.as_millis()).ok());
    millis
        .filter(|&millis| millis > 0)
        .ok_or_else(|| DurationError(text.to_owned()))
}

/// Writes the two largest units, as in `500ms`, `1.5s`, `5min` or `2d 3h`, which [`parse_duration`] reads.
pub fn format_duration(millis: Millis) -> String {
    const UNITS: [(u64, &str); 4] = [
        (86_400_000, "d"),
        (3_600_000, "h"),
        (60_000, "min"),
        (1000, "s"),
    ];
    let (sign, length) = (if millis < 0 { "-" } else { "" }, millis.unsigned_abs());
    match UNITS.array_windows().find(|[(size, _), _]| length >= *size) {
        Some([(large, name), (small, small_name)]) => match length % large / small {
            0 => format!("{sign}{}{name}", length / large),
            rest => format!("{sign}{}{name} {rest}{small_name}", length / large),
        },
        None if (1..1000).contains(&length) => format!("{millis}ms"),
        None => format!("{}s", millis as f64 / 1000.0),
    }
}
