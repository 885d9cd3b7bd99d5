//! Finding the models that a user means: in a file of their own, or stored in a lab.

mod stored;
mod storing;

use std::path::Path;

use color_eyre::eyre::{Result, ensure, eyre};
use serde_json::Value;
pub use stored::assigned;
use stored::{current, latest_of, named, of_stored, of_stored_zone};
pub use storing::store;
use tacit_lab::{Lab, StoredModel, StoredZoneModel};
use tacit_study::model_file::{ModelFile, ModelFileError};

/// The latest model of each node in the lab.
const CURRENT: &str = "current";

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
    named(&lab, &name)
}

/// A file of `tacit train --save`, or one from a lab's `models` folder.
pub fn read(path: &Path) -> Result<ModelFile> {
    let text = tacit_lab::read_text(path)?;
    let mut parsed = ModelFile::parse(&text);
    if let Err(ModelFileError::Foreign) = parsed {
        let folder = path.parent().and_then(Path::parent);
        let lab = folder.and_then(|folder| Lab::open(folder).ok());
        match serde_json::from_str::<Value>(&text) {
            Ok(json) if StoredModel::is_meant_by(&json) => {
                return of_stored(&StoredModel::of_json(json, path)?, lab.as_ref());
            }
            Ok(json) if StoredZoneModel::is_meant_by(&json) => {
                let stored = StoredZoneModel::of_json(json, path)?;
                return Ok(of_stored_zone(&stored, lab.as_ref()));
            }
            Err(cause) if cause.is_eof() => {
                parsed = Err(ModelFileError::Damaged(cause.to_string()))
            }
            _ => {}
        }
    }
    parsed.map_err(|error| eyre!("{} {error}", path.display()))
}
