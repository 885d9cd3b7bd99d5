//! Sorting a table's records into rows and strays, block by block.

use super::headings;
use super::layout::Layout;
use super::records::{Block, Record};
use super::top_row::is_comment;
use crate::limits;
use crate::read::sheet::{Cell, Sheet, SheetBuilder};
use crate::read::{Problem, Reader};

/// A record that is no row.
enum Stray {
    /// A blank one or the header, which nobody will miss.
    Expected,
    AboveTable,
    Comment,
    RepeatedHeader,
    TooNarrow,
    TooWide,
}

/// The blocks so far.
pub(super) struct Table {
    sheet: SheetBuilder,
    layout: Layout,
    /// The sheet's column for each cell of a record, under the latest header.
    columns: Vec<usize>,
    records_above: usize,
    lines_above: u32,
    too_wide_rows: usize,
    first_too_wide: Option<Problem>,
}

impl Table {
    pub fn new(layout: Layout) -> Result<Self, Problem> {
        let mut sheet = SheetBuilder::default();
        Ok(Self {
            columns: columns_under(&layout.headings, &mut sheet)?,
            sheet,
            layout,
            records_above: 0,
            lines_above: 0,
            too_wide_rows: 0,
            first_too_wide: None,
        })
    }

    pub fn add_block(&mut self, block: &Block, reader: &mut Reader) -> Result<(), Problem> {
        self.sheet.add_text_bytes(block.text_bytes);
        // Rows are copied many at a time, which is much quicker than cell by cell.
        for records in block
            .records
            .chunk_by(|one, next| one.cells.len() == next.cells.len())
        {
            let mut copied = 0;
            for (position, record) in records.iter().enumerate() {
                self.check_quotes(record)?;
                if let Some(stray) = self.as_stray(block, record) {
                    self.add_rows(block, &records[copied..position])?;
                    self.pass_over(stray, block, record, reader)?;
                    copied = position + 1;
                }
                self.records_above += 1;
            }
            self.add_rows(block, &records[copied..])?;
        }

        if self.lines_above == 0 {
            self.sheet.reserve_for(reader.file_bytes);
        }
        self.lines_above += block.lines;
        Ok(())
    }

    /// A note may have line breaks, but not what look like whole rows.
    fn check_quotes(&self, record: &Record) -> Result<(), Problem> {
        if record.quoted_lines.most_cells as usize >= self.columns.len() {
            let line = self.lines_above + record.line - record.quoted_lines.count;
            return Err(Problem::OpenQuote { line });
        }
        Ok(())
    }

    #[inline]
    fn as_stray(&self, block: &Block, record: &Record) -> Option<Stray> {
        let cells = || block.cells_of(record);
        if self.records_above < self.layout.first_data {
            let is_header = self.layout.header_rows.contains(&self.records_above);
            if is_header || cells().all(Cell::is_empty) {
                return Some(Stray::Expected);
            }
            return Some(Stray::AboveTable);
        }

        let first = block.cells.get(record.cells.start);
        if !first.starts_with_digit() {
            if cells().all(Cell::is_empty) {
                return Some(Stray::Expected);
            }
            if matches!(first, Cell::Text(text) if is_comment(text) || is_total(text)) {
                return Some(Stray::Comment);
            }
            if !cells().any(Cell::starts_with_digit) && self.repeats_header(cells()) {
                return Some(Stray::RepeatedHeader);
            }
        }

        let width = record.cells.len();
        let has_extra_cells = || !cells().skip(self.columns.len()).all(Cell::is_empty);
        if width < self.layout.fewest_cells {
            Some(Stray::TooNarrow)
        } else if width > self.columns.len() && has_extra_cells() {
            Some(Stray::TooWide)
        } else {
            None
        }
    }

    /// The records follow one another, and have the same number of cells.
    fn add_rows(&mut self, block: &Block, records: &[Record]) -> Result<(), Problem> {
        let Some(first) = records.first() else {
            return Ok(());
        };
        let first_row = self.sheet.rows();
        let width = first.cells.len();
        for (&column, top_cell) in self.columns.iter().zip(first.cells.clone()) {
            let cells = (0..records.len()).map(|row| block.cells.get(top_cell + row * width));
            self.sheet.set_from(first_row, column, cells);
        }
        for record in records {
            self.sheet.end_row(self.lines_above + record.line)?;
        }
        Ok(())
    }

    fn pass_over(
        &mut self,
        stray: Stray,
        block: &Block,
        record: &Record,
        reader: &mut Reader,
    ) -> Result<(), Problem> {
        let line = self.lines_above + record.line;
        let why = match stray {
            Stray::Expected => return Ok(()),
            Stray::AboveTable => "above the table",
            Stray::Comment => "a comment or a total",
            Stray::TooNarrow => "too few cells",
            Stray::TooWide => {
                self.count_too_wide(record.cells.len(), line)?;
                "more cells than headings"
            }
            Stray::RepeatedHeader => {
                self.follow_header(block, record)?;
                "another header"
            }
        };
        reader.skip_row(why, line);
        Ok(())
    }

    fn repeats_header<'a>(&self, cells: impl Iterator<Item = Cell<'a>>) -> bool {
        const COMPARED: usize = 32;
        let headings = &self.layout.headings;
        let is_heading = |cell: &Cell| {
            let mut compared = headings.iter().take(COMPARED);
            compared.any(|heading| heading.eq_ignore_ascii_case(&cell.text()))
        };
        cells.take(COMPARED).filter(is_heading).count() >= headings.len().min(2)
    }

    /// Logs that were joined, and InfluxDB's tables, may have other columns from here on.
    fn follow_header(&mut self, block: &Block, record: &Record) -> Result<(), Problem> {
        let cells = block.cells_of(record);
        let mut names: Vec<_> = cells.map(|cell| cell.text().into_owned()).collect();
        let first_headings = &self.layout.headings;
        let omits_row_names = first_headings[0] == "column1"
            && names.len() + 1 == first_headings.len()
            && !names[0].is_empty();
        if omits_row_names {
            names.insert(0, String::new());
        }

        let width = names.len();
        if width != first_headings.len() || width < self.layout.fewest_cells {
            self.layout.fewest_cells = width;
        }
        self.columns = columns_under(&headings::distinct(names), &mut self.sheet)?;
        Ok(())
    }

    fn count_too_wide(&mut self, cells: usize, line: u32) -> Result<(), Problem> {
        if cells > limits::COLUMNS {
            return Err(Problem::TooManyColumns);
        }
        self.too_wide_rows += 1;
        self.first_too_wide.get_or_insert(Problem::Ragged {
            line,
            cells,
            headings: self.columns.len(),
        });
        Ok(())
    }

    pub fn finish(self, separator: u8) -> Result<Sheet, Problem> {
        match self.first_too_wide {
            Some(problem) if self.too_wide_rows * 4 > self.sheet.rows() => Err(problem),
            _ => self.sheet.finish(Some(separator)),
        }
    }
}

fn columns_under(headings: &[String], sheet: &mut SheetBuilder) -> Result<Vec<usize>, Problem> {
    headings
        .iter()
        .map(|heading| sheet.column(heading))
        .collect()
}

fn is_total(first_cell: &str) -> bool {
    let word = first_cell.trim_end_matches(':');
    ["total", "totals", "sum", "summe", "average", "mean"]
        .iter()
        .any(|total| total.eq_ignore_ascii_case(word))
}
