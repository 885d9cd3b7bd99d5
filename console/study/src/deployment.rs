//! What a real deployment did: the sink's logged belief against the labels, weighted by time.

use std::ops::Range;

use jiff::tz::TimeZone;
use serde::Serialize;
use tacit_learn::fusion::Rule;
use tacit_learn::score::{Confusion, Events};
use tacit_protocol::{GAP_PERIODS, NO_LABEL};
use tacit_recording::{Millis, Origin, ZoneLog};

use crate::provenance::clock;
use crate::text;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Belief {
    /// No model, a failed sensor, or no collector.
    Unknown,
    /// The node is overdue.
    Stale,
    Class(String),
}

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
    /// Each holds from its time until the next. The times do not fall.
    pub beliefs: Vec<(Millis, Belief)>,
}

#[derive(Clone, Debug)]
pub struct ZoneRecord {
    pub truth: ZoneLog,
    /// The emptiest first.
    pub classes: Vec<String>,
    pub rule: Rule,
}

#[derive(Clone, Debug, Serialize)]
pub struct Deployment {
    #[serde(skip)]
    pub span: Range<Millis>,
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
    pub(crate) steps: Vec<Step>,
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

/// A stretch in which neither truth nor belief changes. Classes are positions among the zone's.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub span: Range<Millis>,
    pub truth: Option<u8>,
    pub belief: Option<u8>,
    pub is_stale: bool,
}

impl NodeRecord {
    fn belief(&self, time: Millis) -> &Belief {
        let earlier = &self.beliefs[..self.beliefs.partition_point(|(since, _)| *since <= time)];
        earlier
            .last()
            .map_or(&Belief::Unknown, |(_, belief)| belief)
    }
}

/// The belief of `nodes` together, of which stale ones have no say, beside the truth of `zone`.
fn steps(span: &Range<Millis>, nodes: &[&NodeRecord], zone: Option<&ZoneRecord>) -> Vec<Step> {
    let labelled = zone
        .iter()
        .flat_map(|zone| &zone.truth.spans)
        .flat_map(|span| [span.start, span.end]);
    let believed = nodes
        .iter()
        .flat_map(|node| &node.beliefs)
        .map(|(time, _)| *time);
    let mut bounds: Vec<_> = labelled
        .chain(believed)
        .filter(|time| span.contains(time))
        .collect();
    bounds.extend([span.start, span.end]);
    bounds.sort_unstable();
    bounds.dedup();

    let position = |class: &str| {
        zone?
            .classes
            .iter()
            .position(|own| own.to_lowercase() == class.to_lowercase())
    };
    let step = |&[start, end]: &[Millis; 2]| {
        let beliefs = || nodes.iter().map(|node| node.belief(start));
        let class = |belief: &Belief| {
            if let Belief::Class(class) = belief {
                position(class)
            } else {
                None
            }
        };
        let belief = zone.and_then(|zone| {
            zone.rule
                .combine(&beliefs().filter_map(class).collect::<Vec<_>>())
        });
        let truth = zone
            .and_then(|zone| zone.truth.at(start))
            .filter(|span| span.origin != Origin::Cluster);
        Step {
            span: start..end,
            truth: truth
                .and_then(|span| position(&span.class))
                .map(|position| position as u8),
            belief: belief.map(|position| position as u8),
            is_stale: belief.is_none() && beliefs().any(|belief| *belief == Belief::Stale),
        }
    };
    bounds.array_windows().map(step).collect()
}

impl TrackRecord {
    fn of(steps: &[Step]) -> Self {
        let (mut confusion, mut stale, mut held) = (Confusion::default(), 0, NO_LABEL);
        let (mut times, mut truth, mut given) = (Vec::new(), Vec::new(), Vec::new());
        // A stale node catches no event, but its return with the same class is no change.
        let mut fresh = Vec::new();
        // Delays run on a clock that stops while nothing is judged.
        let mut clock = 0;
        for step in steps {
            let length = step.span.end - step.span.start;
            if let Some((truth, belief)) = step.truth.zip(step.belief) {
                confusion.add(truth, belief, length.unsigned_abs());
            }
            stale += if step.is_stale { length } else { 0 };
            held = step.belief.unwrap_or(held);
            let is_expected = step.belief.is_some() || step.is_stale && held != NO_LABEL;
            if step.truth.is_some() && is_expected {
                times.push(clock);
                truth.push(step.truth);
                given.push(held);
                fresh.push(step.belief.unwrap_or(NO_LABEL));
                clock += length;
            }
        }
        let without_gaps = Millis::MAX / Millis::from(GAP_PERIODS);
        let [held, events] =
            [&given, &fresh].map(|line| Events::of(&times, without_gaps, &truth, line));
        let seconds = |length: Millis| length as f64 / 1e3;
        let is_judged = confusion.total() > 0;
        Self {
            stale_s: seconds(stale),
            judged_s: seconds(confusion.total().cast_signed()),
            accuracy: is_judged.then(|| confusion.accuracy()),
            macro_f1: is_judged.then(|| confusion.macro_f1()),
            events: events.count,
            missed_events: events.missed,
            false_changes: held.false_changes,
            median_delay_s: events.median_delay().map(seconds),
            worst_delay_s: events.worst_delay().map(seconds),
        }
    }
}

impl Deployment {
    pub fn new(
        span: Range<Millis>,
        time_zone: TimeZone,
        nodes: &[NodeRecord],
        zones: &[ZoneRecord],
    ) -> Self {
        let is_in =
            |node: &NodeRecord, zone: &ZoneRecord| node.zone.as_ref() == Some(&zone.truth.name);
        let of_node = |node: &NodeRecord| NodeOutcome {
            name: node.name.clone(),
            zone: node.zone.clone(),
            models: node.models.clone(),
            packets: node.packets,
            resets: node.resets,
            record: TrackRecord::of(&steps(
                &span,
                &[node],
                zones.iter().find(|zone| is_in(node, zone)),
            )),
        };
        let of_zone = |zone: &ZoneRecord| {
            let steps = steps(
                &span,
                &nodes
                    .iter()
                    .filter(|node| is_in(node, zone))
                    .collect::<Vec<_>>(),
                Some(zone),
            );
            let (name, classes) = (zone.truth.name.clone(), zone.classes.clone());
            ZoneOutcome {
                name,
                classes,
                rule: zone.rule,
                record: TrackRecord::of(&steps),
                steps,
            }
        };
        let [from, to] = [span.start, span.end].map(|time| clock(time, &time_zone, "%FT%T%:z"));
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
            [self.span.start, self.span.end].map(|time| clock(time, &self.time_zone, "%F %H:%M"));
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
