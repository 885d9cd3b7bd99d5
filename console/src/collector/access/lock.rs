//! The lock that makes one process a lab's writer, and the address at which others find it.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use color_eyre::eyre::Result;
use same_file::Handle;
use serde::{Deserialize, Serialize};
use tacit_lab::Lab;

use super::whereabouts::{self, is_at};

/// A command that edits a lab with no collector holds the lock for a moment, and an import for
/// longer.
pub const PATIENCE: Duration = Duration::from_secs(30);
pub const POLL: Duration = Duration::from_millis(20);

/// Time for `rm -r` to finish, which a new lock would keep from removing the lab.
const RELOCK_AFTER: Duration = Duration::from_secs(2);

const LOCK_FILE: &str = "lock";
const ENDPOINT_FILE: &str = "collector.json";

/// Kept in the lab's private folder, so only the lab's owner learns the token.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Endpoint {
    pub process: u32,
    /// On loopback.
    pub port: u16,
    pub token: String,
}

/// The system releases the lock when the process ends, however that happens.
pub struct LabLock {
    lab: PathBuf,
    /// The folder itself, whatever it comes to be called.
    folder: Handle,
    file: Handle,
    lock_seen: Instant,
    published: Option<Endpoint>,
}

pub enum Holder {
    Us(LabLock),
    Collector(Endpoint),
}

#[derive(Debug, thiserror::Error)]
pub enum LockError {
    #[error("cannot open the lock in {}. Only the lab's owner can change it or attach", .folder.display())]
    NoAccess { folder: PathBuf, source: io::Error },
    #[error("cannot lock the lab")]
    NoLock(#[source] io::Error),
    #[error("another command is still changing the lab. Try again when it has finished")]
    Busy,
    #[error(
        "the lab `{lab}` already has a collector, process {process}. \
         Watch it with `tacit`, or end it with `tacit stop`"
    )]
    HasCollector { lab: String, process: u32 },
    #[error(
        "the lab {} has been deleted, or moved to another disk. \
         Start again with `tacit run` where it is now",
        .0.display()
    )]
    LabGone(PathBuf),
    #[error("the lab's lock has been deleted")]
    LockGone,
}

impl LockError {
    /// Whether a collector that meets this error has no lab any more.
    pub fn is_final(&self) -> bool {
        matches!(self, Self::LabGone(_) | Self::HasCollector { .. })
    }
}

fn read_endpoint(path: &Path) -> Option<Endpoint> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// Takes the lab's lock, or finds the collector that has it.
pub fn find_holder(lab: &Path) -> Result<Holder> {
    let private = tacit_lab::private_folder(lab)?;
    let lock = File::options()
        // Windows does not lock a file that is open only for appending.
        .read(true)
        .append(true)
        .create(true)
        .open(private.join(LOCK_FILE))
        .map_err(|source| LockError::NoAccess {
            folder: private.clone(),
            source,
        })?;
    let endpoint_path = private.join(ENDPOINT_FILE);
    let start = Instant::now();
    loop {
        match lock.try_lock() {
            Ok(()) => {
                // What a killed collector left.
                let _ = fs::remove_file(&endpoint_path);
                return Ok(Holder::Us(LabLock {
                    lab: std::path::absolute(lab)?,
                    folder: Handle::from_path(lab)?,
                    file: Handle::from_file(lock)?,
                    lock_seen: Instant::now(),
                    published: None,
                }));
            }
            Err(TryLockError::Error(error)) => return Err(LockError::NoLock(error).into()),
            Err(TryLockError::WouldBlock) => {}
        }
        if let Some(endpoint) = read_endpoint(&endpoint_path) {
            return Ok(Holder::Collector(endpoint));
        }
        if start.elapsed() > PATIENCE {
            return Err(LockError::Busy.into());
        }
        std::thread::sleep(POLL);
    }
}

/// The lab's collector, for someone who only reads, and so waits for nothing and changes nothing.
pub fn find_collector(lab: &Path) -> Option<Endpoint> {
    let endpoint = read_endpoint(&private_file(lab, ENDPOINT_FILE))?;
    let lock = File::open(private_file(lab, LOCK_FILE)).ok()?;
    lock.try_lock_shared().is_err().then_some(endpoint)
}

fn private_file(lab: &Path, name: &str) -> PathBuf {
    lab.join(tacit_lab::PRIVATE_FOLDER).join(name)
}

impl LabLock {
    pub fn take(lab: &Lab) -> Result<Self> {
        match find_holder(lab.folder())? {
            Holder::Us(lock) => Ok(lock),
            Holder::Collector(Endpoint { process, .. }) => {
                let lab = lab.config.name.clone();
                Err(LockError::HasCollector { lab, process }.into())
            }
        }
    }

    pub fn publish(&mut self, endpoint: Endpoint) -> Result<()> {
        let json = serde_json::to_vec(&endpoint)?;
        tacit_lab::write_secret(&private_file(&self.lab, ENDPOINT_FILE), &json)?;
        self.published = Some(endpoint);
        Ok(())
    }

    /// Where the lab is now. After an error, nothing may be written to it.
    pub fn find_lab(&mut self) -> Result<PathBuf> {
        if !is_at(&self.folder, &self.lab) {
            self.lab = whereabouts::find(&self.folder).ok_or_else(|| self.lab_gone())?;
        }
        if !self.holds_lock() {
            self.lock_again()?;
        }
        self.lock_seen = Instant::now();
        Ok(self.lab.clone())
    }

    /// Without its lock, nobody could reach this collector, and a second one could start.
    fn lock_again(&mut self) -> Result<()> {
        if !Lab::exists(&self.lab) {
            return Err(self.lab_gone().into());
        }
        if self.lock_seen.elapsed() < RELOCK_AFTER {
            return Err(LockError::LockGone.into());
        }
        let mut fresh = Self::take(&Lab::open(&self.lab)?)?;
        if let Some(endpoint) = &self.published {
            fresh.publish(endpoint.clone())?;
        }
        *self = fresh;
        Ok(())
    }

    fn lab_gone(&self) -> LockError {
        LockError::LabGone(self.lab.clone())
    }

    fn holds_lock(&self) -> bool {
        is_at(&self.file, &private_file(&self.lab, LOCK_FILE))
    }
}

impl Drop for LabLock {
    fn drop(&mut self) {
        // The next holder removes it otherwise.
        if self.holds_lock() {
            let _ = fs::remove_file(private_file(&self.lab, ENDPOINT_FILE));
        }
    }
}
