//! The zone that a column's heading gives for its times.

use jiff::tz::{Offset, TimeZone};

use super::setting::utc_offset;
use crate::names::{is_one_of, key, words};
use crate::time::{HOUR, Length, SECOND};

/// As Windows and people name them. Windows says "Standard" in summer too.
const REGIONS: [(&str, &str); 6] = [
    ("eastern", "America/New_York"),
    ("central", "America/Chicago"),
    ("mountain", "America/Denver"),
    ("pacific", "America/Los_Angeles"),
    ("centraleuropean", "Europe/Berlin"),
    ("weurope", "Europe/Berlin"),
];
/// In lower case these are also words, as `est` is short for "estimated".
const WORDLIKE_ZONES: &str = "z ut wet west est";

/// The zone in `Date Time, GMT -05:00`, `time_utc`, `Zeit (MEZ)` or `Time [Europe/Paris]`.
pub fn stated_zone(heading: &str) -> Option<TimeZone> {
    named(heading).or_else(|| {
        let offset = signed_offset(heading).or_else(|| abbreviated(heading))?;
        Offset::from_seconds((offset / SECOND) as i32)
            .ok()
            .map(TimeZone::fixed)
    })
}

fn named(heading: &str) -> Option<TimeZone> {
    let mut pieces = heading.split([' ', ',', '(', ')', '[', ']']);
    let by_place = pieces.find_map(|piece| {
        // Some zones have `_` in their names, and one may also stand before the name.
        let after_underscores = piece.match_indices('_').map(|(at, _)| &piece[at + 1..]);
        let mut names = [piece].into_iter().chain(after_underscores);
        names.find_map(|name| name.contains('/').then(|| TimeZone::get(name).ok())?)
    });
    by_place.or_else(|| {
        let (_, bracketed) = heading.split_once(['(', '[', ','])?;
        let bracketed = key(bracketed)
            .replace("standard", "")
            .replace("daylight", "");
        let region = bracketed.trim_end_matches("time");
        let (_, name) = REGIONS.iter().find(|(known, _)| *known == region)?;
        TimeZone::get(name).ok()
    })
}

/// `GMT - 05:00`, `UTC+5.5` or `(+0100)`. Without `GMT` or `UTC`, it needs its minutes.
fn signed_offset(heading: &str) -> Option<Length> {
    let text = heading
        .to_lowercase()
        .replace(['−', '–'], "-")
        .replace(' ', "");
    text.match_indices(['+', '-']).find_map(|(at, _)| {
        let (before, signed) = text.split_at(at);
        let is_in_number = |letter: char| letter.is_ascii_digit() || ":.".contains(letter);
        let length = signed[1..].find(|letter| !is_in_number(letter));
        let signed = &signed[..length.map_or(signed.len(), |length| length + 1)];

        let before = before.trim_end_matches(['_', '(']);
        if !before.ends_with("gmt") && !before.ends_with("utc") {
            let has_minutes = signed.contains(':') || signed.len() == "+0100".len();
            return utc_offset(signed).filter(|_| has_minutes);
        }
        utc_offset(signed).or_else(|| {
            let hours = signed
                .parse::<f64>()
                .ok()
                .filter(|hours| hours.abs() < 16.0)?;
            Some(Length((hours * HOUR.0 as f64) as i64))
        })
    })
}

fn abbreviated(heading: &str) -> Option<Length> {
    words(heading).iter().find_map(|word| {
        let is_in_capitals = word.len() > 2 && heading.contains(&word.to_uppercase());
        utc_offset(word).filter(|_| is_in_capitals || !is_one_of(word, WORDLIKE_ZONES))
    })
}
