//! A lab's stored models, as the file that training would have saved.

use std::collections::BTreeMap;

use color_eyre::eyre::{Result, bail, ensure};
use tacit_lab::{Lab, NodeEntry, StoredModel, StoredZoneModel, names};
use tacit_learn::Scheme;
use tacit_learn::fusion::Rule;
use tacit_study::Options;
use tacit_study::model_file::{ModelFile, NodeModel, SavedZoneModel};

use crate::workflow::experiment::lab_options;

/// The node and the zone of a stored model, where nothing says whose it is.
const UNKNOWN_PLACE: &str = "node";

/// The latest model of each node that is not retired.
pub fn current(lab: &Lab) -> Result<ModelFile> {
    latest_of(lab, &unretired_nodes(lab))
}

/// A node that serves a zone's model brings all of that model.
pub fn latest_of(lab: &Lab, nodes: &[&NodeEntry]) -> Result<ModelFile> {
    let file = of_nodes(lab, nodes, NodeEntry::latest_model)?;
    ensure!(
        !file.is_empty(),
        "there is no model yet for {}. Run `tacit train` first",
        match nodes {
            [only] => &only.name,
            _ => "any node of the lab",
        }
    );
    Ok(file)
}

/// What the nodes have been given to run, which may be nothing.
pub fn assigned(lab: &Lab) -> Result<ModelFile> {
    of_nodes(lab, &unretired_nodes(lab), NodeEntry::assigned_model)
}

fn unretired_nodes(lab: &Lab) -> Vec<&NodeEntry> {
    Vec::from_iter(lab.roster.nodes.iter().filter(|node| !node.retired))
}

fn of_nodes(
    lab: &Lab,
    nodes: &[&NodeEntry],
    id_of: fn(&NodeEntry) -> Option<&str>,
) -> Result<ModelFile> {
    let mut file = empty_file(Some(lab));
    let mut zone_models: Vec<StoredZoneModel> = Vec::new();
    let mut idle: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for node in nodes {
        let Some(id) = id_of(node) else {
            continue;
        };
        let stored = lab.model(id)?;
        match &stored.zone {
            Some(link) if zone_models.iter().any(|known| known.id == link.model) => {}
            Some(link) => zone_models.push(lab.zone_model(&link.model)?),
            None if stored.model.scheme == Scheme::Idle => {
                let zone = node.zone.as_deref().unwrap_or_default();
                idle.entry(zone).or_default().push(node.name.clone());
            }
            None => add_node(&mut file, &stored, Some((lab, node))),
        }
    }
    for (zone, nodes) in idle {
        file.set_idle(zone, &nodes);
    }
    // Of two for one zone, the later takes the other's place.
    zone_models.sort_by_key(|stored| stored.created);
    for stored in &zone_models {
        add_zone(&mut file, stored, Some(lab));
    }
    Ok(file)
}

/// The model with this id, or with a name such as `svm, settled` or `svm`.
pub fn named(lab: &Lab, name: &str) -> Result<ModelFile> {
    if StoredZoneModel::is_id(name) {
        return Ok(of_stored_zone(&lab.zone_model(name)?, Some(lab)));
    }
    if let Ok(stored) = lab.model(name) {
        return of_stored(&stored, Some(lab));
    }

    let is_called = |title: String, kind| names::same(&title, name) || names::same(kind, name);
    let node_models = lab.models()?;
    let zone_models = lab.zone_models()?;
    let of_nodes = node_models
        .iter()
        .filter(|stored| stored.zone.is_none() && is_called(stored.title(), &stored.model.model))
        .map(|stored| &*stored.id);
    let of_zones = zone_models
        .iter()
        .filter(|stored| is_called(stored.title(), &stored.zone_model.model))
        .map(|stored| &*stored.id);
    match Vec::from_iter(of_nodes.chain(of_zones))[..] {
        [] => bail!(
            "`{name}` is no file, and no model or node of the lab. `tacit models` lists its models"
        ),
        [id] => named(lab, id),
        ref ids => bail!(
            "the lab has several models called `{name}`. Give an id: {}",
            names::listed(ids.iter().copied())
        ),
    }
}

/// For the nodes of `lab` that it was made for or given to, if there are any.
pub fn of_stored(stored: &StoredModel, lab: Option<&Lab>) -> Result<ModelFile> {
    if let Some(link) = &stored.zone {
        let Some(lab) = lab else {
            bail!(
                "this is only one node's share of a zone's model. Name that model's file, {}.json",
                names::printable(&link.model)
            );
        };
        return Ok(of_stored_zone(&lab.zone_model(&link.model)?, Some(lab)));
    }

    let mut file = empty_file(lab);
    if let Some(lab) = lab {
        for node in &lab.roster.nodes {
            if node.was_given(&stored.id) || lab.learned_rows(&stored.id, node).is_some() {
                add_node(&mut file, stored, Some((lab, node)));
            }
        }
    }
    if file.nodes.is_empty() {
        add_node(&mut file, stored, None);
    }
    Ok(file)
}

pub fn of_stored_zone(stored: &StoredZoneModel, lab: Option<&Lab>) -> ModelFile {
    let mut file = empty_file(lab);
    add_zone(&mut file, stored, lab);
    file
}

fn empty_file(lab: Option<&Lab>) -> ModelFile {
    ModelFile {
        heartbeat_s: lab.map_or_else(Options::default, lab_options).heartbeat_s,
        ..ModelFile::default()
    }
}

fn add_node(file: &mut ModelFile, stored: &StoredModel, place: Option<(&Lab, &NodeEntry)>) {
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

/// Its nodes go by the names that they have in `lab` now.
fn add_zone(file: &mut ModelFile, stored: &StoredZoneModel, lab: Option<&Lab>) {
    let mut model = lab.map_or_else(|| stored.zone_model.clone(), |lab| lab.runnable(stored));
    let mut learned_from = None;
    if let Some(lab) = lab {
        let members = model.members.iter_mut().map(|member| &mut member.node);
        for (name, node_model) in members.chain(&mut model.idle).zip(stored.node_models()) {
            if let Some(node) = lab.node_for_model(&node_model.id, name) {
                name.clone_from(&node.name);
                learned_from = learned_from.or_else(|| lab.learned_rows(&node_model.id, node));
            }
        }
    }
    let saved = SavedZoneModel {
        learned_from,
        ranges: Vec::new(),
        poor: false,
        scores: stored.about.clone(),
        model,
    };
    file.simulated |= stored.node_models().iter().any(StoredModel::is_simulated);
    file.provenance = stored.about["provenance"].clone();
    file.set_zone_model(&stored.zone, saved);
}
