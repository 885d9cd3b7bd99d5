//! Tables whose cells stand between commas, semicolons, tabs, bars or spaces.
//!
//! The top of the file gives the dialect and the layout. Blocks of records are then parsed on all
//! cores, and sorted into rows and strays one block at a time.

mod dialect;
mod headings;
mod layout;
mod records;
mod top_row;

use std::iter;

use dialect::Dialect;
pub use headings::distinct as distinct_headings;
use layout::Layout;
use records::{Block, Record};
use top_row::is_comment;

use super::Separator;
use crate::limits;
use crate::read::sheet::{Cell, Sheet, SheetBuilder};
use crate::read::text::Blocks;
use crate::read::{Problem, Reader, parallel};

pub(super) fn sheet(
    head: String,
    rest: impl Blocks,
    separator: Separator,
    reader: &mut Reader,
) -> Result<Sheet, Problem> {
    let dialect = match separator {
        Separator::Unknown => Dialect::detect(super::sample(&head), reader.options.decimal)?,
        Separator::Tab => Dialect::Separator(b'\t'),
    };
    let head = dialect.standardise(head);
    let top_rows = top_row::parse(super::sample(&head), dialect.separator())?;
    let mut layout = Layout::find(&top_rows, dialect)?;
    // In a workbook, a note beside the table is no sign that the row's cells have slipped.
    if let Separator::Tab = separator {
        let width = top_rows[layout.first_data].cells.len();
        layout
            .headings
            .resize(width.max(layout.headings.len()), String::new());
        layout.headings = headings::distinct(layout.headings);
    }
    if layout.header_rows.is_empty() {
        reader.note("There is no header, so the columns are called column1, column2 and so on.");
    }

    let separator = dialect.separator();
    let rest = rest.map(|text| text.map(|text| dialect.standardise(text)));
    let mut table = Table::new(layout)?;
    parallel::in_order(
        records::whole_records(iter::once(Ok(head)).chain(rest), separator),
        |text| text.map(|text| Block::parse(&text, separator)),
        |block| table.add_block(&block?, reader),
    )?;
    table.finish(separator)
}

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
struct Table {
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
    fn new(layout: Layout) -> Result<Self, Problem> {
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

    fn add_block(&mut self, block: &Block, reader: &mut Reader) -> Result<(), Problem> {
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

    fn finish(self, separator: u8) -> Result<Sheet, Problem> {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::formats;
    use crate::read::text::TextBlocks;
    use crate::{Findings, ReadOptions};

    /// Most of its line ends are between quotation marks, and it has strays of every kind.
    fn awkward_log() -> String {
        let mut log = "A title\r\ntime,temp,note\r\n".to_owned();
        for row in 0..3_000 {
            let time = 1_767_225_600 + row;
            log += &match row % 50 {
                7 => "# a comment\r\n\r\n".to_owned(),
                19 => format!("{time}\r\n"),
                23 => format!("{time},1,2,3\r\n"),
                31 => "time,temp,note\r\n".to_owned(),
                37 => format!("{time},{row}.5,a 5\" pipe\r\n"),
                _ => format!("{time},{row}.25,\"Tür\r\n\"\"auf\"\", dann\r\nzu\"\r\n"),
            };
        }
        log
    }

    /// Each row as its line and its cells.
    fn read(bytes: &[u8], block_bytes: usize) -> (Vec<String>, Findings) {
        let options = ReadOptions::default();
        let mut reader = Reader::new(&options);
        let blocks = TextBlocks::with_block_bytes(bytes, block_bytes).unwrap();
        let sheet = formats::sheet(blocks, Separator::Unknown, &mut reader).unwrap();

        let describe = |row| {
            let cells = sheet
                .columns
                .iter()
                .map(|column| column.cells.get(row).text());
            format!(
                "{}: {}",
                sheet.lines.of(row),
                cells.collect::<Vec<_>>().join("|")
            )
        };
        ((0..sheet.rows()).map(describe).collect(), reader.findings)
    }

    #[test]
    fn a_table_is_the_same_however_it_is_split_into_blocks() {
        let log = awkward_log();
        let utf16: Vec<_> = log.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let (rows, findings) = read(log.as_bytes(), 2 * log.len());
        assert_eq!(rows.len(), 2_760);
        assert_eq!(rows[0], "5: 1767225600|0.25|Tür\n\"auf\", dann\nzu");

        for bytes in [log.as_bytes(), &utf16] {
            for block_bytes in [7, 61, 1_000, 16_384] {
                let (split_rows, split_findings) = read(bytes, block_bytes);
                assert!(split_rows == rows, "blocks of {block_bytes}");
                assert_eq!(split_findings, findings, "blocks of {block_bytes}");
            }
        }
    }
}
