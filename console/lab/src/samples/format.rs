//! A file of samples: a column for the time, and one for each channel. An empty cell is NaN.

use std::io::Write;
use std::iter;
use std::ops::Range;

use jiff::tz::TimeZone;
use tacit_recording::time::LabTime;
use tacit_recording::{Channel, NodeLog};

use super::pushed;
use crate::error::{Result, RowError};
use crate::log::{self, LogFile};
use crate::names;
use crate::roster::NodeEntry;

const TIME_COLUMN: &str = "time";

pub fn header(node: &NodeEntry) -> Vec<u8> {
    let channels = node.channels.iter().map(|channel| channel.name.as_str());
    log::line(iter::once(TIME_COLUMN).chain(channels))
}

pub fn push_row(
    rows: &mut Vec<u8>,
    time: LabTime,
    time_zone: &TimeZone,
    values: impl IntoIterator<Item = f64>,
) {
    write!(rows, "{}", time.rfc3339(time_zone)).expect("memory takes any write");
    for value in values {
        rows.push(b',');
        if value.is_finite() {
            let mut buffer = zmij::Buffer::new();
            let digits = buffer.format_finite(value);
            rows.extend(digits.strip_suffix(".0").unwrap_or(digits).bytes());
        }
    }
    rows.push(b'\n');
}

/// The file's rows within `span`, under its own columns.
pub fn parse(file: LogFile, span: &Range<LabTime>) -> Result<NodeLog> {
    let file = file.without_cut_row();
    let mut part = NodeLog::default();
    for name in file.header.iter().skip(1) {
        part.channels.push(Channel {
            name: names::sanitise_whole(name),
            ..Channel::default()
        });
    }

    // A burst is known by its shape, of which some may lie outside the span.
    let margin = pushed::FURTHEST * 8;
    let around_span = span.start - margin..span.end + margin;
    file.for_each_row(|row| {
        if !file.header[0].eq_ignore_ascii_case(TIME_COLUMN) {
            return Err(RowError::TimeNotFirst);
        }
        let time = log::parse_time(row.fields[0].trim())?;
        if around_span.contains(&time) {
            part.times.push(time);
            for (channel, text) in part.channels.iter_mut().zip(row.fields.iter().skip(1)) {
                channel.values.push(parse_value(text.trim())?);
            }
        }
        Ok(())
    })?;
    pushed::put_back(&mut part.times);
    keep_within(&mut part, span);
    Ok(part)
}

fn keep_within(part: &mut NodeLog, span: &Range<LabTime>) {
    if part.times.iter().all(|time| span.contains(time)) {
        return;
    }
    for channel in &mut part.channels {
        let mut times = part.times.iter();
        let is_within = |_: &f64| times.next().is_some_and(|time| span.contains(time));
        channel.values.retain(is_within);
    }
    part.times.retain(|time| span.contains(time));
}

fn parse_value(text: &str) -> Result<f64, RowError> {
    if text.is_empty() {
        return Ok(f64::NAN);
    }
    // A spreadsheet in much of Europe saves a decimal comma.
    text.parse()
        .or_else(|_| text.replace(',', ".").parse())
        .map_err(|_| RowError::BadNumber(text.to_owned()))
}
