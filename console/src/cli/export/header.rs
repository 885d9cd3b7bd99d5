//! `export --c`: a model as a C header, with a sketch that uses it.

use std::path::Path;

use color_eyre::eyre::{Result, bail, ensure, eyre};
use tacit_lab::{Lab, NodeEntry, Outdated, StoredZoneModel, names};
use tacit_learn::c_header::{self, Export};
use tacit_learn::{Kind, SavedModel, Scheme};

use super::writer::Writer;
use crate::cli::options::source::SourceArgs;
use crate::cli::output::with_progress_bar;
use crate::workflow::{Experiment, saved_models, train};

const DEFAULT_NAME: &str = "tacit_model";

const SIMULATED_NOTE: &str = "/* This model was made from simulated data. */\n";

const SPANS_ZONE: &str = "that model spans a zone: it needs the sink, and no node can answer by itself. \
    Send it with `tacit upload`, or make one for a single node with `tacit train --scheme settled`";

pub struct ChosenModel {
    model: SavedModel,
    is_simulated: bool,
}

#[derive(Clone, Copy)]
pub enum Sketch {
    /// For any Arduino, on its serial port.
    Printing,
    Esp32,
}

/// Any other output takes the header alone.
pub fn sketch_folder(output: Option<&Path>) -> Option<&Path> {
    output.filter(|path| path.extension() != Some("h".as_ref()))
}

pub fn export(
    chosen: &ChosenModel,
    sketch: Sketch,
    output: Option<&Path>,
    writer: &Writer,
) -> Result<()> {
    let name = match output.and_then(Path::file_stem) {
        Some(stem) => stem.to_string_lossy(),
        None => DEFAULT_NAME.into(),
    };
    let mut export = c_header::export(&chosen.model, &name)?;
    if chosen.is_simulated {
        export.header.insert_str(0, SIMULATED_NOTE);
    }

    if let Some(folder) = sketch_folder(output) {
        return write_sketch_folder(&export, sketch, folder, writer);
    }
    writer.write_text(output, &export.header)?;
    eprint_line!("That is the header alone. Name a folder with -o to get an example sketch too.");
    Ok(())
}

/// Writes neither file unless both may be written.
fn write_sketch_folder(
    export: &Export,
    sketch: Sketch,
    folder: &Path,
    writer: &Writer,
) -> Result<()> {
    let (code, next_step) = match sketch {
        Sketch::Printing => (
            &export.sketch,
            "With --esp32, the sketch reports to the console over MQTT.",
        ),
        Sketch::Esp32 => (
            &export.esp32_sketch,
            "Fill in the settings and the sensors at the top of the sketch.",
        ),
    };
    let stem = folder.join(&export.name);
    let files = [
        (stem.with_extension("ino"), code),
        (stem.with_extension("h"), &export.header),
    ];
    for (path, _) in &files {
        writer.check_writable(path)?;
    }
    for (path, text) in &files {
        writer.write_text(Some(path), text)?;
        print_line!("Wrote {}.", path.display());
    }
    eprint_line!("{next_step}");
    Ok(())
}

/// `wanted` is a file of models, or else a stored model's id for a lab, and the kind to train for files.
pub fn choose_model(
    source: &SourceArgs,
    wanted: Option<&str>,
    folder: &Path,
) -> Result<ChosenModel> {
    if let Some(path) = wanted
        .map(Path::new)
        .filter(|path| path.is_file() && source.sources.is_empty())
    {
        return of_file(path, source.node.as_deref());
    }
    let Some(lab) = source.open_lab(folder)? else {
        return train_on_files(source, wanted, folder);
    };
    let id = match wanted {
        Some(id) => id,
        None => only_model_id(&lab, source.node.as_deref())?,
    };
    ensure!(!StoredZoneModel::is_id(id), SPANS_ZONE);
    let stored = lab.model(id)?;
    ensure!(stored.zone.is_none(), SPANS_ZONE);
    let labels = lab.labels()?;
    let mut users = lab
        .roster
        .nodes
        .iter()
        .filter(|node| node.latest_model() == Some(id));
    let outdated = |node: &NodeEntry| {
        // The header runs on a board, whatever runs the model today.
        let misread = node.input_calibrated_otherwise(&stored.model);
        let misread = misread.map(|channel| Outdated::OtherCalibration(channel.to_owned()));
        misread.or_else(|| lab.outdated(&stored, node, &labels))
    };
    if let Some(why) = users.find_map(outdated) {
        ensure!(
            wanted.is_some(),
            "the model {why}. Run `tacit train` again, or ask for it with --model {id}"
        );
        eprint_line!("The model {why}.");
    }
    Ok(ChosenModel {
        is_simulated: stored.is_simulated(),
        model: stored.model,
    })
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
    ensure!(
        with_own_model.len() <= 1,
        "each node has its own model. Choose with --node: {}",
        names::listed(with_own_model.iter().map(|node| node.name.as_str()))
    );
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
        bail!(
            "each node has its own model. Choose with --node: {}",
            names::listed(file.nodes.iter().map(|node| node.name.as_str()))
        );
    };
    Ok(ChosenModel {
        model: node.model.clone(),
        is_simulated: file.simulated,
    })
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
