//! Writing a recording's new samples beside a lab, from where the collector moves them in.

mod rows;
mod zones;

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use tacit_recording::{NodeLog, Recording, Span, ZoneLog};
use tempfile::TempDir;
pub use zones::choose_zones;

use crate::error::LabError;
use crate::names::{self, NameError};
use crate::roster::{ChannelEntry, NodeEntry};
use crate::{Lab, files, log};

const FOLDER_PREFIX: &str = "import-";

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error("--zone names one zone, and the files have several. Choose one with --label")]
    SeveralZones,
    #[error(
        "`{node}` already has {channel} = {in_lab} at {time}, and the file has {in_file}. If it is \
         another device, name it with --node-name"
    )]
    Conflict {
        node: String,
        channel: String,
        time: String,
        in_lab: f64,
        in_file: f64,
    },
    #[error("cannot write in {lab}: {cause}")]
    Unwritable { lab: PathBuf, cause: io::Error },
    #[error("nothing was imported: {0}")]
    Staging(io::Error),
    #[error("the collector restarted during the import. Import again")]
    CollectorRestarted,
    #[error(transparent)]
    Name(#[from] NameError),
    #[error(transparent)]
    Lab(#[from] LabError),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Staged {
    /// Holds a folder of day files for each of `nodes`, named by its position.
    folder: PathBuf,
    pub nodes: Vec<NodeEntry>,
    /// Each zone's name, and its labels.
    pub zones: Vec<(String, Vec<Span>)>,
    pub rows: usize,
}

/// Writes what `lab` does not have yet. The files last for as long as the folder is kept.
pub fn stage(lab: &Lab, recording: &Recording) -> Result<(Staged, TempDir), ImportError> {
    let folder =
        TempDir::with_prefix_in(FOLDER_PREFIX, lab.private_folder()?).map_err(|cause| {
            let lab = lab.folder.clone();
            ImportError::Unwritable { lab, cause }
        })?;
    let mut staged = Staged {
        folder: folder.path().to_owned(),
        nodes: Vec::new(),
        zones: recording.zones.iter().map(sanitise_zone).collect(),
        rows: 0,
    };

    for log in &recording.nodes {
        let node = NodeEntry {
            name: staged.free_name(&log.name),
            zone: log.zone.as_deref().map(names::sanitise),
            earlier_zones: log.earlier_zones.clone(),
            simulated: recording.simulated,
            channels: channel_entries(log),
            ..NodeEntry::default()
        };
        let new_rows = rows::find_new(lab, &node, log)?;
        let node_folder = staged.node_folder(staged.nodes.len());
        rows::write_days(&node_folder, &lab.config.time_zone, &node, log, &new_rows)
            .map_err(ImportError::Staging)?;
        staged.rows += new_rows.len();
        staged.nodes.push(node);
    }
    Ok((staged, folder))
}

fn sanitise_zone(zone: &ZoneLog) -> (String, Vec<Span>) {
    let spans = zone.spans.iter().map(|span| Span {
        class: names::sanitise(&span.class).into(),
        ..*span
    });
    (names::sanitise(&zone.name), spans.collect())
}

fn channel_entries(log: &NodeLog) -> Vec<ChannelEntry> {
    let mut entries = Vec::new();
    for channel in &log.channels {
        entries.push(ChannelEntry {
            name: ChannelEntry::free_name(&entries, &channel.name),
            unit: names::sanitise(&channel.unit),
            encoding: channel.encoding,
        });
    }
    entries
}

impl Staged {
    fn node_folder(&self, index: usize) -> PathBuf {
        self.folder.join(index.to_string())
    }

    fn free_name(&self, wanted: &str) -> String {
        names::unique(&names::sanitise(wanted), |name| {
            self.nodes.iter().any(|node| names::same(&node.name, name))
        })
    }

    /// Moves the files of the node at `index` into the lab as `node`'s, and lists them in `moved`.
    pub fn move_files(
        &self,
        index: usize,
        lab: &Lab,
        node: &NodeEntry,
        moved: &mut Vec<PathBuf>,
    ) -> Result<(), ImportError> {
        let source = self.node_folder(index);
        if !source.is_dir() {
            return Err(ImportError::CollectorRestarted);
        }
        let destination = lab.sample_folder(node);
        for part in log::parts(&source)? {
            moved.push(move_into(&destination, &part.path)?);
        }
        Ok(())
    }
}

/// Gives the file's new path.
fn move_into(folder: &Path, file: &Path) -> Result<PathBuf, LabError> {
    let target = folder.join(file.file_name().unwrap_or_default());
    fs::create_dir_all(folder).map_err(LabError::writing(&target))?;
    fs::rename(file, &target).map_err(LabError::writing(&target))?;
    Ok(target)
}

/// Removes what an import that was killed had staged. Only the holder of the lab's lock may.
pub fn remove_leftovers(lab: &Lab) -> Result<(), LabError> {
    for entry in lab.private_folder()?.read_dir()?.flatten() {
        if files::name_starts_with(&entry, FOLDER_PREFIX) {
            fs::remove_dir_all(entry.path())?;
        }
    }
    Ok(())
}
