//! Choosing what each node and zone runs, and storing it.

use color_eyre::eyre::Result;
use serde_json::json;
use tacit_learn::SavedModel;
use tacit_study::model_file::ModelFile;
use tacit_study::upkeep::{Deployed, Verdict};
use tacit_study::{
    Candidate, Deployment, NodeTraining, OnProgress, Provenance, Training, ZoneCandidate,
    ZoneTraining,
};

use super::retrain::{self, Contest};
use super::{Experiment, Home, NotStorable};
use crate::collector::{ModelChoice, Request};

pub struct Trained {
    pub training: Training,
    pub provenance: Provenance,
    /// The chosen models, which the lab has by now.
    pub stored: Vec<ModelChoice>,
    /// The lab that keeps the models.
    pub home: Result<Home, NotStorable>,
    /// The chosen models against those that run, for each zone that has labels to compare them on.
    pub contests: Vec<Contest>,
    /// The zones that keep what they run, since what was chosen for them is worse.
    pub held_back: Vec<String>,
    /// Whoever names a model gets it, however it scores.
    are_models_named: bool,
}

/// Trains every candidate for every node and zone, and stores the chosen ones.
pub fn run(experiment: &Experiment, watch: OnProgress) -> Result<Trained> {
    let mut trained = Trained {
        training: tacit_study::train(&experiment.recording, &experiment.options, watch)?,
        provenance: experiment.provenance(),
        stored: Vec::new(),
        home: experiment.home(),
        contests: Vec::new(),
        held_back: Vec::new(),
        are_models_named: !experiment.options.models.is_empty(),
    };
    trained.add_notes(&experiment.left_out);
    if let Ok(home) = &trained.home {
        let chosen = Deployed::all_in(&trained.model_file(experiment));
        trained.contests = retrain::against_running(&chosen, experiment, &home.lab)?;
        if !trained.are_models_named && experiment.options.schemes.is_empty() {
            let worse = trained
                .contests
                .iter()
                .filter(|contest| contest.verdict() == Some(Verdict::Worse));
            trained.held_back = worse.map(|contest| contest.zone.clone()).collect();
        }
        trained.stored = trained.store_chosen()?;
    }
    Ok(trained)
}

impl Trained {
    /// Adds sentences on the whole recording to the results that are shown first.
    fn add_notes(&mut self, sentences: &[String]) {
        let training = &mut self.training;
        let of_node = training.nodes.first_mut().map(|node| &mut node.notes);
        let of_zone = training.zones.first_mut().map(|zone| &mut zone.notes);
        for notes in of_node.into_iter().chain(of_zone) {
            notes.extend_from_slice(sentences);
        }
    }

    /// An index into the node's candidates: what it would run alone.
    pub fn chosen(&self, node: &NodeTraining) -> Option<usize> {
        let is_forced = self.are_models_named && !node.candidates.is_empty();
        node.recommended.or(is_forced.then_some(0))
    }

    /// An index into the zone's candidates.
    pub fn chosen_for_zone(&self, zone: &ZoneTraining) -> Option<usize> {
        zone.recommended
            .or(zone.best.filter(|_| self.are_models_named))
    }

    /// Whether its zone's choice says what the node of this name runs.
    pub fn is_up_to_zone(&self, node: &str) -> bool {
        let mut zones = self.training.zones.iter();
        zones.any(|zone| {
            zone.nodes.iter().any(|own| own == node) && self.chosen_for_zone(zone).is_some()
        })
    }

