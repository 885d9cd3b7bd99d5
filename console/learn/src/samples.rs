//! A dataset as a node lives through it: 16-bit readings, one sample after another.
//!
//! A recording shows no reboot, upload or new settings. A short power cut looks like a gap, so
//! lasting averages go on here where the real node's started afresh.

use itertools::Itertools;
use tacit_node::settle::{Memory, Trace};
use tacit_node::{Continuity, Next};
use tacit_protocol::{CLOCK_CHANNEL, Label, MAX_FEATURES, MISSING};
use tacit_recording::{Column, Dataset};

use crate::dwell::Dwell;
use crate::excerpt::LONG_ROWS;
use crate::quantise::traces_from_bytes;
use crate::run::interval;
use crate::thinning::{Thinning, count_classes};
use crate::{NumberScale, PerClass, Rows};

/// An average has all but forgotten its start after this many of its time constants.
const WARM_UP_TIME_CONSTANTS: usize = 6;

pub struct Samples<'a> {
    pub dataset: &'a Dataset,
    /// Those of its columns that the node reads.
    columns: Vec<&'a Column>,
    reads_clock: bool,
    /// Row by row, with the clock last.
    readings: Vec<i16>,
    /// What the node does with each row.
    actions: Vec<Next>,
}

/// Some labelled rows, which stand for more.
#[derive(Clone)]
pub struct Subsample {
    pub rows: Vec<usize>,
    /// How many rows one of each class stands for.
    pub weights: PerClass<f64>,
    /// Of all the rows that they stand for, if those have numbers.
    pub scale: Option<NumberScale>,
}

impl<'a> Samples<'a> {
    pub fn of(dataset: &'a Dataset, reads_clock: bool) -> Self {
        Self::new(
            dataset,
            &Vec::from_iter(0..dataset.columns.len()),
            reads_clock,
        )
    }

    /// Of only these `columns`.
    pub fn new(dataset: &'a Dataset, columns: &[usize], reads_clock: bool) -> Self {
        let columns: Vec<_> = columns
            .iter()
            .map(|&column| &dataset.columns[column])
            .collect();

        let times = &dataset.times;
        let minutes = || {
            times
                .iter()
                .map(|time| time.minute_of_week(&dataset.time_zone))
        };
        let by_channel = columns
            .iter()
            .map(|column| column.encoding.readings(&column.values))
            .chain(reads_clock.then(|| minutes().collect()));
        let channels = columns.len() + usize::from(reads_clock);
        let mut readings = vec![0; times.len() * channels];
        let mut are_complete = vec![true; times.len()];
        for (channel, own) in by_channel.enumerate() {
            let rows = readings.chunks_exact_mut(channels).zip(&mut are_complete);
            for ((row, is_complete), reading) in rows.zip(own) {
                row[channel] = reading;
                *is_complete &= reading != MISSING;
            }
        }

        let mut continuity = Continuity::FRESH;
        let mut last_time = None;
        let action = |(&time, is_complete)| {
            let interval = interval(last_time.replace(time), time, dataset.period);
            continuity.next(interval, is_complete)
        };
        let actions = times.iter().zip(are_complete).map(action).collect();

        Self {
            dataset,
            columns,
            reads_clock,
            readings,
            actions,
        }
    }

    pub fn sensors(&self) -> usize {
        self.columns.len()
    }

    /// The sensors, and the clock if it is read.
    pub fn channels(&self) -> usize {
        self.sensors() + usize::from(self.reads_clock)
    }

