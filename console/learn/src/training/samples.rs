//! A dataset as a node lives through it: 16-bit readings, one sample after another.

use tacit_node::settle::{Memory, Trace};
use tacit_node::{Continuity, Next};
use tacit_protocol::{Label, MAX_FEATURES, MISSING};
use tacit_recording::Dataset;

use crate::run::interval;
use crate::thinning::{Thinning, count_classes};
use crate::{PerClass, Rows};

pub struct Samples<'a> {
    pub dataset: &'a Dataset,
    /// Row by row.
    readings: Vec<i16>,
    /// What the node does with each row.
    actions: Vec<Next>,
}

/// Some labelled rows, which stand for more.
pub struct Subsample {
    pub rows: Vec<usize>,
    /// How many rows one of each class stands for.
    pub weights: PerClass<f64>,
}

impl<'a> Samples<'a> {
    pub fn of(dataset: &'a Dataset) -> Self {
        let channels = dataset.columns.len();
        let mut readings = vec![0; dataset.times.len() * channels];
        for (channel, column) in dataset.columns.iter().enumerate() {
            for (row, &value) in readings.chunks_exact_mut(channels).zip(&column.values) {
                row[channel] = column.encoding.reading(value);
            }
        }

        let mut actions = Vec::with_capacity(dataset.times.len());
        let mut continuity = Continuity::default();
        let mut last_time = None;
        for (&time, row) in dataset.times.iter().zip(readings.chunks_exact(channels)) {
            let is_complete = !row.contains(&MISSING);
            actions.push(continuity.next(interval(last_time, time, dataset.period), is_complete));
            last_time = Some(time);
        }

        Self {
            dataset,
            readings,
            actions,
        }
    }

    pub fn channels(&self) -> usize {
        self.dataset.columns.len()
    }

    pub fn channel_ids(&self) -> Vec<u8> {
        let columns = self.dataset.columns.iter();
        columns.map(|column| column.encoding.id).collect()
    }

    pub fn classes(&self) -> usize {
        self.dataset.target.classes.len()
    }

    pub fn readings(&self, row: usize) -> &[i16] {
        &self.readings[row * self.channels()..][..self.channels()]
    }

    /// Those of the previous row, unless it lacks one or a gap lies between.
    pub fn readings_just_before(&self, row: usize) -> Option<&[i16]> {
        let follows_on = self.actions[row] == Next::Step && self.is_complete(row - 1);
        follows_on.then(|| self.readings(row - 1))
    }

    pub fn action(&self, row: usize) -> Next {
        self.actions[row]
    }

    /// Whether the model runs on this row, which it does if no reading is missing.
    pub fn is_complete(&self, row: usize) -> bool {
        matches!(self.actions[row], Next::Step | Next::Restart)
    }

    /// Whether a model that skips from the complete row `last` to `row` must restart: either the
    /// skip is a gap, or the real node restarts on the way.
    pub fn restarts_between(&self, last: usize, row: usize) -> bool {
        let Dataset { times, period, .. } = self.dataset;
        let skip = interval(Some(times[last]), times[row], *period);
        let mut continuity = Continuity::Running;
        continuity.next(skip, true) == Next::Restart
            || self.actions[last + 1..=row].contains(&Next::Restart)
    }

    pub fn label(&self, row: usize) -> Label {
        self.dataset.target.labels[row].expect("training rows have labels")
    }

    pub fn labels(&self, rows: &[usize]) -> Vec<Label> {
        rows.iter().map(|&row| self.label(row)).collect()
    }

    /// At most `most` of `rows`.
    pub fn subsample(&self, rows: &[usize], most: usize) -> Subsample {
        let counts = count_classes(rows.iter().map(|&row| self.label(row)));
        let mut thinning = Thinning::new(counts, most);
        let mut rows = rows.to_vec();
        rows.retain(|&row| thinning.keeps(self.label(row)));
        Subsample {
            rows,
            weights: thinning.weights(),
        }
    }

    /// Hands `visit` each of the rising, complete `rows` and its features. The memory runs through
    /// the rows between them too.
    pub fn visit_features(
        &self,
        traces: &[u8],
        rows: &[usize],
        mut visit: impl FnMut(usize, &[i16]),
    ) {
        if traces.is_empty() {
            for &row in rows {
                visit(row, self.readings(row));
            }
            return;
        }

        let channels = self.channels();
        let mut memory = Memory::EMPTY;
        let features = &mut [0; MAX_FEATURES][..self.width(traces)];
        let mut first_unseen = 0;
        for &wanted in rows {
            for row in first_unseen..=wanted {
                match self.actions[row] {
                    Next::Hold | Next::Fault => continue,
                    Next::Restart => memory.restart(),
                    Next::Step => {}
                }
                features[..channels].copy_from_slice(self.readings(row));
                memory.step(traces, channels, features);
            }
            visit(wanted, features);
            first_unseen = wanted + 1;
        }
    }

    /// The features of the rising, complete `rows`, one row after another.
    pub fn features(&self, traces: &[u8], rows: &[usize]) -> Vec<i16> {
        let mut all = Vec::with_capacity(rows.len() * self.width(traces));
        self.visit_features(traces, rows, |_, features| all.extend_from_slice(features));
        all
    }

    /// `features` of the rows of `subsample`, with their labels and weights.
    pub fn training_rows(&self, subsample: &Subsample, features: &[i16], width: usize) -> Rows {
        let mut rows = Rows::new(width, self.classes());
        rows.weights = subsample.weights;
        for (&row, features) in subsample.rows.iter().zip(features.chunks_exact(width)) {
            rows.push(features.iter().copied().map(f64::from), self.label(row));
        }
        rows
    }

    /// How many features a row has.
    fn width(&self, traces: &[u8]) -> usize {
        self.channels() + traces.len() / Trace::BYTES
    }
}
