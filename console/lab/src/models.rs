//! `models/ID.json`: every model that was stored, never changed afterwards.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tacit_learn::SavedModel;
use tacit_learn::score::Expected;
use tacit_protocol::{ProgramId, program};

use crate::error::{LabError, Result};
use crate::{Lab, files, names};

pub(crate) const FOLDER: &str = "models";

/// The id of the built-in program that streams every sample.
pub const FULL: &str = "full";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredModel {
    /// A checksum of `model`. The letter in front keeps a spreadsheet from reading it as a number.
    pub id: String,
    pub created: Timestamp,
    /// The version of Tacit that made it.
    pub tacit: String,
    /// How it was made and how it scored, for people.
    pub about: Value,
    pub model: SavedModel,
}

impl StoredModel {
    fn new(id: String, model: SavedModel, about: Value) -> Self {
        Self {
            id,
            created: Timestamp::now(),
            tacit: env!("CARGO_PKG_VERSION").to_owned(),
            about,
            model,
        }
    }

    pub fn full() -> Self {
        Self::new(FULL.to_owned(), SavedModel::full(), Value::Null)
    }

    /// Whether `json` is meant as a stored model, whole or not.
    pub fn is_meant_by(json: &Value) -> bool {
        ["id", "tacit", "model"]
            .iter()
            .all(|field| json.get(field).is_some())
    }

    /// From what the file at `path` holds, in a lab or copied out of one.
    pub fn of_json(json: Value, path: &Path) -> Result<Self> {
        if json["id"] != id_of(&json["model"]) {
            return Err(LabError::AlteredModel(path.to_owned()));
        }
        serde_json::from_value(json).map_err(unreadable(path))
    }

    /// Whether it learned from simulated data.
    pub fn is_simulated(&self) -> bool {
        // A clustering says so itself, and a trained model among its settings.
        self.about["simulated"] == true || self.about["provenance"]["settings"]["simulated"] == true
    }

    /// The F1 that it should score on days to come, if that was known when it was stored.
    pub fn expected(&self) -> Option<Expected> {
        // A study scores the room, which says little of one node among several.
        let is_of_several = self.about["nodes"][1].is_object();
        if is_of_several {
            return None;
        }
        Expected::deserialize(&self.about["expected"]).ok()
    }

    /// As in `svm, settled`.
    pub fn title(&self) -> String {
        let SavedModel { model, scheme, .. } = &self.model;
        if model.is_empty() {
            scheme.to_string()
        } else {
            names::printable(&format!("{model}, {scheme}"))
        }
    }
}

fn unreadable(path: &Path) -> impl FnOnce(serde_json::Error) -> LabError {
    let path = path.to_owned();
    |cause| LabError::UnreadableModel { path, cause }
}

fn id_of(model: &Value) -> String {
    let ProgramId(checksum) = ProgramId::of(model.to_string().as_bytes());
    format!("m{checksum:08x}")
}

/// The id of the model in a file of this name, which a copy has not.
pub(crate) fn id_in(file_name: &str) -> Option<&str> {
    let id = file_name.strip_suffix(".json")?;
    files::is_checksum(id.strip_prefix('m')?).then_some(id)
}

impl Lab {
    fn model_path(&self, id: &str) -> PathBuf {
        let name = format!("{}.json", names::slug(id));
        self.folder.join(FOLDER).join(name)
    }

    /// Gives the model's id. Any process may store one, since no file that exists is touched.
    pub fn store_model(&self, model: &SavedModel, about: Value) -> Result<String> {
        if model.program == program::FULL {
            return Ok(FULL.to_owned());
        }
        let id = id_of(&serde_json::to_value(model)?);
        if self.model(&id).is_ok() {
            return Ok(id);
        }

        files::make_synced_folder(&self.folder, Path::new(FOLDER))
            .map_err(LabError::MakeModelsFolder)?;
        let path = self.model_path(&id);
        // Two processes may store the same model at once.
        let draft = path.with_added_extension(fastrand::u64(..).to_string());
        let stored = StoredModel::new(id, model.clone(), about);
        files::replace_through(&draft, &path, &serde_json::to_vec_pretty(&stored)?)?;
        Ok(stored.id)
    }

    pub fn model(&self, id: &str) -> Result<StoredModel> {
        if id == FULL {
            return Ok(StoredModel::full());
        }
        let path = self.model_path(id);
        if !path.exists() {
            return Err(LabError::UnknownModel(id.to_owned()));
        }

        let json = serde_json::from_str(&files::read_text(&path)?).map_err(unreadable(&path))?;
        let stored = StoredModel::of_json(json, &path)?;
        if stored.id != id {
            return Err(LabError::AlteredModel(path));
        }
        Ok(stored)
    }

    /// All stored models, oldest first.
    pub fn models(&self) -> Result<Vec<StoredModel>> {
        let mut models = Vec::new();
        for entry in files::entries(&self.folder.join(FOLDER)) {
            if let Some(name) = entry.file_name().to_str()
                && let Some(id) = id_in(name)
            {
                models.push(self.model(id)?);
            }
        }
        models.sort_by_key(|model| model.created);
        Ok(models)
    }
}
