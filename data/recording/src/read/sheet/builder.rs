//! Filling a sheet row by row.

use std::collections::HashMap;
use std::iter;

use super::{Cell, Cells, Column, Heading, LineNumbers, Sheet};
use crate::limits;
use crate::read::{Problem, memory};

/// The size is checked after this many rows, and then whenever it has grown by an eighth.
const ROWS_BETWEEN_CHECKS: usize = 4096;

#[derive(Default)]
pub struct SheetBuilder {
    headings: Vec<Heading>,
    columns: Vec<Cells>,
    lines: LineNumbers,
    by_heading: HashMap<String, usize>,
    last_found: usize,
    /// The size of the text that the rows came from.
    text_bytes: usize,
    rows_at_last_check: usize,
}

impl SheetBuilder {
    pub fn rows(&self) -> usize {
        self.lines.rows()
    }

    /// The position of the column with this heading, which is added if it is new.
    pub fn column(&mut self, heading: &str) -> Result<usize, Problem> {
        // Records mostly name their values in the same order.
        let mut next = self.last_found + 1;
        if next >= self.columns.len() {
            next = 0;
        }
        let is_next = |known: &Heading| known.written == heading;
        self.last_found = if self.headings.get(next).is_some_and(is_next) {
            next
        } else if let Some(&column) = self.by_heading.get(heading) {
            column
        } else {
            self.add_column(heading)?
        };
        Ok(self.last_found)
    }

    fn add_column(&mut self, heading: &str) -> Result<usize, Problem> {
        let column = self.columns.len();
        if column == limits::COLUMNS {
            return Err(Problem::TooManyColumns);
        }
        self.by_heading.insert(heading.to_owned(), column);
        self.headings.push(Heading::new(heading));
        self.columns.push(Cells::default());
        Ok(column)
    }

    /// Fills a column from `first_row` down. What is set first in a place stays.
    #[inline]
    pub fn set_from<'a>(
        &mut self,
        first_row: usize,
        column: usize,
        cells: impl Iterator<Item = Cell<'a>>,
    ) {
        self.columns[column].set_from(first_row, cells);
    }

    pub fn set_under(&mut self, row: usize, heading: &str, cell: Cell) -> Result<(), Problem> {
        let column = self.column(heading)?;
        self.set_from(row, column, iter::once(cell));
        Ok(())
    }

    pub fn is_set(&self, row: usize, column: usize) -> bool {
        self.columns[column].len() > row
    }

    /// Tells it that the next rows come from so many more bytes of text.
    pub fn add_text_bytes(&mut self, bytes: usize) {
        self.text_bytes += bytes;
    }

    /// Makes room for a whole file that goes on as it began, since growing would copy the columns.
    pub fn reserve_for(&mut self, file_bytes: usize) {
        const MARGIN: f64 = 1.05;
        let factor = MARGIN * file_bytes.min(limits::FILE) as f64 / self.text_bytes as f64;
        for column in &mut self.columns {
            column.reserve_times(factor);
        }
    }

    #[inline]
    pub fn end_row(&mut self, line: u32) -> Result<(), Problem> {
        self.lines.push(line);
        let unchecked = self.rows() - self.rows_at_last_check;
        if unchecked >= ROWS_BETWEEN_CHECKS.max(self.rows_at_last_check / 8) {
            self.rows_at_last_check = self.rows();
            self.check_size()?;
        }
        Ok(())
    }

    /// Refuses a sheet that will not fit, or that is so nearly all empty cells that its memory
    /// would be out of proportion to its file.
    fn check_size(&self) -> Result<(), Problem> {
        const FREE_CELLS: usize = 10_000_000;
        const CELLS_PER_BYTE: usize = 4;
        /// Times, nodes and labels are sorted and merged in copies. They cost this many channels.
        const COPIED_COLUMNS: usize = 6;

        let cells = self.rows() * self.columns.len();
        if cells > FREE_CELLS + CELLS_PER_BYTE * self.text_bytes {
            return Err(Problem::TooManyCells);
        }
        memory::afford_cells(cells + self.rows() * COPIED_COLUMNS)?;
        // A column may double its room, and cells with units are held twice for a while.
        memory::afford(2 * self.columns.iter().map(Cells::memory).sum::<usize>())
    }

    pub fn finish(self, separator: Option<u8>) -> Result<Sheet, Problem> {
        self.check_size()?;
        let columns = self.headings.into_iter().zip(self.columns);
        Ok(Sheet {
            columns: columns
                .map(|(heading, cells)| Column::new(heading, cells))
                .collect(),
            lines: self.lines,
            separator,
        })
    }
}
