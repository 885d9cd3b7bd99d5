//! What a real deployment did: the sink's logged belief against the labels, weighted by time.

mod alerts;
mod day_scores;

use std::ops::Range;

use jiff::tz::TimeZone;
use serde::Serialize;
use tacit_learn::Belief;
use tacit_learn::fusion::Rule;
use tacit_learn::score::NumberScore;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Mark, Placement, Timeline};

pub use self::alerts::{AlertOutcome, AlertRecord};
pub use self::day_scores::DayScore;
use crate::text;
pub use crate::track_record::TrackRecord;
use crate::upkeep::{Estimate, Trial};
pub use crate::vitals::{VitalsOutcome, VitalsRecord};

pub(crate) const JSON_TIME_FORMAT: &str = "%FT%T%:z";
pub(crate) const SUMMARY_TIME_FORMAT: &str = "%F %H:%M";

/// Packets that reached the sink, and those that it found missing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Packets {
    /// First answers, changes, and what Shewhart or clustering sent.
    pub changes: usize,
    pub heartbeats: usize,
    /// Samples from a node without a model.
    pub streamed: usize,
    /// Samples sent beside a model's label. They are no part of the scheme's cost.
    pub audit: usize,
    pub lost: usize,
    /// Those that were sent only because the history was full.
    pub history: usize,
}

/// What the lab logged of a node.
#[derive(Clone, Debug, Default)]
pub struct NodeRecord {
    pub name: String,
    pub placement: Placement,
    pub packets: Packets,
    pub resets: usize,
    /// What it ran, in order.
    pub models: Vec<String>,
    pub beliefs: Timeline<Belief>,
    pub vitals: VitalsRecord,
}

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

/// How each node and zone fared during `span`.
#[derive(Clone, Debug, Serialize)]
pub struct Deployment {
    #[serde(skip)]
    pub span: Range<LabTime>,
    #[serde(skip)]
    pub time_zone: TimeZone,
    pub from: String,
    pub to: String,
    pub simulated: bool,
    /// Such time is neither stale nor judged.
    pub collector_off_s: f64,
    pub nodes: Vec<NodeOutcome>,
    pub zones: Vec<ZoneOutcome>,
    /// The alerts that were open at some time in the span.
    pub health: Vec<AlertOutcome>,
}

#[derive(Clone, Debug, Serialize)]
pub struct NodeOutcome {
    pub name: String,
    /// The last that it stood in.
    pub zone: Option<String>,
    pub models: Vec<String>,
    pub packets: Packets,
    pub resets: usize,
    #[serde(flatten)]
    pub vitals: VitalsOutcome,
    #[serde(flatten)]
    pub record: TrackRecord,
}

#[derive(Clone, Debug, Serialize)]
pub struct ZoneOutcome {
    pub name: String,
    pub classes: Vec<String>,
    pub rule: Rule,
    /// Those that spanned it, and decided in the place of the rule.
    pub models: Vec<String>,
    /// For how long such a model answered without some of its nodes. When it could not, it was stale.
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

impl NodeOutcome {
    /// At each time, it is judged by the zone that it stood in. Outside any, it is not judged.
    fn new(span: &Range<LabTime>, node: &NodeRecord, zones: &[ZoneRecord]) -> Self {
        let zone = |name: &str| zones.iter().find(|zone| zone.name == name);
        let truth = node.placement.follow(|name| Some(&zone(name)?.truth));
        let own_zones = node.placement.stays().filter_map(|(_, name)| zone(name));
        let mut classes = Vec::new();
        for class in own_zones.flat_map(|zone| &zone.classes) {
            if !classes.contains(class) {
                classes.push(class.clone());
            }
        }
        let last_zone = node
            .placement
            .stays()
            .filter_map(|(_, name)| zone(name))
            .last();
        let record = if last_zone.is_some_and(|zone| zone.classes.is_empty()) {
            TrackRecord::of_numbers(span, &node.beliefs, &truth)
        } else {
            TrackRecord::of_classes(span, &node.beliefs, &truth, &classes)
        };
        Self {
            name: node.name.clone(),
            zone: node.placement.last().clone(),
            models: node.models.clone(),
            packets: node.packets,
            resets: node.resets,
            vitals: VitalsOutcome::new(&node.vitals),
            record,
        }
    }
}

impl ZoneRecord {
    /// What the sink believed of it: its model's answer, or else its rule over those of `nodes` that stood in it.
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

    pub(crate) fn track_record(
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
    pub fn model_sentence(&self) -> Option<String> {
        let degraded = match self.degraded_s {
            0.0 => "never degraded".to_owned(),
            seconds => format!("degraded for {}", text::delay(Some(seconds))),
        };
        let models = self.models.join(", then ");
        (!models.is_empty())
            .then(|| format!("The zone {} ran {models}, and was {degraded}.", self.name))
    }
}

impl Deployment {
    pub fn new(
        span: Range<LabTime>,
        time_zone: TimeZone,
        nodes: &[NodeRecord],
        zones: &[ZoneRecord],
    ) -> Self {
        Self {
            from: span.start.format(&time_zone, JSON_TIME_FORMAT),
            to: span.end.format(&time_zone, JSON_TIME_FORMAT),
            simulated: false,
            collector_off_s: 0.0,
            nodes: nodes
                .iter()
                .map(|node| NodeOutcome::new(&span, node, zones))
                .collect(),
            zones: zones
                .iter()
                .map(|zone| ZoneOutcome::new(&span, &time_zone, zone, nodes))
                .collect(),
            health: Vec::new(),
            span,
            time_zone,
        }
    }

    /// What happened, in a sentence.
    pub fn summary(&self) -> String {
        let mut received = 0;
        let mut audited = 0;
        let mut lost = 0;
        for NodeOutcome { packets, .. } in &self.nodes {
            received += packets.changes + packets.heartbeats + packets.history + packets.streamed;
            audited += packets.audit;
            lost += packets.lost;
        }

        let mut summary = format!(
            "{} {} to {} the sink received {} from {}, and {} for audits. It found {} missing.",
            if self.simulated {
                "Simulated: from"
            } else {
                "From"
            },
            self.span.start.format(&self.time_zone, SUMMARY_TIME_FORMAT),
            self.span.end.format(&self.time_zone, SUMMARY_TIME_FORMAT),
            text::counted(received, "packet"),
            text::counted(self.nodes.len(), "node"),
            text::counted(audited, "sample"),
            text::count(lost),
        );
        if self.collector_off_s >= 1.0 {
            let length = text::delay(Some(self.collector_off_s));
            summary += &format!(" The collector was off for {length}.");
        }
        if !self.health.is_empty() {
            let open = self.health.iter().filter(|alert| alert.until.is_none());
            let alerts = text::counted(self.health.len(), "alert");
            summary += &format!(" It had {alerts}, {} still open.", open.count());
        }
        for zone in &self.zones {
            summary.extend(zone.model_sentence().map(|sentence| format!(" {sentence}")));
        }
        summary
    }
}
