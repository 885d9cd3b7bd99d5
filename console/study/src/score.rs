//! How good a model's labels are.

use serde::Serialize;
use tacit_learn::features::Features;
use tacit_learn::folds::ForwardFolds;
use tacit_learn::score::{self, Confusion, Events, Expected, ForwardScore};
use tacit_protocol::Label;
use tacit_recording::Dataset;
use tacit_recording::time::Length;

use crate::folds::PerFoldKind;
use crate::{Interval, OffRoutine, Outlook};

/// What the sink believes on every row, from models that did not learn from that row.
pub(crate) type Predictions = PerFoldKind<Vec<Label>>;

/// The sink's belief against the truth. In a study it is on the paper's folds, unless a field says
/// otherwise. In training it is forward in time, if there is an outlook.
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
    /// `None` if there was too little to test forward on.
    #[serde(flatten)]
    pub outlook: Option<Outlook>,
}

impl Score {
    pub(crate) fn new(dataset: &Dataset, predictions: &Predictions) -> Self {
        let scores = predictions.map(|labels| {
            let labels = bridge_faults(dataset, labels);
            score::Score::by_rows(dataset, &labels)
        });
        let by_day = scores.by_day.map(|score| score.confusion);
        Self::of_parts(
            scores.paper.confusion,
            &scores.paper.events,
            by_day.as_ref(),
            None,
        )
    }

    /// Events are counted on the `newest` model's labels, from the first test on. The score by day
    /// is the same as the other, if the dataset `has_days` enough for one.
    pub(crate) fn forward(
        dataset: &Dataset,
        folds: &ForwardFolds,
        newest: &[Label],
        score: &ForwardScore,
        outlook: Outlook,
        has_days: bool,
    ) -> Self {
        let tested = folds.start(0, dataset)..;
        let events = Events::of(
            &dataset.times[tested.clone()],
            dataset.period,
            &dataset.target.truth()[tested.clone()],
            &bridge_faults(dataset, newest)[tested],
        );
        let confusion = score.confusion();
        let by_day = has_days.then(|| confusion.clone());
        Self::of_parts(confusion, &events, by_day.as_ref(), Some(outlook))
    }

    fn of_parts(
        confusion: Confusion,
        events: &Events,
        by_day: Option<&Confusion>,
        outlook: Option<Outlook>,
    ) -> Self {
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
            outlook,
        }
    }

    /// The F1 that choices go by: forward in time, or else that of days left out, if there is one.
    pub fn deciding_f1(&self) -> f64 {
        let forward = self.outlook.as_ref().map(|outlook| outlook.macro_f1);
        forward.or(self.macro_f1_by_day).unwrap_or(self.macro_f1)
    }

    /// What the [deciding F1](Self::deciding_f1) was measured on, to follow "its F1".
    pub fn deciding_test(&self) -> &'static str {
        match &self.outlook {
            Some(outlook) if outlook.expected.is_some() => "on later days",
            Some(_) => "on later rows",
            None if self.macro_f1_by_day.is_some() => "on days left out",
            None => "on the paper's folds",
        }
    }

    pub fn expected(&self) -> Option<Expected> {
        self.outlook.as_ref()?.expected
    }

    pub fn f1_over_starts(&self) -> Option<Interval> {
        self.outlook.as_ref()?.f1_over_starts
    }

    pub fn off_routine(&self) -> Option<OffRoutine> {
        self.outlook.as_ref()?.off_routine
    }

    /// What the model was shown when it was tested forward.
    pub fn features(&self) -> Option<Features> {
        Some(self.outlook.as_ref()?.features)
    }

    /// In the same test as the [deciding F1](Self::deciding_f1).
    pub fn deciding_accuracy(&self) -> f64 {
        let forward = self.outlook.as_ref().map(|outlook| outlook.accuracy);
        forward.or(self.accuracy_by_day).unwrap_or(self.accuracy)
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
