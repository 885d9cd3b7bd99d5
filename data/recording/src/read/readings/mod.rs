//! A column of cells as a channel's readings.

mod mark;

pub(super) use mark::decimal_marks;

use super::sheet::{Cell, Cells, Kind, SAMPLE_CELLS};
use super::{Problem, Reader};
use crate::DecimalMark::{self, Comma, Point};
use crate::number::{Numeral, is_missing};
use crate::states::paired_reading;
use crate::{Channel, unit};

/// A numeric column on one group's rows, with its plain numbers read.
pub(super) struct Readings {
    /// NaN for an empty or unusual cell.
    values: Vec<f64>,
    /// The cells that are more than a plain number, and the row of each.
    unusual_cells: Cells,
    unusual_rows: Vec<u32>,
    mark: Option<DecimalMark>,
}

impl Readings {
    pub fn read(cells: Cells, rows: usize, mark: Option<DecimalMark>) -> Self {
        let mut unusual_cells = Cells::default();
        let mut unusual_rows = Vec::new();
        let values = cells.into_values(rows, |row, cell| {
            let value = plain_value(cell, mark);
            if value.is_none() {
                unusual_cells.push(cell);
                unusual_rows.push(row as u32);
            }
            value.unwrap_or(f64::NAN)
        });
        Self {
            values,
            unusual_cells,
            unusual_rows,
            mark,
        }
    }

    /// A row's cell, with a plain number in its shortest form.
    fn text(&self, row: usize) -> String {
        match self.unusual_rows.binary_search(&(row as u32)) {
            Ok(position) => self.unusual_cells.get(position).text().into_owned(),
            Err(_) if self.values[row].is_nan() => String::new(),
            Err(_) => self.values[row].to_string(),
        }
    }

    pub fn are_text(&self) -> bool {
        let rows = (0..self.values.len()).step_by(self.values.len() / SAMPLE_CELLS + 1);
        let kind = Kind::commonest(rows.map(|row| Kind::of(&self.text(row))));
        matches!(kind, Kind::Text | Kind::Stamp)
    }

    pub fn to_cells(&self) -> Cells {
        let mut cells = Cells::with_capacity(self.values.len());
        for row in 0..self.values.len() {
            cells.push(Cell::new(&self.text(row)));
        }
        cells
    }

    /// Reads the unusual cells too. What is not a number is missing, and counted.
    ///
    /// With no `unit`, the first that a cell has is the channel's.
    pub fn into_channel(
        self,
        name: &str,
        unit: &str,
        line_of_row: impl Fn(usize) -> u32,
        reader: &mut Reader,
    ) -> Result<Channel, Problem> {
        let mut channel = Channel {
            name: name.to_owned(),
            unit: unit.to_owned(),
            values: self.values,
            ..Channel::default()
        };
        let mut unreadable = 0;
        let mut first_unreadable = None;
        for (cell, &row) in self.unusual_cells.filled().zip(&self.unusual_rows) {
            let row = row as usize;
            let text = cell.text();
            let value = if let Some(numeral) = Numeral::parse(&text) {
                let Some(value) = unambiguous_value(numeral, self.mark) else {
                    return Err(Problem::AmbiguousNumber {
                        line: line_of_row(row),
                        cell: text.into_owned(),
                    });
                };
                if channel.unit.is_empty() {
                    channel.unit = numeral.unit.to_owned();
                }
                unit::convert(value, numeral.unit, &channel.unit)
            } else if is_missing(&text) {
                continue;
            } else {
                paired_reading(&text)
            };

            if let Some(value) = value {
                channel.values[row] = value;
            } else {
                unreadable += 1;
                first_unreadable.get_or_insert_with(|| line_of_row(row));
            }
        }
        reader.skip(
            name,
            "not a number, or in another unit",
            unreadable,
            first_unreadable,
        );
        Ok(channel)
    }
}

/// NaN for an empty cell, and `None` for one that takes more thought.
#[inline]
fn plain_value(cell: Cell, mark: Option<DecimalMark>) -> Option<f64> {
    match cell {
        Cell::Decimal(decimal) => {
            let is_plain = decimal.has_no_mark() || mark.is_some_and(|mark| decimal.has(mark));
            is_plain.then(|| decimal.value())
        }
        Cell::Text("") => Some(f64::NAN),
        Cell::Text(text) if mark == Some(Point) => {
            text.parse().ok().filter(|value: &f64| value.is_finite())
        }
        Cell::Text(_) => None,
    }
}

/// The value under the column's mark, or else under the only mark that gives one.
fn unambiguous_value(numeral: Numeral, mark: Option<DecimalMark>) -> Option<f64> {
    if let Some(value) = mark.and_then(|mark| numeral.value(mark)) {
        return Some(value);
    }
    match (numeral.value(Point), numeral.value(Comma)) {
        (Some(with_point), Some(with_comma)) if with_point != with_comma => None,
        (with_point, with_comma) => with_point.or(with_comma),
    }
}
