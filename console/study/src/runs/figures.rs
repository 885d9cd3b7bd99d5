//! The main figures of a model or a baseline, alike for nodes, zones and studies.

use serde::{Deserialize, Serialize};

use crate::{
    Baseline, Candidate, Cost, Errors, Interval, NodeResult, NumberBaseline, SchemeResult, Score,
    ZoneCandidate, text,
};

/// Of the test that decides. A baseline has only a few of them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Figures {
    /// As in `settled svm`. Training may try it on all channels, and then again on fewer.
    pub name: String,
    pub is_baseline: bool,
    pub is_recommended: bool,
    /// Its channels in words, where results differ in them.
    pub reads: Option<String>,
    /// What it is shown of them.
    pub inputs: Option<String>,
    pub macro_f1: Option<f64>,
    pub accuracy: Option<f64>,
    /// In the place of `macro_f1` and `accuracy`, for a number.
    pub mae: Option<f64>,
    /// From the worst starting point of a forward test to the best.
    pub f1_over_starts: Option<Interval>,
    /// The F1, or the error, on days to come.
    pub expected: Option<Interval>,
    pub packets: Option<usize>,
    pub model_bytes: Option<usize>,
    pub estimated_battery_days: Option<f64>,
}

impl Figures {
    pub(super) fn of_candidate(candidate: &Candidate) -> Self {
        Self {
            name: format!("{} {}", candidate.scheme, candidate.model),
            reads: Some(text::channels(&candidate.channels)),
            inputs: Some(candidate.features.to_string()),
            ..Self::of_model(candidate.score.as_ref(), candidate.errors, &candidate.cost)
        }
    }

    pub(super) fn of_way(way: &ZoneCandidate) -> Self {
        Self {
            name: way.to_string(),
            reads: Some(way.reads()),
            inputs: Some(way.features.to_string()),
            ..Self::of_model(way.score.as_ref(), way.errors, &way.cost)
        }
    }

    pub(crate) fn of_result(result: &SchemeResult) -> Self {
        Self {
            name: result.title(),
            inputs: result.score.features().map(|shown| shown.to_string()),
            ..Self::of_model(Some(&result.score), None, result.deciding_cost())
        }
    }

    pub(crate) fn of_node(node: &NodeResult) -> Self {
        Self {
            name: node.name.clone(),
            ..Self::of_model(node.score.as_ref(), None, node.deciding_cost())
        }
    }

    fn of_model(score: Option<&Score>, errors: Option<Errors>, cost: &Cost) -> Self {
        let of_f1 = score.and_then(Score::expected).map(Interval::from);
        let of_error = errors
            .and_then(|errors| errors.expected)
            .map(Interval::from);
        Self {
            macro_f1: score.map(Score::deciding_f1),
            accuracy: score.map(Score::deciding_accuracy),
            mae: errors.map(|errors| errors.mae),
            f1_over_starts: score.and_then(Score::f1_over_starts),
            expected: of_f1.or(of_error),
            packets: Some(cost.traffic.packets),
            model_bytes: Some(cost.model_bytes),
            estimated_battery_days: Some(cost.battery_days),
            ..Self::default()
        }
    }

    pub(crate) fn of_baseline(baseline: &Baseline) -> Self {
        Self {
            name: baseline.name.clone(),
            is_baseline: true,
            macro_f1: Some(baseline.macro_f1),
            accuracy: Some(baseline.accuracy),
            f1_over_starts: baseline.f1_over_starts,
            packets: baseline.packets,
            ..Self::default()
        }
    }

    pub(super) fn of_number_baseline(baseline: &NumberBaseline) -> Self {
        Self {
            name: baseline.name.to_owned(),
            is_baseline: true,
            mae: Some(baseline.mae),
            ..Self::default()
        }
    }

    /// Its F1 or its error, whichever it has.
    pub fn score(&self) -> Option<f64> {
        self.macro_f1.or(self.mae)
    }

    /// Higher for the better of one subject's results.
    pub(super) fn merit(&self) -> f64 {
        self.macro_f1.or(self.mae.map(|mae| -mae)).unwrap_or(0.0)
    }
}
