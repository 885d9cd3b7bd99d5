//! Cuts each feature into a few bins, so that a split is found by counting and not by sorting.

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
}

struct Column {
    feature: usize,
    /// The highest value of each bin, rising. The last bin and any unused ones end at infinity.
    edges: [f64; BINS],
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
        Self {
            columns,
            rows: rows.len(),
            numbers,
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

    pub fn feature(&self, column: usize) -> usize {
        self.columns[column].feature
    }

    /// The highest value in a bin.
    pub fn edge(&self, column: usize, bin: u8) -> f64 {
        self.columns[column].edges[usize::from(bin)]
    }
}

impl Column {
    /// Each equal part of the sorted sample is cut at its widest gap, where a sensor has most room
    /// to drift. `None` if there is no gap at all.
    fn new(feature: usize, sample: &[&[f64]]) -> Option<Self> {
        let mut values: Vec<f64> = sample.iter().map(|row| row[feature]).collect();
        values.sort_unstable_by(f64::total_cmp);
        let neighbours: Vec<_> = values.windows(2).map(|pair| (pair[0], pair[1])).collect();

        let parts = neighbours.chunks(neighbours.len().div_ceil(BINS - 1).max(1));
        let widest_gaps = parts.filter_map(|part| {
            let gaps = part.iter().filter(|(below, above)| below < above);
            gaps.max_by(|a, b| (a.1 - a.0).total_cmp(&(b.1 - b.0)))
        });
        let mut edges = [f64::INFINITY; BINS];
        for (edge, &(below, above)) in edges.iter_mut().zip(widest_gaps) {
            // The midpoint of two neighbouring doubles can round up.
            *edge = below.midpoint(above).min(above.next_down());
        }
        edges[0].is_finite().then_some(Self { feature, edges })
    }

    fn bin_of(&self, values: &[f64]) -> u8 {
        let value = values[self.feature];
        self.edges[..BINS - 1].partition_point(|&edge| edge < value) as u8
    }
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
