//! Tables whose cells stand between commas, semicolons, tabs or spaces.

use csv::StringRecord;

use super::dialect::{Dialect, is_comment};
use super::header::{Layout, distinct};
use crate::quantity::among;
use crate::read::Reader;
use crate::read::sheet::Sheet;
use crate::{Problem, limits};

pub(super) fn sheet(text: &str, reader: &mut Reader) -> Result<Sheet, Problem> {
    let dialect = Dialect::detect(text, reader.options.decimal)?;
    let Layout {
        headings,
        header_rows,
        first_data,
        mut fewest_cells,
    } = Layout::find(&dialect.top_rows()?, dialect.spaced)?;
    if header_rows.is_empty() {
        reader.findings.note(
            "There is no header, so the columns are called column1, column2 and so on.".to_owned(),
        );
    }
    let cells = memchr::memchr2_iter(dialect.separator, b'\n', dialect.text.as_bytes()).count();
    limits::afford(2 * (dialect.text.len() + cells * size_of::<u32>()))?;
    let mut sheet = Sheet::default();
    sheet.separator = Some(dialect.separator);
    sheet.fewest_cells = (!dialect.spaced).then_some(fewest_cells);
    let mut places = headings
        .iter()
        .map(|heading| sheet.place(heading))
        .collect::<Result<Vec<_>, _>>()?;

    let (mut parser, mut record) = (dialect.parser(&dialect.text), StringRecord::new());
    let (mut too_wide, mut first_too_wide, mut line) = (0, None, 0);
    for index in 0.. {
        if !parser
            .read_record(&mut record)
            .map_err(std::io::Error::from)?
        {
            break;
        }
        let end = parser.position();
        let unended = dialect.text.as_bytes().get(end.byte() as usize - 1) != Some(&b'\n');
        let above = std::mem::replace(&mut line, end.line() as u32 - u32::from(!unended));
        if line > above + 1 {
            check_quotes(&record, dialect.separator, places.len(), line)?;
        }
        let first = record.get(0).unwrap_or("").trim();
        let starts_with_digit = |cell: &str| {
            cell.trim_start()
                .starts_with(|it: char| it.is_ascii_digit())
        };
        if header_rows.contains(&index) || (first.is_empty() && record.as_slice().trim().is_empty())
        {
            continue;
        } else if index < first_data {
            reader.skip_row("above the table", line);
            continue;
        } else if !starts_with_digit(first) {
            if is_comment(first) || is_total(first) {
                reader.skip_row("a comment or a total", line);
                continue;
            } else if !record.iter().any(starts_with_digit) && repeats_header(&record, &headings) {
                // Logs that were joined, and InfluxDB's tables, may have other columns from here on.
                let row_names = headings[0] == "column1"
                    && record.len() + 1 == headings.len()
                    && !first.is_empty();
                let names = row_names
                    .then_some("")
                    .into_iter()
                    .chain(record.iter())
                    .map(|cell| cell.trim().to_owned());
                places = distinct(names.collect())
                    .iter()
                    .map(|it| sheet.place(it))
                    .collect::<Result<_, _>>()?;
                fewest_cells = if places.len() == headings.len() {
                    fewest_cells.min(places.len())
                } else {
                    places.len()
                };
                sheet
                    .fewest_cells
                    .take_if(|_| !places.iter().copied().eq(0..headings.len()));
                reader.skip_row("another header", line);
                continue;
            }
        }
        if record.len() < fewest_cells {
            reader.skip_row("too few cells", line);
        } else if record.len() > places.len()
            && record
                .iter()
                .skip(places.len())
                .any(|cell| !cell.trim().is_empty())
        {
            if record.len() > limits::COLUMNS {
                return Err(Problem::TooManyColumns);
            }
            too_wide += 1;
            first_too_wide.get_or_insert(Problem::Ragged {
                line,
                cells: record.len(),
                headings: places.len(),
            });
            reader.skip_row("more cells than headings", line);
        } else {
            let row = sheet.rows();
            places
                .iter()
                .zip(&record)
                .for_each(|(&at, cell)| sheet.columns[at].set(row, trimmed(cell)));
            sheet.lines.push(line);
            if row.is_multiple_of(4096) && sheet.columns.len() > fewest_cells {
                sheet.check_size(text.len())?;
            }
        }
    }
    match first_too_wide {
        Some(problem) if too_wide * 4 > sheet.rows() => Err(problem),
        _ => sheet.check_size(text.len()).map(|()| sheet),
    }
}

/// The same as `trim`, but much quicker for the usual cell, which needs none.
#[inline]
fn trimmed(cell: &str) -> &str {
    match cell.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] => cell,
        _ => cell.trim(),
    }
}

fn is_total(first_cell: &str) -> bool {
    first_cell.len() < 10
        && among(
            "total totals sum summe average mean",
            first_cell.to_lowercase().trim_end_matches(':'),
        )
}

fn repeats_header(record: &StringRecord, headings: &[String]) -> bool {
    let known = |cell: &&str| {
        headings
            .iter()
            .take(32)
            .any(|heading| heading.eq_ignore_ascii_case(cell.trim()))
    };
    record.iter().take(32).filter(known).count() >= headings.len().min(2)
}

/// Refuses a cell that holds what look like whole rows. A note may have line breaks, but not those.
fn check_quotes(
    record: &StringRecord,
    separator: u8,
    columns: usize,
    last_line: u32,
) -> Result<(), Problem> {
    let is_row = |line: &str| {
        line.split(char::from(separator)).count() >= columns
            && line.contains(|it: char| it.is_ascii_digit())
    };
    if record.iter().any(|cell| cell.lines().skip(1).any(is_row)) {
        let swallowed = record
            .as_slice()
            .trim_end_matches('\n')
            .matches('\n')
            .count();
        return Err(Problem::OpenQuote {
            line: last_line.saturating_sub(swallowed as u32),
        });
    }
    Ok(())
}
