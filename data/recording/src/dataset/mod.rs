//! Aligned, labelled rows: what models learn from.

mod error;
mod labelling;
mod numbers;
mod room;
mod rows;
mod weights;

use std::ops::Range;

pub use error::DatasetError;
use jiff::tz::TimeZone;
pub use room::Watch;
pub use rows::Alignment;
use tacit_protocol::Label;
pub use weights::ANSWER_WEIGHT;

use crate::Encoding;
use crate::recording::keep;
use crate::select::{ChannelName, UnknownFeature, choose};
use crate::time::{LabTime, Length};

/// Rows in time order. Those without a label or a reading stay, as a node lives through them too.
///
/// ```
/// use tacit_recording::{Dataset, ReadOptions, read_bytes};
///
/// let log = "time,temp,light,state\n\
///            2026-03-14 09:00,20,10,empty\n\
///            2026-03-14 09:01,20,,empty\n\
///            2026-03-14 09:02,21,400,occupied\n\
///            2026-03-14 09:03,21,410,occupied\n";
/// let options = ReadOptions { labels: vec!["state".into()], ..ReadOptions::default() };
/// let (recording, _) = read_bytes(log.as_bytes(), &options)?;
/// let (dataset, _) = Dataset::of_node(&recording, &recording.nodes[0])?;
///
/// assert_eq!(dataset.target.classes, ["empty", "occupied"]);
/// assert!(dataset.is_complete(0));
/// assert!(!dataset.is_complete(1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Dataset {
    pub times: Vec<LabTime>,
    pub columns: Vec<Column>,
    pub target: Target,
    pub period: Length,
    pub time_zone: TimeZone,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub node: String,
    pub name: String,
    pub unit: String,
    pub encoding: Encoding,
    pub simulated: bool,
    /// For how long a reading holds, if that is longer than a gap, as a door's does.
    pub holds: Option<Length>,
    /// NaN is a missed reading.
    pub values: Vec<f64>,
}

/// What a model should answer on each row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Target {
    /// The classes that occur, in the order of [`compare_classes`](crate::compare_classes), but one
    /// that is [said to be empty](crate::ZoneLog::empty) first.
    pub classes: Vec<String>,
    /// A row that lacks a reading has none: no model can learn from it, or be blamed for it.
    pub labels: Vec<Option<Label>>,
    /// Rows whose label came from a cluster or an answer: to be trained on, and never tested on.
    pub proposed: Vec<bool>,
    /// How many rows each counts as in training. Empty if all count as one.
    pub weights: Vec<f64>,
    /// Where the zone holds numbers, one for each row, with NaN on those that have no label. The
    /// classes are then only the lower numbers and the higher, which guide the choice of folds and
    /// features.
    pub numbers: Vec<f64>,
}

impl Column {
    fn full_name(&self) -> ChannelName<'_> {
        ChannelName {
            node: &self.node,
            name: &self.name,
            unit: &self.unit,
        }
    }
}

impl Target {
    pub fn unlabelled(rows: usize) -> Self {
        Self {
            classes: Vec::new(),
            labels: vec![None; rows],
            proposed: vec![false; rows],
            weights: Vec::new(),
            numbers: Vec::new(),
        }
    }

    pub fn holds_numbers(&self) -> bool {
        !self.numbers.is_empty()
    }

    /// The labels that may be tested on.
    pub fn truth(&self) -> Vec<Option<Label>> {
        (0..self.labels.len())
            .map(|row| self.truth_of(row))
            .collect()
    }

    pub fn truth_of(&self, row: usize) -> Option<Label> {
        self.labels[row].filter(|_| !self.proposed[row])
    }

    /// The rows that have a label.
    pub fn labelled_rows(&self) -> Vec<usize> {
        (0..self.labels.len())
            .filter(|&row| self.labels[row].is_some())
            .collect()
    }
}

impl Dataset {
    /// One for each column.
    pub fn values(&self, row: usize) -> impl Iterator<Item = f64> {
        self.columns.iter().map(move |column| column.values[row])
    }

    pub fn column_names(&self) -> Vec<String> {
        self.columns
            .iter()
            .map(|column| column.name.clone())
            .collect()
    }

    pub fn is_complete(&self, row: usize) -> bool {
        !self.values(row).any(f64::is_nan)
    }

    /// The stretches of rows between gaps.
    pub fn runs(&self) -> Vec<Range<usize>> {
        let longest = self.period.longest_step();
        let mut runs = Vec::new();
        let mut start = 0;
        for times in self
            .times
            .chunk_by(|earlier, later| later - earlier <= longest)
        {
            runs.push(start..start + times.len());
            start += times.len();
        }
        runs
    }

    /// For a format that has no way to mark a missed reading.
    pub fn drop_incomplete_rows(&mut self) {
        let are_complete: Vec<_> = (0..self.times.len())
            .map(|row| self.is_complete(row))
            .collect();
        keep(&mut self.times, &are_complete);
        keep(&mut self.target.labels, &are_complete);
        keep(&mut self.target.proposed, &are_complete);
        keep(&mut self.target.weights, &are_complete);
        keep(&mut self.target.numbers, &are_complete);
        for column in &mut self.columns {
            keep(&mut column.values, &are_complete);
        }
    }

    /// When the next row takes over from this one. Before a gap, that is after one period.
    pub fn row_end(&self, row: usize) -> LabTime {
        let time = self.times[row];
        match self.times.get(row + 1) {
            Some(&next) if next - time <= self.period.longest_step() => next,
            _ => time + self.period,
        }
    }

    /// Keeps the columns that `features` name, in that order even across nodes.
    pub fn select(&mut self, features: &[String]) -> Result<(), UnknownFeature> {
        let chosen = self.positions_of(features)?;
        let mut columns: Vec<_> = self.columns.drain(..).map(Some).collect();
        for position in chosen {
            self.columns.extend(columns[position].take());
        }
        Ok(())
    }

    /// The columns that `features` name, in that order. None names all.
    pub fn positions_of(&self, features: &[String]) -> Result<Vec<usize>, UnknownFeature> {
        let names: Vec<_> = self.columns.iter().map(Column::full_name).collect();
        choose(&names, features)
    }

    /// The same rows, with any numbers as only their two classes.
    pub fn without_numbers(mut self) -> Self {
        self.target.numbers.clear();
        self
    }

    /// The same rows with only these columns.
    pub fn with_columns(&self, columns: &[usize]) -> Self {
        Self {
            times: self.times.clone(),
            columns: columns
                .iter()
                .map(|&column| self.columns[column].clone())
                .collect(),
            target: self.target.clone(),
            period: self.period,
            time_zone: self.time_zone.clone(),
        }
    }
}
