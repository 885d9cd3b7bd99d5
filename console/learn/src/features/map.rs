//! A node's features for a model that runs in the console, where channels and bytes have no limit.

use tacit_node::settle::Trace;
use tacit_recording::Dataset;

use super::caution::empty_class;
use super::clock::{clock_traces, weekday_place};
use super::table::{FeatureTable, SensorFeatures};
use super::{Design, DesignRows, Features};
use crate::NumberScale;
use crate::quantise::traces_to_bytes;
use crate::samples::Samples;

/// Each channel has the features that it would have alone on a node.
pub struct FeatureMap {
    features: Features,
    clock: Vec<Trace>,
    /// One for each of the dataset's columns.
    designs: Vec<Design>,
}

impl FeatureMap {
    /// The map that `rows` teach, and its [`table`](Self::table) of the rows `tabled`. It is chosen
    /// by no label but those of `rows`. No trace lags by more than `max_lag` samples.
    pub fn choose(
        dataset: &Dataset,
        rows: &[usize],
        features: Features,
        max_lag: u16,
        tabled: &[usize],
    ) -> (Self, FeatureTable) {
        let clock = Samples::new(dataset, &[], features.reads_clock());
        let rows = DesignRows::new(&clock, rows);
        let mut map = Self {
            features,
            clock: clock_traces(&clock, &rows.spread, features.clock),
            designs: Vec::new(),
        };
        let mut table = map.table_of_clock(&clock, tabled);
        for column in 0..dataset.columns.len() {
            let samples = Samples::new(dataset, &[column], false);
            let design = Design::choose(&samples, &rows, Features::of(features.senses), max_lag);
            table.add_sensor(&samples, &design, tabled);
            map.designs.push(design);
        }
        (map, table)
    }

    /// Of the readings, and nothing else.
    pub fn plain(dataset: &Dataset) -> Self {
        Self {
            features: Features::READINGS,
            clock: Vec::new(),
            designs: vec![Design::plain(1); dataset.columns.len()],
        }
    }

    pub(crate) fn clock_traces(&self) -> &[Trace] {
        &self.clock
    }

    /// The traces of one column. Their source is 0, as on a node with no other channel.
    pub(crate) fn traces(&self, column: usize) -> &[Trace] {
        &self.designs[column].traces
    }

    pub(crate) fn shows_reading(&self, column: usize) -> bool {
        self.designs[column].shows_reading(0)
    }

    /// Of the rising, labelled `rows`. `dataset` has the columns that the map was chosen on.
    pub fn table(&self, dataset: &Dataset, rows: &[usize]) -> FeatureTable {
        let clock = Samples::new(dataset, &[], self.features.reads_clock());
        let mut table = self.table_of_clock(&clock, rows);
        for (column, design) in self.designs.iter().enumerate() {
            table.add_sensor(&Samples::new(dataset, &[column], false), design, rows);
        }
        table
    }

    /// A table with the clock's features, and no sensor's yet.
    fn table_of_clock(&self, clock: &Samples, rows: &[usize]) -> FeatureTable {
        let dataset = clock.dataset;
        let mut values = by_feature(clock, &self.clock, rows);
        values.drain(..clock.channels());
        let scale = NumberScale::of(&dataset.target, rows);
        FeatureTable {
            features: self.features,
            values,
            clock_features: self.clock.len(),
            weekday_feature: weekday_place(&self.clock),
            sensors: Vec::new(),
            labels: clock.labels(rows),
            scale,
            leads: clock.leads(scale, rows),
            classes: clock.classes(),
            empty: empty_class(&dataset.target),
        }
    }
}

impl FeatureTable {
    fn add_sensor(&mut self, samples: &Samples, design: &Design, rows: &[usize]) {
        let own = by_feature(samples, &design.traces, rows).into_iter();
        let first = self.values.len();
        self.values
            .extend(own.skip(usize::from(!design.shows_reading(0))));
        self.sensors.push(SensorFeatures {
            places: first..self.values.len(),
            may_drift: design.may_drift[0],
        });
    }
}

/// The readings and then the traces, each with a value for each of `rows`.
fn by_feature(samples: &Samples, traces: &[Trace], rows: &[usize]) -> Vec<Vec<i16>> {
    let mut values = vec![Vec::new(); samples.channels() + traces.len()];
    samples.skim_features(&traces_to_bytes(traces), rows, |_, features| {
        for (values, &value) in values.iter_mut().zip(features) {
            values.push(value);
        }
    });
    values
}
