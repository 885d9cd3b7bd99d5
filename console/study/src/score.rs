//! How good a model's labels are.

use serde::Serialize;
use tacit_learn::score::{self, Confusion};
use tacit_protocol::Label;
use tacit_recording::Dataset;
use tacit_recording::time::Length;

use crate::folds::PerFoldKind;

/// What the sink believes on every row, from models that did not learn from that row.
pub(crate) type Predictions = PerFoldKind<Vec<Label>>;

/// The sink's belief against the truth, on the paper's folds unless a field says otherwise.
#[derive(Clone, Debug, Serialize)]
pub struct Score {
    pub accuracy: f64,
    pub macro_f1: f64,
    /// With each day left out in turn, where there are three or more.
    pub macro_f1_by_day: Option<f64>,
    pub accuracy_by_day: Option<f64>,
    /// Stretches of one true class.
    pub events: usize,
    pub missed_events: usize,
    pub false_changes: usize,
    pub median_delay_s: Option<f64>,
    pub worst_delay_s: Option<f64>,
    pub confusion: Confusion,
}

impl Score {
    pub(crate) fn new(dataset: &Dataset, predictions: &Predictions) -> Self {
        let scores = predictions.map(|labels| {
            let labels = bridge_faults(dataset, labels);
            score::Score::by_rows(dataset, &labels)
        });
        let score::Score { confusion, events } = scores.paper;
        let by_day = scores.by_day.as_ref().map(|score| &score.confusion);
        Self {
            accuracy: confusion.accuracy(),
            macro_f1: confusion.macro_f1(),
            macro_f1_by_day: by_day.map(Confusion::macro_f1),
            accuracy_by_day: by_day.map(Confusion::accuracy),
            events: events.count,
            missed_events: events.missed,
            false_changes: events.false_changes,
            median_delay_s: events.median_delay().map(Length::as_seconds),
            worst_delay_s: events.worst_delay().map(Length::as_seconds),
            confusion,
        }
    }

    /// The F1 that choices go by: that of days left out, where there is one.
    pub fn deciding_f1(&self) -> f64 {
        self.macro_f1_by_day.unwrap_or(self.macro_f1)
    }
}

/// Carries the last label through each fault, so that a return with the same class is no false
/// change. The rows of a fault have no truth, and so are not scored themselves.
fn bridge_faults(dataset: &Dataset, labels: &[Label]) -> Vec<Label> {
    let mut bridged = labels.to_vec();
    for row in 1..bridged.len() {
        if bridged[row] == Label::NONE && !dataset.is_complete(row) {
            bridged[row] = bridged[row - 1];
        }
    }
    bridged
}
