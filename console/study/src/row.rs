//! One result of a study: a scheme and a model, with its score and its whole cost.

use std::sync::Arc;

use serde::Serialize;
use tacit_learn::{Kind, Recipe, SavedModel, Scheme};

use crate::outcome::Scored;
use crate::packed::PackedLabels;
use crate::{Cost, Error, Score, Threshold};

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub scheme: Scheme,
    pub model: Kind,
    /// The scheme's name, and which set of thresholds: `shewhart 2`, or `shewhart as on-change`.
    pub experiment: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thresholds: Option<Vec<Threshold>>,
    /// The result whose number of packets these thresholds were scaled to come nearest to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub equal_packets_to: Option<String>,
    /// On the room's label.
    #[serde(flatten)]
    pub score: Score,
    /// Of all nodes together.
    #[serde(flatten)]
    pub cost: Cost,
    /// Fitting and predicting, added over the paper's folds and over nodes.
    pub seconds: f64,
    /// The model learned from only this many rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subsampled_to: Option<usize>,
    /// No other result has both as few packets and as high a [deciding F1](Score::deciding_f1).
    pub best_trade_off: bool,
    pub nodes: Vec<NodeShare>,
    #[serde(skip)]
    pub(crate) labels: PackedLabels,
    #[serde(skip)]
    pub(crate) labels_by_day: Option<PackedLabels>,
    #[serde(skip)]
    pub(crate) programs: Programs,
}

#[derive(Clone, Debug, Serialize)]
pub struct NodeShare {
    pub name: String,
    /// On its zone's label, if the node runs the model.
    #[serde(flatten)]
    pub score: Option<Score>,
    #[serde(flatten)]
    pub cost: Cost,
}

#[derive(Clone, Debug)]
pub(crate) enum Programs {
    Ready(Arc<[(String, SavedModel)]>),
    /// One for each of the study's tasks.
    ToTrain(Vec<Recipe>),
}

impl Row {
    pub(crate) fn new(
        (scheme, model): (Scheme, Kind),
        scored: Scored,
        nodes: Vec<NodeShare>,
        seconds: f64,
        programs: Programs,
    ) -> Result<Self, Error> {
        Ok(Self {
            scheme,
            model,
            experiment: scheme.name().to_owned(),
            thresholds: None,
            equal_packets_to: None,
            score: scored.score,
            cost: nodes
                .iter()
                .map(|node| node.cost.clone())
                .reduce(Cost::with)
                .ok_or(Error::NoSamples)?,
            seconds,
            subsampled_to: None,
            best_trade_off: false,
            nodes,
            labels: scored.paper,
            labels_by_day: scored.by_day,
            programs,
        })
    }

    /// Its own within a study: `settled svm`, `shewhart 2 lda`.
    pub fn title(&self) -> String {
        format!("{} {}", self.experiment, self.model)
    }

    /// `Temp=0.5,Light=10`, as `--thresholds` takes them. Empty under other schemes.
    pub fn thresholds_text(&self) -> String {
        let named: Vec<_> = self
            .thresholds
            .iter()
            .flatten()
            .map(|it| format!("{}={}", it.channel, it.value))
            .collect();
        named.join(",")
    }

    /// The first with the highest deciding F1.
    pub fn best(rows: &[Self]) -> Option<&Self> {
        rows.iter()
            .min_by(|a, b| b.score.deciding_f1().total_cmp(&a.score.deciding_f1()))
    }

    pub(crate) fn mark_trade_offs(rows: &mut [Self]) {
        let mut order: Vec<_> = rows.iter_mut().collect();
        order.sort_by(|a, b| {
            let by_f1 = b.score.deciding_f1().total_cmp(&a.score.deciding_f1());
            a.cost
                .traffic
                .packets
                .cmp(&b.cost.traffic.packets)
                .then(by_f1)
        });
        let mut best = f64::NEG_INFINITY;
        for row in order {
            row.best_trade_off = row.score.deciding_f1() > best;
            best = best.max(row.score.deciding_f1());
        }
    }
}
