//! What the lab logged of one node during a deployment, and how the node fared.

use std::ops::Range;

use itertools::Itertools;
use serde::Serialize;
use tacit_learn::Belief;
use tacit_recording::time::LabTime;
use tacit_recording::{Placement, Timeline};

use super::{TrackRecord, VitalsOutcome, VitalsRecord, ZoneRecord};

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

impl NodeOutcome {
    /// At each time, it is judged by the zone that it stood in. Outside any, it is not judged.
    pub(super) fn new(span: &Range<LabTime>, node: &NodeRecord, zones: &[ZoneRecord]) -> Self {
        let zone = |name: &str| zones.iter().find(|zone| zone.name == name);
        let truth = node.placement.follow(|name| Some(&zone(name)?.truth));
        let own_zones = || node.placement.stays().filter_map(|(_, name)| zone(name));
        let classes = own_zones().flat_map(|zone| &zone.classes);
        let classes = classes.unique().cloned().collect_vec();
        let record = if own_zones()
            .last()
            .is_some_and(|zone| zone.classes.is_empty())
        {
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
