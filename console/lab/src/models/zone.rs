//! `models/zID.json`: a model that spans a zone, never changed afterwards.
//!
//! What each of its nodes runs is a [`StoredModel`] of its own, with a link to this file. So a node
//! is given it, verifies it and rolls it back like any other.

use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tacit_learn::Scheme;
use tacit_learn::fusion::ZoneModel;
use tacit_learn::score::Promise;

use crate::error::{LabError, Result};
use crate::models::{self, StoredModel, ZONE_LETTER, ZoneLink};
use crate::{Lab, NodeEntry, Zone, names};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredZoneModel {
    /// A checksum of `zone` and `zone_model`.
    pub id: String,
    pub created: Timestamp,
    /// The version of Tacit that made it.
    pub tacit: String,
    /// How it was made and how it scored, for people.
    pub about: Value,
    /// Where its members stood when it was stored. It answers for no other.
    pub zone: String,
    pub zone_model: ZoneModel,
}

impl StoredZoneModel {
    /// Whether `id` is of a zone's model, and not of a node's.
    pub fn is_id(id: &str) -> bool {
        models::is_id(ZONE_LETTER, id)
    }

    /// Whether `json` is meant as a zone's stored model, whole or not.
    pub fn is_meant_by(json: &Value) -> bool {
        json.get("tacit").is_some() && json.get("zone_model").is_some()
    }

    /// Checks and parses `json`, which the file at `path` holds, in a lab or copied out of one.
    pub fn of_json(json: Value, path: &Path) -> Result<Self> {
        if json["id"] != id_of(&json["zone"], &json["zone_model"]) {
            return Err(LabError::AlteredModel(path.to_owned()));
        }
        serde_json::from_value(json).map_err(models::unreadable(path))
    }

    /// As in `svm, fused`.
    pub fn title(&self) -> String {
        let ZoneModel { model, scheme, .. } = &self.zone_model;
        names::printable(&format!("{model}, {scheme}"))
    }

    /// What it should score on days to come, if that was known when it was stored.
    pub fn expected(&self) -> Option<Promise> {
        Promise::deserialize(&self.about["expected"]).ok()
    }

    /// What each of [`ZoneModel::programs`] is stored as.
    pub fn node_models(&self) -> Vec<StoredModel> {
        let mut stored = Vec::new();
        for (place, (_, mut program)) in self.zone_model.programs().enumerate() {
            if program.scheme != Scheme::Idle {
                // Even a node that only streams must do so as often as the model expects.
                program.period = self.zone_model.period;
                program.model.clone_from(&self.zone_model.model);
            }
            let link = ZoneLink {
                model: self.id.clone(),
                place,
            };
            stored.push(StoredModel::of(program, Some(link), self.about.clone()));
        }
        stored
    }
}

fn id_of(zone: &Value, zone_model: &Value) -> String {
    models::id_of(ZONE_LETTER, &format!("[{zone},{zone_model}]"))
}

impl Lab {
    /// The zone that most members stand in. Nodes in no zone have learned the labels of the lab's
    /// first.
    fn zone_of_members(&self, model: &ZoneModel) -> &str {
        let zone_of = |name: &str| self.roster.node(name).ok()?.zone.as_deref();
        let members = model.members.iter();
        let zones: Vec<_> = members.filter_map(|member| zone_of(&member.node)).collect();
        let count = |zone: &&str| zones.iter().filter(|other| *other == zone).count();
        let commonest = zones.iter().copied().rev().max_by_key(count);
        let first = self.config.zones.first().map(|zone| &*zone.name);
        commonest.or(first).unwrap_or(Zone::DEFAULT_NAME)
    }

    /// Stores the model, and then [what its nodes run](StoredZoneModel::node_models).
    pub fn store_zone_model(&self, model: &ZoneModel, about: Value) -> Result<StoredZoneModel> {
        let content = serde_json::to_value(model)?;
        let zone = self.zone_of_members(model);
        let id = id_of(&zone.into(), &content);
        let stored = self.zone_model(&id).or_else(|_| {
            let json = serde_json::json!({
                "id": id,
                "created": Timestamp::now(),
                "tacit": env!("CARGO_PKG_VERSION"),
                "about": about,
                "zone": zone,
                "zone_model": content,
            });
            // On one line, since a forest has a million numbers.
            self.write_model_file(&self.model_path(&id), json.to_string().as_bytes())?;
            self.zone_model(&id)
        })?;
        for node_model in stored.node_models() {
            self.keep_model(&node_model)?;
        }
        Ok(stored)
    }

    /// As it was stored. [`Self::runnable`] gives it the calibrations that were set since.
    pub fn zone_model(&self, id: &str) -> Result<StoredZoneModel> {
        let (json, path) = self.read_model_file(id)?;
        if json["id"] != id {
            return Err(LabError::AlteredModel(path));
        }
        StoredZoneModel::of_json(json, &path)
    }

    pub(crate) fn stored_copy_of(&self, model: &ZoneModel) -> Option<StoredZoneModel> {
        let content = serde_json::to_value(model).ok()?;
        let id = id_of(&self.zone_of_members(model).into(), &content);
        self.zone_model(&id).ok()
    }

    /// The zone's model that `stored` serves, if any.
    pub fn zone_model_of(&self, stored: &StoredModel) -> Result<Option<StoredZoneModel>> {
        let link = stored.zone.as_ref();
        link.map(|link| self.zone_model(&link.model)).transpose()
    }

    /// All stored models of zones, oldest first.
    pub fn zone_models(&self) -> Result<Vec<StoredZoneModel>> {
        let ids = self.model_ids(ZONE_LETTER);
        let mut models = Result::<Vec<_>>::from_iter(ids.iter().map(|id| self.zone_model(id)))?;
        models.sort_by_key(|model| model.created);
        Ok(models)
    }

    /// The node that the stored model `id` is for, which was called `name` when that was made.
    pub fn node_for_model(&self, id: &str, name: &str) -> Option<&NodeEntry> {
        let nodes = || self.roster.nodes.iter();
        (nodes().find(|node| node.was_given(id)))
            .or_else(|| nodes().find(|node| self.learned_rows(id, node).is_some()))
            .or_else(|| self.roster.node(name).ok())
    }
}
