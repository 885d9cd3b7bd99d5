//! Choosing each node's model, and storing it.

use color_eyre::eyre::Result;
use tacit_study::model_file::ModelFile;
use tacit_study::{Candidate, NodeTraining, OnProgress, Provenance, Training};

use super::{Experiment, Home, NotStorable};
use crate::collector::{ModelChoice, Request};

pub struct Trained {
    pub training: Training,
    pub provenance: Provenance,
    /// The chosen models, which the lab has by now.
    pub stored: Vec<ModelChoice>,
    /// The lab that keeps the models.
    pub home: Result<Home, NotStorable>,
    /// Whoever names a model gets it, however it scores.
    are_models_named: bool,
}

/// Trains every candidate for every node, and stores the chosen ones.
pub fn run(experiment: &Experiment, watch: OnProgress) -> Result<Trained> {
    let mut trained = Trained {
        training: tacit_study::train(&experiment.recording, &experiment.options, watch)?,
        provenance: experiment.provenance(),
        stored: Vec::new(),
        home: experiment.home(),
        are_models_named: !experiment.options.models.is_empty(),
    };
    if trained.home.is_ok() {
        for node in &trained.training.nodes {
            if let Some(chosen) = trained.chosen(node) {
                let choice = trained.store(&node.name, &node.candidates[chosen])?;
                trained.stored.push(choice);
            }
        }
    }
    Ok(trained)
}

impl Trained {
    /// An index into the node's candidates.
    pub fn chosen(&self, node: &NodeTraining) -> Option<usize> {
        let is_forced = self.are_models_named && !node.candidates.is_empty();
        node.recommended.or(is_forced.then_some(0))
    }

    /// The chosen models as one file. A script needs one even if none is any good, so a node
    /// without a choice gets its best.
    pub fn model_file(&self, experiment: &Experiment) -> ModelFile {
        let saved = self.training.nodes.iter().filter_map(|node| {
            let index = self.chosen(node).or_else(|| best_scoring(node))?;
            Some((node, &node.candidates[index]))
        });
        ModelFile {
            reading: experiment.reading.clone(),
            spellings: experiment.spellings.clone(),
            ..ModelFile::of_training(
                saved,
                &experiment.recording,
                &experiment.options,
                &self.provenance,
            )
        }
    }

    /// Stores any candidate, with its scores and what it was made from.
    pub fn store(&self, node: &str, candidate: &Candidate) -> Result<ModelChoice> {
        let home = self.home.as_ref().map_err(Clone::clone)?;
        home.store(
            node,
            &candidate.saved_model,
            self.provenance.added_to(candidate),
        )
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
