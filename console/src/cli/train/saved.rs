//! `train --save`: the chosen models as one file.

use std::path::Path;

use color_eyre::eyre::Result;
use serde::Serialize;
use tacit_study::model_file::ModelFile;
use tacit_study::text;

use crate::cli::output;

/// What was written.
#[derive(Serialize)]
pub struct SavedFile {
    file: String,
    nodes: Vec<Entry>,
    zones: Vec<Entry>,
}

/// The model of one node or zone.
#[derive(Serialize)]
struct Entry {
    name: String,
    /// Its kind, as in `svm`.
    model: String,
    poor: bool,
}

impl SavedFile {
    /// Writes nothing if no node has a model.
    pub fn write(models: ModelFile, path: &Path) -> Result<Option<Self>> {
        if models.is_empty() {
            return Ok(None);
        }
        output::write_file(path, |out| out.write_all(models.to_text().as_bytes()))?;

        let nodes = models.nodes.iter().map(|node| Entry {
            name: node.name.clone(),
            model: node.model.model.clone(),
            poor: node.poor,
        });
        let zones = models.zone_models().map(|(name, saved)| Entry {
            name: name.to_owned(),
            model: saved.model.model.clone(),
            poor: saved.poor,
        });
        let saved = Self {
            file: path.display().to_string(),
            nodes: nodes.collect(),
            zones: zones.collect(),
        };
        for Entry { name, model, .. } in saved.entries().filter(|entry| entry.poor) {
            eprint_line!(
                "The model saved for {name}, {model}, is poor: it is not recommended, and its \
                 answers should not be trusted."
            );
        }
        Ok(Some(saved))
    }

    pub fn print(&self) {
        let models = text::counted(self.entries().count(), "model");
        let file = &self.file;
        print_line!("Saved {models} in {file}. Run `tacit predict {file} SOURCE`.");
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.nodes.iter().chain(&self.zones)
    }
}
