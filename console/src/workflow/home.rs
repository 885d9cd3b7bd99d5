//! The lab that keeps an experiment's models, each with what it was made from.

use std::collections::HashMap;

use color_eyre::eyre::Result;
use serde_json::Value;
use tacit_lab::{Lab, Labels, Learned};
use tacit_learn::SavedModel;
use tacit_learn::fusion::ZoneModel;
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
        self.choose(node, id)
    }

    /// Gives a choice for each of [`ZoneModel::programs`]. `about["expected"]` is the zone's F1.
    pub(super) fn store_zone(&self, model: &ZoneModel, about: Value) -> Result<Vec<ModelChoice>> {
        let stored = self.lab.store_zone_model(model, about)?;
        let programs = model.programs().zip(stored.node_models());
        programs
            .map(|((node, _), node_model)| self.choose(node, node_model.id))
            .collect()
    }

    /// Whether what the node runs, or was last trained for, belongs to a zone's model.
    pub(super) fn is_zone_member(&self, node: &str) -> bool {
        let Ok(entry) = self.lab.roster.node(node) else {
            return false;
        };
        let mut ids = entry.model.iter().chain(&entry.trained);
        ids.any(|id| self.lab.model(id).is_ok_and(|stored| stored.zone.is_some()))
    }

    fn choose(&self, node: &str, id: String) -> Result<ModelChoice> {
        if let Some(learned) = self.learned.get(node) {
            self.lab.note_learned(&id, learned)?;
        }
        Ok(ModelChoice {
            node: node.to_owned(),
            model: id,
        })
    }
}
