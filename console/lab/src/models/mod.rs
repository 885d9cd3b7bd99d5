//! `models/ID.json`: every model that was stored, never changed afterwards.

mod baselines;
mod learned;
mod zone;

use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tacit_learn::SavedModel;
use tacit_learn::score::Promise;
use tacit_protocol::{ProgramId, program};

pub use self::learned::{Learned, Outdated};
pub use self::zone::StoredZoneModel;
use crate::error::{LabError, Result};
use crate::{Lab, NodeNumber, files, names};

pub(crate) const FOLDER: &str = "models";

/// An id is one of these letters and a checksum. The letter tells a node's model from a zone's, and
/// keeps a spreadsheet from reading a number.
const NODE_LETTER: char = 'm';
const ZONE_LETTER: char = 'z';

/// The id of the built-in program that streams every sample.
pub const FULL: &str = "full";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredModel {
    /// A checksum of `model`, and of `zone` if there is one.
    pub id: String,
    pub created: Timestamp,
    /// The version of Tacit that made it.
    pub tacit: String,
    /// How it was made and how it scored, for people.
    pub about: Value,
    pub model: SavedModel,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub zone: Option<ZoneLink>,
}

/// The zone's model that a node's program serves.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ZoneLink {
    /// The id of a [`StoredZoneModel`].
    pub model: String,
    /// Among that model's programs, where the members come first.
    pub place: usize,
}

impl StoredModel {
    /// The key in `about` that marks a model which was given as a file.
    pub const FROM_FILE: &str = "from_file";

    fn new(id: String, model: SavedModel, about: Value) -> Self {
        Self {
            id,
            created: Timestamp::now(),
            tacit: env!("CARGO_PKG_VERSION").to_owned(),
            about,
            model,
            zone: None,
        }
    }

    pub(crate) fn of(model: SavedModel, zone: Option<ZoneLink>, about: Value) -> Self {
        let id = id_in_json(&json!({ "model": model, "zone": zone }));
        Self {
            zone,
            ..Self::new(id, model, about)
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

    /// Checks and parses `json`, which the file at `path` holds, in a lab or copied out of one.
    pub fn of_json(json: Value, path: &Path) -> Result<Self> {
        if json["id"] != id_in_json(&json) {
            return Err(LabError::AlteredModel(path.to_owned()));
        }
        serde_json::from_value(json).map_err(unreadable(path))
    }

    /// Whether it learned from simulated data.
    pub fn is_simulated(&self) -> bool {
        // A clustering says so itself, and a trained model among its settings.
        self.about["simulated"] == true || self.about["provenance"]["settings"]["simulated"] == true
    }

    /// What it should score on days to come, if that was known when it was stored.
    pub fn expected(&self) -> Option<Promise> {
        // A study scores the room, which says little of one node among several.
        let is_of_several = self.about["nodes"][1].is_object() || self.zone.is_some();
        if is_of_several {
            return None;
        }
        Promise::deserialize(&self.about["expected"]).ok()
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

fn id_of(letter: char, json: &str) -> String {
    let ProgramId(checksum) = ProgramId::of(json.as_bytes());
    format!("{letter}{checksum:08x}")
}

fn id_in_json(stored: &Value) -> String {
    match &stored["zone"] {
        Value::Null => id_of(NODE_LETTER, &stored["model"].to_string()),
        zone => id_of(NODE_LETTER, &json!([stored["model"], zone]).to_string()),
    }
}

fn is_id(letter: char, id: &str) -> bool {
    id.strip_prefix(letter).is_some_and(files::is_checksum)
}

/// The model's id in a file's name. `None` for any other name, such as a backup's.
pub(crate) fn id_in(file_name: &str) -> Option<&str> {
    let id = file_name.strip_suffix(".json")?;
    (is_id(NODE_LETTER, id) || is_id(ZONE_LETTER, id)).then_some(id)
}

impl Lab {
    fn model_path(&self, id: &str) -> PathBuf {
        let name = format!("{}.json", names::slug(id));
        self.folder.join(FOLDER).join(name)
    }

    /// `models/TOPIC/ID/`, which has a file for each node.
    fn topic_folder(&self, topic: &str, id: &str) -> PathBuf {
        self.folder.join(FOLDER).join(topic).join(names::slug(id))
    }

    fn topic_path(&self, topic: &str, id: &str, node: NodeNumber) -> PathBuf {
        self.topic_folder(topic, id).join(format!("{node}.json"))
    }

    /// Gives the model's id. Any process may store one, since no file that exists is touched.
    pub fn store_model(&self, model: &SavedModel, about: Value) -> Result<String> {
        if model.program == program::FULL {
            return Ok(FULL.to_owned());
        }
        let stored = StoredModel::of(model.clone(), None, about);
        self.keep_model(&stored)?;
        Ok(stored.id)
    }

    fn keep_model(&self, stored: &StoredModel) -> Result<()> {
        if self.model(&stored.id).is_ok() {
            return Ok(());
        }
        let json = serde_json::to_vec_pretty(stored)?;
        self.write_model_file(&self.model_path(&stored.id), &json)
    }

    /// Replaces a file anywhere under `models/`, and makes its folder if need be.
    fn write_model_file(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let folder = files::folder_within(&self.folder, path);
        files::make_synced_folder(&self.folder, &folder).map_err(LabError::MakeModelsFolder)?;
        // Two processes may write the same file at once, so each has a draft of its own.
        let draft = path.with_added_extension(fastrand::u64(..).to_string());
        files::replace_through(&draft, path, bytes)
    }

    fn read_model_file(&self, id: &str) -> Result<(Value, PathBuf)> {
        let path = self.model_path(id);
        if !path.exists() {
            return Err(LabError::UnknownModel(id.to_owned()));
        }
        let json = serde_json::from_str(&files::read_text(&path)?).map_err(unreadable(&path))?;
        Ok((json, path))
    }

    /// Its inputs follow the calibrations that were set since it was stored.
    pub fn model(&self, id: &str) -> Result<StoredModel> {
        if id == FULL {
            return Ok(StoredModel::full());
        }
        if is_id(ZONE_LETTER, id) && self.model_path(id).exists() {
            return Err(LabError::ModelOfZone(id.to_owned()));
        }
        let (json, path) = self.read_model_file(id)?;
        let mut stored = StoredModel::of_json(json, &path)?;
        if stored.id != id {
            return Err(LabError::AlteredModel(path));
        }
        self.revise_inputs(&mut stored);
        Ok(stored)
    }

    fn model_ids(&self, letter: char) -> Vec<String> {
        let id_of_entry = |entry: DirEntry| {
            let name = entry.file_name();
            let id = id_in(name.to_str()?)?;
            id.starts_with(letter).then(|| id.to_owned())
        };
        let folder = self.folder.join(FOLDER);
        files::entries(&folder).filter_map(id_of_entry).collect()
    }

    /// All stored models of nodes, oldest first.
    pub fn models(&self) -> Result<Vec<StoredModel>> {
        let ids = self.model_ids(NODE_LETTER);
        let mut models = Result::<Vec<_>>::from_iter(ids.iter().map(|id| self.model(id)))?;
        models.sort_by_key(|model| model.created);
        Ok(models)
    }
}
