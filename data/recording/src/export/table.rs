//! A whole recording, its labels, or any spans of time, as one table.

use std::io::{self, Write};
use std::ops::Range;

use jiff::fmt::temporal::DateTimePrinter;
use jiff::tz::{Offset, TimeZone};

use super::{CsvWriter, heading, marked};
use crate::align::{Signal, rows};
use crate::parallel::{self, MOST_THREADS, ROWS_PER_JOB};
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

    let mut csv = start_table(&headings, classes(&recording.zones), out)?;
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
    start_table(&headings, classes(columns), &mut *out)?.finish()?;

    let time_format = TimeFormat::of(times, zone);
    // In rounds, so that the text is never all in memory.
    for round in times.chunks(MOST_THREADS * ROWS_PER_JOB) {
        let jobs = round.chunks(ROWS_PER_JOB).collect();
        let print = |times| label_rows(times, &time_format, columns);
        for rows in parallel::map(jobs, round.len(), print) {
            out.write_all(&rows?)?;
        }
    }
    Ok(())
}

fn label_rows(
    times: &[LabTime],
    time_format: &TimeFormat,
    columns: &[ZoneLog],
) -> io::Result<Vec<u8>> {
    let mut rows = Vec::new();
    let mut csv = CsvWriter::new(&mut rows);
    let mut columns: Vec<_> = columns.iter().map(|column| column.along(times)).collect();
    for &time in times {
        time_format.write(time, &mut csv)?;
        for spans in &mut columns {
            csv.text(spans.next().flatten().map_or("", |span| &span.class))?;
        }
        csv.end_row()?;
    }
    csv.finish()?;
    Ok(rows)
}

/// What was so for some time.
pub struct SpanRow<const CELLS: usize> {
    pub span: Range<LabTime>,
    pub cells: [String; CELLS],
}

/// Writes the columns `start`, `end` and `seconds`, and then those of `headings`.
pub fn write_spans<const CELLS: usize>(
    headings: [&str; CELLS],
    rows: &[SpanRow<CELLS>],
    zone: &TimeZone,
    out: &mut dyn Write,
) -> io::Result<()> {
    let headings = ["start", "end", "seconds"].into_iter().chain(headings);
    let headings = Vec::from_iter(headings.map(str::to_owned));
    let texts = rows.iter().flat_map(|row| &row.cells);
    let mut csv = start_table(&headings, texts.map(String::as_str), out)?;
    let times = Vec::from_iter(rows.iter().flat_map(|row| [row.span.start, row.span.end]));
    let time_format = TimeFormat::of(&times, zone);

    for SpanRow { span, cells } in rows {
        time_format.write(span.start, &mut csv)?;
        time_format.write(span.end, &mut csv)?;
        csv.value((span.end - span.start).as_seconds())?;
        for cell in cells {
            csv.text(cell)?;
        }
        csv.end_row()?;
    }
    csv.finish()
}

fn classes(zones: &[ZoneLog]) -> impl Iterator<Item = &str> {
    let spans = zones.iter().flat_map(|zone| &zone.spans);
    spans.map(|span| &*span.class)
}

/// `texts` are those that its cells will hold.
fn start_table<'a, W: Write>(
    headings: &[String],
    mut texts: impl Iterator<Item = &'a str>,
    mut out: W,
) -> io::Result<CsvWriter<W>> {
    // Excel takes a file as UTF-8 only if it has this mark, and some scripts trip over the mark.
    if !headings.concat().is_ascii() || texts.any(|text| !text.is_ascii()) {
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
    printer: DateTimePrinter,
}

impl TimeFormat {
    fn of(times: &[LabTime], zone: &TimeZone) -> Self {
        let start = times.first().copied().unwrap_or_default();
        let are_whole_seconds = times.iter().all(|&time| time.rounded_down(SECOND) == time);
        let places = if are_whole_seconds { 0 } else { 3 };
        Self {
            offset: zone.to_offset(start.timestamp()),
            printer: DateTimePrinter::new().precision(Some(places)),
        }
    }

    fn write(&self, time: LabTime, csv: &mut CsvWriter<impl Write>) -> io::Result<()> {
        csv.printed(|cell| {
            self.printer
                .print_timestamp_with_offset(&time.timestamp(), self.offset, cell)
                .map_err(io::Error::other)
        })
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
