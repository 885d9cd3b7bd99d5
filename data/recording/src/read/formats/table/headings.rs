//! Making one distinct heading for each column, from the rows of a header.

use std::collections::HashSet;

use itertools::Itertools;

use super::dialect::cells_between_spaces;
use super::top_row::TopRow;
use crate::names::is_one_of;
use crate::read::sheet::Heading;
use crate::unit::is_unit;

/// What Campbell Scientific's loggers put under `TIMESTAMP`, in their row of units.
const CAMPBELL_TIME_UNIT: &str = "TS";

pub fn names_time(name: &str) -> bool {
    Heading::new(name).names_time()
}

pub fn is_units(row: &TopRow) -> bool {
    let looks_like_unit = |cell: &str| {
        cell.starts_with(['(', '['])
            || is_unit(cell)
            || is_one_of(&cell.to_lowercase(), "unit units -")
    };
    let filled = row.cells.iter().filter(|cell| !cell.is_empty());
    let units = filled.clone().filter(|cell| looks_like_unit(cell)).count();
    units * 2 >= filled.count().max(1) || row.cells[0] == CAMPBELL_TIME_UNIT
}

pub fn add_units(names: &mut [String], units: &TopRow) {
    for (name, cell) in names.iter_mut().zip(&units.cells) {
        let unit = cell.trim_matches(['(', ')', '[', ']']);
        if is_unit(unit) && Heading::new(name).unit.is_empty() {
            *name = format!("{name} ({unit})");
        }
    }
}

pub fn has_repeats(names: &[String]) -> bool {
    let filled = names.iter().filter(|name| !name.is_empty());
    !filled.map(|name| name.to_lowercase()).all_unique()
}

/// Puts the names of merged cells, such as `S1` over `Temp` and `Light`, before those under them.
pub fn add_groups(names: &mut [String], groups: &TopRow) {
    // A single cell is a title.
    if groups.width() <= 1 {
        return;
    }
    let mut group = "";
    for (column, name) in names.iter_mut().enumerate() {
        if let Some(cell) = groups.cells.get(column)
            && !cell.is_empty()
        {
            group = cell;
        }
        if !group.is_empty() && !names_time(name) {
            *name = format!("{group}_{name}");
        }
    }
}

/// Between spaces, a date and its time are one cell under two names.
pub fn join_date_and_time(names: &mut Vec<String>) {
    let both_name_time = |[date, time]: &[String; 2]| names_time(date) && names_time(time);
    if let Some(date) = names.array_windows().position(both_name_time) {
        let time = names.remove(date + 1);
        names[date] = format!("{} {time}", names[date]);
    }
}

/// The ways to split a line into names, those that leave the most spaces in names first.
pub fn splits(line: &str) -> Vec<Vec<String>> {
    let line = line.trim_start_matches(['#', '%', '/']).trim();
    let tidy = |names: Vec<&str>| -> Vec<String> {
        let names = names.into_iter().map(|name| name.trim().trim_matches('"'));
        names
            .filter(|name| !name.is_empty())
            .map(str::to_owned)
            .collect()
    };
    let mut splits = Vec::new();
    for mark in [";", "|", ",", "  "] {
        splits.push(tidy(line.replace(mark, "\t").split('\t').collect()));
    }
    splits.push(tidy(cells_between_spaces(line)));
    for mut names in splits.clone() {
        join_date_and_time(&mut names);
        splits.push(names);
    }
    splits
}

/// Calls nameless columns `column1` and so on, and numbers the names that repeat.
pub fn distinct(names: Vec<String>) -> Vec<String> {
    let mut seen = HashSet::new();
    let mut headings = Vec::new();
    for (number, written) in (1..).zip(names) {
        let Heading { name, unit, .. } = Heading::new(&written);
        headings.push(if written.is_empty() {
            format!("column{number}")
        } else if seen.insert(name.clone()) {
            written
        } else if unit.is_empty() {
            format!("{name} {number}")
        } else {
            format!("{name} {number} ({unit})")
        });
    }
    headings
}
