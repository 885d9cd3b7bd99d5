//! The lab's key and its brokers' passwords, in its private folder.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use hex::FromHex;
use tacit_lab::links::Url;
use tacit_lab::{Lab, LabError, names, write_secret};
use tacit_net::identity::{Id, Identity, Key};

const KEY_FILE: &str = "mqtt.key";

/// No provisioned device's id starts so. No device can pose as stand-ins, since making the key for
/// another id takes the lab's key.
const STAND_INS_PREFIX: [u8; 3] = [0; 3];

#[derive(Debug, thiserror::Error)]
pub enum SecretError {
    #[error("the system gives no random numbers ({0})")]
    NoRandomness(getrandom::Error),
    #[error("{0} is damaged. Restore it, or delete it and provision every device again")]
    DamagedKey(PathBuf),
    #[error(transparent)]
    Lab(#[from] LabError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub fn random() -> Result<u64, SecretError> {
    random_bytes().map(u64::from_le_bytes)
}

fn random_bytes<const N: usize>() -> Result<[u8; N], SecretError> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(SecretError::NoRandomness)?;
    Ok(bytes)
}

/// Made when it is first needed.
pub fn lab_key(lab: &Lab) -> Result<Key, SecretError> {
    let path = lab.private_folder()?.join(KEY_FILE);
    // The collector and a command may both be the first.
    let lock_file = File::create(path.with_added_extension("lock"))?;
    lock_file.lock()?;

    match read_if_present(&path)? {
        Some(text) => FromHex::from_hex(text.trim())
            .map(Key)
            .map_err(|_| SecretError::DamagedKey(path)),
        None => make_key(&path),
    }
}

fn make_key(path: &Path) -> Result<Key, SecretError> {
    let bytes = random_bytes()?;
    write_secret(path, format!("{}\n", hex::encode(bytes)).as_bytes())?;
    Ok(Key(bytes))
}

/// For an ESP32 or a bridge.
pub fn new_device(lab: &Lab) -> Result<Identity, SecretError> {
    loop {
        let device = Id(random_bytes()?);
        if !is_stand_ins(device) {
            return Ok(lab_key(lab)?.identity_of(device));
        }
    }
}

/// For one run of stand-ins.
pub fn new_stand_ins(lab: &Lab) -> Result<Identity, SecretError> {
    let mut device = Id(random_bytes()?);
    device.0[..STAND_INS_PREFIX.len()].copy_from_slice(&STAND_INS_PREFIX);
    Ok(lab_key(lab)?.identity_of(device))
}

pub fn is_stand_ins(device: Id) -> bool {
    device.0.starts_with(&STAND_INS_PREFIX)
}

pub fn password(lab: &Lab, url: &Url, user: &str) -> Result<Option<String>, LabError> {
    read_if_present(&password_file(lab, url, user)?)
}

pub fn save_password(lab: &Lab, url: &Url, user: &str, password: &str) -> Result<(), LabError> {
    write_secret(&password_file(lab, url, user)?, password.as_bytes())
}

/// Each broker and user has its own, so that a changed address is never sent another's password.
fn password_file(lab: &Lab, url: &Url, user: &str) -> Result<PathBuf, LabError> {
    let checksum = crc32fast::hash(format!("{user}@{url}").as_bytes());
    let name = format!("{}-{checksum:08x}.password", names::slug(&url.host));
    Ok(lab.private_folder()?.join(name))
}

fn read_if_present(path: &Path) -> Result<Option<String>, LabError> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text)),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(LabError::Read {
            path: path.to_owned(),
            cause,
        }),
    }
}
