//! The models that decide one zone.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tacit_learn::features::Features;
use tacit_learn::fusion::{Rule, ZoneModel};
use tacit_learn::{Kind, SavedModel};
use tacit_recording::text::same_name;
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Recording, ZoneLog};

use crate::model_file::{Decision, ModelFile, NodeModel, SavedZone};
use crate::text;

#[derive(Clone, Debug, PartialEq)]
pub struct Deployed {
    pub zone: String,
    pub models: Models,
    /// They have seen no label from this time on.
    pub learned_until: LabTime,
    pub change: Option<Change>,
}

/// Since when the room is no longer as it was first labelled, and what training does about that.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", tag = "kind", content = "since")]
pub enum Change {
    /// A sensor such as light reads more or less than it did, and its earlier readings are scaled
    /// to match.
    Gain(Timestamp),
    /// The later labels outweigh the earlier ones.
    Other(Timestamp),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Models {
    /// Each node gives a label, and the rule combines them.
    Own(Vec<OwnModel>, Rule),
    Spanning(Arc<ZoneModel>, Features),
}

#[derive(Clone, Debug, PartialEq)]
pub struct OwnModel {
    pub node: String,
    pub model: SavedModel,
    pub features: Features,
}

impl Change {
    pub fn since(self) -> LabTime {
        let (Self::Gain(since) | Self::Other(since)) = self;
        since.into()
    }
}

impl Deployed {
    /// Each of the file's zones whose models learned from labels, which clusters did not.
    pub fn all_in(file: &ModelFile) -> Vec<Self> {
        let zones = file.zones.iter();
        zones.filter_map(|zone| Self::of(zone, file)).collect()
    }

    fn of(zone: &SavedZone, file: &ModelFile) -> Option<Self> {
        let (models, learned_from, about) = match &zone.decision {
            Decision::Constant { .. } => return None,
            Decision::Model(saved) => {
                let model = Arc::new(saved.model.clone());
                let models = Models::Spanning(model, features_in(&saved.scores));
                (models, &saved.learned_from, &saved.scores)
            }
            Decision::Vote { rule, .. } => {
                let nodes = file.nodes.iter().filter(|node| {
                    node.zone == zone.name && node.model.model.parse::<Kind>().is_ok()
                });
                let newest = nodes
                    .clone()
                    .max_by_key(|node| end_of(&node.learned_from))?;
                let models = Models::Own(nodes.map(OwnModel::of).collect(), *rule);
                (models, &newest.learned_from, &newest.scores)
            }
        };
        Some(Self {
            zone: zone.name.clone(),
            models,
            learned_until: end_of(learned_from),
            change: Change::deserialize(&about["change"]).ok(),
        })
    }

    /// The name of each node that works, with what it runs.
    pub fn programs(&self) -> Vec<(&str, &SavedModel)> {
        match &self.models {
            Models::Own(nodes, _) => nodes.iter().map(|own| (&*own.node, &own.model)).collect(),
            Models::Spanning(model, _) => {
                let members = model.members.iter();
                members.map(|own| (&*own.node, &own.program)).collect()
            }
        }
    }

    /// As in `svm on door, shown readings`.
    pub fn title(&self) -> String {
        let (kind, features) = match &self.models {
            Models::Own(nodes, _) => (
                nodes
                    .iter()
                    .map(|own| &own.model.model)
                    .unique()
                    .join(" and "),
                nodes.iter().map(|own| own.features).unique().join(" and "),
            ),
            Models::Spanning(model, features) => (
                format!("{} {}", model.scheme, model.model),
                features.to_string(),
            ),
        };
        let nodes = Vec::from_iter(self.programs().into_iter().map(|(node, _)| node));
        format!("{kind} on {}, shown {features}", text::list(&nodes))
    }

    pub fn period(&self) -> Length {
        match &self.models {
            Models::Own(nodes, _) => nodes[0].model.period,
            Models::Spanning(model, _) => model.period,
        }
    }

    pub fn labels<'a>(&self, recording: &'a Recording) -> Option<&'a ZoneLog> {
        let mut zones = recording.zones.iter();
        zones.find(|zone| same_name(&zone.name, &self.zone))
    }
}

impl OwnModel {
    fn of(saved: &NodeModel) -> Self {
        Self {
            node: saved.name.clone(),
            model: saved.model.clone(),
            features: features_in(&saved.scores),
        }
    }
}

/// A model that was trained on too few days to choose has none in its `scores`, and takes readings.
fn features_in(scores: &Value) -> Features {
    let named = scores["inputs"].as_str().and_then(|name| name.parse().ok());
    named.unwrap_or(Features::READINGS)
}

fn end_of(learned_from: &Option<Range<Timestamp>>) -> LabTime {
    learned_from
        .as_ref()
        .map_or(LabTime::MIN, |span| span.end.into())
}
