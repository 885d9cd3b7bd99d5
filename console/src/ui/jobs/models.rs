//! The jobs that make and store models, by the same workflows as the commands.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use color_eyre::eyre::{Result, ensure, eyre};
use itertools::Itertools;
use tacit_lab::{Lab, NodeEntry, NodeNumber};
use tacit_learn::Scheme;
use tacit_recording::ZoneLog;
use tacit_recording::time::LabTime;

use super::{JobProgress, ModelToStore};
use crate::collector::{ModelChoice, open_up_to_date};
use crate::ui::results::{ClusterSettings, NodeClusters, NodeResults};
use crate::workflow;
use crate::workflow::cluster::ClusterCount;
use crate::workflow::runs::{self, Kept};
use crate::workflow::settings::RunSettings;
use crate::workflow::source::Selection;
use crate::workflow::study::Studied;
use crate::workflow::train::Trained;

/// Of the days with samples, the latest so many are clustered. A node forgets at about that pace.
const CLUSTERED_DAYS: usize = 31;

pub struct FinishedTraining {
    pub trained: Arc<Trained>,
    /// By the nodes' numbers, which outlast their names.
    pub results: HashMap<NodeNumber, NodeResults>,
    pub kept: Kept,
}

pub struct FinishedStudy {
    pub studied: Arc<Studied>,
    pub kept: Kept,
}

pub fn check(folder: &Path, settings: &RunSettings) -> Result<()> {
    settings.experiment_on(open_up_to_date(folder)?).map(drop)
}

pub fn train(
    folder: &Path,
    scheme: Option<Scheme>,
    settings: &RunSettings,
    progress: &JobProgress,
) -> Result<FinishedTraining> {
    let lab = open_up_to_date(folder)?;
    let mut experiment = settings.experiment_on(lab.clone())?;
    experiment.keep_named_channels();
    let zones = experiment.recording.zones.iter();
    let labelled = zones.filter(|zone| !zone.spans.is_empty());
    let schemes = labelled.filter_map(|zone| Some(scheme_for(zone, scheme?)));
    experiment.options.schemes = schemes.unique().collect();

    let trained = workflow::train::run(&experiment, &|step| progress.report(step))?;
    Ok(FinishedTraining {
        results: results_by_node(&trained, &lab)?,
        kept: runs::keep_training(&experiment, &trained.training),
        trained: Arc::new(trained),
    })
}

/// The screen's schemes are for classes. By itself, a node has only one for a number.
fn scheme_for(zone: &ZoneLog, chosen: Scheme) -> Scheme {
    if zone.holds_numbers {
        Scheme::DeadBand
    } else {
        chosen
    }
}

fn results_by_node(trained: &Trained, lab: &Lab) -> Result<HashMap<NodeNumber, NodeResults>> {
    let stored = |node: &String| {
        let mut choices = trained.stored.iter();
        Some(choices.find(|choice| choice.node == *node)?.model.clone())
    };
    let mut results = HashMap::new();
    for (index, node) in trained.training.nodes.iter().enumerate() {
        let number = lab.roster.node(&node.name)?.number;
        results.insert(number, NodeResults::new(index, node, stored(&node.name)));
    }
    for (index, zone) in trained.training.zones.iter().enumerate() {
        for node in zone.nodes.iter().filter(|node| trained.is_up_to_zone(node)) {
            let number = lab.roster.node(node)?.number;
            let of_zone = NodeResults::of_zone(index, zone, node, stored(node));
            results.insert(number, of_zone);
        }
    }
    for contest in &trained.contests {
        let is_held_back = trained.held_back.contains(&contest.zone);
        let nodes = lab.roster.nodes.iter();
        for node in nodes.filter(|node| node.is_in(&contest.zone)) {
            if let Some(NodeResults { advice, .. }) = results.get_mut(&node.number) {
                advice.add_contest(contest, is_held_back, &lab.config.time_zone);
            }
        }
    }
    Ok(results)
}

pub fn study(
    folder: &Path,
    settings: &RunSettings,
    progress: &JobProgress,
) -> Result<FinishedStudy> {
    let experiment = settings.experiment_on(open_up_to_date(folder)?)?;
    let studied = workflow::study::run(&experiment, &|step| progress.report(step))?;
    Ok(FinishedStudy {
        kept: runs::keep_study(&experiment, &studied.study),
        studied: Arc::new(studied),
    })
}

pub fn cluster(folder: &Path, node: &NodeEntry, settings: ClusterSettings) -> Result<NodeClusters> {
    let lab = open_up_to_date(folder)?;
    let no_samples = || {
        let name = &node.name;
        eyre!("{name} has no samples yet. Let it stream for a while, and press `r`")
    };
    let start = clustering_start(&lab, node)?.ok_or_else(no_samples)?;
    let selection = Selection {
        nodes: vec![node.name.clone()],
        ..Selection::default()
    };
    let (recording, _skipped) = selection.read(&lab, start..LabTime::MAX)?;
    ensure!(!recording.nodes.is_empty(), no_samples());

    let ClusterSettings { options, channels } = settings;
    let count = ClusterCount::AsConfigured;
    workflow::cluster::run(&recording, &channels, options, count).map(NodeClusters::new)
}

fn clustering_start(lab: &Lab, node: &NodeEntry) -> Result<Option<LabTime>> {
    let days = lab.sample_days(node)?;
    let first = days.get(days.len().saturating_sub(CLUSTERED_DAYS));
    Ok(first.and_then(|&day| LabTime::day_start(day, &lab.config.time_zone)))
}

pub fn store(lab: &Lab, node: String, model: &ModelToStore) -> Result<ModelChoice> {
    let stored = match model {
        ModelToStore::Candidate {
            trained,
            node_index,
            candidate_index,
        } => {
            let learner = &trained.training.nodes[*node_index];
            trained.store(&learner.name, &learner.candidates[*candidate_index])?
        }
        ModelToStore::Clusters { clusters, board } => {
            let lab = Lab::open(lab.folder())?;
            clusters.clustered.store(&lab, *board, |_names| {})?
        }
    };
    // The node may have been renamed since the model was made.
    Ok(ModelChoice { node, ..stored })
}
