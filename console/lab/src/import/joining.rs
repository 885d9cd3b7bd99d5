//! Giving a lab the nodes and the files that were staged.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use super::{ImportError, Staged};
use crate::error::LabError;
use crate::roster::{NodeEntry, NodeNumber, Roster};
use crate::unsynced::Unsynced;
use crate::{Lab, files, log, names, samples};

impl Staged {
    /// Adds each node, or what it adds to the node of its name. Gives their positions.
    pub fn add_nodes_to(&self, roster: &mut Roster) -> Vec<usize> {
        let names = roster.nodes.iter().map(|node| node.name.to_lowercase());
        let known: HashMap<_, _> = names.zip(0..).collect();
        let mut number = roster.next_number();

        let mut positions = Vec::new();
        for imported in &self.nodes {
            if let Some(&position) = known.get(&imported.name.to_lowercase()) {
                update(&mut roster.nodes[position], imported);
                positions.push(position);
            } else {
                positions.push(roster.nodes.len());
                roster.nodes.push(NodeEntry {
                    number,
                    ..imported.clone()
                });
                number = NodeNumber(number.0 + 1);
            }
        }
        positions
    }

    /// Moves each node's files to the lab's node at its position, and lists them in `moved`.
    pub fn move_files(
        &self,
        lab: &Lab,
        positions: &[usize],
        moved: &mut Vec<PathBuf>,
    ) -> Result<(), ImportError> {
        if !self.folder.is_dir() {
            return Err(ImportError::CollectorRestarted);
        }
        let folders = lab.sample_folders();
        let mut unsynced = Unsynced::default();
        for (index, &position) in positions.iter().enumerate() {
            for part in log::parts(&self.node_folder(index))? {
                let target = folders[position].join(part.path.file_name().unwrap_or_default());
                move_in(lab, &part.path, &target, &mut unsynced)
                    .map_err(LabError::writing(&target))?;
                moved.push(target);
            }
        }
        let synced = unsynced.sync();
        Ok(synced.map_err(LabError::writing(&lab.folder.join(samples::FOLDER)))?)
    }
}

fn update(known: &mut NodeEntry, imported: &NodeEntry) {
    if known.has_never_had_a_zone() {
        known.earlier_zones.clone_from(&imported.earlier_zones);
        known.zone.clone_from(&imported.zone);
    }
    known.simulated |= imported.simulated;
    // A board says for itself which channels it has.
    if known.is_connected() {
        return;
    }
    for channel in &imported.channels {
        let mut own = known.channels.iter_mut();
        match own.find(|own| names::same(&own.name, &channel.name)) {
            // The file may have given it a unit, or the name that it has there.
            Some(own) => own.clone_from(channel),
            None => known.channels.push(channel.clone()),
        }
    }
}

fn move_in(lab: &Lab, file: &Path, target: &Path, unsynced: &mut Unsynced) -> io::Result<()> {
    let folder = files::folder_within(&lab.folder, target);
    files::make_folder_in(&lab.folder, &folder, unsynced)?;
    unsynced.add_name(target)?;
    files::rename(file, target)
}
