//! What a real deployment did: the sink's logged belief against the labels, weighted by time.

use std::ops::Range;

use jiff::tz::TimeZone;
use serde::Serialize;
use tacit_learn::Belief;
use tacit_learn::fusion::{Rule, class_label};
use tacit_learn::score::Score;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Mark, Timeline};

use crate::text;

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
}

#[derive(Clone, Debug, Default)]
pub struct NodeRecord {
    pub name: String,
    pub zone: Option<String>,
    pub packets: Packets,
    pub resets: usize,
    /// What it ran, in order.
    pub models: Vec<String>,
    pub beliefs: Timeline<Belief>,
}

#[derive(Clone, Debug)]
pub struct ZoneRecord {
    pub name: String,
    pub truth: Timeline<Mark>,
    /// The emptiest first.
    pub classes: Vec<String>,
    pub rule: Rule,
}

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
}

#[derive(Clone, Debug, Serialize)]
pub struct NodeOutcome {
    pub name: String,
    pub zone: Option<String>,
    pub models: Vec<String>,
    pub packets: Packets,
    pub resets: usize,
    #[serde(flatten)]
    pub record: TrackRecord,
}

#[derive(Clone, Debug, Serialize)]
pub struct ZoneOutcome {
    pub name: String,
    pub classes: Vec<String>,
    pub rule: Rule,
    #[serde(flatten)]
    pub record: TrackRecord,
    #[serde(skip)]
    pub(crate) truth: Timeline<Mark>,
    #[serde(skip)]
    pub(crate) belief: Timeline<Belief>,
}

/// How a belief fared. Accuracy and F1 are over the time that had both a label and a fresh belief.
#[derive(Clone, Debug, Serialize)]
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
}

impl TrackRecord {
    fn of(span: &Range<LabTime>, belief: &Timeline<Belief>, zone: Option<&ZoneRecord>) -> Self {
        let truth = zone.map_or(Timeline::EMPTY, |zone| &zone.truth);
        let label_of = |class: &str| class_label(&zone?.classes, class);
        let score = Score::by_time(span.clone(), truth, belief, label_of);
        let stale = belief
            .stretches(span.clone())
            .filter(|(_, belief)| **belief == Belief::Stale);
        let stale: Length = stale.map(|(stretch, _)| stretch.end - stretch.start).sum();
        let Score { confusion, events } = &score;
        let is_judged = confusion.total() > 0;
        Self {
            stale_s: stale.as_seconds(),
            judged_s: score.judged().as_seconds(),
            accuracy: is_judged.then(|| confusion.accuracy()),
            macro_f1: is_judged.then(|| confusion.macro_f1()),
            events: events.count,
            missed_events: events.missed,
            false_changes: events.false_changes,
            median_delay_s: events.median_delay().map(Length::as_seconds),
            worst_delay_s: events.worst_delay().map(Length::as_seconds),
        }
    }
}

impl Deployment {
    pub fn new(
        span: Range<LabTime>,
        time_zone: TimeZone,
        nodes: &[NodeRecord],
        zones: &[ZoneRecord],
    ) -> Self {
        let is_in = |node: &NodeRecord, zone: &ZoneRecord| node.zone.as_ref() == Some(&zone.name);
        let of_node = |node: &NodeRecord| NodeOutcome {
            name: node.name.clone(),
            zone: node.zone.clone(),
            models: node.models.clone(),
            packets: node.packets,
            resets: node.resets,
            record: TrackRecord::of(
                &span,
                &node.beliefs,
                zones.iter().find(|zone| is_in(node, zone)),
            ),
        };
        let of_zone = |zone: &ZoneRecord| {
            let members = nodes.iter().filter(|node| is_in(node, zone));
            let members: Vec<_> = members.map(|node| &node.beliefs).collect();
            let belief = Timeline::merge(span.clone(), &members, |beliefs| {
                zone.rule.zone_belief(&zone.classes, beliefs)
            });
            ZoneOutcome {
                name: zone.name.clone(),
                classes: zone.classes.clone(),
                rule: zone.rule,
                record: TrackRecord::of(&span, &belief, Some(zone)),
                truth: zone.truth.clone(),
                belief,
            }
        };
        let [from, to] = [span.start, span.end].map(|time| time.format(&time_zone, "%FT%T%:z"));
        let (nodes, zones) = (
            nodes.iter().map(of_node).collect(),
            zones.iter().map(of_zone).collect(),
        );
        Self {
            span,
            time_zone,
            from,
            to,
            simulated: false,
            collector_off_s: 0.0,
            nodes,
            zones,
        }
    }

    /// What happened, in a sentence.
    pub fn summary(&self) -> String {
        let total = |count: fn(&Packets) -> usize| {
            self.nodes
                .iter()
                .map(|node| count(&node.packets))
                .sum::<usize>()
        };
        let [from, to] =
            [self.span.start, self.span.end].map(|time| time.format(&self.time_zone, "%F %H:%M"));
        let off = (self.collector_off_s >= 1.0).then(|| {
            format!(
                " The collector was off for {}.",
                text::delay(Some(self.collector_off_s))
            )
        });
        format!(
            "{}rom {from} to {to} the sink received {} from {}, and {} for audits. It found {} missing.{}",
            if self.simulated { "Simulated: f" } else { "F" },
            text::counted(
                total(|it| it.changes + it.heartbeats + it.streamed),
                "packet"
            ),
            text::counted(self.nodes.len(), "node"),
            text::counted(total(|it| it.audit), "sample"),
            text::count(total(|it| it.lost)),
            off.unwrap_or_default()
        )
    }
}
