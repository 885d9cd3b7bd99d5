//! Writing a recording's new samples beside a lab, from where the collector moves them in.

mod joining;
mod naming;
mod rows;
mod spellings;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, io};

pub use naming::TypedNames;
use naming::{NamedNode, Naming};
use rayon::prelude::*;
use rows::Rows;
use serde::{Deserialize, Serialize};
pub use spellings::{SPELLINGS_FILE, Spellings};
use tacit_recording::{NodeLog, Recording, ZoneLog};
use tempfile::TempDir;

use crate::error::LabError;
use crate::names::NameError;
use crate::roster::{ChannelEntry, LetterCase, MAX_NODES, NodeEntry};
use crate::unsynced::Unsynced;
use crate::{Lab, files};

const FOLDER_PREFIX: &str = "import-";

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error("--zone names one zone, and the files have several. Choose one with --label")]
    SeveralZones,
    #[error(
        "a lab holds at most {MAX_NODES} nodes, and this would make {0}. Check the node column"
    )]
    TooManyNodes(usize),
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
    pub zones: Vec<ZoneLog>,
    pub spellings: Spellings,
    pub rows: usize,
}

/// Writes what `lab` does not have yet. The files last for as long as the folder is kept.
pub fn stage(lab: &Lab, recording: &Recording) -> Result<(Staged, TempDir), ImportError> {
    stage_as(lab, recording, TypedNames::default())
}

/// [`stage`] under names that the user gave.
pub fn stage_as(
    lab: &Lab,
    recording: &Recording,
    typed: TypedNames,
) -> Result<(Staged, TempDir), ImportError> {
    check_node_count(recording.nodes.len())?;
    let naming = Naming::of(lab, recording, typed)?;
    let new_nodes = naming.nodes.iter().filter(|node| node.known.is_none());
    check_node_count(lab.roster.chosen_count(&lab.config) + new_nodes.count())?;

    let folder =
        TempDir::with_prefix_in(FOLDER_PREFIX, lab.private_folder()?).map_err(|cause| {
            let lab = lab.folder.clone();
            ImportError::Unwritable { lab, cause }
        })?;
    let mut staged = Staged {
        folder: folder.path().to_owned(),
        nodes: Vec::new(),
        zones: naming.zones,
        spellings: naming.spellings,
        rows: 0,
    };

    let unsynced = Mutex::default();
    let nodes = naming.nodes.into_par_iter().zip(&recording.nodes);
    let outcomes: Vec<_> = nodes
        .enumerate()
        .map(|(index, (named, log))| {
            stage_node(lab, named, log, &staged.node_folder(index), &unsynced)
        })
        .collect();
    for outcome in outcomes {
        let (node, rows) = outcome?;
        staged.nodes.push(node);
        staged.rows += rows;
    }
    let unsynced: Unsynced = unsynced.into_inner().expect("no thread has panicked");
    unsynced.sync().map_err(ImportError::Staging)?;
    Ok((staged, folder))
}

pub fn check_node_count(count: usize) -> Result<(), ImportError> {
    if count > MAX_NODES {
        return Err(ImportError::TooManyNodes(count));
    }
    Ok(())
}

/// Gives the node, and how many of its rows are new.
fn stage_node(
    lab: &Lab,
    named: NamedNode,
    log: &NodeLog,
    folder: &Path,
    unsynced: &Mutex<Unsynced>,
) -> Result<(NodeEntry, usize), ImportError> {
    let known_channels = named.known.map_or(&[][..], |known| &known.channels);
    let node = NodeEntry {
        name: named.name,
        zone: named.placement.last().clone(),
        earlier_zones: named.placement.earlier_zones(),
        simulated: log.channels.iter().any(|channel| channel.simulated),
        channels: channel_entries(known_channels, log),
        ..NodeEntry::default()
    };
    let rows = Rows {
        lab,
        node: &node,
        log,
    };
    let new = rows.find_new(named.known)?;
    rows.write_days(folder, &new.to_write, unsynced)
        .map_err(ImportError::Staging)?;
    Ok((node, new.count))
}

/// The lab's channel for each of `log`'s.
fn channel_entries(known: &[ChannelEntry], log: &NodeLog) -> Vec<ChannelEntry> {
    let headings = log.channels.iter().map(|own| (&*own.name, &*own.unit));
    let wanted = Vec::from_iter(headings);
    let positions = ChannelEntry::find_all(known, &wanted, LetterCase::MayVary);

    let mut all = known.to_vec();
    let mut entries = Vec::new();
    for (channel, position) in log.channels.iter().zip(positions) {
        let entry = match position {
            Some(position) => &mut all[position],
            None => all.push_mut(ChannelEntry {
                encoding: channel.encoding,
                ..ChannelEntry::beside(&all, &channel.name, &channel.unit)
            }),
        };
        entry.learn_from(&channel.name, &channel.unit);
        entries.push(entry.clone());
    }
    entries
}

impl Staged {
    fn node_folder(&self, index: usize) -> PathBuf {
        self.folder.join(index.to_string())
    }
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
