//! Cuts each feature into a few bins, so that a split is found by counting and not by sorting.

use std::ops::Range;

use crate::Rows;

pub const BINS: usize = 64;

/// The edges are chosen on about this many rows.
const SAMPLE_ROWS: usize = 16 * BINS;

/// The rows' values, as the numbers of their bins. Constant features are left out.
pub struct Bins {
    columns: Vec<Column>,
    rows: usize,
    /// Row by row.
    numbers: Vec<u8>,
    /// The same, column by column.
    runs: Vec<Vec<Run>>,
}

/// Neighbouring rows in one bin.
pub struct Run {
    pub bin: u8,
    pub rows: u8,
}

struct Column {
    feature: usize,
    /// The highest value of each bin, rising. The last bin and any unused ones end at infinity.
    edges: [f64; BINS],
    /// The empty space around each edge, as a share of the feature's range.
    clearances: [f64; BINS],
}

impl Bins {
    pub fn new(rows: &Rows) -> Self {
        let sample = balanced_sample(rows);
        let columns: Vec<_> = (0..rows.width())
            .filter_map(|feature| Column::new(feature, &sample))
            .collect();

        let mut numbers = Vec::with_capacity(rows.len() * columns.len());
        for (values, _) in rows.labelled() {
            numbers.extend(columns.iter().map(|column| column.bin_of(values)));
        }
        let runs = (0..columns.len())
            .map(|column| runs_of(numbers.chunks_exact(columns.len()).map(|row| row[column])))
            .collect();
        Self {
            columns,
            rows: rows.len(),
            numbers,
            runs,
        }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.columns.len()
    }

    /// The row's bin in each column.
    pub fn row(&self, row: u32) -> &[u8] {
        &self.numbers[row as usize * self.columns()..][..self.columns()]
    }

    pub fn runs(&self, column: usize) -> &[Run] {
        &self.runs[column]
    }

    pub fn feature(&self, column: usize) -> usize {
        self.columns[column].feature
    }

    /// The highest value in a bin.
    pub fn edge(&self, column: usize, bin: u8) -> f64 {
        self.columns[column].edges[usize::from(bin)]
    }

    pub fn clearance(&self, column: usize, bin: u8) -> f64 {
        self.columns[column].clearances[usize::from(bin)]
    }
}

impl Column {
    /// Each equal part of the sorted sample is cut at its widest gap, where a sensor has most room
    /// to drift. `None` if there is no gap at all.
    fn new(feature: usize, sample: &[&[f64]]) -> Option<Self> {
        let mut values: Vec<f64> = sample.iter().map(|row| row[feature]).collect();
        values.sort_unstable_by(f64::total_cmp);
        let range = values.last()? - values[0];
        let gaps: Vec<_> = values.windows(2).map(|pair| pair[0]..pair[1]).collect();
        let width = |gap: &Range<f64>| gap.end - gap.start;

        let parts = gaps.chunks(gaps.len().div_ceil(BINS - 1).max(1));
        let widest_gaps = parts
            .filter_map(|part| part.iter().max_by(|a, b| width(a).total_cmp(&width(b))))
            .filter(|gap| !gap.is_empty());
        let mut column = Self {
            feature,
            edges: [f64::INFINITY; BINS],
            clearances: [0.0; BINS],
        };
        for (bin, gap) in widest_gaps.enumerate() {
            // The midpoint of two neighbouring doubles can round up.
            column.edges[bin] = gap.start.midpoint(gap.end).min(gap.end.next_down());
            column.clearances[bin] = width(gap) / range;
        }
        (range > 0.0).then_some(column)
    }

    fn bin_of(&self, values: &[f64]) -> u8 {
        let value = values[self.feature];
        self.edges[..BINS - 1].partition_point(|&edge| edge < value) as u8
    }
}

fn runs_of(bins: impl Iterator<Item = u8>) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for bin in bins {
        match runs.last_mut() {
            Some(run) if run.bin == bin && run.rows < u8::MAX => run.rows += 1,
            _ => runs.push(Run { bin, rows: 1 }),
        }
    }
    runs
}

/// Equally many rows of each class, evenly through time, so that a rare class gets edges too.
fn balanced_sample(rows: &Rows) -> Vec<&[f64]> {
    let mut rows_by_class = vec![Vec::new(); rows.classes()];
    for (values, class) in rows.with_class_indices() {
        rows_by_class[class].push(values);
    }
    rows_by_class.retain(|rows| !rows.is_empty());

    let mut sample = Vec::new();
    for members in &rows_by_class {
        let count = SAMPLE_ROWS.min(rows.len()).div_ceil(rows_by_class.len());
        sample.extend((0..count).map(|index| members[index * members.len() / count]));
    }
    sample
}
