//! The features of some rows, and what can be learned from them in the console.

use std::ops::Range;

use tacit_protocol::Label;

use super::caution::{Caution, boost_for, trainer_for};
use super::{Features, trials};
use crate::score::Risks;
use crate::{Fitted, Kind, Model, NumberScale, Rows};

/// Made by a [`FeatureMap`](super::FeatureMap).
pub struct FeatureTable {
    pub(super) features: Features,
    /// Feature by feature, with a value for each row. Those of the clock come first.
    pub(super) values: Vec<Vec<i16>>,
    pub(super) clock_features: usize,
    pub(super) weekday_feature: Option<usize>,
    /// For each of the dataset's columns.
    pub(super) sensors: Vec<SensorFeatures>,
    pub(super) labels: Vec<Label>,
    /// What a model's leads mean, if the rows have numbers.
    pub scale: Option<NumberScale>,
    pub(super) leads: Vec<f64>,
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
        rows.leads.clone_from(&self.leads);
        Selection {
            rows,
            features: self.features,
            caution: Caution {
                clock_features: 0..self.clock_features,
                weekday_feature: self.weekday_feature,
                drifting_sensors,
                empty: self.empty,
            },
        }
    }

    pub fn select_all(&self) -> Selection {
        self.select(&Vec::from_iter(0..self.sensors.len()))
    }

    /// How many features a row has.
    pub fn width(&self) -> usize {
        self.values.len()
    }

    /// Whether any sensor lacks a true zero, so that its level may move with the season.
    pub fn may_drift(&self) -> bool {
        self.sensors.iter().any(|sensor| sensor.may_drift)
    }
}

impl Selection {
    /// Trains on `rows`, which are some of its own, as a node's model is trained.
    pub fn fit(&self, kind: Kind, mut rows: Rows) -> Model {
        if self.features != Features::READINGS {
            rows = self.caution.apply_to(rows);
        }
        let trainer = trainer_for(self.features, kind, &rows);
        // Untuned, a plane has the least squared error, and numbers are judged by the absolute one.
        if rows.teach_number() {
            trainer.fit_tuned(&rows)
        } else {
            trainer.fit(&rows)
        }
    }

    /// Boosts all its rows with trees that each read one of the features' `owners`.
    pub(crate) fn boost_by_owner(&self, owners: &[usize], max_bytes: usize) -> Fitted {
        let boost = boost_for(self.features, max_bytes);
        if self.features == Features::READINGS {
            return boost.fit_by_owner(&self.rows, owners);
        }
        boost.fit_by_owner(&self.caution.apply_to(self.rows.clone()), owners)
    }

    /// Of a model that learns from all the rows. `is_holiday` tells those of days on which nobody
    /// came, in the hours in which somebody usually does.
    pub fn risks(&self, kind: Kind, is_holiday: impl Fn(usize) -> bool) -> Risks {
        let model = self.fit(kind, self.rows.clone());
        trials::risks(&model, &self.rows, &self.caution, is_holiday)
    }
}
