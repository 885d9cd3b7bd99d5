//! A whole recording as one table.

use std::io::{self, Write};

use super::{CsvWriter, heading};
use crate::Recording;
use crate::align::{Aligned, align, all_times};
use crate::time::SECOND;

/// Writes every channel and a label column for each zone, and returns the number of rows.
///
/// Rows are aligned as in [`Dataset::unlabelled`](crate::Dataset::unlabelled), but every channel
/// stays. A missing reading is an empty cell.
pub fn write_table(recording: &Recording, mut out: impl Write) -> io::Result<usize> {
    let nodes: Vec<_> = recording.nodes.iter().collect();
    let times = all_times(&nodes);
    let channels = align(&nodes, &times);
    let headings = headings(recording, &channels);

    // Excel takes a file as UTF-8 only if it has this mark, and some scripts trip over the mark.
    let mut spans = recording.zones.iter().flat_map(|zone| &zone.spans);
    if !headings.concat().is_ascii() || spans.any(|span| !span.class.is_ascii()) {
        out.write_all("\u{feff}".as_bytes())?;
    }
    let mut csv = CsvWriter::new(out);
    for heading in &headings {
        csv.text(heading)?;
    }
    csv.end_row()?;

    // pandas parses a column of times only if they all have one offset.
    let start = times.first().copied().unwrap_or_default();
    let offset = recording.time_zone.to_offset(start.timestamp());
    let are_whole_seconds = times.iter().all(|&time| time.rounded_down(SECOND) == time);
    let places = if are_whole_seconds { 0 } else { 3 };

    let mut zones: Vec<_> = recording
        .zones
        .iter()
        .map(|zone| zone.along(&times))
        .collect();
    for (row, time) in times.iter().enumerate() {
        let time = time.timestamp().display_with_offset(offset);
        csv.value(format_args!("{time:.places$}"))?;
        for channel in &channels {
            match channel.values[row] {
                missing if missing.is_nan() => csv.value("")?,
                reading => csv.value(reading)?,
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

fn headings(recording: &Recording, channels: &[Aligned]) -> Vec<String> {
    let has_several_nodes = recording.nodes.len() > 1;
    let has_several_zones = recording.zones.len() > 1;
    let mut headings = vec!["time".to_owned()];
    for aligned in channels {
        let channel = aligned.channel();
        let name = heading(
            has_several_nodes.then_some(&aligned.node.name),
            &channel.name,
        );
        headings.push(match channel.unit.as_str() {
            "" => name,
            unit => format!("{name} ({unit})"),
        });
    }
    for zone in &recording.zones {
        headings.push(heading(has_several_zones.then_some(&zone.name), "label"));
    }
    headings
}
