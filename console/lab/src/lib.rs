//! A lab on disk. `docs/lab-format.md` describes the files.
//!
//! Anyone may read a lab at any time. Only the collector, which holds its lock, changes the files
//! that exist.
//!
//! # What format 2 added
//!
//! | Where | What |
//! |---|---|
//! | Files | `imported.toml`, `questions.csv`, `models/zID.json` |
//! | Folders | `models/learned/`, `models/baselines/`, `untimed/`, `history/` |
//! | Names | `<`, `>` and `=` |
//! | Samples | Rows that share a time |
//! | Labels | The origin `answer`, and the action `skip` |
//! | Reports' columns | `supply_mv`, `signal_dbm` |
//! | Reports' events | `count`, `history`, `alert`, `clear`, `zone`, `degraded`, `vote` |
//!
//! In `nodes.toml` it added `alerts`, `battery`, `vitals`, `history`, `source_name`, `columns`,
//! `via`, `previous_period`, `zone_is_default`, `earlier_zones`, `removed` and `last_number`. A
//! lab's format becomes 2 when that file is next written, so that an older Tacit asks for a newer
//! one and does not call the file broken.

mod battery;
mod calibration;
mod config;
mod correction;
mod error;
mod files;
pub mod import;
mod labels;
pub mod links;
mod log;
pub mod machine_clock;
mod models;
pub mod names;
mod notes;
mod own_files;
pub mod owner_only;
mod questions;
mod recovery;
mod reports;
mod roster;
mod runs;
mod samples;
mod scale;
mod settings;
pub mod time;
mod unread;
mod unsynced;
mod writer;
mod zone;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rayon::prelude::*;
use tacit_recording::Recording;
use tacit_recording::time::LabTime;

pub use crate::battery::{Battery, NotABattery};
pub use crate::calibration::{CalibrationEntry, CalibrationError, Calibrations};
pub use crate::config::{Clock, Config};
pub use crate::correction::{Correction, finish_correction, has_unfinished_correction};
use crate::error::Result;
pub use crate::error::{ContentError, LabError, RowError};
pub use crate::files::{read_text, replace_file, write_secret};
pub use crate::labels::{Action, LabelEvent, LabelStretch, Labels};
pub use crate::models::{FULL, Learned, Outdated, StoredModel, StoredZoneModel, ZoneLink};
pub use crate::notes::{Note, Subject};
pub use crate::own_files::{DestinationError, check_destination};
pub use crate::questions::{Drawn, Question, Response};
pub use crate::reports::{Event, ReportRow};
pub use crate::roster::{
    Alert, AlertKind, BoardEntry, BoardLimits, ChannelEntry, JoinError, LetterCase, MAX_NODES,
    NodeEntry, NodeHistory, NodeNumber, NodeVitals, Roster, TOPIC_SOURCE, Via,
};
pub use crate::samples::HistoryBlock;
pub use crate::scale::{Scale, ScaleError, Step};
pub use crate::settings::{NodeSettings, SettingsError, XbeeMode};
pub use crate::unsynced::{Unsynced, sync_data, sync_name};
pub use crate::writer::Writer;
pub use crate::zone::{EmptyClass, Zone, ZoneError};

/// The version of every file in a lab. Each format only adds to the one before, so older labs open
/// as they are.
pub const FORMAT: u32 = 2;

const CONFIG_FILE: &str = "lab.toml";
const ROSTER_FILE: &str = "nodes.toml";
pub const PRIVATE_FOLDER: &str = ".tacit";

#[derive(Clone, Debug)]
pub struct Lab {
    folder: PathBuf,
    pub config: Config,
    pub roster: Roster,
    /// The names of the nodes that `nodes.toml` lacked, and that were found by their samples.
    pub recovered_nodes: Vec<String>,
}

impl Lab {
    pub fn exists(folder: &Path) -> bool {
        folder.join(CONFIG_FILE).exists()
    }

    pub fn create(folder: &Path, config: Config) -> Result<Self> {
        if Self::exists(folder) {
            return Err(LabError::AlreadyALab(folder.to_owned()));
        }
        check_destination(folder, folder)?;
        fs::create_dir_all(folder).map_err(|cause| LabError::MakeFolder {
            folder: folder.to_owned(),
            cause,
        })?;
        config.write_new(&folder.join(CONFIG_FILE))?;
        Self::open(folder)
    }

