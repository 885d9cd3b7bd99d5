//! A node's features for a model that runs in the console, where channels and bytes have no limit.

use std::ops::Range;

use tacit_node::settle::Trace;
use tacit_protocol::Label;
use tacit_recording::Dataset;

use super::caution::{Caution, cautious_trainer, empty_class};
use super::clock::clock_traces;
use super::{Clock, Design, Features};
use crate::quantise::traces_to_bytes;
use crate::samples::Samples;
use crate::{Kind, Model, Rows, fit};

/// Enough to find the busy hours and the quiet days.
const CLOCK_ROWS: usize = 2000;

/// Each channel has the features that it would have alone on a node.
pub struct FeatureMap {
    features: Features,
    clock: Vec<Trace>,
    /// One for each of the dataset's columns.
    designs: Vec<Design>,
}

/// The features of some rows.
pub struct FeatureTable {
    features: Features,
    /// Feature by feature, with a value for each row. Those of the clock come first.
    values: Vec<Vec<i16>>,

    /// For each of the dataset's columns.
    features_of_column: Vec<Range<usize>>,
    labels: Vec<Label>,
    classes: usize,
    caution: Caution,
    hides_a_reading: bool,
}

impl FeatureMap {
    /// Looks at no label but those of `rows`. No trace lags by more than `max_lag` samples.
    pub fn choose(dataset: &Dataset, rows: &[usize], features: Features, max_lag: u16) -> Self {
        let design = |column| {
            let samples = Samples::new(dataset, &[column], Clock::Unread);
            Design::choose(&samples, rows, Features::of(features.senses), max_lag)
        };
        let clock = Samples::new(dataset, &[], features.clock);
        Self {
            features,
            clock: clock_traces(&clock, &clock.subsample(rows, CLOCK_ROWS), features.clock),
            designs: (0..dataset.columns.len()).map(design).collect(),
        }
    }

    /// Of the rising, labelled `rows`. `dataset` has the columns that the map was chosen on.
    pub fn table(&self, dataset: &Dataset, rows: &[usize]) -> FeatureTable {
        let clock = Samples::new(dataset, &[], self.features.clock);
        let mut values = by_feature(&clock, &self.clock, rows);
        values.drain(..clock.channels());

        let mut features_of_column = Vec::new();
        for (column, design) in self.designs.iter().enumerate() {
            let samples = Samples::new(dataset, &[column], Clock::Unread);
            let own = by_feature(&samples, &design.traces, rows);
            let first = values.len();
            values.extend(own.into_iter().skip(usize::from(!design.shows_reading[0])));
            features_of_column.push(first..values.len());
        }
        FeatureTable {
            features: self.features,
            values,

            features_of_column,
            labels: clock.labels(rows),
            classes: clock.classes(),
            caution: Caution {
                clock_features: 0..self.clock.len(),
                empty: empty_class(&dataset.target),
            },
            hides_a_reading: self.designs.iter().any(|design| !design.shows_reading[0]),
        }
    }
}

/// The readings and then the traces, each with a value for each of `rows`.
fn by_feature(samples: &Samples, traces: &[Trace], rows: &[usize]) -> Vec<Vec<i16>> {
    let mut values = vec![Vec::new(); samples.channels() + traces.len()];
    samples.visit_features(&traces_to_bytes(traces), rows, |_, features| {
        for (values, &value) in values.iter_mut().zip(features) {
            values.push(value);
        }
    });
    values
}

impl FeatureTable {
    /// With the features of the clock and of these of the dataset's `columns`.
    pub fn rows(&self, columns: &[usize]) -> Rows {
        let of_columns = columns
            .iter()
            .flat_map(|&column| self.features_of_column[column].clone());
        let chosen: Vec<_> = self
            .caution
            .clock_features
            .clone()
            .chain(of_columns)
            .collect();

        let mut rows = Rows::new(chosen.len(), self.classes);
        for (row, &label) in self.labels.iter().enumerate() {
            let values = chosen.iter().map(|&feature| self.values[feature][row]);
            rows.push(values.map(f64::from), label);
        }
        rows
    }

    /// With every feature.
    pub fn all_rows(&self) -> Rows {
        self.rows(&Vec::from_iter(0..self.features_of_column.len()))
    }

    /// Whether a channel's level is left out, since it may move with the season.
    pub fn hides_a_reading(&self) -> bool {
        self.hides_a_reading
    }

    /// Trains on some of [`Self::rows`], as a node's model is trained.
    pub fn fit(&self, kind: Kind, rows: &Rows) -> Model {
        if self.features == Features::READINGS {
            return fit(kind, rows);
        }
        let rows = self.caution.apply_to(rows.clone());
        cautious_trainer(kind, &rows).fit(&rows)
    }

    /// The share of the empty ones among some [`Self::rows`] that `model` fills on a holiday: when
    /// the sensors read the same, but the clock shows a time at which the room is often busy.
    pub fn filled_on_holiday(&self, model: &Model, rows: &Rows) -> f64 {
        let holiday = self.caution.with_holidays(rows, 1);
        let empty_rows = holiday
            .labelled()
            .filter(|&(_, label)| label == self.caution.empty);
        let filled = empty_rows
            .clone()
            .filter(|&(row, label)| model.predict(row) != label);
        filled.count() as f64 / empty_rows.count().max(1) as f64
    }
}
