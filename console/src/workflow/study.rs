//! Comparing schemes, and storing the models of any result.

use color_eyre::eyre::{Result, ensure};
use itertools::Itertools;
use tacit_lab::{Config, Lab};
use tacit_recording::time::LabTime;
use tacit_study::upkeep::{self, Deployed, Upkeep};
use tacit_study::{OnProgress, Options, Provenance, SchemeResult, Study, Thresholds};

use super::settings::RunSettings;
use super::{Experiment, Home, NotStorable, train};
use crate::collector::ModelChoice;

pub struct Studied {
    pub study: Study,
    pub options: Options,
    pub provenance: Provenance,
    settings: RunSettings,
    home: Result<Home, NotStorable>,
}

pub fn run(experiment: &Experiment, watch: OnProgress) -> Result<Studied> {
    let mut study = tacit_study::study(&experiment.recording, &experiment.options, watch)?;
    study.notes.extend_from_slice(&experiment.left_out);
    Ok(Studied {
        study,
        options: experiment.options.clone(),
        provenance: experiment.provenance(),
        settings: experiment.settings.clone(),
        home: experiment.home(),
    })
}

/// What `questions` a day would have made of the models that `train` chooses after the first days.
pub fn upkeep(experiment: &Experiment, questions: usize, watch: OnProgress) -> Result<Upkeep> {
    let options = &experiment.options;
    let first_days = LabTime::MIN..upkeep::end_of_first_days(&experiment.recording)?;
    // A file's channels get their encodings from their values, but a node's hold those of later
    // days too.
    let mut recording = experiment.recording.clone();
    for node in &mut recording.nodes {
        for position in 0..node.channels.len() {
            node.channels[position].encoding = Some(node.encoding(position));
        }
    }
    let mut early = Experiment::of_files(recording.clone(), Vec::new());
    early.options = options.clone();
    for node in &mut early.recording.nodes {
        *node = node.during(&first_days);
    }
    let first = Deployed::all_in(&train::run(&early, &|_| true)?.model_file(&early));

    let config = experiment
        .home()
        .map_or_else(|_| Config::default(), |home| home.lab.config);
    let hours = config.question_hours;
    Ok(upkeep::simulate(
        &first, &recording, questions, hours, options, watch,
    )?)
}

impl Studied {
    /// Trains the nodes' models of the result at `index` on all rows, and stores them.
    pub fn store(&self, index: usize) -> Result<Vec<ModelChoice>> {
        let home = self.home.as_ref().map_err(Clone::clone)?;
        let result = &self.study.results[index];
        if result.scheme.spans_zone() {
            return train_each_zone(result, &self.settings, &home.lab);
        }
        let about = self.provenance.added_to(result);
        let mut choices = Vec::new();
        for (node, model) in self.study.saved_models(index)? {
            choices.push(home.store(&node, &model, about.clone())?);
        }
        Ok(choices)
    }
}

/// As `tacit train` does when it is given the study's settings, and the result's scheme, model
/// and thresholds.
fn train_each_zone(
    result: &SchemeResult,
    settings: &RunSettings,
    lab: &Lab,
) -> Result<Vec<ModelChoice>> {
    let mut experiment = settings.experiment_on(Lab::open(lab.folder())?)?;
    let options = &mut experiment.options;
    options.schemes = vec![result.scheme];
    options.models = vec![result.model];
    options.inputs = result.score.features();
    if let Some(thresholds) = &result.thresholds {
        let named = thresholds
            .iter()
            .map(|threshold| (threshold.channel.clone(), threshold.value));
        options.thresholds = vec![Thresholds::Named(named.collect())];
    }

    let trained = train::run(&experiment, &|_| true)?;
    let zones = trained.training.zones.iter();
    ensure!(
        !trained.stored.is_empty(),
        "no zone could be trained. {}",
        zones.flat_map(|zone| &zone.notes).join(" ")
    );
    Ok(trained.stored)
}
