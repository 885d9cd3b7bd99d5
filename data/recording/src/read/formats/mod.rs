//! Telling the formats apart, and turning each into a [`Sheet`].

mod binary;
mod document;
mod lines;
mod messages;
mod payload_column;
mod printed;
mod table;

use std::io::Read;
use std::iter;

pub use binary::Worksheet;

use super::sheet::{Cell, Column, Heading, Kind, Sheet};
use super::text::{Blocks, TextBlocks};
use super::{Problem, Reader, memory};
use crate::message::line_time::{split_monitor_time, split_time};
use crate::message::{Decoder, RECEIVED, envelope, sketch};
use crate::names::has_digit;
use crate::stamp::is_stamp;

/// Formats are judged by this much of the text, which is more than any preamble.
const SAMPLE_LINES: usize = 400;
const SAMPLE_BYTES: usize = 256 << 10;
const FEWEST_SAMPLE_LINES: usize = 3;
/// Of those, this many at the end tell a table from lines that name their values.
const JUDGED_LINES: usize = 64;

pub(super) enum Contents {
    Table(Sheet),
    Workbook(Vec<Worksheet>),
}

/// What stands between the cells of a text, if it is a table.
#[derive(Clone, Copy)]
enum Separator {
    Unknown,
    Tab,
}

/// The format is told from the first bytes. `sheets` chooses among those of a workbook.
pub(super) fn open(
    mut file: impl Read + Send,
    sheets: &[String],
    reader: &mut Reader,
) -> Result<Contents, Problem> {
    let mut start = Vec::new();
    (&mut file)
        .take(binary::MAGIC_BYTES)
        .read_to_end(&mut start)?;
    let file = start.as_slice().chain(file);
    if binary::is_binary(&start) {
        return binary::read(file, sheets, reader);
    }
    sheet(TextBlocks::open(file)?, Separator::Unknown, reader).map(Contents::Table)
}

fn sheet(
    mut blocks: impl Blocks,
    separator: Separator,
    reader: &mut Reader,
) -> Result<Sheet, Problem> {
    let head = read_head(&mut blocks)?;
    if head.trim().is_empty() {
        return Err(Problem::Empty);
    }
    if document::is_document(&head) {
        return document::sheet(&read_rest(head, blocks)?, reader);
    }

    memory::afford_block(&head)?;
    let judged = judged_lines(sample(&head));
    let count = |test: fn(&str) -> bool| judged.iter().filter(|line| test(line)).count();
    let mut decoder = reader.options.decoder.clone();
    sample(&head).lines().for_each(|line| decoder.notice(line));
    let has_named_values =
        count(names_its_values) > count(is_table_row) && !are_under_header(&judged, &head);
    if has_named_values || are_messages(&judged, &decoder) {
        lines::sheet(iter::once(Ok(head)).chain(blocks), &decoder, reader)
    } else if count(|line| split_monitor_time(line).is_some()) * 2 > judged.len() {
        monitored_table(&read_rest(head, blocks)?, reader)
    } else {
        payload_column::unpack(table::sheet(head, blocks, separator, reader)?, reader)
    }
}

/// Enough blocks to hold a whole sample, below any blank lines and comments.
fn read_head(blocks: &mut impl Blocks) -> Result<String, Problem> {
    let mut head = String::new();
    let mut next_look = 0;
    for block in blocks {
        memory::append(&mut head, &block?)?;
        if head.len() >= next_look {
            let content = document::content(&head);
            if sample(content).len() < content.len() {
                break;
            }
            // Doubling keeps the work linear in a file of nothing but comments.
            next_look = 2 * head.len();
        }
    }
    Ok(head)
}

fn read_rest(mut text: String, blocks: impl Blocks) -> Result<String, Problem> {
    for block in blocks {
        memory::append(&mut text, &block?)?;
    }
    Ok(text)
}

/// The first lines of the text, whole.
fn sample(text: &str) -> &str {
    for (above, end) in memchr::memchr_iter(b'\n', text.as_bytes()).enumerate() {
        let is_enough = above >= SAMPLE_LINES || end + 1 >= SAMPLE_BYTES;
        if is_enough && above + 1 >= FEWEST_SAMPLE_LINES {
            return &text[..=end];
        }
    }
    text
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

/// A table that was saved from a serial monitor, with the monitor's clock as one more column.
fn monitored_table(text: &str, reader: &mut Reader) -> Result<Sheet, Problem> {
    // The lists below take up to 32 bytes for each line, and the table is a copy.
    memory::afford(text.len() + 64 * super::text::count_lines(text))?;
    let (times, bodies): (Vec<_>, Vec<_>) = text
        .lines()
        .map(|line| split_monitor_time(line).unwrap_or(("", line)))
        .unzip();
    let mut blocks = bodies
        .chunks(SAMPLE_LINES + 1)
        .map(|lines| Ok(lines.join("\n") + "\n"));
    let head = read_head(&mut blocks)?;
    let mut sheet = table::sheet(head, blocks, Separator::Unknown, reader)?;

    let time_of = |row| {
        let line = sheet.lines.of(row) as usize;
        Cell::new(times.get(line - 1).unwrap_or(&""))
    };
    let cells = (0..sheet.rows()).map(time_of).collect();
    let heading = Heading::new(RECEIVED);
    sheet.columns.push(Column::new(heading, cells));
    Ok(sheet)
}
