//! The lab that keeps an experiment's models, each with what it was made from.

use std::collections::HashMap;

use color_eyre::eyre::Result;
use serde_json::Value;
use tacit_lab::{Lab, Labels, Learned};
use tacit_learn::SavedModel;
use tacit_recording::{NodeLog, Recording};

use crate::collector::ModelChoice;

pub struct Home {
    pub lab: Lab,
    /// By the names that the nodes had in the experiment.
    learned: HashMap<String, Learned>,
}

impl Home {
    /// `labels` were read before `recording` was, so that no edit in between goes unnoticed.
    pub(super) fn new(lab: &Lab, labels: &Labels, recording: &Recording) -> Self {
        let learned_by = |log: &NodeLog| {
            let node = lab.roster.node(&log.name).ok()?;
            let zone = recording.labels_of(log)?;
            let last = log.times.iter().rfind(|&&time| zone.at(time).is_some())?;
            let rows = log.times[0]..last.just_after();
            Some((
                log.name.clone(),
                Learned::from_labels(node, &zone.name, rows, labels),
            ))
        };
        Self {
            lab: lab.clone(),
            learned: recording.nodes.iter().filter_map(learned_by).collect(),
        }
    }

    pub(super) fn store(
        &self,
        node: &str,
        model: &SavedModel,
        about: Value,
    ) -> Result<ModelChoice> {
        let id = self.lab.store_model(model, about)?;
        if let Some(learned) = self.learned.get(node) {
            self.lab.note_learned(&id, learned)?;
        }
        Ok(ModelChoice {
            node: node.to_owned(),
            model: id,
        })
    }
}
