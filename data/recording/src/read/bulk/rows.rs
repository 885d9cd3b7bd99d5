//! Parsing a block of rows in one pass over its bytes.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::number::{is_missing, leading_decimal, mark_byte};
use crate::read::batch::Batch;
use crate::read::part::Reading;
use crate::read::sheet::Sheet;
use crate::read::time::{Day, Stamps};
use crate::read::{Millis, Reader, text};

#[derive(Clone, Copy)]
enum Field {
    /// It may span several cells, as a date and a clock do.
    Time,
    /// Its position among the numeric columns, and its decimal mark.
    Number(usize, u8),
    Text,
}

pub(super) struct Parser<'a> {
    reading: &'a Reading,
    /// Under the position of its column.
    fields: Vec<(usize, Field)>,
    stamps: Stamps,
    keys: Vec<usize>,
    /// Skipped columns that were empty in the sample, and may yet turn out to be channels.
    empty: Vec<usize>,
    separator: u8,
    fewest_cells: usize,
    columns: usize,
}

#[derive(Default)]
pub(super) struct Block {
    /// Under the cells that name them.
    pub batches: Vec<(Vec<String>, Batch)>,
    /// The rows that did not parse, under their lines in the block.
    pub odd: Vec<(u32, Vec<u8>)>,
    /// For each skipped column, the cells that are not empty.
    pub filled: Vec<usize>,
    pub lines: u32,
    /// About how many bytes the rest of it takes.
    pub memory: usize,
}

struct Row<'a> {
    time: Millis,
    /// NaN for a cell that is not a plain decimal.
    values: Vec<f64>,
    /// Each column's bytes, but for times and plain decimals.
    cells: Vec<&'a [u8]>,
}

/// What tells a batch's next row quickly.
struct Trail<'a> {
    keys: Vec<&'a [u8]>,
    words: Vec<&'a [u8]>,
    /// The batch whose row came next last time. Nodes mostly keep their turns.
    next: usize,
}

/// For a few bytes, this is quicker than the call that `==` makes.
#[inline]
fn same(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b)
}

/// A cell as the usual steps see it, unless it needs their handling of quotation marks.
fn decoded(cell: &[u8]) -> Option<Cow<'_, str>> {
    if cell
        .iter()
        .all(|byte| (b' '..=b'~').contains(byte) && *byte != b'"')
    {
        return str::from_utf8(cell).ok().map(|cell| cell.trim().into());
    }
    (!cell.contains(&b'"')).then(|| text::fragment(cell).trim().to_owned().into())
}

impl<'a> Parser<'a> {
    pub fn new(sheet: &Sheet, reading: &'a Reading, reader: &Reader) -> Option<Self> {
        let (time, separator) = (&reading.time_columns, sheet.separator?);
        let stamps = Stamps::new(sheet, time, reading.times.basis, reader)
            .filter(|_| time.is_sorted_by(|a, b| a + 1 == *b))?;
        let mut fields: Vec<_> = (0..sheet.columns.len())
            .map(|at| (at, Field::Text))
            .collect();
        for (position, &(at, mark)) in reading.numeric.iter().enumerate() {
            let unquoted = Some(mark?).filter(|&mark| mark_byte(Some(mark)) != separator);
            fields[at].1 = Field::Number(position, mark_byte(unquoted));
        }
        fields.splice(time[0]..time[0] + time.len(), [(time[0], Field::Time)]);
        let passed = reading.roles.passed.iter().map(|&(at, _)| at);
        Some(Self {
            reading,
            fields,
            stamps,
            keys: reading.keys().collect(),
            empty: passed
                .filter(|&at| sheet.columns[at].sample().next().is_none())
                .collect(),
            separator,
            fewest_cells: sheet.fewest_cells?,
            columns: sheet.columns.len(),
        })
    }

