//! Laying a sheet's cells out as lines with tabs, each as wide as the widest.

use std::iter::repeat_n;
use std::ops::Range;

use itertools::Itertools;

use crate::limits;
use crate::read::formats::binary::check_growth;
use crate::read::{Problem, memory};

pub struct Grid {
    /// Each row from its first filled cell to its last, with no line ends.
    text: String,
    rows: Vec<Row>,
    columns: Option<Range<usize>>,
    file_bytes: usize,
    /// The text of the workbook's earlier sheets, which counts against the same limits.
    earlier_bytes: usize,
}

struct Row {
    number: usize,
    columns: Range<usize>,
    text: Range<usize>,
}

impl Grid {
    pub fn new(file_bytes: usize, earlier_bytes: usize) -> Self {
        Self {
            text: String::new(),
            rows: Vec::new(),
            columns: None,
            file_bytes,
            earlier_bytes,
        }
    }

    /// Without the empty columns on either side.
    pub fn width(&self) -> usize {
        self.columns.as_ref().map_or(0, Range::len)
    }

    /// Cells come row by row, from the left.
    pub fn add(&mut self, row: u32, column: u32, cell: &str) -> Result<(), Problem> {
        if cell.is_empty() {
            return Ok(());
        }
        let (number, column) = (row as usize, column as usize);
        let all = self.columns.get_or_insert(column..column);
        *all = all.start.min(column)..all.end.max(column + 1);
        if all.len() > limits::COLUMNS {
            return Err(Problem::TooManyColumns);
        }

        let start = self.text.len();
        match self.rows.last() {
            Some(last) if (number, column) < (last.number, last.columns.end) => {
                return Err(Problem::damaged("its cells are out of order"));
            }
            Some(last) if last.number == number => {
                self.text
                    .extend(repeat_n('\t', column + 1 - last.columns.end));
            }
            _ => self.rows.push(Row {
                number,
                columns: column..column,
                text: start..start,
            }),
        }
        if cell.contains(char::is_control) {
            memory::append(&mut self.text, &cell.replace(char::is_control, " "))?;
        } else {
            memory::append(&mut self.text, cell)?;
        }
        if let Some(last) = self.rows.last_mut() {
            last.columns.end = column + 1;
            last.text.end = self.text.len();
        }
        self.check_size(self.text.len())
    }

    fn check_size(&self, bytes: usize) -> Result<(), Problem> {
        check_growth(self.file_bytes, (self.earlier_bytes + bytes) as u64)
    }

    /// Empty rows are empty lines, so that a line's number is its row's.
    pub fn into_text(self) -> Result<String, Problem> {
        let (Some(all), Some(last)) = (&self.columns, self.rows.last()) else {
            return Ok(String::new());
        };
        let most_bytes = self.text.len() + self.rows.len() * all.len() + last.number;
        self.check_size(most_bytes)?;
        memory::afford(2 * most_bytes)?;

        let mut lines = String::with_capacity(most_bytes);
        let mut next_row = 0;
        for row in &self.rows {
            lines.extend(repeat_n('\n', row.number - next_row));
            lines.extend(repeat_n('\t', row.columns.start - all.start));
            let cells = &self.text[row.text.clone()];
            if all.len() > 1 && cells.contains('"') {
                lines.push_str(&quoted(cells));
            } else {
                lines.push_str(cells);
            }
            lines.extend(repeat_n('\t', all.end - row.columns.end));
            lines.push('\n');
            next_row = row.number + 1;
        }
        Ok(lines)
    }
}

/// A quotation mark means something to the parser only at the start of a cell.
fn quoted(cells: &str) -> String {
    let quote = |cell: &str| match cell.starts_with('"') {
        true => format!("\"{}\"", cell.replace('"', "\"\"")),
        false => cell.to_owned(),
    };
    cells.split('\t').map(quote).join("\t")
}
