//! Values with no names.

use crate::limits;
use crate::message::Field;
use crate::number::{Numeral, is_missing};
use crate::states::paired_reading;

pub(crate) const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];

pub(crate) fn is_reading(cell: &str) -> bool {
    Numeral::parse(cell).is_some() || cell.eq_ignore_ascii_case("nan")
}

/// The cells of a line that holds nothing but readings.
pub(crate) fn bare_cells(line: &str) -> Option<Vec<&str>> {
    let line = line.trim().trim_end_matches(SEPARATORS);
    // An empty cell keeps its place, so that the readings after it keep their names.
    let between = |separators: &[char]| {
        if !line.contains(separators) {
            return None;
        }
        if_readings(line.split(separators).map(str::trim).collect())
    };
    // Between semicolons, a comma is a decimal one.
    between(&[';'])
        .or_else(|| between(&SEPARATORS))
        .or_else(|| if_readings(line.split_whitespace().collect()))
        .or_else(|| if_readings(vec![line]))
        .filter(|cells| cells.len() <= limits::COLUMNS)
}

fn if_readings(cells: Vec<&str>) -> Option<Vec<&str>> {
    let are_readings = cells.iter().any(|cell| is_reading(cell))
        && cells
            .iter()
            .all(|cell| is_reading(cell) || is_missing(cell));
    are_readings.then_some(cells)
}

/// Like [`bare_cells`], but a state alone and lists within lists count too.
pub(super) fn unnamed_cells(text: &str) -> Option<Vec<&str>> {
    if paired_reading(text).is_some() {
        return Some(vec![text]);
    }
    bare_cells(text).or_else(|| cells_of_nested_lists(text))
}

fn cells_of_nested_lists(text: &str) -> Option<Vec<&str>> {
    let cells = text
        .split(',')
        .map(|cell| cell.trim_matches([' ', '(', ')', '[', ']', '\'']));
    let cells = Vec::from_iter(cells.take(limits::COLUMNS));
    let is_value =
        |cell: &&str| is_reading(cell) || is_missing(cell) || paired_reading(cell).is_some();
    (cells.iter().any(|cell| is_reading(cell)) && cells.iter().all(is_value)).then_some(cells)
}

pub(super) fn numbered(name: &str, cells: Vec<&str>) -> impl Iterator<Item = Field> {
    (1..)
        .zip(cells)
        .map(move |(number, cell)| Field::new(format!("{name}{number}"), cell))
}
