//! A node's features for a model that runs in the console, where channels and bytes have no limit.

use tacit_node::settle::Trace;
use tacit_recording::Dataset;

use super::caution::empty_class;
use super::clock::{clock_traces, weekday_place};
use super::table::{FeatureTable, SensorFeatures};
use super::{Design, Features};
use crate::NumberScale;
use crate::quantise::traces_to_bytes;
use crate::samples::Samples;

/// Enough to find the busy hours and the quiet days.
const CLOCK_ROWS: usize = 2000;

/// Each channel has the features that it would have alone on a node.
pub struct FeatureMap {
    features: Features,
    clock: Vec<Trace>,
    /// One for each of the dataset's columns.
    designs: Vec<Design>,
}

impl FeatureMap {
    /// Looks at no label but those of `rows`. No trace lags by more than `max_lag` samples.
    pub fn choose(dataset: &Dataset, rows: &[usize], features: Features, max_lag: u16) -> Self {
        let design = |column| {
            let samples = Samples::new(dataset, &[column], false);
            Design::choose(&samples, rows, Features::of(features.senses), max_lag)
        };
        let clock = Samples::new(dataset, &[], features.reads_clock());
        Self {
            features,
            clock: clock_traces(&clock, &clock.subsample(rows, CLOCK_ROWS), features.clock),
            designs: (0..dataset.columns.len()).map(design).collect(),
        }
    }

    pub(crate) fn clock_traces(&self) -> &[Trace] {
        &self.clock
    }

    /// Their source is 0.
    pub(crate) fn traces(&self, column: usize) -> &[Trace] {
        &self.designs[column].traces
    }

    pub(crate) fn shows_reading(&self, column: usize) -> bool {
        self.designs[column].shows_reading(0)
    }

    /// Of the rising, labelled `rows`. `dataset` has the columns that the map was chosen on.
    pub fn table(&self, dataset: &Dataset, rows: &[usize]) -> FeatureTable {
        let clock = Samples::new(dataset, &[], self.features.reads_clock());
        let mut values = by_feature(&clock, &self.clock, rows);
        values.drain(..clock.channels());

        let mut sensors = Vec::new();
        for (column, design) in self.designs.iter().enumerate() {
            let samples = Samples::new(dataset, &[column], false);
            let own = by_feature(&samples, &design.traces, rows);
            let first = values.len();
            values.extend(own.into_iter().skip(usize::from(!design.shows_reading(0))));
            sensors.push(SensorFeatures {
                places: first..values.len(),
                may_drift: design.may_drift[0],
            });
        }
        let scale = NumberScale::of(&dataset.target, rows);
        FeatureTable {
            features: self.features,
            values,
            clock_features: self.clock.len(),
            weekday_feature: weekday_place(&self.clock),
            sensors,
            labels: clock.labels(rows),
            scale,
            leads: clock.leads(scale, rows),
            classes: clock.classes(),
            empty: empty_class(&dataset.target),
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
