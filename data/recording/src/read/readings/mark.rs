//! Whether a column's `1,234` or `1.234` has a decimal mark, or one between thousands.

use crate::DecimalMark::{self, Comma, Point};
use crate::number::Numeral;
use crate::read::sheet::{Cell, Cells, Sheet};

/// The decimal mark of each of these columns, where anything tells.
///
/// A column's own numbers come first, and then those of the other columns.
pub fn decimal_marks(sheet: &Sheet, columns: &[usize]) -> Vec<Option<DecimalMark>> {
    let columns = columns.iter().map(|&column| &sheet.columns[column].cells);
    let evidence: Vec<_> = columns.clone().map(Evidence::in_cells).collect();
    let in_sheet = Evidence {
        has_point: evidence.iter().any(|column| column.has_point),
        has_comma: evidence.iter().any(|column| column.has_comma),
    };
    columns
        .zip(evidence)
        .map(|(cells, in_column)| {
            let shown = in_column.only_mark().or(in_sheet.only_mark());
            shown.or_else(|| may_assume_point(cells, sheet).then_some(Point))
        })
        .collect()
}

/// Whether some cell is a number only with a decimal point, and some only with a decimal comma.
#[derive(Clone, Copy)]
struct Evidence {
    has_point: bool,
    has_comma: bool,
}

impl Evidence {
    fn in_cells(cells: &Cells) -> Self {
        let shows = |mark: DecimalMark| {
            let may_show = cells.contains(mark) || cells.text_contains(mark.other().letter());
            may_show && cells.filled().any(|cell| proves(cell, mark))
        };
        Self {
            has_point: shows(Point),
            has_comma: shows(Comma),
        }
    }

    fn only_mark(self) -> Option<DecimalMark> {
        match (self.has_point, self.has_comma) {
            (true, false) => Some(Point),
            (false, true) => Some(Comma),
            _ => None,
        }
    }
}

/// A number shows its mark by having it, or by having the other twice, as `6.512.100` does.
fn proves(cell: Cell, mark: DecimalMark) -> bool {
    match cell {
        Cell::Decimal(decimal) => decimal.proves(mark),
        Cell::Text(text) => {
            let may_prove =
                text.contains(mark.letter()) || text.matches(mark.other().letter()).count() > 1;
            may_prove && Numeral::parse(text).and_then(Numeral::proven_mark) == Some(mark)
        }
    }
}

fn may_assume_point(cells: &Cells, sheet: &Sheet) -> bool {
    // Between semicolons, `987` followed by `1.012` may well be a thousand.
    let is_hundreds = |cell| matches!(cell, Cell::Decimal(decimal) if decimal.is_hundreds());
    let may_be_thousands =
        sheet.separator == Some(b';') && cells.contains(Point) && cells.filled().any(is_hundreds);
    !cells.contains(Comma) && !may_be_thousands
}
