//! Tables whose cells stand between commas, semicolons, tabs, bars or spaces.
//!
//! The top of the file gives the dialect and the layout. Blocks of records are then parsed on all
//! cores, and sorted into rows and strays one block at a time.

mod body;
mod dialect;
mod headings;
mod layout;
mod records;
mod rows;
mod top_row;

use std::iter;

use dialect::Dialect;
pub use headings::distinct as distinct_headings;
use layout::Layout;
use records::Block;
use rows::Table;

use super::Separator;
use crate::parallel;
use crate::read::sheet::Sheet;
use crate::read::text::Blocks;
use crate::read::{Problem, Reader};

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
