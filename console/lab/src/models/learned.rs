//! `models/learned/ID/NODE.json`: what a model was last made from, to tell when that has changed.
//!
//! It is apart from the model's own file, since training on other labels may give the same model.

use std::ops::Range;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_learn::{SavedModel, Scheme};
use tacit_recording::Calibration;
use tacit_recording::time::{LabTime, Length};

use crate::error::Result;
use crate::{Calibrations, FULL, Lab, Labels, NodeEntry, NodeNumber, StoredModel, files};

const TOPIC: &str = "learned";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Learned {
    node: NodeNumber,
    /// The zone that the model is for.
    zone: Option<String>,
    /// From its first row to just after its last labelled one. Clusters have none.
    rows: Option<Range<Timestamp>>,
    /// Of the node's labels in that time.
    checksum: u32,
    /// The node's, as they were then.
    #[serde(default, skip_serializing_if = "Calibrations::is_empty")]
    pub(crate) calibrations: Calibrations,
}

/// Why a model is not what training would give now.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, thiserror::Error)]
pub enum Outdated {
    #[error("learned labels that have changed since")]
    Relabelled,
    #[error("was made for the zone {0}, which its node has left")]
    LeftZone(String),
    #[error("was made before its node moved")]
    Moved,
    #[error("learned values of {0} that a calibration has changed since")]
    Recalibrated(String),
    #[error("was made for another calibration of {0}, which a board cannot make up for")]
    OtherCalibration(String),
}

impl Learned {
    /// `zone` is that of the labels, for a node that has never had one.
    pub fn from_labels(
        node: &NodeEntry,
        zone: &str,
        rows: Range<LabTime>,
        labels: &Labels,
    ) -> Self {
        let mut learned = Self {
            node: node.number,
            zone: node.zone.clone(),
            rows: Some(rows.start.timestamp()..rows.end.timestamp()),
            checksum: 0,
            calibrations: node.calibrations.clone(),
        };
        if node.has_never_had_a_zone() {
            learned.zone = Some(zone.to_owned());
        }
        learned.checksum = learned.checksum_of(node, labels);
        learned
    }

    pub fn without_labels(node: &NodeEntry) -> Self {
        Self {
            node: node.number,
            zone: node.zone.clone().filter(|_| !node.is_unplaced()),
            rows: None,
            checksum: 0,
            calibrations: node.calibrations.clone(),
        }
    }

    /// A checksum of when the class changes, and to what. Who gave a label is nothing that a model
    /// learns.
    fn checksum_of(&self, node: &NodeEntry, labels: &Labels) -> u32 {
        let Some(rows) = &self.rows else { return 0 };
        let rows = rows.start.into()..rows.end.into();
        let marks = match &self.zone {
            Some(zone) if node.has_never_had_a_zone() => labels.timeline(zone),
            _ => &labels.of_node(node),
        };
        let classes = marks.map(rows.clone(), |mark| mark.class().cloned());
        let mut hasher = crc32fast::Hasher::new();
        for piece in classes.pieces(rows) {
            let class = classes.at(piece.start).as_deref().unwrap_or_default();
            hasher.update(&piece.start.0.to_le_bytes());
            hasher.update(class.as_bytes());
        }
        hasher.finalize()
    }

    pub(crate) fn last_row(&self) -> Option<LabTime> {
        Some(LabTime::from(self.rows.as_ref()?.end) - Length::MILLISECOND)
    }

    /// A change that is the same for all of its rows teaches the same model, and does not count.
    fn recalibrated(&self, model: &SavedModel, teacher: &NodeEntry) -> Option<Outdated> {
        let rows = self.rows.as_ref()?;
        let rows: Range<LabTime> = rows.start.into()..rows.end.into();
        let (old, new) = (&self.calibrations, &teacher.calibrations);
        let is_uneven = |name: &str| {
            let change_at =
                |time| Calibration::NONE.revised(old.at(name, time), new.at(name, time));
            let entries = old.of_channel(name).chain(new.of_channel(name));
            let mut starts = entries.map(|entry| entry.start());
            starts.any(|start| rows.contains(&start) && change_at(start) != change_at(rows.start))
        };
        let input = model.inputs.iter().find(|input| is_uneven(&input.name))?;
        Some(Outdated::Recalibrated(input.name.clone()))
    }

    fn left_zone(&self, node: &NodeEntry) -> Option<Outdated> {
        match &self.zone {
            Some(zone) if node.is_in(zone) || node.has_never_had_a_zone() => None,
            Some(zone) => Some(Outdated::LeftZone(zone.clone())),
            None if node.zone.is_some() && node.last_move().is_some() => Some(Outdated::Moved),
            None => None,
        }
    }

    fn read(path: &Path) -> Option<Self> {
        serde_json::from_str(&files::read_text(path).ok()?).ok()
    }
}

impl Lab {
    /// Any process may note what a model learned, and the last one stands.
    pub fn note_learned(&self, id: &str, learned: &Learned) -> Result<()> {
        if id == FULL {
            return Ok(());
        }
        let path = self.topic_path(TOPIC, id, learned.node);
        self.write_model_file(&path, &serde_json::to_vec_pretty(learned)?)
    }

    /// The time that the model with this id learned from on `node`, if it was made for that.
    pub fn learned_rows(&self, id: &str, node: &NodeEntry) -> Option<Range<Timestamp>> {
        Learned::read(&self.topic_path(TOPIC, id, node.number))?.rows
    }

    /// A node that the model with this id was made from, and what it learned there.
    pub(crate) fn teacher_of(&self, id: &str) -> Option<(Learned, &NodeEntry)> {
        let mut notes = files::entries(&self.topic_folder(TOPIC, id));
        let learned = notes.find_map(|entry| Learned::read(&entry.path()))?;
        let mut nodes = self.roster.all_nodes();
        let teacher = nodes.find(|node| node.number == learned.node)?;
        Some((learned, teacher))
    }

    /// What has changed since `model` was made, if it is to run on `node`.
    pub fn outdated(
        &self,
        model: &StoredModel,
        node: &NodeEntry,
        labels: &Labels,
    ) -> Option<Outdated> {
        // It has learned nothing, and its node is free to move.
        if model.model.scheme == Scheme::Idle {
            return None;
        }
        if let Some(channel) = node.input_misread_by_board(&model.model) {
            return Some(Outdated::OtherCalibration(channel.to_owned()));
        }
        let changed = |learned: &Learned, teacher| {
            (learned.checksum_of(teacher, labels) != learned.checksum)
                .then_some(Outdated::Relabelled)
                .or_else(|| learned.recalibrated(&model.model, teacher))
        };
        if let Some(own) = Learned::read(&self.topic_path(TOPIC, &model.id, node.number)) {
            return own.left_zone(node).or_else(|| changed(&own, node));
        }

        // Whoever gives a node the model of another knows that it comes from another place.
        match self.teacher_of(&model.id) {
            Some((other, teacher)) => changed(&other, teacher),
            None => outdated_by_age(model, node, labels),
        }
    }
}

/// Format 1 did not note what a model learned, so all that came before it counts.
fn outdated_by_age(model: &StoredModel, node: &NodeEntry, labels: &Labels) -> Option<Outdated> {
    // Only training and studies give a model a provenance.
    model.about.get("provenance")?;
    let created = model.created.into();
    if node.last_move() > Some(created) {
        return Some(Outdated::Moved);
    }
    let mut zones = labels.zones_relabelled_after(created);
    zones
        .any(|zone| node.was_ever_in(zone))
        .then_some(Outdated::Relabelled)
}
