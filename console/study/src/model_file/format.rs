//! A model file as text: JSON behind a format number and a checksum.

use serde::Deserialize;
use serde_json::{Map, Value, json};
use tacit_protocol::program::CRC;

use super::{ModelFile, NodeModel};

/// The first field, whose value is the format's number.
const MARK: &str = "tacit_model_file";
const FORMAT: u64 = 1;

/// Each follows the file's name.
#[derive(Debug, thiserror::Error)]
pub enum ModelFileError {
    #[error("holds no models. Name a file that `tacit train --save` wrote, and then the source")]
    Foreign,
    #[error("has format {0}, and this Tacit reads format {FORMAT}. Update Tacit, or train again")]
    Newer(u64),
    #[error("is damaged or cut short ({0}). Copy it again, or train again")]
    Damaged(String),
}

impl ModelFile {
    /// Whether a file that starts like this is meant as one, whole or not.
    pub fn is_meant_by(start: &str) -> bool {
        let fields = start.trim_start().strip_prefix('{');
        fields.is_some_and(|fields| fields.contains(&format!("\"{MARK}\"")))
    }

    pub fn parse(text: &str) -> Result<Self, ModelFileError> {
        if !Self::is_meant_by(text) {
            return Err(ModelFileError::Foreign);
        }
        let damaged = |cause: serde_json::Error| ModelFileError::Damaged(cause.to_string());
        let json: Value = serde_json::from_str(text).map_err(damaged)?;
        match json[MARK].as_u64() {
            Some(FORMAT) => {}
            Some(format @ FORMAT..) => return Err(ModelFileError::Newer(format)),
            _ => {
                return Err(ModelFileError::Damaged(
                    "it has no format number".to_owned(),
                ));
            }
        }

        let file = Self::deserialize(&json).map_err(damaged)?;
        match file.fault(&json["checksum"]) {
            Some(fault) => Err(ModelFileError::Damaged(fault)),
            None => Ok(file),
        }
    }

    pub fn to_text(&self) -> String {
        let mut fields = Map::new();
        fields.insert(MARK.to_owned(), FORMAT.into());
        fields.insert("checksum".to_owned(), self.checksum().into());
        if let Value::Object(own) = json!(self) {
            fields.extend(own);
        }
        format!("{:#}\n", Value::Object(fields))
    }

    /// Of what each node runs, and of each zone's model. Names, zones and rules are left for people
    /// to edit.
    fn checksum(&self) -> String {
        let mut digest = CRC.digest();
        for NodeModel { model, .. } in &self.nodes {
            let encodings = model.inputs.iter().map(|input| input.encoding);
            digest.update(&model.program);
            digest.update(&model.period.0.to_le_bytes());
            digest.update(
                json!([model.classes, Vec::from_iter(encodings)])
                    .to_string()
                    .as_bytes(),
            );
            if let Some(scale) = model.number {
                digest.update(json!(scale).to_string().as_bytes());
            }
        }
        for (_, saved) in self.zone_models() {
            digest.update(json!(saved.without_names()).to_string().as_bytes());
        }
        format!("{:08x}", digest.finalize())
    }

    fn fault(&self, checksum: &Value) -> Option<String> {
        if self.is_empty() || *checksum != self.checksum() {
            return Some("its models do not match its checksum".to_owned());
        }
        if self.heartbeat_s == 0 {
            return Some("its heartbeat is 0".to_owned());
        }
        let has_zone = |node: &&NodeModel| self.zones.iter().any(|zone| zone.name == node.zone);
        let stray = self.nodes.iter().find(|node| !has_zone(node))?;
        Some(format!("it lacks the zone of `{}`", stray.name))
    }
}
