//! The lock that makes one process a lab's writer, and the address at which others find it.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use color_eyre::eyre::Result;
use serde::{Deserialize, Serialize};
use tacit_lab::Lab;

/// A command that edits a lab with no collector holds the lock for a moment, and an import for longer.
pub const PATIENCE: Duration = Duration::from_secs(30);
pub const POLL: Duration = Duration::from_millis(20);

/// Kept in the lab's private folder, so only the lab's owner learns the token.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Endpoint {
    pub process: u32,
    /// On loopback.
    pub port: u16,
    pub token: String,
}

/// The system releases the lock when the process ends, however that happens.
pub struct Claim {
    endpoint_path: PathBuf,
    _lock: File,
}

pub enum Holder {
    Us(Claim),
    Collector(Endpoint),
}

#[derive(Debug, thiserror::Error)]
pub enum ClaimError {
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
}

fn read_endpoint(path: &Path) -> Option<Endpoint> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// Takes the lab's lock, or finds the collector that has it.
pub fn find_holder(lab: &Path) -> Result<Holder> {
    let private = tacit_lab::private_folder(lab)?;
    let lock = File::options()
        .append(true)
        .create(true)
        .open(private.join("lock"))
        .map_err(|source| ClaimError::NoAccess {
            folder: private.clone(),
            source,
        })?;
    let endpoint_path = private.join("collector.json");
    let start = Instant::now();
    loop {
        match lock.try_lock() {
            Ok(()) => {
                // What a killed collector left.
                let _ = fs::remove_file(&endpoint_path);
                return Ok(Holder::Us(Claim {
                    endpoint_path,
                    _lock: lock,
                }));
            }
            Err(TryLockError::Error(error)) => return Err(ClaimError::NoLock(error).into()),
            Err(TryLockError::WouldBlock) => {}
        }
        if let Some(endpoint) = read_endpoint(&endpoint_path) {
            return Ok(Holder::Collector(endpoint));
        }
        if start.elapsed() > PATIENCE {
            return Err(ClaimError::Busy.into());
        }
        std::thread::sleep(POLL);
    }
}

impl Claim {
    pub fn take(lab: &Lab) -> Result<Self> {
        match find_holder(lab.folder())? {
            Holder::Us(claim) => Ok(claim),
            Holder::Collector(Endpoint { process, .. }) => {
                let lab = lab.config.name.clone();
                Err(ClaimError::HasCollector { lab, process }.into())
            }
        }
    }

    pub fn publish(&self, endpoint: &Endpoint) -> Result<()> {
        let json = serde_json::to_vec(endpoint)?;
        Ok(tacit_lab::write_secret(&self.endpoint_path, &json)?)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // The next holder removes it otherwise.
        let _ = fs::remove_file(&self.endpoint_path);
    }
}
