//! Finding the models that a user means: in a file of their own, or stored in a lab.

use std::collections::BTreeMap;
use std::path::Path;

use color_eyre::eyre::{Result, WrapErr, bail, ensure, eyre};
use tacit_lab::{Lab, NodeEntry, StoredModel, names};
use tacit_learn::fusion::Rule;
use tacit_study::Options;
use tacit_study::model_file::{ModelFile, ModelFileError, NodeModel};

use super::experiment::lab_options;
use crate::collector::ModelChoice;

/// The latest model of each node in the lab.
const CURRENT: &str = "current";

/// The node and the zone of a stored model, where nothing says whose it is.
const UNKNOWN_PLACE: &str = "node";

/// `wanted` is a file, a lab or `current`. Or else it is the id, the name or the node of a model
/// in the lab in `folder`.
pub fn find(wanted: &Path, folder: &Path) -> Result<ModelFile> {
    let name = wanted.to_string_lossy();
    if Lab::exists(wanted) {
        return current(&Lab::open(wanted)?);
    }
    if wanted.exists() && !wanted.is_dir() {
        return read(wanted);
    }
    if name == CURRENT {
        return current(&Lab::open(folder)?);
    }
    ensure!(
        Lab::exists(folder),
        "there is no file {name}, and no lab here to look for that model in. \
         Make one with `tacit train SOURCE --save FILE`"
    );

    let lab = Lab::open(folder)?;
    if let Ok(node) = lab.roster.node(&name) {
        return latest_of(&lab, &[node]);
    }
    Ok(of_stored(named(&lab, &name)?, Some(&lab)))
}

/// A file of `tacit train --save`, or one from a lab's `models` folder.
pub fn read(path: &Path) -> Result<ModelFile> {
    let text = tacit_lab::read_text(path)?;
    let mut parsed = ModelFile::parse(&text);
    if let Err(ModelFileError::Foreign) = parsed {
        match serde_json::from_str(&text) {
            Ok(json) if StoredModel::is_meant_by(&json) => {
                let lab = path
                    .parent()
                    .and_then(Path::parent)
                    .and_then(|folder| Lab::open(folder).ok());
                parsed = Ok(of_stored(StoredModel::of_json(json, path)?, lab.as_ref()));
            }
            Err(cause) if cause.is_eof() => {
                parsed = Err(ModelFileError::Damaged(cause.to_string()))
            }
            _ => {}
        }
    }
    parsed.map_err(|error| eyre!("{} {error}", path.display()))
}

/// Stores in `lab` the model of each of `nodes`, or with none named, of each node that it has.
pub fn store(file: &ModelFile, nodes: &[String], lab: &Lab) -> Result<Vec<ModelChoice>> {
    let saved_names = || names::listed(file.nodes.iter().map(|node| node.name.as_str()));
    let mut nodes = nodes.to_vec();
    if nodes.is_empty() {
        nodes.extend(file.nodes.iter().map(|node| node.name.clone()));
        nodes.retain(|name| lab.roster.node(name).is_ok());
        ensure!(
            !nodes.is_empty(),
            "the file has models for {}, which this lab lacks. Name the node that is to run one",
            saved_names()
        );
    }

    let mut choices = Vec::new();
    for node in nodes {
        let saved = file.model_for(&node).ok_or_else(|| {
            eyre!(
                "the file has no model for `{node}`, only for {}",
                saved_names()
            )
        })?;
        let entry = lab.roster.node(&node)?;
        check_classes(saved, entry, lab)?;
        let mut about = saved.scores.as_object().cloned().unwrap_or_default();
        about.insert("provenance".to_owned(), file.provenance.clone());
        let model = lab
            .store_model(&saved.model, about.into())
            .wrap_err("cannot store the file's model")?;
        choices.push(ModelChoice { node, model });
    }
    Ok(choices)
}

