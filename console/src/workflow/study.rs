//! Comparing schemes, and storing the models of any result.

use color_eyre::eyre::Result;
use tacit_study::{OnProgress, Options, Provenance, Study};

use super::{Experiment, Home, NotStorable};
use crate::collector::ModelChoice;

pub struct Studied {
    pub study: Study,
    pub options: Options,
    pub provenance: Provenance,
    home: Result<Home, NotStorable>,
}

pub fn run(experiment: &Experiment, watch: OnProgress) -> Result<Studied> {
    Ok(Studied {
        study: tacit_study::study(&experiment.recording, &experiment.options, watch)?,
        options: experiment.options.clone(),
        provenance: experiment.provenance(),
        home: experiment.home(),
    })
}

impl Studied {
    /// Trains the nodes' models of the result at `index` on all rows, and stores them.
    pub fn store(&self, index: usize) -> Result<Vec<ModelChoice>> {
        let home = self.home.as_ref().map_err(Clone::clone)?;
        let about = self.provenance.added_to(&self.study.results[index]);
        let mut choices = Vec::new();
        for (node, model) in self.study.saved_models(index)? {
            choices.push(home.store(&node, &model, about.clone())?);
        }
        Ok(choices)
    }
}
