//! A column of small numbers whose name tells nothing, but which tells senders apart.
//!
//! Where senders share a log, its readings jump from row to row, and are smooth once the rows are
//! split by sender. A motion sensor or a head count goes with the readings too, but it stays the
//! same for many rows, and comes round at no steady pace.

use std::collections::BTreeMap;

use super::unassigned::Unassigned;
use crate::names::shown;
use crate::quantity::Quantity;
use crate::read::Reader;
use crate::read::sheet::{Cell, Column, Kind, Rows};
use crate::read::time::RawTime;
use crate::steps::median_step;

const JUDGED_ROWS: usize = 2_000;
const MOST_SENDERS: usize = 64;
/// Each column that is tried costs a pass over all the others.
const MOST_TRIED: usize = 16;
const FEWEST_ROWS_EACH: usize = 4;
/// Splitting by sender shrinks a reading's steps by at least this factor.
const SMOOTHING: f64 = 3.0;
/// Columns with these words are what they say.
const KNOWN: &str =
    "count people persons personen level state status mode step phase relay switch value";

/// The column of senders among those that are `left`. Where one only may be, a note says so.
pub(super) fn take(
    left: &mut Unassigned,
    is_free: impl Fn(&Column) -> bool,
    rows: &Rows,
    times: &[RawTime],
    reader: &mut Reader,
) -> Vec<usize> {
    let mut judged: Vec<_> = rows.iter().take(JUDGED_ROWS).collect();
    judged.sort_by_key(|&row| times[row]);
    let columns = &left.sheet.columns;
    let numeric = left.find(|column| column.kind == Kind::Number);

    let mut splits: Vec<_> = (numeric.iter())
        .filter(|&&column| is_free(&columns[column]))
        .filter_map(|&column| Some((column, Split::by(&columns[column], &judged)?)))
        .collect();
    // A reading that never changes for any sender splits the rows just as well as their numbers do.
    splits.sort_by_key(|(_, split)| split.rows.keys().last().copied());

    let mut doubtful = None;
    for (column, split) in splits.iter().take(MOST_TRIED) {
        let others = numeric.iter().filter(|other| *other != column);
        let smoothings: Vec<_> = others
            .filter_map(|&other| split.smoothing(&columns[other], &judged))
            .collect();
        let smoothed = smoothings.iter().filter(|&&by| by >= SMOOTHING).count();
        if smoothed == 0 {
            continue;
        }
        if split.is_certain(smoothed >= 2 && smoothed * 2 > smoothings.len(), times) {
            left.remove(&[*column]);
            return vec![*column];
        }
        doubtful.get_or_insert(&columns[*column].heading.name);
    }
    if let Some(name) = doubtful {
        reader.note(format!(
            "The readings jump as \"{}\" changes. If it tells nodes apart, name it with --node.",
            shown(name)
        ));
    }
    Vec::new()
}

/// The rows that have each of a column's numbers.
struct Split {
    rows: BTreeMap<u32, Vec<usize>>,
}

impl Split {
    /// `None` unless the column has few whole numbers, which mostly change from row to row.
    fn by(column: &Column, judged: &[usize]) -> Option<Self> {
        let heading = &column.heading;
        if Quantity::named(&heading.name).is_some()
            || !heading.unit.is_empty()
            || heading.mentions(KNOWN)
        {
            return None;
        }
        let mut rows = BTreeMap::<u32, Vec<usize>>::new();
        for &row in judged {
            let cell = column.cells.get(row);
            if !cell.is_empty() {
                rows.entry(cell.text().parse().ok()?).or_default().push(row);
            }
            if rows.len() > MOST_SENDERS {
                return None;
            }
        }
        let pairs = judged.array_windows();
        let changes =
            pairs.filter(|&&[above, row]| column.cells.get(above) != column.cells.get(row));
        let is_interleaved = changes.count() * 3 > judged.len();
        let filled: usize = rows.values().map(Vec::len).sum();
        let is_full = filled * 10 >= judged.len() * 9 && filled >= rows.len() * FEWEST_ROWS_EACH;
        (is_interleaved && is_full).then_some(Self { rows })
    }

    /// How many times smaller a reading's steps are within the senders. `None` if it is constant.
    fn smoothing(&self, reading: &Column, judged: &[usize]) -> Option<f64> {
        let mixed = mean(steps(reading, judged)).filter(|&step| step > 0.0)?;
        let apart = mean(self.rows.values().flat_map(|rows| steps(reading, rows)))?;
        Some(mixed / apart)
    }

    /// States and counts start at 0, so numbers that do must show more.
    fn is_certain(&self, smooths_most: bool, times: &[RawTime]) -> bool {
        let is_steady = self.has_steady_pace(times);
        match (self.rows.contains_key(&0), self.rows.len()) {
            (true, 2) => is_steady && smooths_most,
            (true, _) => is_steady,
            (false, _) => is_steady || smooths_most,
        }
    }

    /// Whether three in four steps of time are within a quarter of their sender's usual one.
    fn has_steady_pace(&self, times: &[RawTime]) -> bool {
        let mut steady = 0;
        let mut all = 0;
        for rows in self.rows.values() {
            let times: Vec<_> = rows.iter().map(|&row| times[row]).collect();
            let usual = median_step(&times).unwrap_or_default();
            let is_usual = |&&[from, to]: &&[RawTime; 2]| (to - from - usual).abs() * 4 <= usual;
            steady += times.array_windows().filter(is_usual).count();
            all += times.len() - 1;
        }
        steady * 4 >= all * 3
    }
}

/// The sizes of the steps between a column's plain numbers on these rows.
fn steps(column: &Column, rows: &[usize]) -> Vec<f64> {
    let number = |&row: &usize| match column.cells.get(row) {
        Cell::Decimal(decimal) => Some(decimal.value()),
        Cell::Text(text) => text.parse().ok().filter(|value: &f64| value.is_finite()),
    };
    let numbers: Vec<_> = rows.iter().filter_map(number).collect();
    let steps = numbers.array_windows().map(|[from, to]| (to - from).abs());
    steps.collect()
}

fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let values: Vec<_> = values.into_iter().collect();
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}