    /// `bytes` are whole lines.
    pub fn parse(&self, mut bytes: &[u8]) -> Option<Block> {
        let Reading {
            numeric,
            worded,
            roles,
            ..
        } = self.reading;
        let mut block = Block {
            filled: vec![0; self.columns],
            ..Block::default()
        };
        let mut row = Row {
            time: 0,
            values: vec![0.0; numeric.len()],
            cells: vec![&[]; self.columns],
        };
        let (mut day, mut trails, mut places, mut at) =
            (Day::default(), Vec::<Trail>::new(), HashMap::new(), 0);
        let mut key = Vec::new();
        while !bytes.is_empty() {
            block.lines += 1;
            let Some(rest) = self.row(bytes, &mut row, &mut day) else {
                let line = bytes.split_off(..=memchr::memchr(b'\n', bytes)?)?;
                // The lines after an open quotation mark may not be rows.
                let is_open = memchr::memchr_iter(b'"', line).count() % 2 == 1;
                if is_open || block.odd.len() > 100 + block.lines as usize / 4 {
                    return None;
                }
                block.odd.push((block.lines, line.to_vec()));
                block.memory += 64 + 4 * line.len();
                continue;
            };
            let length = bytes.len() - rest.len();
            bytes = rest;

            let keys = || self.keys.iter().map(|&column| row.cells[column]);
            let expected = trails.get(at).map(|trail| trail.next);
            if let Some(next) =
                expected.filter(|&it| keys().zip(&trails[it].keys).all(|(a, b)| same(a, b)))
            {
                at = next;
            } else {
                key.clear();
                key.extend(keys());
                let next = places.get(&key).copied().unwrap_or(trails.len());
                if next == trails.len() {
                    places.insert(key.clone(), next);
                    trails.push(Trail {
                        keys: key.clone(),
                        words: vec![b"\n"; worded.len()],
                        next,
                    });
                    let names = keys()
                        .map(|cell| decoded(cell).map(Cow::into_owned))
                        .collect::<Option<_>>()?;
                    let rows = if self.keys.is_empty() {
                        bytes.len() / length * 9 / 8
                    } else {
                        0
                    };
                    block
                        .batches
                        .push((names, Batch::with_capacity(rows, self.reading)));
                }
                (trails[at].next, at) = (next, next);
            }

            let batch = &mut block.batches[at].1;
            batch.times.push(row.time);
            for ((readings, &value), &(column, _)) in
                batch.readings.iter_mut().zip(&row.values).zip(numeric)
            {
                if value.is_nan() {
                    readings.push(&decoded(row.cells[column])?, block.lines);
                } else {
                    readings.values.push(value);
                }
            }
            for ((runs, last), &column) in batch
                .words
                .iter_mut()
                .zip(&mut trails[at].words)
                .zip(worded)
            {
                let cell = row.cells[column];
                match runs.last_mut().filter(|_| same(cell, last)) {
                    Some((_, rows)) => *rows += 1,
                    None => {
                        runs.push((decoded(cell)?.into_owned(), 1));
                        *last = cell;
                        block.memory += 64 + cell.len();
                    }
                }
            }
            for &(column, _) in &roles.passed {
                block.filled[column] += usize::from(!row.cells[column].trim_ascii().is_empty());
            }
            for &column in &self.empty {
                decoded(row.cells[column]).filter(|cell| is_missing(cell))?;
            }
        }
        for (_, batch) in &block.batches {
            block.memory += size_of_val(&batch.times[..])
                + batch.readings.iter().map(|it| it.memory()).sum::<usize>();
        }
        Some(block)
    }

    /// Reads the first line into `row`, and returns the lines after it.
    #[inline]
    fn row<'b>(&self, mut bytes: &'b [u8], row: &mut Row<'b>, day: &mut Day) -> Option<&'b [u8]> {
        if let [b'#' | b'%' | b'`' | b'/', ..] | [b'"' | b' ', b'#' | b'%' | b'`' | b'/', ..] =
            bytes
        {
            return None;
        }
        for &(column, field) in &self.fields {
            if column > 0 {
                match bytes {
                    [first, rest @ ..] if *first == self.separator => bytes = rest,
                    [b'\r' | b'\n', ..] if column >= self.fewest_cells => {}
                    _ => return None,
                }
            }
            match field {
                Field::Number(position, mark) => match leading_decimal(bytes, mark) {
                    Some((value, rest @ [next, ..])) if self.ends_cell(*next) => {
                        (row.values[position], bytes) = (value, rest)
                    }
                    _ => {
                        row.values[position] = f64::NAN;
                        (row.cells[column], bytes) = self.cell(bytes)?;
                    }
                },
                Field::Text => (row.cells[column], bytes) = self.cell(bytes)?,
                Field::Time => {
                    let usual = match &self.stamps {
                        Stamps::Counted(scale) => leading_decimal(bytes, b'.')
                            .filter(|(_, rest)| {
                                rest.first().is_some_and(|&next| self.ends_cell(next))
                            })
                            .and_then(|(number, rest)| Some((scale.time(number)?, rest))),
                        Stamps::Written(_) => day.next(bytes),
                    };
                    (row.time, bytes) = usual.or_else(|| self.unusual_time(bytes, day))?;
                }
            }
        }
        match bytes {
            [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] => Some(rest),
            [last, b'\n', rest @ ..] | [last, b'\r', b'\n', rest @ ..]
                if *last == self.separator =>
            {
                Some(rest)
            }
            _ => None,
        }
    }

    #[cold]
    fn unusual_time<'b>(&self, bytes: &'b [u8], day: &mut Day) -> Option<(Millis, &'b [u8])> {
        let (cell, mut rest) = self.cell(bytes)?;
        let mut text = decoded(cell)?;
        let time = match &self.stamps {
            Stamps::Counted(scale) => scale.time_in(&text),
            Stamps::Written(dating) => {
                for _ in 1..dating.cells {
                    let cell;
                    (cell, rest) = self.cell(rest.strip_prefix(&[self.separator])?)?;
                    text.to_mut()
                        .extend([" ", &decoded(cell).filter(|cell| !cell.is_empty())?]);
                }
                day.learn(&bytes[..bytes.len() - rest.len()], &text, dating)
            }
        };
        Some((time?, rest))
    }

    #[inline]
    fn ends_cell(&self, byte: u8) -> bool {
        byte == self.separator || byte == b'\n' || byte == b'\r'
    }

    /// The first cell, without its quotation marks, and what follows it.
    #[inline]
    fn cell<'b>(&self, bytes: &'b [u8]) -> Option<(&'b [u8], &'b [u8])> {
        let [b'"', quoted @ ..] = bytes else {
            return Some(bytes.split_at(bytes.iter().position(|&byte| self.ends_cell(byte))?));
        };
        let (cell, rest) =
            quoted.split_at(quoted.iter().position(|byte| b"\"\n\r".contains(byte))?);
        Some((cell, rest.strip_prefix(b"\"")?))
    }
}
