//! The file of `tacit train --save`: a room's models, with all that it takes to run them again.

mod format;
mod reading;
mod trained;
mod zone;

use std::collections::BTreeMap;
use std::ops::Range;

pub use format::ModelFileError;
use jiff::Timestamp;
pub use reading::Reading;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tacit_learn::fusion::Rule;
use tacit_learn::health::Baseline;
use tacit_learn::{SavedModel, Timetable};
use tacit_recording::Recording;
use tacit_recording::text::same_name;
use tacit_recording::time::Length;
pub use zone::{Decision, SavedZone, SavedZoneModel};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ModelFile {
    /// Those that give labels of their own. The members of a zone's model are in that zone.
    pub nodes: Vec<NodeModel>,
    /// Each node is in one of them.
    pub zones: Vec<SavedZone>,
    pub heartbeat_s: u16,
    /// It learned from simulated data.
    pub simulated: bool,
    pub reading: Reading,
    /// How the training source wrote each class.
    pub spellings: BTreeMap<String, String>,
    pub provenance: Value,
    /// By the node's name. A lab that lacks the training samples judges its nodes' health by these.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub baselines: BTreeMap<String, Baseline>,
}

/// The least and the greatest value that a model learned from, by the name of the input.
pub type Ranges = BTreeMap<String, [f64; 2]>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NodeModel {
    pub name: String,
    pub zone: String,
    pub model: SavedModel,
    /// From its first labelled row to just after its last.
    pub learned_from: Option<Range<Timestamp>>,
    pub ranges: Ranges,
    /// Training found no model any good, and this was the best of them.
    pub poor: bool,
    /// The candidate, as `train --json` has it.
    pub scores: Value,
}

impl ModelFile {
    /// Whether it has no model, of a node or of a zone.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty() && self.zone_models().next().is_none()
    }

    /// The sampling period that its first model was made for.
    pub fn period(&self) -> Option<Length> {
        let of_nodes = self.nodes.iter().map(|node| node.model.period);
        let of_zones = self.zone_models().map(|(_, saved)| saved.model.period);
        of_nodes
            .chain(of_zones)
            .find(|&period| period > Length::ZERO)
    }

    /// Whether any of its models gives a number.
    pub fn gives_numbers(&self) -> bool {
        self.nodes.iter().any(|node| node.model.number.is_some())
            || self
                .zone_models()
                .any(|(_, saved)| saved.model.number.is_some())
    }

    /// That of the zone with this name, if it holds a number.
    pub fn timetable(&self, zone: &str) -> Option<&Timetable<f64>> {
        self.zones
            .iter()
            .find(|known| known.name == zone)?
            .timetable
            .as_ref()
    }

    /// Each with the name of its zone.
    pub fn zone_models(&self) -> impl Iterator<Item = (&str, &SavedZoneModel)> {
        let zones = self.zones.iter();
        zones.filter_map(|zone| Some((&*zone.name, zone.model()?)))
    }

    /// The model of the node with that name, or else the only one.
    pub fn model_for(&self, node: &str) -> Option<&NodeModel> {
        match &self.nodes[..] {
            [only] if self.zone_models().next().is_none() => Some(only),
            nodes => nodes.iter().find(|saved| same_name(&saved.name, node)),
        }
    }

    /// `recording` is what its models learned from.
    pub fn add_baselines(&mut self, recording: &Recording) {
        let zone = &recording.time_zone;
        let mut baselines = BTreeMap::new();
        for NodeModel { name, model, .. } in &self.nodes {
            if let Some(log) = recording.node(name)
                && let Some(baseline) = Baseline::of_node(model, log, zone)
            {
                baselines.insert(name.clone(), baseline);
            }
        }
        for (_, saved) in self.zone_models() {
            let names = saved.model.member_names();
            let log_of = |name: &String| recording.node(name).cloned().unwrap_or_default();
            let logs = Vec::from_iter(names.iter().map(log_of));
            for (member, name) in names.into_iter().enumerate() {
                let baseline = Baseline::of_member(&saved.model, member, &logs, zone);
                baselines.extend(baseline.map(|own| (name, own)));
            }
        }
        self.baselines = baselines;
    }

    /// Adds its zone too, if that is new.
    pub fn add_node(&mut self, node: NodeModel, rule: Rule) {
        let idle = Vec::new();
        self.add_zone(&node.zone, Decision::Vote { rule, idle });
        self.nodes.push(node);
    }

    /// Takes the vote from `nodes`, which are then to sleep. Their zone must be one that votes.
    pub fn set_idle(&mut self, zone: &str, nodes: &[String]) {
        self.nodes.retain(|node| !nodes.contains(&node.name));
        if let Some(zone) = self.zones.iter_mut().find(|known| known.name == zone)
            && let Decision::Vote { idle, .. } = &mut zone.decision
        {
            *idle = nodes.to_vec();
        }
    }

    /// It takes the place of whatever decided the zone.
    pub fn set_zone_model(&mut self, zone: &str, model: SavedZoneModel) {
        self.nodes.retain(|node| node.zone != zone);
        let decision = Decision::Model(Box::new(model));
        match self.zones.iter_mut().find(|known| known.name == zone) {
            Some(known) => known.decision = decision,
            None => self.add_zone(zone, decision),
        }
    }

    fn add_zone(&mut self, name: &str, decision: Decision) {
        if !self.zones.iter().any(|zone| zone.name == name) {
            let name = name.to_owned();
            self.zones.push(SavedZone {
                name,
                decision,
                timetable: None,
            });
        }
    }
}
