//! One result of a study: a scheme and a model, with its score and its whole cost.

use serde::Serialize;
use tacit_learn::{Kind, Recipe, Scheme};
use tacit_recording::Dataset;

use super::packed_labels::PackedLabels;
use crate::folds::PerFoldKind;
use crate::score::Predictions;
use crate::{Cost, Error, Outlook, Score, Threshold};

#[derive(Clone, Debug, Serialize)]
pub struct SchemeResult {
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
    /// Of the nodes' models that were tested forward, which may be shown more than those above.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forward_cost: Option<Cost>,
    /// Fitting and predicting, added over the paper's folds and over nodes.
    pub seconds: f64,
    /// The model learned from only this many rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subsampled_to: Option<usize>,
    /// No other result has both as few packets and as high a [deciding F1](Score::deciding_f1).
    pub best_trade_off: bool,
    pub nodes: Vec<NodeResult>,
    #[serde(skip)]
    pub(crate) predictions: PerFoldKind<PackedLabels>,
    /// One for each of the study's learners. Empty if the model spans zones.
    #[serde(skip)]
    pub(super) recipes: Vec<Recipe>,
}

/// One node's part in a [`SchemeResult`].
#[derive(Clone, Debug, Serialize)]
pub struct NodeResult {
    pub name: String,
    /// On its zone's label, if the node runs the model.
    #[serde(flatten)]
    pub score: Option<Score>,
    #[serde(flatten)]
    pub cost: Cost,
    /// Of its model that was tested forward.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forward_cost: Option<Cost>,
}

impl NodeResult {
    /// The cost that goes with the [deciding F1](Score::deciding_f1).
    pub(crate) fn deciding_cost(&self) -> &Cost {
        self.forward_cost.as_ref().unwrap_or(&self.cost)
    }
}

impl SchemeResult {
    /// Scores `predictions` of the room's label, in an experiment named after `scheme`.
    pub(super) fn new(
        scheme: Scheme,
        model: Kind,
        dataset: &Dataset,
        predictions: &Predictions,
        nodes: Vec<NodeResult>,
        recipes: Vec<Recipe>,
        seconds: f64,
    ) -> Result<Self, Error> {
        let costs = nodes.iter().map(|node| node.cost.clone());
        Ok(Self {
            scheme,
            model,
            experiment: scheme.name().to_owned(),
            thresholds: None,
            equal_packets_to: None,
            score: Score::new(dataset, predictions),
            cost: costs.reduce(Cost::combine).ok_or(Error::NoSamples)?,
            forward_cost: None,
            seconds,
            subsampled_to: None,
            best_trade_off: false,
            nodes,
            predictions: predictions.map(|labels| PackedLabels::new(labels)),
            recipes,
        })
    }

    /// Adds the forward test of models on the nodes: its `outlook`, and the nodes' costs together.
    pub(super) fn with_forward_test(mut self, outlook: Outlook) -> Self {
        let costs = self
            .nodes
            .iter()
            .filter_map(|node| node.forward_cost.clone());
        self.forward_cost = costs.reduce(Cost::combine);
        self.score.outlook = Some(outlook);
        self
    }

    /// The cost that goes with the [deciding F1](Score::deciding_f1).
    pub fn deciding_cost(&self) -> &Cost {
        self.forward_cost.as_ref().unwrap_or(&self.cost)
    }

    /// Unique within a study: `settled svm`, `shewhart 2 lda`.
    pub fn title(&self) -> String {
        format!("{} {}", self.experiment, self.model)
    }

    /// `Temp=0.5,Light=10`, as `--thresholds` takes them. Empty under other schemes.
    pub fn thresholds_text(&self) -> String {
        let named: Vec<_> = self
            .thresholds
            .iter()
            .flatten()
            .map(|threshold| format!("{}={}", threshold.channel, threshold.value))
            .collect();
        named.join(",")
    }

    /// The first with the highest deciding F1.
    pub fn best(results: &[Self]) -> Option<&Self> {
        // `max_by` would give the last of equals.
        results.iter().min_by(|a, b| b.f1().total_cmp(&a.f1()))
    }

    pub(super) fn by_experiment(results: &[Self]) -> impl Iterator<Item = &[Self]> {
        results.chunk_by(|a, b| a.experiment == b.experiment)
    }

    /// The deciding one.
    pub(crate) fn f1(&self) -> f64 {
        self.score.deciding_f1()
    }

    /// The deciding ones, without heartbeats.
    pub(crate) fn packets(&self) -> usize {
        self.deciding_cost().traffic.packets
    }
}