    pub fn channel_ids(&self) -> Vec<u8> {
        let sensors = self.columns.iter().map(|column| column.encoding.id);
        sensors
            .chain(self.reads_clock.then_some(CLOCK_CHANNEL))
            .collect()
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

    /// A node's label on every row. From `first_row` on, it asks `answer` on each row on which its
    /// model runs.
    pub fn answers(&self, first_row: usize, mut answer: impl FnMut(usize) -> Label) -> Vec<Label> {
        let mut labels = vec![Label::NONE; self.actions.len()];
        let mut label = Label::NONE;
        for (row, slot) in labels.iter_mut().enumerate().skip(first_row) {
            label = match self.actions[row] {
                Next::Hold => label,
                Next::Fault => Label::NONE,
                Next::Step | Next::Resume | Next::Restart => answer(row),
            };
            *slot = label;
        }
        labels
    }

    /// Whether the model runs on this row, which it does if no reading is missing.
    pub fn is_complete(&self, row: usize) -> bool {
        self.actions[row].runs_model()
    }

    /// Whether a model that skips from the complete row `last` to `row` must restart: either the
    /// skip is a gap, or the real node restarts on the way.
    pub fn restarts_between(&self, last: usize, row: usize) -> bool {
        let Dataset { times, period, .. } = self.dataset;
        times[row] - times[last] > period.longest_step()
            || self.actions[last + 1..=row]
                .iter()
                .any(|action| action.follows_break())
    }

    pub fn label(&self, row: usize) -> Label {
        self.dataset.target.labels[row].expect("training rows have labels")
    }

    pub fn labels(&self, rows: &[usize]) -> Vec<Label> {
        rows.iter().map(|&row| self.label(row)).collect()
    }

    /// How long the labels of `rows` last. An answer about one moment tells nothing of that.
    pub(crate) fn dwell(&self, rows: &[usize]) -> Dwell {
        let target = &self.dataset.target;
        let is_answer = |row: usize| target.proposed[row] && target.weights.get(row) > Some(&1.0);
        let watched = rows.iter().filter(|&&row| !is_answer(row));
        Dwell::of(&watched.map(|&row| self.label(row)).collect_vec())
    }

    /// At most `most` of `rows`. One that weighs more comes several times.
    pub fn subsample(&self, rows: &[usize], most: usize) -> Subsample {
        let scale = NumberScale::of(&self.dataset.target, rows);
        let target = &self.dataset.target;
        let weighted = (!target.weights.is_empty()).then(|| target.weighted(rows));
        let rows = weighted.as_deref().unwrap_or(rows).iter().copied();
        let counts = count_classes(rows.clone().map(|row| self.label(row)));
        let mut thinning = Thinning::new(counts, most);
        Subsample {
            rows: rows
                .filter(|&row| thinning.keeps(self.label(row)))
                .collect(),
            weights: thinning.weights(),
            scale,
        }
    }

    /// Hands `visit` each of the rising, complete `rows` and its features. The memory runs through
    /// the rows between them too.
    pub fn visit_features(&self, traces: &[u8], rows: &[usize], visit: impl FnMut(usize, &[i16])) {
        self.visit_with_warm_up(traces, rows, usize::MAX, visit);
    }

    /// Nearly [`Self::visit_features`]. In a long dataset, the memory skips what it would have
    /// forgotten by the next of `rows`.
    pub fn skim_features(&self, traces: &[u8], rows: &[usize], visit: impl FnMut(usize, &[i16])) {
        let slowest_rate = traces_from_bytes(traces).map(|trace| trace.rate).max();
        let warm_up = match slowest_rate {
            Some(rate) if self.actions.len() > LONG_ROWS => WARM_UP_TIME_CONSTANTS << rate,
            _ => usize::MAX,
        };
        self.visit_with_warm_up(traces, rows, warm_up, visit);
    }

    /// The memory runs through at most `warm_up` rows before each of `rows`.
    fn visit_with_warm_up(
        &self,
        traces: &[u8],
        rows: &[usize],
        warm_up: usize,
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
            if wanted.saturating_sub(warm_up) > first_unseen {
                first_unseen = wanted - warm_up;
                memory.restart();
            }
            for row in first_unseen..wanted + 1 {
                match self.actions[row] {
                    Next::Hold | Next::Fault => continue,
                    Next::Restart => memory.restart(),
                    Next::Resume => memory.resume(),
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
        rows.leads = self.leads(subsample.scale, &subsample.rows);
        rows
    }

    /// What the labelled `rows` should get on `scale`. Classes have neither.
    pub fn leads(&self, scale: Option<NumberScale>, rows: &[usize]) -> Vec<f64> {
        let lead = |&row: &usize| Some(scale?.lead_of(self.dataset.target.numbers[row]));
        rows.iter().filter_map(lead).collect()
    }

    /// How many features a row has.
    fn width(&self, traces: &[u8]) -> usize {
        self.channels() + traces.len() / Trace::BYTES
    }
}
