//! The lock that makes one process a lab's writer, and the address at which others find it.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use color_eyre::eyre::{Result, WrapErr, bail};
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

fn endpoint_path(private: &Path) -> PathBuf {
    private.join("collector.json")
}

/// Takes the lab's lock, or finds the collector that has it.
pub fn find_holder(lab: &Path) -> Result<Holder> {
    let private = tacit_lab::private_folder(lab)?;
    let lock = File::options()
        .append(true)
        .create(true)
        .open(private.join("lock"))
        .wrap_err_with(|| {
            format!(
                "cannot open the lock in {}. Only the lab's owner can change it or attach",
                private.display()
            )
        })?;
    let (endpoint_path, start) = (endpoint_path(&private), Instant::now());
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
            Err(TryLockError::Error(error)) => return Err(error).wrap_err("cannot lock the lab"),
            Err(TryLockError::WouldBlock) => {}
        }
        if let Some(endpoint) = fs::read(&endpoint_path)
            .ok()
            .and_then(|json| serde_json::from_slice(&json).ok())
        {
            return Ok(Holder::Collector(endpoint));
        }
        if start.elapsed() > PATIENCE {
            bail!("another command is still changing the lab. Try again when it has finished");
        }
        std::thread::sleep(POLL);
    }
}

impl Claim {
    pub fn take(lab: &Lab) -> Result<Self> {
        match find_holder(lab.folder())? {
            Holder::Us(claim) => Ok(claim),
            Holder::Collector(Endpoint { process, .. }) => bail!(
                "the lab `{}` already has a collector, process {process}. Watch it with `tacit`, or end it with `tacit stop`",
                lab.config.name
            ),
        }
    }

    pub fn publish(&self, endpoint: &Endpoint) -> Result<()> {
        tacit_lab::write_secret(&self.endpoint_path, &serde_json::to_vec(endpoint)?)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // The next holder removes it otherwise.
        let _ = fs::remove_file(&self.endpoint_path);
    }
}
