//! Putting the parts of all files on one line of true time.

use jiff::tz::TimeZone;

use super::Reader;
use super::part::Part;
use super::time::{Basis, FIRST_DAY, HOUR, midnight, zone};
use crate::names::shown;
use crate::read::Millis;
use crate::recording::median_step;
use crate::time::Length;

/// Makes every part's times instants, in order, and returns the zone in which to show them.
pub(super) fn arrange(parts: &mut [Part], reader: &mut Reader) -> TimeZone {
    give_dates(parts, reader);
    let on_wall = |part: &&mut Part| !matches!(part.basis, Basis::Offset(_));
    let offset = parts.iter().find_map(|part| {
        if let Basis::Offset(offset) = part.basis {
            Some(offset)
        } else {
            None
        }
    });
    let time_zone = reader.options.time_zone.clone().unwrap_or_else(|| {
        let dated = || parts.iter().filter(|part| part.basis == Basis::Wall);
        if let Some(zone) = dated().find_map(|part| zone::explaining(&part.times)) {
            let name = shown(zone.iana_name().unwrap_or("this computer's zone"));
            reader.findings.note(format!(
                "The clock follows summer time as in {name}, so the times are taken to be there. --time-zone names another zone."
            ));
            return zone;
        }
        if dated().next().is_some() {
            let taken = if offset.is_some() { "take that of the other files" } else { "are kept as written and shown as UTC" };
            reader.findings.note(format!("Times without an offset {taken}. --time-zone names their zone."));
        }
        zone::fixed(offset.unwrap_or(0))
    });
    for part in parts.iter_mut().filter(on_wall) {
        if matches!(part.basis, Basis::Wall | Basis::ClockAlone) {
            zone::to_instants(&mut part.times, &time_zone);
        } else {
            // A count of time is not moved by summer time.
            let offset = zone::offset_at_wall(&time_zone, reader.options.date.map_or(0, midnight));
            part.times.iter_mut().for_each(|time| *time -= offset);
        }
    }
    for part in parts {
        sort(part, reader);
        spread(part, reader);
    }
    time_zone
}

/// Files without dates follow one another, in the order given and with a gap between them.
fn give_dates(parts: &mut [Part], reader: &mut Reader) {
    let first_day = reader.options.date.map_or(0, midnight);
    let mut from = first_day;
    for file in parts.chunk_by_mut(|a, b| a.file == b.file) {
        let how = match file[0].basis {
            Basis::Offset(_) | Basis::Wall => continue,
            Basis::ClockAlone => "The clock has no date".to_owned(),
            Basis::Elapsed => "Time counts from the start of the log".to_owned(),
            Basis::Period(period) => {
                format!(
                    "Rows have no time and are taken as {} apart",
                    Length(period)
                )
            }
        };
        let day = reader.options.date.unwrap_or(FIRST_DAY);
        reader.findings.note(format!(
            "{how}, so the first day is called {day}. --date names another."
        ));
        let (mut start, mut end) = (from, from);
        for (at, part) in file.iter_mut().enumerate() {
            part.basis.date(&mut part.times, start);
            // The other nodes first spoke after this one did, perhaps past midnight.
            if at == 0 && part.basis == Basis::ClockAlone {
                start = part
                    .times
                    .first()
                    .map_or(from, |first| from.max(first - HOUR));
            }
            let pause = if part.basis == Basis::ClockAlone {
                1
            } else {
                10 * median_step(&part.times).unwrap_or(0).max(1)
            };
            end = end.max(part.times.iter().max().map_or(from, |last| last + pause));
        }
        from = end.min(super::time::FURTHEST);
    }
}

fn sort(part: &mut Part, reader: &mut Reader) {
    fn reorder<T: Clone>(items: &mut Vec<T>, order: &[usize]) {
        *items = order.iter().map(|&row| items[row].clone()).collect();
    }
    if part.times.is_sorted() {
        return;
    }
    reader
        .findings
        .note("Some rows were out of order, and are now sorted by time.".to_owned());
    let mut order: Vec<_> = (0..part.times.len()).collect();
    order.sort_by_key(|&row| part.times[row]);
    reorder(&mut part.times, &order);
    part.channels
        .iter_mut()
        .for_each(|channel| reorder(&mut channel.values, &order));
    for marks in &mut part.labels {
        marks.runs = marks.classes().map(|class| (class.clone(), 1)).collect();
        reorder(&mut marks.runs, &order);
    }
}

/// Spaces out rows that came faster than their clock ticks, as 10 Hz does under a clock of whole seconds.
fn spread(part: &mut Part, reader: &mut Reader) {
    const LONGEST_TICK: Millis = 60_000;
    if part.times.is_sorted_by(|a, b| a < b) {
        return;
    }
    let differs = |row: usize| {
        part.channels
            .iter()
            .any(|it| (it.values[row - 1] - it.values[row]).abs() > 0.0)
    };
    let crowded = (1..part.times.len())
        .filter(|&row| part.times[row - 1] == part.times[row] && differs(row))
        .count();
    if crowded * 20 < part.times.len() || crowded < 2 {
        return;
    }
    let mut ticks = part.times.clone();
    ticks.dedup();
    // A serial monitor gives one time to all the lines that it reads at once.
    let Some(tick) =
        median_step(&ticks).filter(|&step| step <= part.tick.clamp(1000, LONGEST_TICK))
    else {
        return;
    };
    let ends = ticks.iter().skip(1).copied().chain([Millis::MAX]);
    for (rows, end) in part.times.chunk_by_mut(|a, b| a == b).zip(ends) {
        let (length, count) = (tick.min(end.saturating_sub(rows[0])), rows.len() as Millis);
        (0..)
            .zip(rows)
            .for_each(|(at, time): (Millis, _)| *time += at * length / count);
    }
    reader.findings.note(format!(
        "Rows that share a time are spread evenly over {}.",
        Length(tick)
    ));
}
