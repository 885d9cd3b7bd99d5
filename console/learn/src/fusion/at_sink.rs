//! Training a model that the sink runs whole, on its nodes' readings.

use tacit_protocol::Label;
use tacit_recording::Dataset;
use tacit_recording::time::Length;

use super::{Combination, Decider, Member, Shown, ZoneModel};
use crate::features::{FeatureMap, Features, Selection};
use crate::quantise::traces_to_bytes;
use crate::thinning::evenly_spread;
use crate::{Kind, Model, Rows, SavedModel};

/// Neighbouring rows say much the same, and an RBF SVM's time grows with their square.
const MAX_ROWS: usize = 4_000;

/// The features of some rows' complete data, from which any kind of model can learn.
pub struct SinkFit {
    map: FeatureMap,
    selection: Selection,
}

impl SinkFit {
    /// Looks at no label but those of `rows`. No trace lags by more than `max_lag` samples.
    pub fn new(dataset: &Dataset, rows: &[usize], features: Features, max_lag: u16) -> Self {
        let learned = evenly_spread(&dataset.target.weighted(rows), MAX_ROWS);
        let (map, table) = FeatureMap::choose(dataset, rows, features, max_lag, &learned);
        let selection = table.select_all();
        Self { map, selection }
    }

    pub fn train(&self, kind: Kind) -> Model {
        self.selection.fit(kind, self.selection.rows.clone())
    }

    /// Of the rising, labelled `rows`, from the readings that the sink `held`.
    pub fn features(&self, held: &Dataset, rows: &[usize]) -> Rows {
        self.map.table(held, rows).select_all().rows
    }

    /// What `model` makes of each row of `features`.
    pub fn labels(model: &Model, features: &Rows) -> Vec<Label> {
        features
            .labelled()
            .map(|(row, _)| model.predict(row))
            .collect()
    }

    /// With no fallbacks and no idle nodes yet. `programs` are what each node of `dataset` runs, in
    /// order, with its columns for inputs.
    pub fn zone_model(
        &self,
        kind: Kind,
        dataset: &Dataset,
        programs: &[(String, SavedModel)],
    ) -> ZoneModel {
        let mut shown = (0..dataset.columns.len()).map(|column| Shown {
            reading: self.map.shows_reading(column),
            traces: traces_to_bytes(self.map.traces(column)),
        });
        let members = programs.iter().map(|(node, program)| Member {
            node: node.clone(),
            shown: shown.by_ref().take(program.inputs.len()).collect(),
            program: program.clone(),
        });
        ZoneModel {
            number: None,
            scheme: programs[0].1.scheme,
            model: kind.name().to_owned(),
            classes: dataset.target.classes.clone(),
            period: dataset.period,
            members: members.collect(),
            idle: Vec::new(),
            clock: traces_to_bytes(self.map.clock_traces()),
            deciders: vec![Decider::of_all(
                programs.len(),
                Combination::Model(self.train(kind)),
            )],
            hold: Length::ZERO,
        }
    }
}
