//! From a clock on the wall to true instants, through changes to and from summer time.

use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use super::stamp::HOUR;
use crate::read::Millis;
use crate::recording::median_step;
use crate::time::LabTime;

/// One zone for each rule of summer time that most people live under.
const USUAL_ZONES: [&str; 6] = [
    "Europe/Berlin",
    "Europe/London",
    "Europe/Athens",
    "America/New_York",
    "Australia/Sydney",
    "Pacific/Auckland",
];

pub fn fixed(offset: Millis) -> TimeZone {
    Offset::from_seconds((offset / 1000) as i32).map_or(TimeZone::UTC, TimeZone::fixed)
}

fn offsets(zone: &TimeZone, wall: Millis) -> AmbiguousOffset {
    let civil = Offset::UTC.to_datetime(LabTime(wall).timestamp());
    zone.to_ambiguous_timestamp(civil).offset()
}

fn millis(offset: Offset) -> Millis {
    Millis::from(offset.seconds()) * 1000
}

pub fn offset_at_wall(zone: &TimeZone, wall: Millis) -> Millis {
    use AmbiguousOffset::{Fold, Gap, Unambiguous};
    let (Unambiguous { offset } | Gap { before: offset, .. } | Fold { before: offset, .. }) =
        offsets(zone, wall);
    millis(offset)
}

/// A zone whose clocks changed just where these times, in the file's order, skip or repeat an hour.
pub fn explaining(walls: &[Millis]) -> Option<TimeZone> {
    let is_jump = |pair: &&[Millis; 2]| pair[1] - pair[0] <= 0 || pair[1] - pair[0] >= HOUR;
    let jumps: Vec<_> = walls.array_windows().filter(is_jump).collect();
    let step = (!jumps.is_empty())
        .then(|| median_step(walls))?
        .filter(|step| (1..=HOUR).contains(step))?;
    let slack = (step / 2).clamp(2000, HOUR / 4);
    let mut jumps = jumps
        .into_iter()
        .filter(|[from, to]| ((to - from - step).abs() - HOUR).abs() <= slack)
        .peekable();
    jumps.peek()?;
    let usual = USUAL_ZONES
        .iter()
        .filter_map(|name| TimeZone::get(name).ok());
    let zones: Vec<_> = [TimeZone::system()].into_iter().chain(usual).collect();
    jumps.find_map(|&[from, to]| {
        let is_fold =
            |zone: &TimeZone, wall| matches!(offsets(zone, wall), AmbiguousOffset::Fold { .. });
        let explains = |zone: &&TimeZone| match to > from {
            true => {
                offset_at_wall(zone, to) - offset_at_wall(zone, from) == HOUR
                    && [from, to]
                        .iter()
                        .all(|&wall| !matches!(offsets(zone, wall), AmbiguousOffset::Gap { .. }))
            }
            false => is_fold(zone, from) && is_fold(zone, to),
        };
        zones.iter().find(explains).cloned()
    })
}

/// Turns times on the wall, in the file's order, into instants.
pub fn to_instants(times: &mut [Millis], zone: &TimeZone) {
    if let Ok(offset) = zone.to_fixed_offset() {
        let offset = millis(offset);
        times.iter_mut().for_each(|time| *time -= offset);
        return;
    }
    let (mut last, mut step) = (None::<Millis>, 0);
    for time in times {
        *time -= match (offsets(zone, *time), last) {
            // In the hour that happens twice, a row is the one nearer to where the rows above were heading.
            (AmbiguousOffset::Fold { before, after }, Some(last)) => {
                let distance = |offset: &Millis| Millis::abs(*time - offset - last - step);
                std::cmp::min_by_key(millis(before), millis(after), distance)
            }
            _ => offset_at_wall(zone, *time),
        };
        step = last.map_or(0, |last| (*time - last).clamp(0, HOUR));
        last = Some(*time);
    }
}
