//! A whole recording, or only its labels, as one table.

use std::io::{self, Write};

use jiff::tz::{Offset, TimeZone};

use super::{CsvWriter, heading, marked};
use crate::align::{Signal, rows};
use crate::time::{LabTime, SECOND};
use crate::{Recording, ZoneLog};

/// Writes every channel and a label column for each zone, and returns the number of rows.
///
/// Rows are aligned as in [`Dataset::unlabelled`](crate::Dataset::unlabelled), but every channel
/// and every reading stays. A missing reading is an empty cell. The table is never in memory.
pub fn write_table(recording: &Recording, out: &mut dyn Write) -> io::Result<usize> {
    write_rows(recording, true, out)
}

/// The same without the column `time`, for a recording whose times were made up.
pub fn write_untimed_table(recording: &Recording, out: &mut dyn Write) -> io::Result<usize> {
    write_rows(recording, false, out)
}

fn write_rows(recording: &Recording, has_times: bool, out: &mut dyn Write) -> io::Result<usize> {
    let nodes: Vec<_> = recording.nodes.iter().collect();
    let signals = Signal::all(&nodes);
    let rows = rows::for_every_reading(&signals);
    let times: Vec<_> = rows.iter().map(|row| row.time).collect();
    let mut headings = headings(recording, &signals);
    if has_times {
        headings.insert(0, "time".to_owned());
    }

    let mut csv = start_table(&headings, &recording.zones, out)?;
    let time_format = TimeFormat::of(&times, &recording.time_zone);

    let mut zones: Vec<_> = recording
        .zones
        .iter()
        .map(|zone| zone.along(&times))
        .collect();
    let mut channels: Vec<_> = signals.iter().map(Signal::follow).collect();
    for &row in &rows {
        if has_times {
            time_format.write(row.time, &mut csv)?;
        }
        for reading_at in &mut channels {
            match reading_at(row) {
                Some((_, reading)) => csv.value(reading)?,
                None => csv.empty()?,
            }
        }
        for spans in &mut zones {
            let span = spans.next().flatten();
            csv.text(span.map_or("", |span| &span.class))?;
        }
        csv.end_row()?;
    }
    csv.finish()?;
    Ok(times.len())
}

/// Writes the column `time`, and one named after each of `columns` with its class at that time.
pub fn write_labels(
    times: &[LabTime],
    zone: &TimeZone,
    columns: &[ZoneLog],
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut headings = vec!["time".to_owned()];
    headings.extend(columns.iter().map(|column| column.name.clone()));
    let mut csv = start_table(&headings, columns, out)?;
    let time_format = TimeFormat::of(times, zone);

    let mut columns: Vec<_> = columns.iter().map(|column| column.along(times)).collect();
    for &time in times {
        time_format.write(time, &mut csv)?;
        for spans in &mut columns {
            csv.text(spans.next().flatten().map_or("", |span| &span.class))?;
        }
        csv.end_row()?;
    }
    csv.finish()
}

fn start_table<W: Write>(
    headings: &[String],
    zones: &[ZoneLog],
    mut out: W,
) -> io::Result<CsvWriter<W>> {
    // Excel takes a file as UTF-8 only if it has this mark, and some scripts trip over the mark.
    let mut spans = zones.iter().flat_map(|zone| &zone.spans);
    if !headings.concat().is_ascii() || spans.any(|span| !span.class.is_ascii()) {
        out.write_all("\u{feff}".as_bytes())?;
    }
    let mut csv = CsvWriter::new(out);
    for heading in headings {
        csv.text(heading)?;
    }
    csv.end_row()?;
    Ok(csv)
}

/// pandas parses a column of times only if they all have one offset, and as many decimals.
struct TimeFormat {
    offset: Offset,
    places: usize,
}

impl TimeFormat {
    fn of(times: &[LabTime], zone: &TimeZone) -> Self {
        let start = times.first().copied().unwrap_or_default();
        let are_whole_seconds = times.iter().all(|&time| time.rounded_down(SECOND) == time);
        Self {
            offset: zone.to_offset(start.timestamp()),
            places: if are_whole_seconds { 0 } else { 3 },
        }
    }

    fn write(&self, time: LabTime, csv: &mut CsvWriter<impl Write>) -> io::Result<()> {
        let time = time.timestamp().display_with_offset(self.offset);
        csv.value(format_args!("{time:.*}", self.places))
    }
}

fn headings(recording: &Recording, signals: &[Signal]) -> Vec<String> {
    let has_several_nodes = recording.nodes.len() > 1;
    let has_several_zones = recording.zones.len() > 1;
    let mut headings = Vec::new();
    for signal in signals {
        let channel = signal.channel();
        let name = heading(
            has_several_nodes.then_some(&signal.node.name),
            &channel.name,
        );
        let name = match channel.unit.as_str() {
            "" => name,
            unit => format!("{name} ({unit})"),
        };
        headings.push(marked(name, channel.simulated));
    }
    for zone in &recording.zones {
        headings.push(heading(has_several_zones.then_some(&zone.name), "label"));
    }
    headings
}
