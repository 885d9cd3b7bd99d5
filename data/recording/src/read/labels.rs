//! A column of labels.

use std::collections::HashMap;
use std::iter;
use std::sync::Arc;

use itertools::Itertools;

use super::readings::decimal_marks;
use super::sheet::{Cell, Sheet};
use super::{Problem, Reader};
use crate::number::{Numeral, is_missing};
use crate::{DecimalMark, Findings};

/// `None` is a row without a label.
pub type Class = Option<Arc<str>>;

/// Consecutive rows of one class.
#[derive(Clone)]
pub struct Run {
    pub class: Class,
    pub rows: usize,
}

/// One label column on the rows of one part.
pub struct Labels {
    pub name: String,
    pub runs: Vec<Run>,
    /// Each lasts until the next, however long that is.
    pub are_held: bool,
}

impl Labels {
    pub fn read<'a>(
        name: &str,
        cells: impl Iterator<Item = Cell<'a>>,
        mark: Option<DecimalMark>,
        findings: &mut Findings,
    ) -> Self {
        let mut known = HashMap::new();
        let mut runs: Vec<Run> = Vec::new();
        let mut last_cell = None;
        for cell in cells {
            if let Some(run) = runs.last_mut()
                && last_cell == Some(cell)
            {
                run.rows += 1;
                continue;
            }
            let class: &Class = known
                .entry(cell)
                .or_insert_with(|| class_of(cell, mark, findings));
            let class = class.clone();
            runs.push(Run { class, rows: 1 });
            last_cell = Some(cell);
        }
        Self {
            name: name.to_owned(),
            runs,
            are_held: false,
        }
    }

    /// Each row's class.
    pub fn classes(&self) -> impl Iterator<Item = &Class> {
        self.runs
            .iter()
            .flat_map(|run| iter::repeat_n(&run.class, run.rows))
    }
}

/// The class in a cell, whose spelling is noted.
pub fn class_of(cell: Cell, mark: Option<DecimalMark>, findings: &mut Findings) -> Class {
    let written = cell.text();
    let by_mark = mark.and_then(|mark| ambiguous_numeral(&written)?.value(mark));
    let class = match by_mark {
        Some(number) => number.to_string(),
        None => class_name(&written)?,
    };
    findings.note_spelling(&class, &written);
    Some(class.into())
}

/// The decimal mark of a column of labels, if it has one such as `1,234` that needs it.
pub(super) fn needed_mark(
    sheet: &Sheet,
    column: usize,
    channels: &[usize],
    reader: &mut Reader,
) -> Result<Option<DecimalMark>, Problem> {
    let cells = &sheet.columns[column].cells;
    if !cells.contains(DecimalMark::Point) && !cells.contains(DecimalMark::Comma) {
        return Ok(None);
    }
    let is_ambiguous = |&row: &usize| ambiguous_numeral(&cells.get(row).text()).is_some();
    let Some(row) = (0..cells.len()).find(is_ambiguous) else {
        return Ok(None);
    };
    match decimal_marks(sheet, &[&[column], channels].concat(), reader)[0] {
        None => Err(Problem::AmbiguousNumber {
            line: sheet.lines.of(row),
            cell: cells.get(row).text().into_owned(),
        }),
        mark => Ok(mark),
    }
}

fn ambiguous_numeral(cell: &str) -> Option<Numeral<'_>> {
    Numeral::parse(cell).filter(|numeral| numeral.unit.is_empty() && numeral.is_ambiguous())
}

/// From the class of each row.
pub fn runs_of<'a>(classes: impl Iterator<Item = &'a Class>) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for class in classes {
        match runs.last_mut() {
            Some(run) if run.class == *class => run.rows += 1,
            _ => runs.push(Run {
                class: class.clone(),
                rows: 1,
            }),
        }
    }
    runs
}

/// A label in its one spelling: `Occupied.` is `occupied`, and `1.0` is `1`.
pub fn class_name(cell: &str) -> Option<String> {
    /// Larger numbers would lose digits.
    const LARGEST_NUMBER: f64 = 1e15;
    let lower = cell.trim_end_matches('.').to_lowercase();
    // These two are fair names for a class.
    if is_missing(&lower) && lower != "none" && lower != "error" {
        return None;
    }
    match lower.replace(',', ".").parse::<f64>() {
        // Adding zero turns -0 into 0.
        Ok(number) if number.abs() < LARGEST_NUMBER => Some((number + 0.0).to_string()),
        _ => Some(lower.split_whitespace().join(" ")),
    }
}
