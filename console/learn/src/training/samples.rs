//! A dataset as a node lives through it: 16-bit readings, one sample after another.

use tacit_node::settle::{Memory, Trace};
use tacit_node::{Continuity, Next};
use tacit_protocol::{MAX_FEATURES, MISSING};
use tacit_recording::Dataset;

use crate::Rows;
use crate::rows::{PerClass, Thinning, count_classes};
use crate::run::interval;

pub(super) struct Samples<'a> {
    pub dataset: &'a Dataset,
    readings: Vec<i16>,
    /// What the node does with each row.
    next: Vec<Next>,
}

/// Some labelled rows, which stand for more.
pub(super) struct Subsample {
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

impl<'a> Samples<'a> {
    pub fn of(dataset: &'a Dataset) -> Self {
        let (count, channels) = (dataset.times.len(), dataset.columns.len());
        let mut readings = vec![0; count * channels];
        for (channel, column) in dataset.columns.iter().enumerate() {
            for (row, &value) in readings.chunks_exact_mut(channels).zip(&column.values) {
                row[channel] = column.encoding.reading(value);
            }
        }
        let mut continuity = Continuity::default();
        let mut last = None;
        let rows = dataset.times.iter().zip(readings.chunks_exact(channels));
        let next = rows
            .map(|(&time, readings)| {
                continuity.next(
                    interval(last.replace(time), time, dataset.period),
                    !readings.contains(&MISSING),
                )
            })
            .collect();
        Self {
            dataset,
            readings,
            next,
        }
    }

    pub fn channels(&self) -> usize {
        self.dataset.columns.len()
    }

    pub fn readings(&self, row: usize) -> &[i16] {
        &self.readings[row * self.channels()..][..self.channels()]
    }

    pub fn next(&self, row: usize) -> Next {
        self.next[row]
    }

    /// Whether the model runs on this row, which it does if no reading is missing.
    pub fn is_complete(&self, row: usize) -> bool {
        matches!(self.next[row], Next::Step | Next::Restart)
    }

    /// Whether a node that saw only the complete rows `last` and `row` would restart its model at the second,
    /// or the real one restarts it after the first.
    pub fn restarts_between(&self, last: usize, row: usize) -> bool {
        let times = &self.dataset.times;
        let mut unbroken = Continuity::Running;
        unbroken.next(
            interval(Some(times[last]), times[row], self.dataset.period),
            true,
        ) == Next::Restart
            || self.next[last + 1..=row].contains(&Next::Restart)
    }

    pub fn label(&self, row: usize) -> u8 {
        self.dataset.target.labels[row]
            .expect("training rows have labels")
            .0
    }

    /// At most `most` of `rows`.
    pub fn subsample(&self, rows: &[usize], most: usize) -> Subsample {
        let mut thinning =
            Thinning::new(count_classes(rows.iter().map(|&row| self.label(row))), most);
        let rows = rows
            .iter()
            .copied()
            .filter(|&row| thinning.keeps(self.label(row).into()))
            .collect();
        Subsample {
            rows,
            weights: thinning.weights(),
        }
    }

    /// Hands over the features of each of the rising, complete `rows`. The memory runs through the rows between them too.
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
                match self.next[row] {
                    Next::Hold | Next::Fault => continue,
                    Next::Restart => memory.restart(),
                    Next::Step => {}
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
    pub fn labelled(&self, sample: &Subsample, features: &[i16], width: usize) -> Rows {
        let mut rows = Rows::new(width, self.dataset.target.classes.len());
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
