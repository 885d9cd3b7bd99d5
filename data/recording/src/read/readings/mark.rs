//! Whether a column's `1,234` or `1.234` has a decimal mark, or one between thousands.

use crate::DecimalMark::{self, Comma, Point};
use crate::number::Numeral;
use crate::read::DateOrder::{self, DayFirst, MonthFirst};
use crate::read::Reader;
use crate::read::sheet::{Cell, Cells, Column, Kind, Sheet};

/// The decimal mark of each of these columns, where anything tells.
///
/// The user's word comes first, then a column's own numbers, the other columns and the dates.
pub(in crate::read) fn decimal_marks(
    sheet: &Sheet,
    columns: &[usize],
    reader: &mut Reader,
) -> Vec<Option<DecimalMark>> {
    if let Some(given) = reader.options.decimal {
        return vec![Some(given); columns.len()];
    }
    let columns = columns.iter().map(|&column| &sheet.columns[column].cells);
    let evidence: Vec<_> = columns.clone().map(Evidence::in_cells).collect();
    let in_sheet = Evidence {
        has_point: evidence.iter().any(|column| column.has_point),
        has_comma: evidence.iter().any(|column| column.has_comma),
    };
    let of_dates = mark_of_dates(sheet, reader.options.date_order.or(reader.date_order));

    let mut marks = Vec::new();
    for (cells, in_column) in columns.zip(evidence) {
        let shown = in_column.only_mark().or(in_sheet.only_mark());
        let mut mark = shown.or_else(|| may_assume_point(cells, sheet).then_some(Point));
        if mark.is_none()
            && let Some(usual) = of_dates
            && !passes_a_thousand(cells, usual)
        {
            reader.note(format!(
                "The decimal mark is \"{}\", as is usual with such dates. --decimal names another.",
                usual.letter()
            ));
            mark = Some(usual);
        }
        marks.push(mark);
    }
    marks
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
    let may_be_thousands = sheet.separator == Some(b';') && passes_a_thousand(cells, Point);
    !cells.contains(Comma) && !may_be_thousands
}

/// `987` followed by `1.012` may well be a thousand.
fn passes_a_thousand(cells: &Cells, mark: DecimalMark) -> bool {
    let is_hundreds = |cell| matches!(cell, Cell::Decimal(decimal) if decimal.is_hundreds());
    cells.contains(mark) && cells.filled().any(is_hundreds)
}

/// The mark that goes with the way in which the sheet's times are written.
///
/// Britain has the day first and a decimal point, but it has neither points in its dates nor
/// semicolons between its cells.
fn mark_of_dates(sheet: &Sheet, order: Option<DateOrder>) -> Option<DecimalMark> {
    let has_semicolons = sheet.separator == Some(b';');
    let may_start_with_day = matches!(order, None | Some(DayFirst));
    let suggests_comma = |stamp: &str| match stamp.as_bytes() {
        [_, b'.', ..] | [_, b'0'..=b'9', b'.', ..] => true,
        [_, b'/' | b'-' | b' ', ..] | [_, _, b'/' | b'-' | b' ', ..] => {
            has_semicolons && may_start_with_day
        }
        // As in `12:58:00,250`.
        [.., b':', _, _, b',', _]
        | [.., b':', _, _, b',', _, _]
        | [.., b':', _, _, b',', _, _, _] => has_semicolons,
        _ => false,
    };
    let columns = sheet.columns.iter();
    let stamps = columns.filter(|column| column.kind == Kind::Stamp);
    if stamps.flat_map(Column::sample).any(suggests_comma) {
        Some(Comma)
    } else {
        (order == Some(MonthFirst) && !has_semicolons).then_some(Point)
    }
}
