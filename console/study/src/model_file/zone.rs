//! How each of a file's zones comes by its class.

use std::ops::Range;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tacit_learn::Timetable;
use tacit_learn::fusion::{Rule, ZoneModel};

use super::Ranges;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedZone {
    pub name: String,
    #[serde(flatten)]
    pub decision: Decision,
    /// For a number, the baseline that training made: a median for each half hour from Monday
    /// 00:00.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timetable: Option<Timetable<f64>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "decided_by", rename_all = "kebab-case")]
pub enum Decision {
    /// Each of its nodes gives a label, and the rule combines them.
    Vote {
        rule: Rule,
        /// Its other nodes, which add nothing.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        idle: Vec<String>,
    },
    /// It only ever had one class, so its nodes had nothing to learn.
    Constant { class: String },
    /// One model spans its nodes, fused or at the sink.
    Model(Box<SavedZoneModel>),
}

/// The fields are as those of a [`NodeModel`](super::NodeModel).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedZoneModel {
    pub learned_from: Option<Range<Timestamp>>,
    /// One for each member, or none if they are not known.
    pub ranges: Vec<Ranges>,
    pub poor: bool,
    pub scores: Value,
    pub model: ZoneModel,
}

impl SavedZone {
    pub fn model(&self) -> Option<&SavedZoneModel> {
        match &self.decision {
            Decision::Model(saved) => Some(saved),
            Decision::Vote { .. } | Decision::Constant { .. } => None,
        }
    }

    /// The nodes that are to sleep.
    pub fn idle(&self) -> &[String] {
        match &self.decision {
            Decision::Vote { idle, .. } => idle,
            Decision::Constant { .. } => &[],
            Decision::Model(saved) => &saved.model.idle,
        }
    }
}

impl SavedZoneModel {
    /// What the checksum covers.
    pub(super) fn without_names(&self) -> ZoneModel {
        let mut bare = self.model.clone();
        bare.idle.clear();
        for member in &mut bare.members {
            member.node.clear();
            for input in &mut member.program.inputs {
                input.name.clear();
            }
        }
        bare
    }
}
