//! A lab on disk. `docs/lab-format.md` describes the files.
//!
//! Anyone may read a lab at any time. Only the collector, which holds its lock, changes the files that exist.

mod config;
pub mod import;
mod labels;
pub mod links;
mod log;
mod models;
pub mod names;
mod reports;
mod roster;
mod samples;
pub mod time;

mod toml_patch;
mod writer;

use std::fs;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, WrapErr, ensure};
pub use config::{Clock, Config, FORMAT, Zone};
pub use labels::{Action, LabelEvent, Labels};
pub use log::word;
pub use models::{FULL, StoredModel};
use rayon::prelude::*;
pub use reports::{Event, ReportRow};
pub use roster::{
    BoardEntry, BoardLimits, ChannelEntry, MAX_NODES, NodeEntry, NodeNumber, NodeSettings, Roster,
    XbeeMode,
};
use tacit_recording::time::LabTime;
use tacit_recording::{Recording, ZoneLog};
pub use writer::Writer;

const CONFIG_FILE: &str = "lab.toml";

#[derive(Clone, Debug)]
pub struct Lab {
    folder: PathBuf,
    pub config: Config,
    pub roster: Roster,
}

impl Lab {
    pub fn exists(folder: &Path) -> bool {
        folder.join(CONFIG_FILE).exists()
    }

    pub fn create(folder: &Path, config: Config) -> Result<Self> {
        ensure!(
            !Self::exists(folder),
            "{} is a lab already. Open it with `tacit`",
            folder.display()
        );
        fs::create_dir_all(folder)
            .wrap_err_with(|| format!("cannot make the folder {}", folder.display()))?;
        replace_file(&folder.join(CONFIG_FILE), config.to_new_file()?.as_bytes())?;
        Self::open(folder)
    }

    pub fn open(folder: &Path) -> Result<Self> {
        let folder = std::path::absolute(folder)?;
        must_exist(&folder)?;
        Ok(Self {
            config: Config::read(&folder.join(CONFIG_FILE))?,
            roster: Roster::read(&folder)?,
            folder,
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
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

    /// The samples and labels of `span`, raw as they were logged.
    pub fn recording(&self, span: Range<LabTime>) -> Result<Recording> {
        self.recording_of(&self.roster.nodes.iter().collect::<Vec<_>>(), span)
    }

    /// The same for some of the nodes.
    pub fn recording_of(&self, nodes: &[&NodeEntry], span: Range<LabTime>) -> Result<Recording> {
        let logs = nodes
            .par_iter()
            .map(|node| self.samples(node, span.clone()))
            .collect::<Result<Vec<_>>>()?;
        let labels = self.labels()?;
        let zones = self.config.zones.iter().map(|zone| ZoneLog {
            name: zone.name.clone(),
            spans: labels.timeline(&zone.name).spans(span.clone()),
        });
        Ok(Recording {
            nodes: logs
                .into_iter()
                .filter(|log| !log.times.is_empty())
                .collect(),
            zones: zones.collect(),
            time_zone: self.config.time_zone.clone(),
            simulated: nodes.iter().any(|node| node.simulated),
        })
    }
}

fn must_exist(folder: &Path) -> Result<()> {
    ensure!(
        Lab::exists(folder),
        "{} is not a lab: it has no {CONFIG_FILE}. Make one with `tacit init`, or name one with --lab",
        std::path::absolute(folder)?.display()
    );
    Ok(())
}

/// [`Lab::private_folder`] of a lab that may not open.
pub fn private_folder(lab: &Path) -> Result<PathBuf> {
    must_exist(lab)?;
    let folder = lab.join(".tacit");
    if !folder.exists() {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let made = builder
            .recursive(true)
            .create(&folder)
            .and_then(|()| fs::write(folder.join(".gitignore"), "*\n"));
        made.wrap_err_with(|| {
            format!(
                "cannot write in {}. Check its permissions and the free space",
                lab.display()
            )
        })?;
    }
    Ok(folder)
}

/// Writes a whole file so that a crash leaves the old one or the new one.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_through(&path.with_added_extension("new"), path, bytes)
}

fn replace_through(draft: &Path, path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut file = fs::File::create(draft)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(draft, path)
    };
    write().wrap_err_with(|| format!("cannot write {}", path.display()))
}

/// The text of a settings file, in whatever encoding an editor saved it.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).wrap_err_with(|| format!("cannot read {}", path.display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Writes a file that only its owner can read, even if the lab was copied into a folder open to all.
pub fn write_secret(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        // tempfile creates its files for the owner alone.
        let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(path).map(drop).map_err(std::io::Error::from)
    };
    write().wrap_err_with(|| format!("cannot write {}", path.display()))
}
