//! The features of one node's model.

use tacit_node::settle::{MAX_TRACES, Trace};

use super::caution::{Caution, empty_class};
use super::clock::clock_traces;
use super::lasting::{has_true_zero, lasting_traces};
use super::memory::{Channel, best_smoothings, recent_traces};
use super::{Features, Senses};
use crate::Rows;
use crate::dwell::Dwell;
use crate::samples::{Samples, Subsample};

/// Neighbouring rows are much alike, so this many say nearly all that the rest would.
const SUBSAMPLE_ROWS: usize = 2000;

#[derive(Clone, Debug)]
pub struct Design {
    pub features: Features,
    /// Those of the clock, and then the others, the most useful first.
    pub traces: Vec<Trace>,
    /// For each channel, whether the model may use its reading as it is.
    pub shows_reading: Vec<bool>,
}

impl Design {
    /// The readings, and nothing else.
    pub fn plain(samples: &Samples) -> Self {
        Self {
            features: Features::READINGS,
            traces: Vec::new(),
            shows_reading: vec![true; samples.channels()],
        }
    }

    /// Looks at no label but those of `rows`. No trace lags by more than `max_lag` samples.
    pub fn choose(samples: &Samples, rows: &[usize], features: Features, max_lag: u16) -> Self {
        let subsample = &samples.subsample(rows, SUBSAMPLE_ROWS);
        let dwell = &Dwell::of(&samples.labels(rows));
        let channels: Vec<_> = (0..samples.sensors())
            .map(|source| Channel::of(samples, subsample, source))
            .collect();

        let is_shown =
            |channel: &Channel| features.senses != Senses::Trends || has_true_zero(channel);
        let mut shows_reading: Vec<_> = channels.iter().map(is_shown).collect();
        // The clock's own reading would let a tree learn single hours of single days.
        shows_reading.resize(samples.channels(), false);

        let mut traces = clock_traces(samples, subsample, features.clock);
        if features.senses == Senses::Readings {
            traces.extend(recent_traces(samples, subsample, &channels, dwell, max_lag));
        } else {
            let shown = channels.iter().filter(|channel| is_shown(channel));
            traces.extend(best_smoothings(shown, dwell, max_lag));
            traces.extend(lasting_traces(samples, subsample, &channels));
        }
        traces.truncate(MAX_TRACES);
        Self {
            features,
            traces,
            shows_reading,
        }
    }

    /// With only the first `count` traces.
    pub fn shortened(&self, count: usize) -> Self {
        let mut shortened = self.clone();
        shortened.traces.truncate(count);
        shortened
    }

    /// How many features a row has.
    pub fn width(&self) -> usize {
        self.shows_reading.len() + self.traces.len()
    }

    /// What a trainer learns from, given the `values` of the features on the rows of `subsample`.
    pub fn training_rows(&self, samples: &Samples, subsample: &Subsample, values: &[i16]) -> Rows {
        let rows = samples.training_rows(subsample, values, self.width());
        if self.features == Features::READINGS {
            return rows;
        }

        // Every trainer ignores a constant feature.
        let is_hidden = |feature| self.shows_reading.get(feature) == Some(&false);
        let rows = rows.map_values(|feature, value| if is_hidden(feature) { 0.0 } else { value });

        let clock_traces = self.traces.iter().filter(|trace| trace.form.reads_clock());
        let first_trace = self.shows_reading.len();
        let caution = Caution {
            clock_features: first_trace..first_trace + clock_traces.count(),
            empty: empty_class(&samples.dataset.target),
        };
        caution.apply_to(rows)
    }
}
