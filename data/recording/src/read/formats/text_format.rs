//! Telling a table from lines that name their own values.

use crate::message::line_time::{split_monitor_time, split_time};
use crate::message::{Decoder, envelope, sketch};
use crate::names::has_digit;
use crate::read::sheet::{Heading, Kind};
use crate::stamp::is_stamp;

/// At most this many lines at the end of the sample are judged.
const JUDGED_LINES: usize = 64;

pub enum TextFormat {
    /// Each line names its own values, or comes in a frame or on a topic.
    Messages,
    /// A table with a serial monitor's clock in front of each line.
    MonitoredTable,
    Table,
}

impl TextFormat {
    pub fn of(sample: &str, decoder: &Decoder) -> Self {
        let judged = judged_lines(sample);
        let count = |test: fn(&str) -> bool| judged.iter().filter(|line| test(line)).count();
        let has_named_values =
            count(names_its_values) > count(is_table_row) && !are_under_header(&judged, sample);
        if has_named_values || are_messages(&judged, decoder) {
            Self::Messages
        } else if count(|line| split_monitor_time(line).is_some()) * 2 > judged.len() {
            Self::MonitoredTable
        } else {
            Self::Table
        }
    }
}

/// The lower lines that have digits, if any have. The upper ones may all be preamble.
fn judged_lines(sample: &str) -> Vec<&str> {
    let mut lines: Vec<_> = sample.lines().filter(|line| has_digit(line)).collect();
    if lines.is_empty() {
        lines.extend(sample.lines());
    }
    let first = (lines.len() / 2).max(lines.len().saturating_sub(JUDGED_LINES));
    lines.split_off(first)
}

/// Whether most are in a frame, from a sender, on a topic, or of a kind that a family's rule reads.
fn are_messages(lines: &[&str], decoder: &Decoder) -> bool {
    let is_message = |line: &&&str| {
        let line = envelope::without_colours(line);
        let body = split_time(&line).1.trim();
        let is_framed = envelope::unframed(body).len() < body.len();
        is_framed
            || sketch::is_from_sender(body)
            || envelope::split_topic(body).is_some()
            || decoder.has_rule_for(&line)
    };
    2 * lines.iter().filter(is_message).count() > lines.len()
}

/// Whether a line names its own values, as JSON or as `name:value`.
fn names_its_values(line: &str) -> bool {
    let line = envelope::without_colours(line);
    let (_, body) = split_time(&line);
    if envelope::split_object(body).is_some() {
        return true;
    }

    let body = &without_stamps(body);
    let is_number = |cell: &&str| Kind::of(cell.trim()) == Kind::Number;
    let pairs = sketch::pairs(body);
    let is_in_pair = |number: &&str| pairs.iter().any(|pair| pair.cell.ends_with(*number));
    // A table may have `node:1` or a note among its cells, but then it has bare numbers too.
    let between_commas: Vec<_> = body.split(',').filter(is_number).collect();
    let has_bare_numbers = body.split([';', '\t']).any(|cell| is_number(&cell))
        || between_commas.len() > 2
        || !between_commas.iter().all(is_in_pair);
    pairs.iter().any(|pair| is_number(&pair.cell.as_str())) && !has_bare_numbers
}

/// In `14 Mar 2026 10:00`, `Mar 2026 10` names no value.
fn without_stamps(line: &str) -> String {
    const MOST_STAMPS: usize = 16;
    let cells = line.split(['"', ';', '\t', '|']).chain(line.split(','));
    let stamps = cells.filter(|cell| cell.contains(':') && is_stamp(cell.trim()));
    stamps
        .take(MOST_STAMPS)
        .fold(line.to_owned(), |line, stamp| line.replace(stamp, ""))
}

/// Whether the first line names the time and every other cell of `rows`, of which one is a number.
/// Then the colons in a cell such as a MAC address name no value.
fn are_under_header(rows: &[&str], text: &str) -> bool {
    let first_line = text.lines().next().unwrap_or_default();
    let header: Vec<_> = first_line.split(sketch::SEPARATORS).collect();
    let fits = |row: &&str| {
        let mut cells = row.split(sketch::SEPARATORS);
        cells.clone().count() == header.len()
            && !row.contains('{')
            && cells.any(|cell| Kind::of(cell.trim()) == Kind::Number)
    };
    header
        .iter()
        .all(|name| Kind::of(name.trim()) == Kind::Text)
        && header.iter().any(|name| Heading::new(name).names_time())
        && header.len() > 2
        && !names_its_values(first_line)
        && rows.iter().all(fits)
}

/// Whether a line looks like a row of a table, rather than chatter with a number in it.
fn is_table_row(line: &str) -> bool {
    let (_, body) = split_time(line);
    let has_data = body
        .split(sketch::SEPARATORS)
        .any(|cell| Kind::of(cell.trim().trim_matches('"')).is_data());
    (has_data || sketch::bare_cells(body).is_some()) && !names_its_values(line)
}
