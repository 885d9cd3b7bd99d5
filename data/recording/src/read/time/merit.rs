//! Which of a sheet's times says best when its readings were taken.

use crate::read::sheet::{Column, Kind, Sheet};
use crate::time_name::TimeName;

/// Of the columns that pass `test`.
pub fn best(sheet: &Sheet, test: impl Fn(&Column) -> bool) -> Option<usize> {
    first_of_greatest(sheet.positions(test), |&column| Merit::of(sheet, column))
}

/// Of times that each take one or more columns. A date may be written once and never change, so
/// each counts as its best column.
pub fn best_together(sheet: &Sheet, times: Vec<Vec<usize>>) -> Option<Vec<usize>> {
    first_of_greatest(times, |columns| {
        columns.iter().map(|&column| Merit::of(sheet, column)).max()
    })
}

/// Over written times, `Measured` alone says as much as `Measured time`.
pub fn time_name(column: &Column) -> Option<TimeName> {
    let heading = &column.heading;
    if heading.names_time() || column.kind != Kind::Stamp {
        return heading.time_name();
    }
    TimeName::of(&format!("{} time", heading.name)).filter(|&name| name != TimeName::Plain)
}

/// What makes one time better than another, the weightiest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    is_on_most_rows: bool,
    /// InfluxDB's `_start` is the same on every row.
    varies: bool,
    /// A clock that was never set counts from 1970, and a long uptime passes for a time since then.
    is_set: bool,
    name: Option<TimeName>,
}

impl Merit {
    fn of(sheet: &Sheet, column: usize) -> Self {
        let column = &sheet.columns[column];
        let timed = column
            .cells
            .filled()
            .filter(|cell| cell.starts_with_digit() || !cell.is_missing());
        let unset = column.sample().filter(|cell| cell.starts_with("1970-"));
        Self {
            is_on_most_rows: timed.count() * 2 > sheet.rows(),
            varies: column.varies(),
            is_set: unset.count() * 2 <= column.sample().count()
                && !column.heading.mentions("uptime elapsed"),
            name: time_name(column),
        }
    }
}

/// A lone item needs no key, which saves a pass over a column's cells.
fn first_of_greatest<T: PartialEq, Key: Ord>(
    mut items: Vec<T>,
    key: impl Fn(&T) -> Key,
) -> Option<T> {
    items.dedup();
    if items.len() == 1 {
        return items.pop();
    }
    items.into_iter().rev().max_by_key(key)
}
