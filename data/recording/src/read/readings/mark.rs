//! Whether a column's `1,234` or `1.234` has a decimal mark, or one between thousands.

use crate::DecimalMark::{self, Comma, Point};
use crate::number::Numeral;
use crate::read::DateOrder::{DayFirst, MonthFirst};
use crate::read::sheet::{Cell, Cells, Column, Kind, Sheet};
use crate::read::stamp::{Clock, Setting};

/// The decimal mark of each of these columns, where anything tells.
///
/// A column's own numbers come first, then those of the other columns, and then the dates.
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
            shown
                .or_else(|| may_assume_point(cells, sheet).then_some(Point))
                .or_else(|| mark_of_dates(sheet).filter(|&mark| !passes_a_thousand(cells, mark)))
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
fn mark_of_dates(sheet: &Sheet) -> Option<DecimalMark> {
    let has_semicolons = sheet.separator == Some(b';');
    let stamps = sheet
        .columns
        .iter()
        .filter(|column| column.kind == Kind::Stamp);
    stamps.flat_map(Column::sample).find_map(|stamp| {
        let clock = Clock::find(stamp)?;
        if stamp[clock.before.len()..stamp.len() - clock.after.len()].contains(',')
            && has_semicolons
        {
            return Some(Comma);
        }
        let Setting {
            written_date,
            dates,
            ..
        } = Setting::parse(&clock)?;
        let day_first = dates.in_order(DayFirst);
        let day = written_date
            .split(|letter: char| !letter.is_ascii_digit())
            .next()?;
        let starts_with_day = day_first.is_some() && matches!(day.len(), 1 | 2);
        let is_never_month_first =
            dates.in_order(MonthFirst).is_none() || written_date.contains(char::is_alphabetic);
        if starts_with_day
            && (written_date.contains('.') || (has_semicolons && is_never_month_first))
        {
            Some(Comma)
        } else {
            let is_month_first = day_first.is_none() && dates.in_order(MonthFirst).is_some();
            (is_month_first && !has_semicolons).then_some(Point)
        }
    })
}
