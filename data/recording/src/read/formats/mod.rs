//! Telling the formats apart, and turning each into a [`Sheet`].

mod delimited;
mod dialect;
mod header;
mod lines;
mod records;

use super::Reader;
use super::sheet::{Cells, Kind, Sheet};
use super::time::is_stamp;
use crate::Problem;
use crate::payload::sketch;
use crate::quantity::among;

/// Formats are judged by this much of the text, which is more than any preamble.
const SAMPLE_LINES: usize = 400;
const SAMPLE_BYTES: usize = 256 << 10;
/// Of those, this many at the end tell a table from lines that name their values.
const JUDGED_LINES: usize = 64;

pub(super) fn sheet(text: &str, reader: &mut Reader) -> Result<Sheet, Problem> {
    if records::is_document(text) {
        return records::from_document(text);
    }
    let lines: Vec<_> = sample(text)
        .lines()
        .filter(|line| line.contains(|it: char| it.is_ascii_digit()))
        .collect();
    // The upper lines may all be preamble.
    let lines = &lines[(lines.len() / 2).max(lines.len().saturating_sub(JUDGED_LINES))..];
    let mostly =
        |test: fn(&str) -> bool| lines.iter().filter(|line| test(line)).count() * 2 > lines.len();
    let named = lines.iter().filter(|line| has_names(line)).count();
    if named > lines.iter().filter(|line| is_row(line)).count() {
        lines::sheet(text, reader)
    } else if mostly(|line| monitor_stamp(line).is_some()) {
        from_monitor(text, reader)
    } else {
        delimited::sheet(text, reader)
    }
}

/// The first lines of the text, whole, and at least three of them.
fn sample(text: &str) -> &str {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes())
        .map(|end| end + 1)
        .chain([text.len()]);
    let mut lines = ends
        .enumerate()
        .skip_while(|&(count, end)| count < 2 || (count < SAMPLE_LINES && end < SAMPLE_BYTES));
    &text[..lines.next().map_or(text.len(), |(_, end)| end)]
}

/// Whether a line names its own values, as JSON or as `name:value`.
fn has_names(line: &str) -> bool {
    let body = stamped(line).1;
    let is_number = |cell: &str| Kind::of(cell.trim()) == Kind::Number;
    let in_table = || {
        body.split([';', '\t']).any(is_number)
            || body.split(',').filter(|cell| is_number(cell)).count() > 2
    };
    let pairs = sketch::pairs(body);
    // A table may have `node:1` or a note among its cells, but then it has bare numbers too.
    let bare_cell = || {
        body.split(',')
            .any(|cell| is_number(cell) && !pairs.iter().any(|(_, it)| it.ends_with(cell)))
    };
    lines::object_in(body).is_some()
        || (pairs.iter().any(|(_, cell)| is_number(cell)) && !in_table() && !bare_cell())
}

/// Whether a line looks like a row of a table, rather than chatter with a number in it.
fn is_row(line: &str) -> bool {
    let body = stamped(line).1;
    let mut cells = body
        .split([',', ';', '\t', '|'])
        .map(|cell| Kind::of(cell.trim().trim_matches('"')));
    !has_names(line) && (sketch::bare(body).is_some() || cells.any(Kind::is_data))
}

/// The time that a serial monitor put in front of a line, and the rest of the line.
fn monitor_stamp(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start();
    let arrow = || {
        line.split_once('>')
            .map(|(stamp, rest)| (stamp.trim_end_matches([' ', '-']), rest))
    };
    let (stamp, rest) = line
        .strip_prefix('[')
        .map_or_else(arrow, |line| line.split_once(']'))?;
    is_stamp(stamp).then(|| (stamp, rest.trim_start_matches(' ')))
}

/// The time in front of a line, in any form, and the rest of the line.
fn stamped(line: &str) -> (Option<&str>, &str) {
    if line.starts_with('{') {
        return (None, line);
    }
    let is_level = |word: &str| {
        among(
            "info debug warn warning error",
            &word.rsplit(':').next().unwrap_or("").to_lowercase(),
        )
    };
    let dated = line
        .split_once(' ')
        .map(|(word, rest)| (word, rest.trim_start()));
    let dated = dated.filter(|(word, rest)| rest.starts_with("20") && is_level(word));
    let (whole, line) = (line, dated.map_or(line, |(_, rest)| rest));
    let leading = || {
        let head = &line[..line.floor_char_boundary(48)];
        let ends = head
            .rmatch_indices([' ', ',', ';', '\t'])
            .map(|(end, _)| end);
        let is_epoch = |text: &str| text.parse::<f64>().is_ok_and(|number| number >= 1e9);
        let mut stamps = ends.map(|end| {
            (
                line[..end].trim_end_matches([':', ' ', ',', '-']),
                &line[end + 1..],
            )
        });
        stamps.find(|(stamp, _)| is_stamp(stamp) || is_epoch(stamp))
    };
    let may_lead = line.starts_with(|it: char| it.is_ascii_digit());
    monitor_stamp(line)
        .or_else(|| may_lead.then(leading)?)
        .map_or((None, whole), |(stamp, rest)| (Some(stamp), rest))
}

/// A table that was saved from a serial monitor, with the monitor's clock as one more column.
fn from_monitor(text: &str, reader: &mut Reader) -> Result<Sheet, Problem> {
    let (stamps, bodies): (Vec<_>, Vec<_>) = text
        .lines()
        .map(|line| monitor_stamp(line).unwrap_or(("", line)))
        .unzip();
    let mut sheet = delimited::sheet(&bodies.join("\n"), reader)?;
    let mut clock = Cells::new(lines::MONITOR_TIME);
    for (row, &line) in sheet.lines.iter().enumerate() {
        clock.set(row, stamps.get(line as usize - 1).unwrap_or(&""));
    }
    sheet.columns.push(clock);
    sheet.fewest_cells = None;
    Ok(sheet)
}
