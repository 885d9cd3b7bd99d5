//! Putting the parts of all files on one line of true time.

use std::mem;

use jiff::tz::TimeZone;

use crate::names::shown;
use crate::read::Reader;
use crate::read::labels::runs_of;
use crate::read::part::{Part, RawPart};
use crate::read::time::{Basis, FURTHEST, RawTime, STEPS_IN_PAUSE, midnight, zone};
use crate::steps::median_step;
use crate::time::{HOUR, LabTime, Length, MINUTE, SECOND};

/// The parts with their times as instants and in order, and the zone in which to show them.
pub(super) fn arrange(mut raw_parts: Vec<RawPart>, reader: &mut Reader) -> (Vec<Part>, TimeZone) {
    let first_day = midnight(reader.options.first_day());
    give_dates(&mut raw_parts, first_day, reader);
    let stated_zone = reader
        .options
        .time_zone
        .clone()
        .or(reader.named_zone.take());
    let time_zone = stated_zone
        .or_else(|| zone_of_changing_offsets(reader))
        .unwrap_or_else(|| guess_zone(&raw_parts, reader));

    let mut parts = Vec::new();
    for raw_part in raw_parts {
        let mut part = on_true_time(raw_part, first_day, &time_zone);
        if !part.has_one_row_at_each_time() {
            sort(&mut part, reader);
            spread(&mut part, reader);
        }
        parts.push(part);
    }
    (parts, time_zone)
}

/// Files without dates follow one another, in the order given and with a gap between them.
fn give_dates(parts: &mut [RawPart], first_day: RawTime, reader: &mut Reader) {
    let mut start = first_day;
    for file in parts.chunk_by_mut(|one, next| one.file == next.file) {
        let reason = match file[0].basis {
            Basis::Utc { .. } | Basis::Wall => continue,
            Basis::Period(_) if reader.findings.assumed_period.is_some() => {
                reader.note(
                    "The rows have no times. To import or train, give their step with --period.",
                );
                start = date_file(file, start).min(FURTHEST);
                continue;
            }
            Basis::ClockAlone => "The clock has no date".to_owned(),
            Basis::Elapsed => "Time counts from the start of the log".to_owned(),
            Basis::Period(period) => format!("Rows have no time and are taken as {period} apart"),
        };
        let day = reader.options.first_day();
        reader.note(format!(
            "{reason}, so the first day is called {day}. --date names another."
        ));
        start = date_file(file, start).min(FURTHEST);
    }
}

/// Returns when the next file may start.
fn date_file(parts: &mut [RawPart], mut start: RawTime) -> RawTime {
    let mut end = start;
    for (position, part) in parts.iter_mut().enumerate() {
        part.basis.give_dates(&mut part.times, start);
        let Some(&last) = part.times.iter().max() else {
            continue;
        };
        if part.basis == Basis::ClockAlone {
            // The other nodes first spoke after the first did, perhaps past midnight.
            if position == 0 {
                start = start.max(part.times[0] - HOUR);
            }
            end = end.max(last + Length::MILLISECOND);
        } else {
            let step = median_step(&part.times).unwrap_or_default();
            end = end.max(last + step.max(Length::MILLISECOND) * STEPS_IN_PAUSE);
        }
    }
    end
}

/// Models read the time of day, so a row must keep its local time after a change to summer time.
fn zone_of_changing_offsets(reader: &mut Reader) -> Option<TimeZone> {
    let written = mem::take(&mut reader.written_offsets);
    if written.iter().all(|row| row.offset == written[0].offset) {
        return None;
    }
    let found = zone::agreeing_with(&written);
    reader.note(match &found {
        Some(zone) => format!(
            "The offsets change as in {}, so the times are taken to be there. \
             --time-zone names another zone.",
            name_of(zone)
        ),
        None => "The offsets change as in no known zone, so some rows get another time of day \
                 than is written. --time-zone names their zone."
            .to_owned(),
    });
    found
}

