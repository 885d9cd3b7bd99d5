//! The features of one node's model.

use std::borrow::Cow;

use itertools::Itertools;
use tacit_node::settle::{MAX_TRACES, Trace};

use super::caution::{Caution, empty_class};
use super::clock::{clock_traces, weekday_place};
use super::lasting::{has_true_zero, lasting_traces};
use super::memory::{Channel, best_smoothings, recent_traces};
use super::{Features, Senses};
use crate::Rows;
use crate::dwell::Dwell;
use crate::excerpt::excerpt;
use crate::samples::{Samples, Subsample};

/// Neighbouring rows are much alike, so this many say nearly all that the rest would.
const SUBSAMPLE_ROWS: usize = 2000;

/// What a design is chosen on. It is the same for any channels of one dataset.
pub struct DesignRows {
    /// From all through the training rows, for what a channel reads.
    pub spread: Subsample,
    /// From an excerpt of them, for what a trace makes of it.
    tried: Subsample,
    pub dwell: Dwell,
}

impl DesignRows {
    /// Looks at no label but those of `rows`.
    pub fn new(samples: &Samples, rows: &[usize]) -> Self {
        let spread = samples.subsample(rows, SUBSAMPLE_ROWS);
        Self {
            tried: match excerpt(rows, |row| samples.label(row)) {
                Cow::Borrowed(_) => spread.clone(),
                Cow::Owned(rows) => samples.subsample(&rows, SUBSAMPLE_ROWS),
            },
            spread,
            dwell: samples.dwell(rows),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Design {
    pub features: Features,
    /// Those of the clock, and then the others, the most useful first.
    pub traces: Vec<Trace>,
    /// For each sensor, whether it lacks a true zero.
    pub may_drift: Vec<bool>,
}

impl Design {
    /// The readings, and nothing else.
    pub fn plain(sensors: usize) -> Self {
        Self {
            features: Features::READINGS,
            traces: Vec::new(),
            may_drift: vec![false; sensors],
        }
    }

    /// No trace lags by more than `max_lag` samples.
    pub fn choose(samples: &Samples, rows: &DesignRows, features: Features, max_lag: u16) -> Self {
        let DesignRows {
            spread,
            tried,
            dwell,
        } = rows;
        let channels: Vec<_> = (0..samples.sensors())
            .map(|source| Channel::of(samples, spread, source))
            .collect();

        let may_drift: Vec<_> = channels
            .iter()
            .map(|channel| !has_true_zero(channel))
            .collect();
        let mut design = Self {
            features,
            traces: Vec::new(),
            may_drift,
        };

        let mut traces = clock_traces(samples, spread, features.clock);
        if features.senses == Senses::Readings {
            traces.extend(recent_traces(samples, tried, &channels, dwell, max_lag));
        } else {
            let shown = channels
                .iter()
                .filter(|channel| design.shows_reading(channel.source));
            traces.extend(best_smoothings(shown, tried, dwell, max_lag));
            traces.extend(lasting_traces(samples, tried, &channels));
        }
        traces.truncate(MAX_TRACES);
        design.traces = traces;
        design
    }

    /// Whether the model may use a channel's reading as it is. The clock's own would let a tree
    /// learn single hours of single days.
    pub fn shows_reading(&self, channel: usize) -> bool {
        let may_drift = self.may_drift.get(channel);
        may_drift.is_some_and(|&may_drift| !may_drift || self.features.senses != Senses::Trends)
    }

    /// With only the first `count` traces.
    pub fn shortened(&self, count: usize) -> Self {
        let mut shortened = self.clone();
        shortened.traces.truncate(count);
        shortened
    }

    /// What a trainer learns from, given the `values` of the features on the rows of `subsample`.
    pub fn training_rows(&self, samples: &Samples, subsample: &Subsample, values: &[i16]) -> Rows {
        let first_trace = samples.channels();
        let rows = samples.training_rows(subsample, values, first_trace + self.traces.len());
        if self.features == Features::READINGS {
            return rows;
        }

        // Every trainer ignores a constant feature.
        let is_hidden = |feature| feature < first_trace && !self.shows_reading(feature);
        let rows = rows.map_values(|feature, value| if is_hidden(feature) { 0.0 } else { value });

        let clock_traces = self.traces.iter().filter(|trace| trace.form.reads_clock());
        let features_of = |sensor: usize| {
            let own = self
                .traces
                .iter()
                .positions(|trace| usize::from(trace.source) == sensor);
            own.map(|trace| first_trace + trace)
                .chain([sensor])
                .collect()
        };
        let drifting = self.may_drift.iter().positions(|&may_drift| may_drift);
        let caution = Caution {
            clock_features: first_trace..first_trace + clock_traces.count(),
            weekday_feature: weekday_place(&self.traces).map(|trace| first_trace + trace),
            drifting_sensors: drifting.map(features_of).collect(),
            empty: empty_class(&samples.dataset.target),
        };
        caution.apply_to(rows)
    }
}
