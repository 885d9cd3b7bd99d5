//! Finding a table's headings and first row below whatever titles and notes stand above them.

use std::collections::{HashMap, HashSet};

use super::dialect::{Row, is_comment};
use crate::Problem;
use crate::names::key;
use crate::quantity::is_unit;
use crate::read::heading::Heading;
use crate::read::sheet::Kind;
use crate::read::time::names_time;

/// What Campbell Scientific's loggers put under `TIMESTAMP`, in their row of units.
const CAMPBELL_TIME_UNIT: &str = "TS";

pub(super) struct Layout {
    /// Distinct, and one for each column.
    pub headings: Vec<String>,
    /// The rows that gave the headings and units. There are none if the headings are made up.
    pub header_rows: Vec<usize>,
    pub first_data: usize,
    /// A row with fewer cells than this was cut short.
    pub fewest_cells: usize,
}

impl Layout {
    pub fn find(rows: &[Row], spaced: bool) -> Result<Self, Problem> {
        let data: Vec<_> = rows.iter().filter(|row| row.has_data()).collect();
        let lower = &data[data.len() / 3..];
        let length =
            commonest(lower.iter().map(|row| row.cells.len())).ok_or(Problem::NoReadings)?;
        let typical: Vec<_> = lower
            .iter()
            .copied()
            .filter(|row| row.cells.len() == length)
            .collect();
        let kinds: Vec<_> = (0..length)
            .map(|at| Kind::commonest(typical.iter().map(|row| row.kinds[at])))
            .collect();
        let width = typical
            .iter()
            .map(|row| row.width())
            .max()
            .unwrap_or(length);

        // Some programs leave out the empty cells at the end of a row, but then they do it often.
        let often = |&cells: &usize| {
            lower.iter().filter(|row| row.cells.len() == cells).count() * 4 > lower.len().max(4)
        };
        let fewest_cells = if spaced {
            width
        } else {
            (2..width).find(often).unwrap_or(width)
        };
        let is_data =
            |row: &Row| row.has_data() && row.cells.len() >= fewest_cells && fits(row, &kinds);
        let first_data = rows.iter().position(is_data).ok_or(Problem::NoReadings)?;

        let stamp = kinds.iter().position(|&kind| kind == Kind::Stamp);
        let header = header_row(&rows[..first_data], width, stamp.is_some());
        let Some(header) = header else {
            let widest = data
                .iter()
                .map(|row| row.width())
                .filter(|_| !spaced)
                .max()
                .unwrap_or(0)
                .min(length)
                .max(width);
            return Ok(Self {
                headings: distinct(vec![String::new(); widest]),
                header_rows: Vec::new(),
                first_data,
                fewest_cells,
            });
        };
        let mut headings = headings(&rows[header], width, length, spaced);
        if spaced && headings.len() > width {
            return Ok(Self {
                headings: distinct(vec![String::new(); width]),
                header_rows: Vec::new(),
                first_data,
                fewest_cells,
            });
        }
        let mut header_rows = vec![header];
        if let Some(units) = (header + 1..first_data)
            .find(|&at| is_units(&rows[at]) || rows[at].cells[0] == CAMPBELL_TIME_UNIT)
        {
            for (heading, unit) in headings
                .iter_mut()
                .zip(&rows[units].cells)
                .filter(|(_, it)| is_unit(unbracketed(it)))
            {
                *heading = format!("{heading} ({})", unbracketed(unit));
            }
            header_rows.push(units);
        }
        if let Some(above) = header.checked_sub(1).filter(|_| has_repeats(&headings)) {
            add_groups(&mut headings, &rows[above]);
        }
        if headings.len() + 1 == width && has_row_names(&headings, &typical, stamp) {
            headings.insert(0, String::new());
        }
        Ok(Self {
            headings: distinct(headings),
            header_rows,
            first_data,
            fewest_cells,
        })
    }
}

fn commonest(items: impl Iterator<Item = usize>) -> Option<usize> {
    let mut counts = HashMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    counts
        .into_iter()
        .max_by_key(|&(item, count)| (count, item))
        .map(|(item, _)| item)
}

/// Whether a row has the kinds of cell that the table's columns have.
fn fits(row: &Row, columns: &[Kind]) -> bool {
    let under = |column: Kind| {
        row.kinds
            .iter()
            .zip(columns)
            .filter(move |(_, it)| **it == column)
            .map(|(&kind, _)| kind)
    };
    let has_number = under(Kind::Number).any(|kind| kind == Kind::Number);
    let has_text = under(Kind::Number).any(|kind| matches!(kind, Kind::Text | Kind::Stamp));
    if columns.contains(&Kind::Stamp) {
        let is_title = row.width() == 1 && row.cells.len() > 1 && !row.cells[0].contains(':');
        under(Kind::Stamp).next() == Some(Kind::Stamp) && !is_title
    } else {
        has_number && !has_text
    }
}

fn unbracketed(cell: &str) -> &str {
    cell.trim_matches(['(', ')', '[', ']'])
}

