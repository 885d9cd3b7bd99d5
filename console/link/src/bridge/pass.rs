//! The file that lets one bridge speak to one lab.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};
use tacit_lab::{LabError, write_secret};
use tacit_net::identity::Identity;

use super::error::BridgeError;
use crate::mqtt::Broker;

#[derive(Serialize, Deserialize)]
pub struct Pass {
    pub broker: Broker,
    pub identity: Identity,
}

impl Pass {
    pub fn write(&self, path: &Path) -> Result<(), LabError> {
        write_secret(&std::path::absolute(path)?, &serde_json::to_vec(self)?)
    }

    pub fn read(path: &Path) -> Result<Self, BridgeError> {
        let path = path.to_owned();
        match fs::read(&path) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|_| BridgeError::NotAPass(path)),
            Err(cause) => Err(BridgeError::UnreadablePass { path, cause }),
        }
    }
}