fn name_of(zone: &TimeZone) -> String {
    shown(zone.iana_name().unwrap_or("this computer's zone"))
}

fn guess_zone(parts: &[RawPart], reader: &mut Reader) -> TimeZone {
    let on_wall: Vec<_> = parts
        .iter()
        .filter(|part| part.basis == Basis::Wall)
        .collect();
    if let Some(zone) = on_wall
        .iter()
        .find_map(|part| zone::explaining_jumps(&part.times))
    {
        let name = name_of(&zone);
        reader.note(format!(
            "The clock follows summer time as in {name}, so the times are taken to be there. \
             --time-zone names another zone."
        ));
        return zone;
    }

    let offset = parts.iter().find_map(|part| match part.basis {
        Basis::Utc { first_offset } => Some(first_offset),
        _ => None,
    });
    if !on_wall.is_empty() {
        let treatment = match offset {
            Some(_) => "take that of the other files",
            None => "are kept as written and shown as UTC",
        };
        reader.note(format!(
            "Times without an offset {treatment}. --time-zone names their zone."
        ));
    }
    zone::fixed(offset.unwrap_or_default())
}

fn on_true_time(mut part: RawPart, first_day: RawTime, time_zone: &TimeZone) -> Part {
    let raw_times = mem::take(&mut part.times);
    let times = match part.basis {
        Basis::Utc { .. } => zone::at_offset(raw_times, Length::ZERO),
        Basis::Wall | Basis::ClockAlone => zone::instants(raw_times, time_zone),
        // A count of time is not moved by summer time.
        Basis::Elapsed | Basis::Period(_) => {
            zone::at_offset(raw_times, zone::offset_at(time_zone, first_day))
        }
    };
    let bare = part.sibling(times);
    Part {
        channels: part.channels,
        labels: part.labels,
        ..bare
    }
}

fn sort(part: &mut Part, reader: &mut Reader) {
    if part.times.is_sorted() {
        return;
    }
    reader.note("Some rows were out of order, and are now sorted by time.");
    let mut order: Vec<_> = (0..part.times.len()).collect();
    order.sort_by_key(|&row| part.times[row]);

    part.times = order.iter().map(|&row| part.times[row]).collect();
    for channel in &mut part.channels {
        channel.values = order.iter().map(|&row| channel.values[row]).collect();
    }
    for labels in &mut part.labels {
        let classes: Vec<_> = labels.classes().collect();
        labels.runs = runs_of(order.iter().map(|&row| classes[row]));
    }
}

/// Spaces out rows that came faster than their clock ticks, as 10 Hz does under whole seconds.
fn spread(part: &mut Part, reader: &mut Reader) {
    if !is_crowded(part) || part.outruns_milliseconds() {
        return;
    }
    let mut ticks = part.times.clone();
    ticks.dedup();
    // A serial monitor's clock is fine, but it gives one time to all lines that it reads at once.
    let longest_tick = part.tick.clamp(SECOND, MINUTE);
    let Some(tick) = median_step(&ticks).filter(|&step| step <= longest_tick) else {
        return;
    };

    let next_ticks = ticks.into_iter().skip(1).chain([LabTime::MAX]);
    for (times, next_tick) in part.times.chunk_by_mut(LabTime::eq).zip(next_ticks) {
        let room = tick.min(next_tick - times[0]);
        let count = times.len() as i64;
        for (position, time) in (0..).zip(times) {
            *time += room * position / count;
        }
    }
    reader.note(format!(
        "Rows that share a time are spread evenly over {tick}."
    ));
}

/// Whether more than a stray few rows have the time of the row above, but other readings.
fn is_crowded(part: &Part) -> bool {
    let crowded = (1..part.times.len())
        .filter(|&row| part.clashes_with_row_above(row))
        .count();
    crowded >= 2 && crowded * 20 >= part.times.len()
}