fn is_units(row: &Row) -> bool {
    let filled = || row.cells.iter().filter(|cell| !cell.is_empty());
    let is_unit = |cell: &&String| {
        cell.starts_with(['(', '['])
            || is_unit(cell)
            || ["unit", "units", "-"].contains(&&*cell.to_lowercase())
    };
    filled().filter(is_unit).count() * 2 >= filled().count().max(1)
}

/// The row of names: the nearest above the data, unless one further up names the time and it does not.
fn header_row(above: &[Row], width: usize, timed: bool) -> Option<usize> {
    let may_be = |row: &Row| {
        let names = row.kinds.iter().filter(|&&kind| kind == Kind::Text).count();
        let numbers = row
            .kinds
            .iter()
            .filter(|&&kind| kind == Kind::Number)
            .count();
        let is_title = names == 1
            && width > 1
            && (row.cells.len() == 1 || !row.cells[0].is_empty())
            && numbers == 0;
        let is_detail = numbers > 0 && !timed && names <= numbers;
        names > 0
            && !is_title
            && !is_detail
            && row.cells.len() * 2 > width
            && !row.kinds.contains(&Kind::Stamp)
    };
    let candidates: Vec<_> = (0..above.len())
        .rev()
        .filter(|&at| may_be(&above[at]))
        .collect();
    let names_time = |&at: &usize| {
        above[at]
            .cells
            .iter()
            .any(|cell| names_time(&Heading::new(cell)))
    };
    let is_prose = |&at: &usize| {
        above[at].cells.len() + 1 < width
            || (is_comment(&above[at].cells[0]) && above[at].width() < width)
    };
    let nearest = |test: &dyn Fn(&usize) -> bool| candidates.iter().copied().find(test);
    let is_names = |&at: &usize| !is_units(&above[at]) && above[at].cells[0] != CAMPBELL_TIME_UNIT;
    nearest(&|at| {
        names_time(at) && is_names(at) && !is_prose(at) && above[*at].width() + 1 >= width
    })
    .or_else(|| nearest(&|at| !is_prose(at) && is_names(at)))
    .or_else(|| nearest(&|at| !is_prose(at) || names_time(at)))
}

fn headings(row: &Row, width: usize, length: usize, spaced: bool) -> Vec<String> {
    // An empty heading at the end is a column's only if the rows below are no longer than this one.
    let count = if row.cells.len() < length {
        row.width()
    } else {
        row.width().max(width)
    };
    let mut headings = row.cells[..count].to_vec();
    if spaced && headings.len() > width && ["#", "%"].contains(&&*headings[0]) {
        headings.remove(0);
    } else if let Some(name) = headings[0]
        .strip_prefix('#')
        .filter(|name| !name.is_empty())
    {
        headings[0] = name.trim().to_owned();
    }
    // Between spaces, a date and its time are one cell.
    let date_and_time = |pair: &[String]| pair.iter().all(|name| names_time(&Heading::new(name)));
    if let Some(at) = headings
        .windows(2)
        .position(date_and_time)
        .filter(|_| spaced && headings.len() > width)
    {
        let time = headings.remove(at + 1);
        headings[at] = format!("{} {time}", headings[at]);
    }
    headings
}

fn has_repeats(headings: &[String]) -> bool {
    let mut seen = HashSet::new();
    headings
        .iter()
        .any(|heading| !heading.is_empty() && !seen.insert(heading.to_lowercase()))
}

/// Puts the names of merged cells, such as `S1` over `Temp` and `Light`, before the headings under them.
fn add_groups(headings: &mut [String], above: &Row) {
    let mut group = "";
    for (at, heading) in headings
        .iter_mut()
        .enumerate()
        .filter(|_| above.width() > 1)
    {
        group = above
            .cells
            .get(at)
            .filter(|cell| !cell.is_empty())
            .map_or(group, |cell| cell);
        if !group.is_empty() && !names_time(&Heading::new(heading)) {
            *heading = format!("{group}_{heading}");
        }
    }
}

/// Whether the column that lacks a heading is the first, as R writes it.
fn has_row_names(headings: &[String], rows: &[&Row], stamp: Option<usize>) -> bool {
    match (
        stamp,
        headings
            .iter()
            .position(|name| names_time(&Heading::new(name))),
    ) {
        (Some(stamp), Some(named)) => stamp == named + 1,
        (Some(0), None) => true,
        _ => {
            let rising = rows.is_sorted_by(
                |a, b| matches!((a.cells[0].parse::<u64>(), b.cells[0].parse()), (Ok(a), Ok(b)) if a < b),
            );
            rising && rows[0].cells[0].len() < 9
                || rows.iter().all(|row| row.kinds[0] == Kind::Text)
        }
    }
}

/// Calls nameless columns `column1` and so on, and numbers the names that repeat.
pub(super) fn distinct(headings: Vec<String>) -> Vec<String> {
    let mut seen = HashSet::new();
    let name = |(at, written): (usize, String)| {
        let Heading { name, unit, .. } = Heading::new(&written);
        if written.is_empty() {
            format!("column{at}")
        } else if seen.insert(key(&name)) {
            written
        } else if unit.is_empty() {
            format!("{name} {at}")
        } else {
            format!("{name} {at} ({unit})")
        }
    };
    (1..).zip(headings).map(name).collect()
}