    /// The chosen models as one file. A script needs one even if none is any good, so a node or a
    /// zone without a choice gets its best.
    pub fn model_file(&self, experiment: &Experiment) -> ModelFile {
        let Experiment {
            recording, options, ..
        } = experiment;
        let saved = self.training.nodes.iter().filter_map(|node| {
            let index = self.chosen(node).or_else(|| best_scoring(node))?;
            Some((node, &node.candidates[index]))
        });
        let mut file = ModelFile {
            reading: experiment.reading.clone(),
            spellings: experiment.spellings.clone(),
            ..ModelFile::of_training(saved, recording, options, &self.provenance)
        };
        for zone in &self.training.zones {
            let Some(best) = zone.best.map(|index| &zone.candidates[index]) else {
                continue;
            };
            match &best.deployment {
                Deployment::OwnModels(_) => file.set_idle(&zone.name, &best.idle),
                Deployment::Zone(model) => {
                    let is_poor = zone.recommended.is_none();
                    file.add_zone_model(&zone.name, model, json!(best), is_poor, recording);
                }
            }
        }
        file.add_baselines(recording);
        file
    }

    fn store_chosen(&self) -> Result<Vec<ModelChoice>> {
        let is_held_back = |zone: &String| self.held_back.contains(zone);
        let mut stored = Vec::new();
        for node in &self.training.nodes {
            if node.zone.as_ref().is_some_and(is_held_back) || self.is_up_to_zone(&node.name) {
                continue;
            }
            if let Some(chosen) = self.chosen(node) {
                stored.push(self.store(&node.name, &node.candidates[chosen])?);
            }
        }
        stored.extend(self.release_old_members(&stored)?);
        let zones = self.training.zones.iter();
        for zone in zones.filter(|zone| !is_held_back(&zone.name)) {
            if let Some(chosen) = self.chosen_for_zone(zone) {
                stored.extend(self.store_for_zone(&zone.candidates[chosen])?);
            }
        }
        Ok(stored)
    }

    /// Where others of its zone get models of their own, a node that gets none must not be left
    /// with a part of the zone's old model. It streams, and so can be trained later.
    fn release_old_members(&self, chosen: &[ModelChoice]) -> Result<Vec<ModelChoice>> {
        let home = self.home()?;
        let is_chosen = |node: &NodeTraining| chosen.iter().any(|choice| choice.node == node.name);
        let (with_model, without): (Vec<_>, Vec<_>) =
            self.training.nodes.iter().partition(|node| is_chosen(node));
        let mut released = Vec::new();
        for node in without {
            if with_model.iter().any(|other| other.zone == node.zone)
                && home.is_zone_member(&node.name)
            {
                released.push(home.store(&node.name, &SavedModel::full(), json!({}))?);
            }
        }
        Ok(released)
    }

    /// Stores any candidate, with its scores and what it was made from.
    pub fn store(&self, node: &str, candidate: &Candidate) -> Result<ModelChoice> {
        let about = self.provenance.added_to(candidate);
        self.home()?.store(node, &candidate.saved_model, about)
    }

    /// Stores any candidate of a zone, and gives a choice for each of the zone's nodes.
    pub fn store_for_zone(&self, candidate: &ZoneCandidate) -> Result<Vec<ModelChoice>> {
        let own_models = match &candidate.deployment {
            Deployment::Zone(model) => {
                let about = self.provenance.added_to(candidate);
                return self.home()?.store_zone(model, about);
            }
            Deployment::OwnModels(own_models) => own_models,
        };
        let mut stored = Vec::new();
        for node in &self.training.nodes {
            if let Some(&(_, index)) = own_models.iter().find(|(name, _)| *name == node.name) {
                stored.push(self.store(&node.name, &node.candidates[index])?);
            } else if candidate.idle.contains(&node.name) {
                let idle = SavedModel::idle();
                stored.push(self.home()?.store(&node.name, &idle, json!({}))?);
            }
        }
        Ok(stored)
    }

    fn home(&self) -> Result<&Home, NotStorable> {
        self.home.as_ref().map_err(Clone::clone)
    }

    /// Tells the collector what a plain upload should send, if anything was stored.
    pub fn note_request(&self) -> Option<Request> {
        (!self.stored.is_empty()).then(|| Request::SetTrained(self.stored.clone()))
    }
}

fn best_scoring(node: &NodeTraining) -> Option<usize> {
    let merit = |index: usize| node.candidates[index].merit();
    (0..node.candidates.len()).max_by(|&one, &other| merit(one).total_cmp(&merit(other)))
}
