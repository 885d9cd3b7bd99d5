//! From a clock on the wall to true instants, through changes to and from summer time.

use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use super::raw::{Basis, NO_TIME, RawTime, RowTimes, instant};
use crate::steps::median_step;
use crate::time::{HOUR, LabTime, Length, SECOND};

/// One zone for each rule of summer time that most people live under.
const USUAL_ZONES: [&str; 6] = [
    "Europe/Berlin",
    "Europe/London",
    "Europe/Athens",
    "America/New_York",
    "Australia/Sydney",
    "Pacific/Auckland",
];

/// The offset that a file gives for one of its times.
pub struct WrittenOffset {
    pub time: LabTime,
    pub offset: Length,
}

pub fn fixed(offset: Length) -> TimeZone {
    Offset::from_seconds((offset / SECOND) as i32).map_or(TimeZone::UTC, TimeZone::fixed)
}

/// In an hour that is skipped or repeated, it is the offset from before the change.
pub fn offset_at(zone: &TimeZone, wall: RawTime) -> Length {
    match possible_offsets(zone, wall) {
        AmbiguousOffset::Unambiguous { offset } => length_of(offset),
        AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => {
            length_of(before)
        }
    }
}

fn possible_offsets(zone: &TimeZone, wall: RawTime) -> AmbiguousOffset {
    let civil = Offset::UTC.to_datetime(instant(wall, Length::ZERO).timestamp());
    zone.to_ambiguous_timestamp(civil).offset()
}

fn length_of(offset: Offset) -> Length {
    Length::seconds(offset.seconds().into())
}

/// A zone whose clocks changed just where these times, in the file's order, skip or repeat an hour.
pub fn explaining_jumps(walls: &[RawTime]) -> Option<TimeZone> {
    let is_jump = |&&[from, to]: &&[RawTime; 2]| to <= from || to - from >= HOUR;
    let mut jumps: Vec<_> = walls.array_windows().filter(is_jump).collect();
    if jumps.is_empty() {
        return None;
    }
    let step = median_step(walls).filter(|&step| Length::ZERO < step && step <= HOUR)?;
    let slack = (step / 2).clamp(2 * SECOND, HOUR / 4);
    jumps.retain(|&&[from, to]| ((to - from - step).abs() - HOUR).abs() <= slack);
    if jumps.is_empty() {
        return None;
    }

    let zones: Vec<_> = likely_zones().collect();
    jumps
        .into_iter()
        .find_map(|&[from, to]| zones.iter().find(|zone| changes_between(zone, from, to)))
        .cloned()
}

/// A zone in which each of these times reads as it was written.
pub fn agreeing_with(written: &[WrittenOffset]) -> Option<TimeZone> {
    let names = jiff::tz::db().available();
    let all_zones = names.filter_map(|name| TimeZone::get(name.as_str()).ok());
    likely_zones().chain(all_zones).find(|zone| {
        written
            .iter()
            .all(|row| length_of(zone.to_offset(row.time.timestamp())) == row.offset)
    })
}

fn likely_zones() -> impl Iterator<Item = TimeZone> {
    let usual = USUAL_ZONES
        .iter()
        .filter_map(|name| TimeZone::get(name).ok());
    [TimeZone::system()].into_iter().chain(usual)
}

fn changes_between(zone: &TimeZone, from: RawTime, to: RawTime) -> bool {
    let is_skipped = |wall| matches!(possible_offsets(zone, wall), AmbiguousOffset::Gap { .. });
    let is_repeated = |wall| matches!(possible_offsets(zone, wall), AmbiguousOffset::Fold { .. });
    if to > from {
        offset_at(zone, to) - offset_at(zone, from) == HOUR && !is_skipped(from) && !is_skipped(to)
    } else {
        is_repeated(from) && is_repeated(to)
    }
}

/// Makes true instants of a column's times on the wall.
pub fn apply(column: &mut RowTimes, zone: &TimeZone) {
    let mut walls = column.times.clone();
    walls.retain(|&time| time != NO_TIME);
    let first_offset = offset_at(zone, walls.first().copied().unwrap_or_default());
    column.basis = Basis::Utc { first_offset };

    let timed = column.times.iter_mut().filter(|time| **time != NO_TIME);
    for (time, instant) in timed.zip(instants(walls, zone)) {
        *time = instant - LabTime::UNIX_EPOCH;
    }
}

/// The instants of times on the wall, which are in the file's order.
pub fn instants(walls: Vec<RawTime>, zone: &TimeZone) -> Vec<LabTime> {
    if let Ok(offset) = zone.to_fixed_offset() {
        return at_offset(walls, length_of(offset));
    }

    let mut last: Option<LabTime> = None;
    let mut step = Length::ZERO;
    let next_instant = |wall| {
        let time = match (possible_offsets(zone, wall), last) {
            // In the hour that happens twice, a row is nearest to where those above were heading.
            (AmbiguousOffset::Fold { before, after }, Some(last)) => std::cmp::min_by_key(
                instant(wall, length_of(before)),
                instant(wall, length_of(after)),
                |&time| (time - (last + step)).abs(),
            ),
            _ => instant(wall, offset_at(zone, wall)),
        };
        step = last.map_or(Length::ZERO, |last| (time - last).clamp(Length::ZERO, HOUR));
        last = Some(time);
        time
    };
    walls.into_iter().map(next_instant).collect()
}

/// The instants of times on a clock that is always `offset` ahead of UTC.
pub fn at_offset(times: Vec<RawTime>, offset: Length) -> Vec<LabTime> {
    times
        .into_iter()
        .map(|time| instant(time, offset))
        .collect()
}
