//! Telling the formats apart, and turning each into a [`Sheet`].

mod binary;
mod document;
mod lines;
mod messages;
mod payload_column;
mod printed;
mod table;
mod text_format;

use std::io::Read;
use std::iter;

pub use binary::Worksheet;
use text_format::TextFormat;

use super::sheet::{Cell, Column, Heading, Sheet};
use super::text::{Blocks, TextBlocks};
use super::{Problem, Reader, memory};
use crate::message::RECEIVED;
use crate::message::line_time::split_monitor_time;

/// Formats are judged by this much of the text, which is more than any preamble.
const SAMPLE_LINES: usize = 400;
const SAMPLE_BYTES: usize = 256 << 10;
const FEWEST_SAMPLE_LINES: usize = 3;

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
    let mut decoder = reader.options.decoder.clone();
    sample(&head).lines().for_each(|line| decoder.notice(line));
    match TextFormat::of(sample(&head), &decoder) {
        TextFormat::Messages => lines::sheet(iter::once(Ok(head)).chain(blocks), &decoder, reader),
        TextFormat::MonitoredTable => monitored_table(&read_rest(head, blocks)?, reader),
        TextFormat::Table => {
            payload_column::unpack(table::sheet(head, blocks, separator, reader)?, reader)
        }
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
