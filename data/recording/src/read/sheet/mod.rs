//! A file of any format as columns of cells.

mod builder;
mod cells;
mod decimal;
mod kind;
mod rows;

pub use crate::heading::Heading;
pub use builder::SheetBuilder;
pub use cells::{Cell, Cells};
use itertools::Itertools;
pub use kind::Kind;
pub use rows::{LineNumbers, Rows};

use super::Problem;
use crate::names::key;
use crate::select::{ChannelName, choose};

/// How many cells a column is judged by.
pub const SAMPLE_CELLS: usize = 64;

pub struct Sheet {
    pub columns: Vec<Column>,
    pub lines: LineNumbers,
    /// What stood between the cells, if it was a table and not records that name their own values.
    pub separator: Option<u8>,
}

pub struct Column {
    pub heading: Heading,
    pub cells: Cells,
    /// Cells that are not missing, from all along it.
    sample: Vec<String>,
    /// What most of the sample is.
    pub kind: Kind,
}

impl Column {
    pub fn new(heading: Heading, cells: Cells) -> Self {
        let sample = sample_of(&cells);
        Self {
            heading,
            cells,
            kind: Kind::commonest(sample.iter().map(|cell| Kind::of(cell))),
            sample,
        }
    }

    pub fn sample(&self) -> impl Iterator<Item = &str> {
        self.sample.iter().map(String::as_str)
    }

    pub fn varies(&self) -> bool {
        !self.sample().all_equal()
    }
}

fn sample_of(cells: &Cells) -> Vec<String> {
    let stride = cells.len().div_ceil(SAMPLE_CELLS).max(1);
    let mut sample = Vec::new();
    // A dead sensor writes one word for a long time, and it need be looked up only once.
    let mut last_missing = Cell::Text("");
    for start in (0..cells.len()).step_by(stride) {
        for row in start..start + stride {
            let cell = cells.get(row);
            if cell != last_missing && !cell.is_missing() {
                sample.push(cell.text().into_owned());
                break;
            }
            last_missing = cell;
        }
    }
    sample
}

impl Sheet {
    pub fn rows(&self) -> usize {
        self.lines.rows()
    }

    pub fn headings(&self) -> impl Iterator<Item = &Heading> {
        self.columns.iter().map(|column| &column.heading)
    }

    pub fn names(&self) -> Vec<String> {
        self.headings()
            .map(|heading| heading.name.clone())
            .collect()
    }

    /// The positions of the columns that pass `test`.
    pub fn positions(&self, test: impl Fn(&Column) -> bool) -> Vec<usize> {
        (0..self.columns.len())
            .filter(|&position| test(&self.columns[position]))
            .collect()
    }

    /// The columns that a user means by `name`.
    pub fn called(&self, name: &str) -> Vec<usize> {
        let wanted = key(name);
        let is_exact = |heading: &Heading| heading.written == name;
        let is_alike = |heading: &Heading| !wanted.is_empty() && key(&heading.written) == wanted;
        let exact = self.headings().position(is_exact);
        if let Some(position) = exact.or_else(|| self.headings().position(is_alike)) {
            return vec![position];
        }

        let channels: Vec<_> = self
            .headings()
            .map(|heading| ChannelName {
                node: "",
                name: &heading.name,
                unit: &heading.unit,
            })
            .collect();
        choose(&channels, &[name.to_owned()]).unwrap_or_default()
    }

    /// The one column that `name` means, as the value of `option`.
    pub fn require(&self, option: &'static str, name: &str) -> Result<usize, Problem> {
        match self.called(name)[..] {
            [position] => Ok(position),
            _ => Err(Problem::UnknownColumn {
                option,
                name: name.to_owned(),
                columns: self.names(),
            }),
        }
    }
}
