//! Which model `export --c` means: one in a file, one in a lab, or one trained on a recording.

use std::path::Path;

use color_eyre::eyre::{Report, Result, bail, ensure, eyre};
use tacit_lab::{Lab, NodeEntry, Outdated, StoredModel, StoredZoneModel, names};
use tacit_learn::{Kind, SavedModel, Scheme};

use crate::cli::options::source::SourceArgs;
use crate::cli::output::with_progress_bar;
use crate::workflow::{Experiment, saved_models, train};

const SPANS_ZONE: &str = "that model spans a zone: it needs the sink, and no node can answer by \
    itself. Send it with `tacit upload`, or make one for a single node with \
    `tacit train --scheme settled`";

pub struct ChosenModel {
    pub model: SavedModel,
    pub is_simulated: bool,
}

/// `wanted` is a file of models. Or else it is a stored model's id if the source is a lab, and the
/// kind to train if it is a recording.
pub fn choose(source: &SourceArgs, wanted: Option<&str>, folder: &Path) -> Result<ChosenModel> {
    let node_name = source.node.as_deref();
    if let Some(path) = wanted.map(Path::new)
        && path.is_file()
        && source.sources.is_empty()
    {
        return of_file(path, node_name);
    }
    match source.open_lab(folder)? {
        Some(lab) => of_lab(&lab, wanted, node_name),
        None => train_on_files(source, wanted, folder),
    }
}

/// An outdated model is given only to whoever names its id.
fn of_lab(lab: &Lab, named_id: Option<&str>, node_name: Option<&str>) -> Result<ChosenModel> {
    let id = match named_id {
        Some(id) => id,
        None => only_model_id(lab, node_name)?,
    };
    ensure!(!StoredZoneModel::is_id(id), SPANS_ZONE);
    let stored = lab.model(id)?;
    ensure!(stored.zone.is_none(), SPANS_ZONE);
    if let Some(why) = why_outdated(lab, id, &stored)? {
        ensure!(
            named_id.is_some(),
            "the model {why}. Run `tacit train` again, or ask for it with --model {id}"
        );
        eprint_line!("The model {why}.");
    }
    Ok(ChosenModel {
        is_simulated: stored.is_simulated(),
        model: stored.model,
    })
}

/// For any node whose latest model is `id`.
fn why_outdated(lab: &Lab, id: &str, stored: &StoredModel) -> Result<Option<Outdated>> {
    let labels = lab.labels()?;
    let nodes = lab.roster.nodes.iter();
    let mut users = nodes.filter(|node| node.latest_model() == Some(id));
    // The header runs on a board, whatever runs the model today, so its calibration always counts.
    Ok(users.find_map(
        |node| match node.input_calibrated_otherwise(&stored.model) {
            Some(channel) => Some(Outdated::OtherCalibration(channel.to_owned())),
            None => lab.outdated(stored, node, &labels),
        },
    ))
}

/// The model of the named node, or of the only node that has one of its own.
fn only_model_id<'a>(lab: &'a Lab, node_name: Option<&str>) -> Result<&'a str> {
    let nodes = match node_name {
        Some(name) => vec![lab.roster.node(name)?],
        None => lab.roster.nodes.iter().collect(),
    };
    let mut with_own_model = Vec::new();
    let mut has_members = false;
    for node in nodes {
        let Some(id) = node.latest_model() else {
            continue;
        };
        let stored = lab.model(id)?;
        if stored.zone.is_some() {
            has_members = true;
        } else if stored.model.scheme != Scheme::Idle {
            with_own_model.push(node);
        }
    }
    if with_own_model.len() > 1 {
        return Err(which_node(with_own_model.iter().map(|node| &*node.name)));
    }
    match with_own_model.pop().and_then(NodeEntry::latest_model) {
        Some(id) => Ok(id),
        None if has_members => bail!(SPANS_ZONE),
        None => bail!(
            "there is no model to export. Make one with `tacit train`, or `tacit cluster --store`"
        ),
    }
}

fn of_file(path: &Path, node_name: Option<&str>) -> Result<ChosenModel> {
    let file = saved_models::read(path)?;
    let name = node_name.unwrap_or_default();
    let is_member = file
        .zone_models()
        .any(|(_, saved)| saved.model.member(name).is_some());
    ensure!(!is_member && !file.nodes.is_empty(), SPANS_ZONE);
    let Some(node) = file.model_for(name) else {
        return Err(which_node(file.nodes.iter().map(|node| node.name.as_str())));
    };
    Ok(ChosenModel {
        model: node.model.clone(),
        is_simulated: file.simulated,
    })
}

fn which_node<'a>(node_names: impl Iterator<Item = &'a str>) -> Report {
    let listed = names::listed(node_names);
    eyre!("each node has its own model. Choose with --node: {listed}")
}

/// What `tacit train` would choose for a recording of one node.
fn train_on_files(source: &SourceArgs, kind: Option<&str>, folder: &Path) -> Result<ChosenModel> {
    let recording = source.load(folder)?;
    ensure!(
        recording.nodes.len() <= 1,
        "the recording has several nodes: {}. Name one in --features, or join them with --one-node",
        names::listed(recording.nodes.iter().map(|node| node.name.as_str()))
    );

    let mut experiment = Experiment::of_files(recording, Vec::new());
    experiment.reading.raw = source.raw;
    experiment.leave_out_misleading(&source.features);
    for note in &experiment.left_out {
        eprint_line!("{note}");
    }
    experiment.options.features = source.features.clone();
    experiment.options.keep_channels = !source.features.is_empty();
    if let Some(kind) = kind {
        let kind: Kind = kind.parse().map_err(|error| eyre!("{error}"))?;
        experiment.options.models = vec![kind];
    }
    let trained = with_progress_bar("Training", |watch| train::run(&experiment, watch))?;

    let Some(node) = trained.training.nodes.first() else {
        bail!(tacit_study::Error::NoSamples);
    };
    let Some(chosen) = trained.chosen(node) else {
        bail!("{}", node.sentence);
    };
    for note in &node.notes {
        eprint_line!("{note}");
    }
    eprint_line!("{}", node.sentence);
    Ok(ChosenModel {
        model: node.candidates[chosen].saved_model.clone(),
        is_simulated: trained.training.simulated,
    })
}