    pub fn open(folder: &Path) -> Result<Self> {
        let folder = std::path::absolute(folder)?;
        check_is_lab(&folder)?;
        let mut lab = Self {
            config: Config::read(&folder.join(CONFIG_FILE))?,
            roster: Roster::read(&folder.join(ROSTER_FILE))?,
            recovered_nodes: Vec::new(),
            folder,
        };
        lab.recover_nodes();
        Ok(lab)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The lab's folder has been renamed or moved.
    pub fn follow_move(&mut self, folder: PathBuf) {
        self.folder = folder;
    }

    /// The folder for the lock and for secrets, which only the lab's owner can enter.
    pub fn private_folder(&self) -> Result<PathBuf> {
        private_folder(&self.folder)
    }

    /// Changes `lab.toml` as it is on disk now, so that edits and comments made by hand stay.
    pub fn edit_config(&mut self, edit: impl FnOnce(&mut Config)) -> Result<()> {
        self.config = Config::edit_file(&self.folder.join(CONFIG_FILE), edit)?;
        Ok(())
    }

    /// Takes in edits made by hand. A file that is broken or half written changes nothing.
    pub fn refresh_config(&mut self) {
        if let Ok(config) = Config::read(&self.folder.join(CONFIG_FILE)) {
            self.config = config;
        }
    }

    pub fn save_roster(&mut self) -> Result<()> {
        // So that an older Tacit asks for a newer one, and does not call the file broken.
        if self.config.format < FORMAT {
            self.edit_config(|config| config.format = FORMAT)?;
        }
        self.roster.write(&self.folder.join(ROSTER_FILE))
    }

    /// The samples and labels of `span`, raw as they were logged.
    pub fn recording(&self, span: Range<LabTime>) -> Result<Recording> {
        let nodes: Vec<_> = self.roster.nodes.iter().collect();
        self.recording_of(&nodes, span)
    }

    /// [`Self::recording`] for some of the nodes.
    pub fn recording_of(&self, nodes: &[&NodeEntry], span: Range<LabTime>) -> Result<Recording> {
        let mut logs = nodes
            .par_iter()
            .map(|node| self.raw_samples(node, span.clone()))
            .collect::<Result<Vec<_>>>()?;
        logs.retain(|log| !log.times.is_empty());
        for log in &mut logs {
            log.change_zones(|name| Some(self.config.zone_spelling(name).to_owned()));
        }

        let labels = self.labels()?;
        let zones = self
            .config
            .zones
            .iter()
            .map(|zone| labels.log(zone, span.clone()));

        Ok(Recording {
            nodes: logs,
            zones: zones.collect(),
            time_zone: self.config.time_zone.clone(),
            simulated: nodes.iter().any(|node| node.simulated),
        })
    }
}

fn check_is_lab(folder: &Path) -> Result<()> {
    if !Lab::exists(folder) {
        return Err(LabError::NotALab(std::path::absolute(folder)?));
    }
    Ok(())
}

/// [`Lab::private_folder`] of a lab that may not open.
pub fn private_folder(lab: &Path) -> Result<PathBuf> {
    check_is_lab(lab)?;
    let folder = lab.join(PRIVATE_FOLDER);
    if !folder.exists() {
        make_private_folder(&folder).map_err(|cause| LabError::Unwritable {
            lab: lab.to_owned(),
            cause,
        })?;
    }
    Ok(folder)
}

fn make_private_folder(folder: &Path) -> io::Result<()> {
    owner_only::create_folder(folder)?;
    fs::write(folder.join(".gitignore"), "*\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lab_of_format(format: u32) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        let text = format!("# Ours.\nformat = {format}\n");
        fs::write(folder.path().join(CONFIG_FILE), text).unwrap();
        folder
    }

    #[test]
    fn an_older_format_is_raised_only_when_the_roster_is_saved() {
        let folder = lab_of_format(1);
        let on_disk = || fs::read_to_string(folder.path().join(CONFIG_FILE)).unwrap();

        let mut lab = Lab::open(folder.path()).unwrap();
        assert_eq!(on_disk(), "# Ours.\nformat = 1\n");

        lab.save_roster().unwrap();
        assert_eq!(on_disk(), format!("# Ours.\nformat = {FORMAT}\n"));
    }

    #[test]
    fn a_newer_format_is_refused() {
        let folder = lab_of_format(99);
        let error = Lab::open(folder.path()).unwrap_err();
        assert!(matches!(error, LabError::NewerFormat { format: 99, .. }));
    }
}
