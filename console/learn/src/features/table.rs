//! The features of some rows, and what can be learned from them in the console.

use std::ops::Range;

use tacit_protocol::Label;

use super::Features;
use super::caution::{Caution, cautious_trainer};
use crate::score::Confusion;
use crate::{Kind, Model, Rows, fit};

/// With more sensors that may drift, none is taken to matter alone.
const MAX_TESTED_SENSORS: usize = 16;

/// Made by a [`FeatureMap`](super::FeatureMap).
pub struct FeatureTable {
    pub(super) features: Features,
    /// Feature by feature, with a value for each row. Those of the clock come first.
    pub(super) values: Vec<Vec<i16>>,
    pub(super) clock_features: usize,
    /// For each of the dataset's columns.
    pub(super) sensors: Vec<SensorFeatures>,
    pub(super) labels: Vec<Label>,
    pub(super) classes: usize,
    pub(super) empty: Label,
}

pub(super) struct SensorFeatures {
    pub places: Range<usize>,
    pub may_drift: bool,
}

/// A table's rows, with the features of the clock and of some columns.
pub struct Selection {
    pub rows: Rows,
    features: Features,
    caution: Caution,
}

impl FeatureTable {
    pub fn select(&self, columns: &[usize]) -> Selection {
        let mut chosen = Vec::from_iter(0..self.clock_features);
        let mut drifting_sensors = Vec::new();
        for sensor in columns.iter().map(|&column| &self.sensors[column]) {
            let first = chosen.len();
            chosen.extend(sensor.places.clone());
            if sensor.may_drift {
                drifting_sensors.push(Vec::from_iter(first..chosen.len()));
            }
        }

        let mut rows = Rows::new(chosen.len(), self.classes);
        for (row, &label) in self.labels.iter().enumerate() {
            let values = chosen.iter().map(|&feature| self.values[feature][row]);
            rows.push(values.map(f64::from), label);
        }
        Selection {
            rows,
            features: self.features,
            caution: Caution {
                clock_features: 0..self.clock_features,
                drifting_sensors,
                empty: self.empty,
            },
        }
    }

    pub fn select_all(&self) -> Selection {
        self.select(&Vec::from_iter(0..self.sensors.len()))
    }

    /// Whether any sensor lacks a true zero, so that its level may move with the season.
    pub fn may_drift(&self) -> bool {
        self.sensors.iter().any(|sensor| sensor.may_drift)
    }
}

impl Selection {
    /// Trains on `rows`, which are some of its own, as a node's model is trained.
    pub fn fit(&self, kind: Kind, rows: Rows) -> Model {
        if self.features == Features::READINGS {
            return fit(kind, &rows);
        }
        let rows = self.caution.apply_to(rows);
        cautious_trainer(kind, &rows).fit(&rows)
    }

    /// The share of the empty rows that such a model fills on a holiday: when the sensors read the
    /// same, but the clock shows a time at which the room is often busy.
    pub fn filled_on_holiday(&self, kind: Kind) -> f64 {
        let model = self.fit(kind, self.rows.clone());
        let mut holiday = self.rows.clone();
        self.caution.add_holidays(&mut holiday, 1);
        let empty_rows = holiday.filter(|row| holiday.labels()[row] == self.caution.empty);
        1.0 - confusion(&model, &empty_rows).accuracy()
    }

    /// The most macro F1 that such a model loses when one sensor that may drift tells nothing true.
    pub fn fragility(&self, kind: Kind) -> f64 {
        let sensors = self.caution.drifting_sensors.len();
        if !(1..=MAX_TESTED_SENSORS).contains(&sensors) {
            return 0.0;
        }
        let model = self.fit(kind, self.rows.clone());
        let sound_f1 = confusion(&model, &self.rows).macro_f1();
        let loss = |sensor| {
            let mut rows = self.rows.clone();
            self.caution.make_sensor_wrong(&mut rows, sensor, 1);
            sound_f1 - confusion(&model, &rows).macro_f1()
        };
        (0..sensors).map(loss).fold(0.0, f64::max)
    }
}

fn confusion(model: &Model, rows: &Rows) -> Confusion {
    let mut confusion = Confusion::default();
    for (row, truth) in rows.labelled() {
        confusion.add(truth, model.predict(row), 1);
    }
    confusion
}
