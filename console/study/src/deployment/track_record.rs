//! How one node's or zone's belief fared in a deployment.

use std::ops::Range;

use serde::Serialize;
use tacit_learn::Belief;
use tacit_learn::fusion::class_label;
use tacit_learn::score::{NumberScore, Score};
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Mark, Timeline};

/// How a belief fared. Scores are over the time that had both a label and a fresh
/// belief.
#[derive(Clone, Debug, Default, Serialize)]
pub struct TrackRecord {
    pub stale_s: f64,
    pub judged_s: f64,
    pub accuracy: Option<f64>,
    pub macro_f1: Option<f64>,
    /// An event that passes while the belief is stale counts as missed.
    pub events: usize,
    pub missed_events: usize,
    pub false_changes: usize,
    pub median_delay_s: Option<f64>,
    pub worst_delay_s: Option<f64>,
    /// Numbers have a score of their own, and no accuracy, F1 or events.
    #[serde(skip)]
    pub is_of_numbers: bool,
    #[serde(flatten)]
    pub number_score: Option<NumberScore>,
}

impl TrackRecord {
    pub(super) fn of_classes(
        span: &Range<LabTime>,
        belief: &Timeline<Belief>,
        truth: &Timeline<Mark>,
        classes: &[String],
    ) -> Self {
        let label_of = |class: &str| class_label(classes, class);
        let score = Score::by_time(span.clone(), truth, belief, label_of);
        let Score { confusion, events } = &score;
        let is_judged = confusion.total() > 0;
        Self {
            stale_s: stale_time(span, belief).as_seconds(),
            judged_s: score.judged().as_seconds(),
            accuracy: is_judged.then(|| confusion.accuracy()),
            macro_f1: confusion.reported_f1(),
            events: events.count,
            missed_events: events.missed,
            false_changes: events.false_changes,
            median_delay_s: events.median_delay().map(Length::as_seconds),
            worst_delay_s: events.worst_delay().map(Length::as_seconds),
            ..Self::default()
        }
    }

    pub(super) fn of_numbers(
        span: &Range<LabTime>,
        belief: &Timeline<Belief>,
        truth: &Timeline<Mark>,
    ) -> Self {
        let number_score = NumberScore::by_time(span.clone(), truth, belief);
        Self {
            stale_s: stale_time(span, belief).as_seconds(),
            judged_s: number_score.map_or(0.0, |score| score.judged.as_seconds()),
            is_of_numbers: true,
            number_score,
            ..Self::default()
        }
    }
}

fn stale_time(span: &Range<LabTime>, belief: &Timeline<Belief>) -> Length {
    belief
        .stretches(span.clone())
        .filter(|(_, belief)| **belief == Belief::Stale)
        .map(|(stretch, _)| stretch.end - stretch.start)
        .sum()
}
