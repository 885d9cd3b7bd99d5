//! Names and values that a program printed, but that are no channels.

use std::collections::BTreeSet;

use crate::read::Reader;
use crate::read::sheet::{Column, Kind, Sheet};

const RARER_BY: usize = 500;
const JUDGED_ROWS: usize = 400;
/// Each column is compared with each other.
const MOST_COLUMNS_COMPARED: usize = 64;

/// `printed` are the positions of the columns that came from such lines.
pub(super) fn drop_chatter(sheet: &mut Sheet, printed: &BTreeSet<usize>, reader: &mut Reader) {
    let count = |column: &Column| column.cells.filled().count();
    let mut kept = Vec::from_iter(printed.iter().copied());
    kept.retain(|&position| !sheet.columns[position].heading.names_time());
    let untimed = sheet.columns.iter().filter(|own| !own.heading.names_time());
    let most = untimed.map(count).max().unwrap_or(0);

    for place in (0..kept.len()).rev() {
        let column = &sheet.columns[kept[place]];
        let own = count(column);
        let mut others = kept
            .iter()
            .take(MOST_COLUMNS_COMPARED)
            .map(|&other| &sheet.columns[other]);
        // It was printed when the sketch started, or a cut line mangled it.
        let why = if (own == 1 && most >= 3) || own * RARER_BY < most {
            "printed too seldom to be a reading"
        } else if others.any(|other| echoes(column, other)) {
            "it only repeats another reading"
        } else {
            continue;
        };
        reader.skip(&column.heading.name, why, own, None);
        let dropped = kept.remove(place);
        sheet.columns.remove(dropped);
        kept[place..].iter_mut().for_each(|later| *later -= 1);
    }
}

/// Whether `column` repeats the last value of `other` on lines of its own, as in `Stored: temp=24`.
fn echoes(column: &Column, other: &Column) -> bool {
    /// Two doors or two rooms may agree for a while.
    const FEWEST_VALUES: usize = 4;
    let mut said = None;
    let mut echoed = Vec::new();
    for row in 0..JUDGED_ROWS {
        let (cell, others) = (column.cells.get(row), other.cells.get(row));
        match (cell.is_empty(), others.is_empty()) {
            (true, true) => {}
            (true, false) => said = Some(others),
            (false, true) if said.is_none() => {}
            (false, true) if said == Some(cell) => echoed.push(cell),
            (false, _) => return false,
        }
    }
    echoed.dedup();
    column.kind == Kind::Number && echoed.len() >= FEWEST_VALUES && echoed[0] != echoed[2]
}
