//! `models/ID.json`: every model that was stored, never changed afterwards.

use std::fs;
use std::path::PathBuf;

use color_eyre::eyre::{Result, WrapErr, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tacit_learn::SavedModel;
use tacit_protocol::{ProgramId, program};

use super::{Lab, read_text, replace_through};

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
    pub about: serde_json::Value,
    pub model: SavedModel,
}

impl StoredModel {
    fn new(id: String, model: SavedModel, about: serde_json::Value) -> Self {
        Self {
            id,
            created: Timestamp::now(),
            tacit: env!("CARGO_PKG_VERSION").to_owned(),
            about,
            model,
        }
    }

    pub fn full() -> Self {
        Self::new(FULL.to_owned(), SavedModel::full(), serde_json::Value::Null)
    }

    /// As in `svm, settled`.
    pub fn title(&self) -> String {
        let SavedModel { model, scheme, .. } = &self.model;
        crate::names::printable(&if model.is_empty() {
            scheme.to_string()
        } else {
            format!("{model}, {scheme}")
        })
    }
}

fn id_of(model: &serde_json::Value) -> String {
    format!("m{:08x}", ProgramId::of(model.to_string().as_bytes()).0)
}

impl Lab {
    fn model_path(&self, id: &str) -> PathBuf {
        self.folder
            .join("models")
            .join(crate::names::slug(id))
            .with_extension("json")
    }

    /// Gives the model's id. Any process may store one, since no file that exists is touched.
    pub fn store_model(&self, model: &SavedModel, about: serde_json::Value) -> Result<String> {
        if model.program == program::FULL {
            return Ok(FULL.to_owned());
        }
        let stored = StoredModel::new(id_of(&serde_json::to_value(model)?), model.clone(), about);
        if self.model(&stored.id).is_err() {
            fs::create_dir_all(self.folder.join("models"))
                .wrap_err("cannot make the lab's models folder")?;
            // Two processes may store the same model at once.
            let path = self.model_path(&stored.id);
            let draft = path.with_added_extension(fastrand::u64(..).to_string());
            replace_through(&draft, &path, &serde_json::to_vec_pretty(&stored)?)?;
        }
        Ok(stored.id)
    }

    pub fn model(&self, id: &str) -> Result<StoredModel> {
        if id == FULL {
            return Ok(StoredModel::full());
        }
        let path = self.model_path(id);
        ensure!(
            path.exists(),
            "the lab has no model `{id}`. `tacit models` lists them"
        );
        let damaged = || format!("{} is damaged. Restore it, or train again", path.display());
        let file: serde_json::Value =
            serde_json::from_str(&read_text(&path)?).wrap_err_with(damaged)?;
        ensure!(id_of(&file["model"]) == id, damaged());
        serde_json::from_value(file).wrap_err_with(damaged)
    }

    /// All stored models, oldest first.
    pub fn models(&self) -> Result<Vec<StoredModel>> {
        let files = self
            .folder
            .join("models")
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        let ids = files
            .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".json")?.to_owned()));
        let mut models = ids.map(|id| self.model(&id)).collect::<Result<Vec<_>>>()?;
        models.sort_by_key(|model| model.created);
        Ok(models)
    }
}
