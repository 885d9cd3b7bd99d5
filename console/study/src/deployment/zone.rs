//! What the sink believed of one zone during a deployment, and how that fared.

use std::ops::Range;

use jiff::tz::TimeZone;
use serde::Serialize;
use tacit_learn::Belief;
use tacit_learn::fusion::Rule;
use tacit_learn::score::NumberScore;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Mark, Timeline};

use super::{DayScore, NodeRecord, TrackRecord};
use crate::text;
use crate::upkeep::{Estimate, Trial};

/// What the lab knows of a zone.
#[derive(Clone, Debug)]
pub struct ZoneRecord {
    pub name: String,
    pub truth: Timeline<Mark>,
    /// The emptiest first. A zone of numbers has none.
    pub classes: Vec<String>,
    pub rule: Rule,
    /// Those that spanned it, in order.
    pub models: Vec<String>,
    /// `None` while it had no such model, and so followed its rule.
    pub model_answers: Timeline<Option<ModelAnswer>>,
    /// The random questions about it.
    pub trials: Vec<Trial>,
}

/// What the sink believed of a zone that one model spans.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ModelAnswer {
    Whole(Belief),
    /// Without some of the model's nodes.
    Degraded(Belief),
    /// Without so many that it could tell nothing.
    Silent,
}

#[derive(Clone, Debug, Serialize)]
pub struct ZoneOutcome {
    pub name: String,
    pub classes: Vec<String>,
    pub rule: Rule,
    /// Those that spanned it, and decided in the place of the rule.
    pub models: Vec<String>,
    /// For how long such a model answered without some of its nodes. When it could not, it was
    /// stale.
    pub degraded_s: f64,
    #[serde(flatten)]
    pub record: TrackRecord,
    pub days: Vec<DayScore>,
    /// Of its accuracy, from the random questions.
    pub estimate: Option<Estimate>,
    #[serde(skip)]
    pub(crate) truth: Timeline<Mark>,
    #[serde(skip)]
    pub belief: Timeline<Belief>,
    #[serde(skip)]
    pub(crate) is_degraded: Timeline<bool>,
}

impl ZoneRecord {
    /// What the sink believed of it: its model's answer, or else its rule over those of `nodes`
    /// that stood in it.
    pub fn belief(&self, span: &Range<LabTime>, nodes: &[NodeRecord]) -> Timeline<Belief> {
        let while_there = |node: &NodeRecord| {
            let beliefs_if_there = |name: &str| (name == self.name).then_some(&node.beliefs);
            node.placement.follow(beliefs_if_there)
        };
        let all_beliefs: Vec<_> = nodes.iter().map(while_there).collect();
        let node_beliefs: Vec<_> = all_beliefs
            .iter()
            .filter(|beliefs| beliefs.last_change().is_some())
            .collect();
        let mut belief = Timeline::merge(span.clone(), &node_beliefs, |beliefs| {
            self.rule.zone_belief(&self.classes, beliefs)
        });
        for (stretch, answer) in self.model_answers.stretches(span.clone()) {
            match answer {
                None => {}
                Some(ModelAnswer::Whole(answer) | ModelAnswer::Degraded(answer)) => {
                    belief.paint(stretch, answer.clone());
                }
                Some(ModelAnswer::Silent) => belief.paint(stretch, Belief::Stale),
            }
        }
        belief
    }

    pub(super) fn track_record(
        &self,
        span: &Range<LabTime>,
        belief: &Timeline<Belief>,
    ) -> TrackRecord {
        match &self.classes[..] {
            [] => TrackRecord::of_numbers(span, belief, &self.truth),
            classes => TrackRecord::of_classes(span, belief, &self.truth, classes),
        }
    }
}

impl ZoneOutcome {
    pub fn new(
        span: &Range<LabTime>,
        time_zone: &TimeZone,
        zone: &ZoneRecord,
        nodes: &[NodeRecord],
    ) -> Self {
        let belief = zone.belief(span, nodes);
        let is_degraded = zone.model_answers.map(span.clone(), |answer| {
            matches!(answer, Some(ModelAnswer::Degraded(_)))
        });
        let degraded = is_degraded.stretches(span.clone());
        let degraded: Length = degraded.map(|(own, _)| own.end - own.start).sum();
        Self {
            models: zone.models.clone(),
            degraded_s: degraded.as_seconds(),
            is_degraded,
            name: zone.name.clone(),
            classes: zone.classes.clone(),
            rule: zone.rule,
            record: zone.track_record(span, &belief),
            days: DayScore::all(span, time_zone, zone, &belief),
            estimate: Estimate::of(&zone.trials),
            truth: zone.truth.clone(),
            belief,
        }
    }

    /// A warning, if its belief did worse than one number for all the time.
    pub fn constant_sentence(&self) -> Option<String> {
        let score = self
            .record
            .number_score
            .filter(NumberScore::loses_to_constant)?;
        Some(format!(
            "In {}, {} would have been nearer the truth than the sink ({}).",
            self.name,
            text::constant(&score),
            text::error(score.mae)
        ))
    }

    /// `None` until a random question about it has an answer.
    pub fn estimate_sentence(&self) -> Option<String> {
        let estimate = self.estimate?;
        let right = if self.record.is_of_numbers {
            "within 1"
        } else {
            "right"
        };
        Some(format!(
            "In {}, the sink was {right} {estimate} of the time that was asked about, by {}.",
            self.name,
            estimate.basis()
        ))
    }

    /// `None` for a zone that only ever followed its rule.
    pub(crate) fn model_sentence(&self) -> Option<String> {
        let degraded = match self.degraded_s {
            0.0 => "never degraded".to_owned(),
            seconds => format!("degraded for {}", text::delay(Some(seconds))),
        };
        let models = self.models.join(", then ");
        (!models.is_empty())
            .then(|| format!("The zone {} ran {models}, and was {degraded}.", self.name))
    }
}
