//! One node's rows from one file, or one series of a long table.

use super::labels::Labels;
use super::time::{Basis, RawTime};
use crate::Channel;
use crate::time::{LabTime, Length};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// From a table with a column for each channel.
    Wide,
    /// From a table with one reading on each row.
    Long,
    /// Long, and known to be reported only on change.
    Changes,
}

pub struct Part<Time = LabTime> {
    /// The position of its file among those given.
    pub file: usize,
    pub node: Option<String>,
    pub shape: Shape,
    pub basis: Basis,
    /// The smallest step that the file's times can show.
    pub tick: Length,
    pub times: Vec<Time>,
    pub channels: Vec<Channel>,
    pub labels: Vec<Labels>,
}

/// A part as its file has it: in that order, and on that clock.
pub type RawPart = Part<RawTime>;

impl<Time> Part<Time> {
    /// A part of the same node from the same file, with other times and nothing on them yet.
    pub fn sibling<Other>(&self, times: Vec<Other>) -> Part<Other> {
        Part {
            file: self.file,
            node: self.node.clone(),
            shape: self.shape,
            basis: self.basis,
            tick: self.tick,
            times,
            channels: Vec::new(),
            labels: Vec::new(),
        }
    }
}

impl Part {
    pub fn has_one_row_at_each_time(&self) -> bool {
        self.times.is_sorted_by(|earlier, later| earlier < later)
    }

    /// Whether this row has the time of the one above, but other readings.
    pub fn clashes_with_row_above(&self, row: usize) -> bool {
        let differs =
            |channel: &Channel| (channel.values[row] - channel.values[row - 1]).abs() > 0.0;
        self.times[row] == self.times[row - 1] && self.channels.iter().any(differs)
    }

    /// For each row, whether it is a further sample at the time of the row above, and no repeat.
    pub fn further_samples(&self) -> impl Iterator<Item = bool> {
        let is_fast = self.outruns_milliseconds();
        (0..self.times.len()).map(move |row| {
            row > 0
                && self.times[row] == self.times[row - 1]
                && (is_fast || self.clashes_with_row_above(row))
        })
    }

    /// Whether rows share a time because they came faster than milliseconds can show. Then each is
    /// a sample, and neither a repeat nor another node's.
    pub fn outruns_milliseconds(&self) -> bool {
        const NEXT_MOMENT: Length = Length(2);
        let is_last_of_a_rush = |&row: &usize| {
            let step = self.times[row + 1] - self.times[row];
            Length::ZERO < step && step <= NEXT_MOMENT && self.clashes_with_row_above(row)
        };
        let rows = 1..self.times.len().saturating_sub(1);
        rows.filter(is_last_of_a_rush).nth(1).is_some()
    }
}