/// The sink passes over an answer that is no class of the node's zone.
fn check_classes(saved: &NodeModel, node: &NodeEntry, lab: &Lab) -> Result<()> {
    let Some(Ok(zone)) = node.zone.as_ref().map(|name| lab.config.zone(name)) else {
        return Ok(());
    };
    let is_known = |class: &String| zone.classes.iter().any(|known| names::same(known, class));
    ensure!(
        saved.model.classes.iter().all(is_known),
        "the model answers {}, and the zone of `{}` has the classes {}. \
         Change them with `tacit zone set`, or train in this lab",
        names::listed(saved.model.classes.iter().map(String::as_str)),
        node.name,
        names::listed(zone.classes.iter().map(String::as_str))
    );
    Ok(())
}

fn current(lab: &Lab) -> Result<ModelFile> {
    let nodes: Vec<_> = lab
        .roster
        .nodes
        .iter()
        .filter(|node| !node.retired)
        .collect();
    latest_of(lab, &nodes)
}

fn latest_of(lab: &Lab, nodes: &[&NodeEntry]) -> Result<ModelFile> {
    let mut file = empty_file(Some(lab));
    for node in nodes {
        if let Some(id) = node.latest_model() {
            add(&mut file, &lab.model(id)?, Some((lab, node)));
        }
    }
    ensure!(
        !file.nodes.is_empty(),
        "there is no model yet for {}. Run `tacit train` first",
        match nodes {
            [only] => &only.name,
            _ => "any node of the lab",
        }
    );
    Ok(file)
}

/// By its id, or as in `svm, settled` or `svm`.
fn named(lab: &Lab, name: &str) -> Result<StoredModel> {
    if let Ok(stored) = lab.model(name) {
        return Ok(stored);
    }
    let mut models = lab.models()?;
    models.retain(|stored| {
        names::same(&stored.title(), name) || names::same(&stored.model.model, name)
    });
    let ids = names::listed(models.iter().map(|stored| stored.id.as_str()));
    match models.pop() {
        Some(only) if models.is_empty() => Ok(only),
        Some(_) => bail!("the lab has several models called `{name}`. Give an id: {ids}"),
        None => bail!(
            "`{name}` is no file, and no model or node of the lab. `tacit models` lists its models"
        ),
    }
}

/// For the nodes of `lab` that it was made for or given to, if there are any.
fn of_stored(stored: StoredModel, lab: Option<&Lab>) -> ModelFile {
    let mut file = empty_file(lab);
    if let Some(lab) = lab {
        for node in &lab.roster.nodes {
            let was_given =
                [&node.trained, &node.model, &node.previous].contains(&&Some(stored.id.clone()));
            if was_given || lab.learned_rows(&stored.id, node).is_some() {
                add(&mut file, &stored, Some((lab, node)));
            }
        }
    }
    if file.nodes.is_empty() {
        add(&mut file, &stored, None);
    }
    file
}

fn empty_file(lab: Option<&Lab>) -> ModelFile {
    ModelFile {
        heartbeat_s: lab.map_or_else(Options::default, lab_options).heartbeat_s,
        ..ModelFile::default()
    }
}

fn add(file: &mut ModelFile, stored: &StoredModel, place: Option<(&Lab, &NodeEntry)>) {
    let name = place.map_or(UNKNOWN_PLACE, |(_, node)| &node.name);
    let zone = place.and_then(|(lab, node)| lab.config.zone(node.zone.as_ref()?).ok());
    let node = NodeModel {
        name: name.to_owned(),
        zone: zone.map_or(name, |zone| &zone.name).to_owned(),
        model: stored.model.clone(),
        learned_from: place.and_then(|(lab, node)| lab.learned_rows(&stored.id, node)),
        ranges: BTreeMap::new(),
        poor: false,
        scores: stored.about.clone(),
    };
    file.simulated |= stored.is_simulated();
    file.provenance = stored.about["provenance"].clone();
    file.add_node(node, zone.map_or_else(Rule::default, |zone| zone.rule));
}
