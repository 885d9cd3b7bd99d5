//! Splitting a table's text into records and cells, block by block.

use std::ops::Range;

use csv_core::ReadRecordResult;

use crate::names::has_digit;
use crate::read::sheet::{Cell, Cells};
use crate::read::text::{Blocks, count_lines};
use crate::read::{Problem, memory};

/// Some records, parsed without regard to those above them.
pub struct Block {
    pub records: Vec<Record>,
    /// Of all the records, without the spaces around them.
    pub cells: Cells,
    pub lines: u32,
    pub text_bytes: usize,
}

pub struct Record {
    /// Positions among the block's cells.
    pub cells: Range<usize>,
    /// Its last line, counted within the block.
    pub line: u32,
    pub quoted_lines: QuotedLines,
}

/// The further lines of a record that has line ends between quotation marks.
#[derive(Clone, Copy, Default)]
pub struct QuotedLines {
    pub count: u32,
    /// The most cells that one with a digit would have, if it were a row.
    pub most_cells: u32,
}

impl Block {
    pub fn parse(text: &str, separator: u8) -> Self {
        let lines = count_lines(text);
        let mut records = Vec::with_capacity(lines + 1);
        let mut parser = Parser::new(text, separator);
        let mut line_above = 0;
        while let Some(cells) = parser.read_record() {
            let line = parser.line();
            let mut quoted_lines = QuotedLines::default();
            if line > line_above + 1 {
                quoted_lines = parser.quoted_lines(cells.clone(), separator);
            }
            records.push(Record {
                cells,
                line,
                quoted_lines,
            });
            line_above = line;
        }
        Self {
            records,
            cells: parser.into_cells(),
            lines: lines as u32,
            text_bytes: text.len(),
        }
    }

    pub fn cells_of(&self, record: &Record) -> impl Iterator<Item = Cell<'_>> {
        record.cells.clone().map(|cell| self.cells.get(cell))
    }
}

/// The csv crate's parser without its buffering, which text in memory does not need.
struct Parser<'a> {
    engine: csv_core::Reader,
    input: &'a [u8],
    taken: usize,
    /// The cells so far, side by side and without their quotation marks.
    output: Vec<u8>,
    /// Where each starts in `output`, and then where the last ends.
    borders: Vec<usize>,
    /// Room for the engine to say where one record's cells end.
    cell_ends: [usize; 64],
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, separator: u8) -> Self {
        // A guess, which saves growing.
        const BYTES_PER_CELL: usize = 4;
        let mut borders = Vec::with_capacity(text.len() / BYTES_PER_CELL);
        borders.push(0);
        Self {
            engine: csv_core::ReaderBuilder::new().delimiter(separator).build(),
            input: text.as_bytes(),
            taken: 0,
            // The engine only ever leaves bytes out, so this is never full.
            output: vec![0; text.len() + 1],
            borders,
            cell_ends: [0; _],
        }
    }

    /// The positions of the next record's cells. Empty lines are no records.
    #[inline]
    fn read_record(&mut self) -> Option<Range<usize>> {
        let first_cell = self.borders.len() - 1;
        let start = self.borders[first_cell];
        let mut written = start;
        loop {
            let (result, taken, bytes, cells) = self.engine.read_record(
                &self.input[self.taken..],
                &mut self.output[written..],
                &mut self.cell_ends,
            );
            self.taken += taken;
            written += bytes;
            for end in &self.cell_ends[..cells] {
                self.borders.push(start + end);
            }
            match result {
                ReadRecordResult::Record => return Some(first_cell..self.borders.len() - 1),
                ReadRecordResult::End | ReadRecordResult::OutputFull => return None,
                // Asked again with no input, it ends the last record.
                ReadRecordResult::InputEmpty | ReadRecordResult::OutputEndsFull => {}
            }
        }
    }

    /// The line on which the last record ends.
    fn line(&self) -> u32 {
        let current = self.engine.line() as u32;
        match self.input[..self.taken] {
            [.., b'\n'] => current - 1,
            _ => current,
        }
    }

    fn quoted_lines(&self, cells: Range<usize>, separator: u8) -> QuotedLines {
        let most_cells = cells
            .clone()
            .flat_map(|cell| self.text_of(cell..cell + 1).lines().skip(1))
            .filter(|line| has_digit(line))
            .map(|line| line.split(char::from(separator)).count())
            .max();
        QuotedLines {
            count: count_lines(self.text_of(cells).trim_end_matches('\n')) as u32,
            most_cells: most_cells.unwrap_or(0) as u32,
        }
    }

    /// The engine takes only ASCII bytes out of valid text, so what is left is valid too.
    fn text_of(&self, cells: Range<usize>) -> &str {
        let bytes = &self.output[self.borders[cells.start]..self.borders[cells.end]];
        str::from_utf8(bytes).expect("cells end between letters")
    }

    fn into_cells(self) -> Cells {
        let text = String::from_utf8(self.output).expect("the output is whole letters and zeros");
        Cells::cut_from(text, &self.borders)
    }
}

/// Joins each block that ends between quotation marks to the next, so that every block starts
/// with a record.
pub fn whole_records(mut blocks: impl Blocks, separator: u8) -> impl Blocks {
    std::iter::from_fn(move || {
        let first = blocks.next()?;
        Some(first.and_then(|text| close_quotes(text, &mut blocks, separator)))
    })
}

fn close_quotes(
    mut text: String,
    later: &mut impl Blocks,
    separator: u8,
) -> Result<String, Problem> {
    let mut quoting = Quoting::Outside.after(&text, separator);
    while quoting == Quoting::Inside
        && let Some(block) = later.next()
    {
        let block = block?;
        quoting = quoting.after(&block, separator);
        memory::append(&mut text, &block)?;
        memory::afford_block(&text)?;
    }
    Ok(text)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Quoting {
    Outside,
    Inside,
}

impl Quoting {
    /// The parser's state after these whole lines, found from their quotation marks alone.
    ///
    /// A mark opens only at the start of a cell, so that `5" pipe` is plain text. Straight after a
    /// closing mark, it is the second half of `""`.
    fn after(mut self, lines: &str, separator: u8) -> Self {
        let bytes = lines.as_bytes();
        let mut after_closing = None;
        for mark in memchr::memchr_iter(b'"', bytes) {
            let starts_cell = mark == 0 || bytes[mark - 1] == separator || bytes[mark - 1] == b'\n';
            if self == Self::Inside {
                self = Self::Outside;
                after_closing = Some(mark + 1);
            } else if starts_cell || after_closing == Some(mark) {
                self = Self::Inside;
            }
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn records_of(text: &str) -> Vec<Vec<String>> {
        let block = Block::parse(text, b',');
        let texts = |record| block.cells_of(record).map(|cell| cell.text().into_owned());
        let records = block.records.iter();
        records.map(|record| texts(record).collect()).collect()
    }

    #[test]
    fn no_tangle_of_quotation_marks_is_split_inside_a_record() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2_000 {
            let text: String = (0..random.usize(..24))
                .map(|_| ['"', '"', ',', '\n', 'a'][random.usize(..5)])
                .collect();
            let lines = text.split_inclusive('\n').map(|line| Ok(line.to_owned()));
            let in_blocks: Vec<_> = whole_records(lines, b',')
                .flat_map(|block| records_of(&block.unwrap()))
                .collect();
            assert_eq!(in_blocks, records_of(&text), "{text:?}");
        }
    }
}
