//! Putting a file's models into a lab, so that they can be uploaded.

use color_eyre::eyre::{Result, WrapErr, bail, ensure};
use itertools::Itertools;
use serde_json::Value;
use tacit_lab::{Lab, NodeEntry, StoredModel, names};
use tacit_learn::SavedModel;
use tacit_study::model_file::{ModelFile, SavedZoneModel};

use crate::collector::ModelChoice;

const CANNOT_STORE: &str = "cannot store the file's model";
const RENAME: &str =
    "Give the lab's nodes those names with `tacit node set`, or edit the names in the file";

/// Stores in `lab` the model of each of `nodes`, or with none named, of each node that it has.
pub fn store(file: &ModelFile, nodes: &[String], lab: &Lab) -> Result<Vec<ModelChoice>> {
    let nodes = match nodes {
        [] => nodes_in_both(file, lab)?,
        named => named.to_vec(),
    };

    let mut of_zones = Vec::new();
    for (zone, saved) in file.zone_models() {
        let is_named = |(own, _)| nodes.iter().any(|node| names::same(node, own));
        if saved.model.programs().any(is_named) {
            of_zones.extend(store_zone(file, zone, saved, lab)?);
        }
    }

    let mut choices = Vec::new();
    for node in nodes {
        let model = match of_zones.iter().find(|own| names::same(&own.node, &node)) {
            Some(choice) => choice.model.clone(),
            None => store_node(file, &node, lab)?,
        };
        keep_baseline(file, &node, &model, lab)?;
        choices.push(ModelChoice { node, model });
    }
    Ok(choices)
}

/// The names of the file's nodes that the lab has too. There must be some.
fn nodes_in_both(file: &ModelFile, lab: &Lab) -> Result<Vec<String>> {
    let shared = node_names(file).filter(|name| lab.roster.node(name).is_ok());
    let shared: Vec<_> = shared.map(str::to_owned).collect();
    let advice = match file.zone_models().next() {
        Some(_) => RENAME,
        None => "Name the node that is to run one",
    };
    ensure!(
        !shared.is_empty(),
        "the file has models for {}, which this lab lacks. {advice}",
        names::listed(node_names(file))
    );
    Ok(shared)
}

/// Stores the model of a node that is no part of a zone's model, and gives its id.
fn store_node(file: &ModelFile, node: &str, lab: &Lab) -> Result<String> {
    let mut idle = file.zones.iter().flat_map(|zone| zone.idle());
    let stored = if idle.any(|idle| names::same(idle, node)) {
        lab.store_model(&SavedModel::idle(), about(file, &Value::Null))
    } else if let Some(saved) = file.model_for(node) {
        check_classes(&saved.model.classes, lab.roster.node(node)?, lab)?;
        lab.store_model(&saved.model, about(file, &saved.scores))
    } else {
        bail!(
            "the file has no model for `{node}`, only for {}",
            names::listed(node_names(file))
        );
    };
    stored.wrap_err(CANNOT_STORE)
}

/// The lab may never have seen the samples that the model `id` learned from.
fn keep_baseline(file: &ModelFile, node: &str, id: &str, lab: &Lab) -> Result<()> {
    let teacher = file.model_for(node).map_or(node, |saved| &saved.name);
    let mut baselines = file.baselines.iter();
    if let Some((_, baseline)) = baselines.find(|(name, _)| names::same(name, teacher))
        && let Ok(entry) = lab.roster.node(node)
        && lab.learned_rows(id, entry).is_none()
    {
        lab.keep_baseline(id, entry, baseline)
            .wrap_err(CANNOT_STORE)?;
    }
    Ok(())
}

/// All the nodes that the file has a program for.
fn node_names(file: &ModelFile) -> impl Iterator<Item = &str> {
    let voters = file.nodes.iter().map(|node| &node.name);
    let members = file
        .zone_models()
        .flat_map(|(_, saved)| &saved.model.members);
    let idle = file.zones.iter().flat_map(|zone| zone.idle());
    let all = voters.chain(members.map(|member| &member.node)).chain(idle);
    all.map(String::as_str)
}

fn about(file: &ModelFile, scores: &Value) -> Value {
    let mut about = scores.as_object().cloned().unwrap_or_default();
    about.insert("provenance".to_owned(), file.provenance.clone());
    about.insert(StoredModel::FROM_FILE.to_owned(), true.into());
    about.into()
}

/// Gives a choice for each of the model's nodes.
fn store_zone(
    file: &ModelFile,
    zone: &str,
    saved: &SavedZoneModel,
    lab: &Lab,
) -> Result<Vec<ModelChoice>> {
    let model = &saved.model;
    let mut members = Vec::new();
    for member in &model.members {
        let Ok(node) = lab.roster.node(&member.node) else {
            bail!(
                "the model of `{zone}` needs the node `{}`, which this lab lacks. {RENAME}",
                member.node
            );
        };
        check_classes(&model.classes, node, lab)?;
        members.push(node);
    }
    ensure!(
        members.iter().map(|node| &node.zone).all_equal(),
        "the model of `{zone}` spans {}, which stand in different zones here. \
         Move them with `tacit node set NODE --zone ZONE`",
        names::listed(members.iter().map(|node| node.name.as_str()))
    );

    let stored = lab
        .store_zone_model(model, about(file, &saved.scores))
        .wrap_err(CANNOT_STORE)?;
    let choices = model.programs().zip(stored.node_models());
    let choices = choices.map(|((node, _), node_model)| ModelChoice {
        node: node.to_owned(),
        model: node_model.id,
    });
    Ok(choices.collect())
}

/// The sink passes over an answer that is no class of the node's zone.
fn check_classes(classes: &[String], node: &NodeEntry, lab: &Lab) -> Result<()> {
    let Some(Ok(zone)) = node.zone.as_ref().map(|name| lab.config.zone(name)) else {
        return Ok(());
    };
    // A model of a number has no classes.
    ensure!(
        !classes.is_empty() || zone.number.is_some(),
        "the model gives a number, and the zone of `{}` has classes. Make it hold numbers with \
         `tacit zone set`, or train in this lab",
        node.name
    );
    let is_known = |class: &String| zone.classes.iter().any(|known| names::same(known, class));
    ensure!(
        classes.iter().all(is_known),
        "the model answers {}, and the zone of `{}` has the classes {}. \
         Change them with `tacit zone set`, or train in this lab",
        names::listed(classes.iter().map(String::as_str)),
        node.name,
        names::listed(zone.classes.iter().map(String::as_str))
    );
    Ok(())
}
