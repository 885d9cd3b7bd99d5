//! A table as a node lives through it: 16-bit readings, one sample after another.

use tacit_node::settle::{Memory, Trace};
use tacit_protocol::MAX_FEATURES;
use tacit_recording::Table;

use crate::Rows;
use crate::rows::{PerClass, Thinning, count_classes};

pub(super) struct TimeLine<'a> {
    pub table: &'a Table,
    readings: Vec<i16>,
    follows_gap: Vec<bool>,
}

/// Some labelled rows, which stand for more.
pub(super) struct Sample {
    pub rows: Vec<usize>,
    pub weights: PerClass<f64>,
}

pub(super) fn to_bytes(traces: &[Trace]) -> Vec<u8> {
    traces.iter().flat_map(|trace| trace.to_bytes()).collect()
}

pub(super) fn from_bytes(traces: &[u8]) -> impl Iterator<Item = Trace> {
    traces
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| Trace::from_bytes(bytes))
}

impl<'a> TimeLine<'a> {
    pub fn of(table: &'a Table) -> Self {
        let (count, channels) = (table.times.len(), table.columns.len());
        let mut readings = vec![0; count * channels];
        for (channel, column) in table.columns.iter().enumerate() {
            for (row, &value) in readings.chunks_exact_mut(channels).zip(&column.values) {
                row[channel] = column.encoding.reading(value);
            }
        }
        let mut follows_gap = vec![false; count];
        table
            .runs()
            .into_iter()
            .for_each(|run| follows_gap[run.start] = true);
        Self {
            table,
            readings,
            follows_gap,
        }
    }

    pub fn channels(&self) -> usize {
        self.table.columns.len()
    }

    pub fn readings(&self, row: usize) -> &[i16] {
        &self.readings[row * self.channels()..][..self.channels()]
    }

    pub fn follows_gap(&self, row: usize) -> bool {
        self.follows_gap[row]
    }

    pub fn label(&self, row: usize) -> u8 {
        self.table.labels[row].expect("training rows have labels")
    }

    /// At most `most` of `rows`.
    pub fn sample(&self, rows: &[usize], most: usize) -> Sample {
        let mut thinning =
            Thinning::new(count_classes(rows.iter().map(|&row| self.label(row))), most);
        let rows = rows
            .iter()
            .copied()
            .filter(|&row| thinning.keeps(self.label(row).into()))
            .collect();
        Sample {
            rows,
            weights: thinning.weights(),
        }
    }

    /// Hands over the features of each of the rising `rows`. The memory runs through the rows between them too.
    pub fn visit(&self, traces: &[u8], rows: &[usize], mut take: impl FnMut(usize, &[i16])) {
        if traces.is_empty() {
            return rows.iter().for_each(|&row| take(row, self.readings(row)));
        }
        let (channels, mut memory, mut features) =
            (self.channels(), Memory::EMPTY, [0; MAX_FEATURES]);
        let features = &mut features[..channels + traces.len() / Trace::BYTES];
        let mut next = 0;
        for &wanted in rows {
            for row in next..=wanted {
                if self.follows_gap[row] {
                    memory.restart();
                }
                features[..channels].copy_from_slice(self.readings(row));
                memory.step(traces, channels, features);
            }
            take(wanted, features);
            next = wanted + 1;
        }
    }

    /// The features of the rising `rows`, one row after another.
    pub fn features(&self, traces: &[u8], rows: &[usize]) -> Vec<i16> {
        let mut all =
            Vec::with_capacity(rows.len() * (self.channels() + traces.len() / Trace::BYTES));
        self.visit(traces, rows, |_, features| all.extend_from_slice(features));
        all
    }

    /// `features` of the rows of `sample`, with their labels.
    pub fn labelled(&self, sample: &Sample, features: &[i16], width: usize) -> Rows {
        let mut rows = Rows::new(width, self.table.classes.len());
        rows.weights = sample.weights;
        for (&row, features) in sample.rows.iter().zip(features.chunks_exact(width)) {
            rows.push(
                features.iter().map(|&feature| feature.into()),
                self.label(row),
            );
        }
        rows
    }
}
