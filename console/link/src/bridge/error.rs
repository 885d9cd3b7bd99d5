//! Why a bridge cannot start or finish, and why its backlog fails.

use std::io;
use std::path::PathBuf;

use tacit_lab::LabError;

use crate::LinkError;
use crate::mqtt::BrokerError;
use crate::mqtt::secrets::SecretError;

const MAKE_PASS: &str =
    "Make one in the lab with `tacit provision --bridge FILE`, and copy it here";

#[derive(Debug, thiserror::Error)]
pub enum BridgeError {
    #[error("cannot read {path} ({cause}). {MAKE_PASS}")]
    UnreadablePass { path: PathBuf, cause: io::Error },
    /// Without the parser's own error, which might quote a secret.
    #[error("{0} is no bridge's file. {MAKE_PASS}")]
    NotAPass(PathBuf),
    #[error("cannot keep a backlog in {folder}: {cause}")]
    NoBacklog {
        folder: PathBuf,
        cause: Box<BacklogError>,
    },
    #[error("the last packets could not be saved: {0}")]
    LastSync(BacklogError),
    #[error(transparent)]
    Link(#[from] LinkError),
    #[error(transparent)]
    Broker(#[from] BrokerError),
    #[error(transparent)]
    Secret(#[from] SecretError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

#[derive(Debug, thiserror::Error)]
pub enum BacklogError {
    #[error("another bridge is using it. Each needs its own file from `tacit provision --bridge`")]
    InUse,
    #[error("it has reached its limit of 1 GB")]
    Full,
    #[error(transparent)]
    RecordTooLong(#[from] postcard::Error),
    #[error(transparent)]
    Secret(#[from] SecretError),
    #[error(transparent)]
    File(#[from] LabError),
    #[error(transparent)]
    Io(#[from] io::Error),
}
