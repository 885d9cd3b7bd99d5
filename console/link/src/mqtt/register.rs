//! The devices that have been given a key, and those that have been revoked.
//!
//! Each is a file beside the lab's key, named by the device's id. So commands add to them without
//! a lock, and no damage to one can let a revoked device back in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tacit_lab::{Lab, LabError, sync_name, write_secret};
use tacit_net::identity::Id;

use super::secrets;

const PROVISIONED_FOLDER: &str = "devices";
const REVOKED_FOLDER: &str = "revoked";

pub struct Register {
    private_folder: PathBuf,
}

impl Register {
    pub fn of(lab: &Lab) -> Result<Self, LabError> {
        Ok(Self {
            private_folder: lab.private_folder()?,
        })
    }

    /// `description` lets a person tell it from the others.
    pub fn add(&self, device: Id, description: &str) -> Result<(), LabError> {
        self.write(PROVISIONED_FOLDER, device, description)
    }

    /// A device that Tacit 0.1.0 provisioned is in no register until it speaks.
    pub(super) fn note_heard(&self, device: Id) {
        if !secrets::is_stand_ins(device) && self.description(device).is_none() {
            // It is tried again when a collector next hears it.
            let _ = self.add(device, "by an earlier Tacit");
        }
    }

    pub fn revoke(&self, device: Id) -> Result<(), LabError> {
        self.write(REVOKED_FOLDER, device, "")
    }

    pub fn provisioned(&self) -> Result<BTreeSet<Id>, LabError> {
        self.list(PROVISIONED_FOLDER)
    }

    pub fn revoked(&self) -> Result<BTreeSet<Id>, LabError> {
        self.list(REVOKED_FOLDER)
    }

    pub fn description(&self, device: Id) -> Option<String> {
        let folder = self.private_folder.join(PROVISIONED_FOLDER);
        fs::read_to_string(folder.join(device.to_string())).ok()
    }

    fn write(&self, folder: &str, device: Id, text: &str) -> Result<(), LabError> {
        let folder = self.private_folder.join(folder);
        fs::create_dir_all(&folder)?;
        write_secret(&folder.join(device.to_string()), text.as_bytes())?;
        // The folder may be new too.
        Ok(sync_name(&folder)?)
    }

    fn list(&self, folder: &str) -> Result<BTreeSet<Id>, LabError> {
        let path = self.private_folder.join(folder);
        match ids_in(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(BTreeSet::new()),
            listed => listed.map_err(|cause| LabError::Read { path, cause }),
        }
    }
}

fn ids_in(folder: &Path) -> io::Result<BTreeSet<Id>> {
    let mut ids = BTreeSet::new();
    for entry in fs::read_dir(folder)? {
        ids.extend(Id::parse(&entry?.file_name().to_string_lossy()));
    }
    Ok(ids)
}
