//! A file of any format as columns of text.

use std::collections::HashMap;

use super::heading::Heading;
use super::time::is_stamp;
use crate::names::key;
use crate::number::{Numeral, is_missing, switch};
use crate::select::{ChannelName, choose};
use crate::{Problem, limits};

#[derive(Default)]
pub(super) struct Sheet {
    pub columns: Vec<Cells>,
    /// Each row's line in the file.
    pub lines: Vec<u32>,
    /// What stood between the cells, if it was a table and not records that name their own values.
    pub separator: Option<u8>,
    /// The cells that a row needs, if every row has them in the order of `columns`, between separators.
    pub fewest_cells: Option<usize>,
    places: HashMap<String, usize>,
    placed: usize,
}

#[derive(Default)]
pub(super) struct Cells {
    pub heading: Heading,
    text: String,
    /// Where each row's cell ends in `text`. The rows after the last are empty.
    ends: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Missing,
    Number,
    Stamp,
    Text,
}

impl Kind {
    pub fn of(cell: &str) -> Self {
        if is_missing(cell) {
            Self::Missing
        } else if cell.parse().is_ok_and(f64::is_finite)
            || Numeral::new(cell).is_some()
            || switch(cell).is_some()
        {
            Self::Number
        } else if is_stamp(cell) {
            Self::Stamp
        } else {
            Self::Text
        }
    }

    /// The commonest kind that is not missing. Numbers win a tie.
    pub fn commonest(kinds: impl Iterator<Item = Self>) -> Self {
        let mut counts = [0; 4];
        kinds.for_each(|kind| counts[kind as usize] += 1);
        let seen = [Self::Text, Self::Stamp, Self::Number]
            .into_iter()
            .filter(|&kind| counts[kind as usize] > 0);
        seen.max_by_key(|&kind| counts[kind as usize])
            .unwrap_or(Self::Missing)
    }

    pub fn is_data(self) -> bool {
        matches!(self, Self::Number | Self::Stamp)
    }
}

impl Cells {
    pub fn new(heading: &str) -> Self {
        Self {
            heading: Heading::new(heading),
            ..Self::default()
        }
    }

    /// Fills `row`, unless it or a later one is filled already.
    #[inline]
    pub fn set(&mut self, row: usize, cell: &str) {
        if self.ends.len() <= row {
            self.ends.resize(row, self.text.len() as u32);
            self.text.push_str(cell);
            self.ends.push(self.text.len() as u32);
        }
    }

    pub fn reaches(&self, row: usize) -> bool {
        self.ends.len() > row
    }

    #[inline]
    pub fn get(&self, row: usize) -> &str {
        let Some(&end) = self.ends.get(row) else {
            return "";
        };
        &self.text[row
            .checked_sub(1)
            .map_or(0, |above| self.ends[above] as usize)..end as usize]
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len())
            .map(|row| self.get(row))
            .filter(|cell| !cell.is_empty())
    }

    pub fn memory(&self) -> usize {
        self.text.len() + size_of_val(&self.ends[..])
    }

    pub fn contains(&self, letter: char) -> bool {
        self.text.contains(letter)
    }

    /// Cells that are not missing, from all along the column.
    pub fn sample(&self) -> impl Iterator<Item = &str> {
        const SAMPLE: usize = 64;
        let stride = self.ends.len().div_ceil(SAMPLE).max(1);
        let stretches = (0..self.ends.len())
            .step_by(stride)
            .map(move |start| start..start + stride);
        stretches.filter_map(|rows| rows.map(|row| self.get(row)).find(|cell| !is_missing(cell)))
    }

    pub fn kind(&self) -> Kind {
        Kind::commonest(self.sample().map(Kind::of))
    }
}

impl Sheet {
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// The position of the column with this heading, which is added if it is new.
    pub fn place(&mut self, heading: &str) -> Result<usize, Problem> {
        // Records mostly name their values in the same order.
        let next = if self.placed + 1 < self.columns.len() {
            self.placed + 1
        } else {
            0
        };
        let expected = self
            .columns
            .get(next)
            .filter(|column| column.heading.written == heading)
            .map(|_| next);
        if let Some(at) = expected.or_else(|| self.places.get(heading).copied()) {
            self.placed = at;
            return Ok(at);
        }
        // Letter case tells only symbols apart, such as `t` and `T`.
        let folded = if heading.len() == 1 {
            heading.to_owned()
        } else {
            heading.to_lowercase()
        };
        let at = *self.places.entry(folded).or_insert(self.columns.len());
        self.places.insert(heading.to_owned(), at);
        if at == self.columns.len() {
            self.columns.push(Cells::new(heading));
        }
        if at < limits::COLUMNS {
            Ok(at)
        } else {
            Err(Problem::TooManyColumns)
        }
    }

    /// Refuses a sheet that is nearly all empty cells, whose memory would be out of proportion to its file.
    pub fn check_size(&self, file_bytes: usize) -> Result<(), Problem> {
        let cells = self.rows() * self.columns.len();
        if cells > 10_000_000 + 4 * file_bytes {
            return Err(Problem::TooManyCells);
        }
        // Times, nodes and labels are sorted and merged in copies, which cost about as much as this many channels.
        const OVERHEAD: usize = 6;
        let text: usize = self.columns.iter().map(Cells::memory).sum();
        limits::afford_cells(cells + self.rows() * OVERHEAD)?;
        // Cells with units are held twice for a while.
        limits::afford(2 * text + cells * 3 * size_of::<f64>())
    }

    /// The columns that a user means by `name`.
    pub fn called(&self, name: &str) -> Vec<usize> {
        let headings = || self.columns.iter().map(|column| &column.heading);
        let written = |heading: &Heading| {
            heading.written == name || (key(&heading.written) == key(name) && !key(name).is_empty())
        };
        if let Some(at) = headings()
            .position(|it| it.written == name)
            .or_else(|| headings().position(written))
        {
            return vec![at];
        }
        let names: Vec<_> = headings()
            .map(|it| ChannelName {
                node: "-",
                name: &it.name,
                unit: &it.unit,
            })
            .collect();
        choose(&names, &[name.to_owned()]).unwrap_or_default()
    }

    /// The column that `option` names.
    pub fn require(&self, option: &'static str, name: &str) -> Result<usize, Problem> {
        match self.called(name)[..] {
            [at] => Ok(at),
            _ => Err(Problem::UnknownColumn {
                option,
                name: name.to_owned(),
                columns: self.names(),
            }),
        }
    }

    pub fn names(&self) -> Vec<String> {
        self.columns
            .iter()
            .map(|column| column.heading.name.clone())
            .collect()
    }
}
