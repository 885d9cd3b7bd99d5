//! `export --c`: a model as a C header, with a sketch that uses it.

use std::path::Path;

use color_eyre::eyre::{Result, bail, eyre};
use tacit_lab::{FULL, Lab, NodeEntry, names};
use tacit_learn::SavedModel;
use tacit_learn::c_header::{Export, export};
use tacit_study::Options;

use super::Args;
use crate::cli::trial::with_progress;

const DEFAULT_NAME: &str = "tacit_model";

pub fn run(args: &Args, folder: &Path) -> Result<()> {
    let model = match args.source.lab(folder) {
        Some(folder) => stored(args, &Lab::open(folder)?)?,
        None => trained(args, folder)?,
    };
    let path = args.output.as_deref();
    let stem = path
        .and_then(Path::file_stem)
        .map_or(DEFAULT_NAME.into(), |stem| stem.to_string_lossy());
    let Export {
        name,
        header,
        sketch,
    } = export(&model, &stem)?;
    let write =
        |path: Option<&Path>, text: &str| args.write(path, |out| out.write_all(text.as_bytes()));

    let Some(folder) =
        path.filter(|path| path.extension().is_none_or(|extension| extension != "h"))
    else {
        write(path, &header)?;
        note!("That is the header alone. Name a folder with -o to get an example sketch too.");
        return Ok(());
    };
    let files = [("ino", sketch), ("h", header)]
        .map(|(extension, text)| (folder.join(&name).with_extension(extension), text));
    files
        .iter()
        .try_for_each(|(path, _)| args.check_replacing(path))?;
    for (path, text) in &files {
        write(Some(path), text)?;
        say!("Wrote {}.", path.display());
    }
    Ok(())
}

/// The model that was named, or the one that was last trained for the node.
fn stored(args: &Args, lab: &Lab) -> Result<SavedModel> {
    if let Some(id) = &args.model {
        return Ok(lab.model(id)?.model);
    }
    let nodes = match &args.source.node {
        Some(name) => vec![lab.roster.node(name)?],
        None => lab.roster.nodes.iter().collect(),
    };
    let model_of = |node: &NodeEntry| {
        node.trained
            .clone()
            .or_else(|| node.model.clone())
            .filter(|id| id != FULL)
    };
    let with_models: Vec<_> = nodes
        .into_iter()
        .filter_map(|node| Some((node.name.as_str(), model_of(node)?)))
        .collect();
    match &with_models[..] {
        [] => bail!(
            "there is no model to export. Make one with `tacit train`, or `tacit cluster --store`"
        ),
        [(_, id)] => Ok(lab.model(id)?.model),
        several => bail!(
            "each node has its own model. Choose with --node: {}",
            names::listed(several.iter().map(|it| it.0))
        ),
    }
}

/// What `tacit train` would choose for a recording of one node.
fn trained(args: &Args, folder: &Path) -> Result<SavedModel> {
    let (recording, _) = args.source.load(folder)?;
    if recording.nodes.len() > 1 {
        let nodes = names::listed(recording.nodes.iter().map(|node| node.name.as_str()));
        bail!(
            "the recording has several nodes: {nodes}. Name one in --features, or join them with --one-node"
        );
    }
    let models = args
        .model
        .iter()
        .map(|kind| kind.parse().map_err(|error| eyre!("{error}")))
        .collect::<Result<_>>()?;
    let features = args.source.features.clone();
    let options = Options {
        models,
        keep_channels: !features.is_empty(),
        features,
        ..Options::default()
    };
    let training = with_progress("Training", |watch| {
        tacit_study::train(&recording, &options, watch)
    })?;
    let node = training
        .nodes
        .first()
        .ok_or(tacit_study::Error::NoSamples)?;
    // Whoever names a model gets it, however it scores.
    let chosen = node
        .recommended
        .or(args.model.is_some().then_some(0))
        .and_then(|at| node.candidates.get(at));
    let chosen = chosen.ok_or_else(|| eyre!("{}", node.sentence))?;
    node.notes
        .iter()
        .chain([&node.sentence])
        .for_each(|line| note!("{line}"));
    Ok(chosen.saved_model.clone())
}
