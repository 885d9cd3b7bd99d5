//! The lab's key and its brokers' passwords, in its private folder.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, WrapErr, eyre};
use tacit_lab::links::Url;
use tacit_lab::{Lab, names, write_secret};
use tacit_net::identity::{Id, Identity, KEY_BYTES, Key};

pub fn random() -> Result<u64> {
    random_bytes().map(u64::from_le_bytes)
}

fn random_bytes<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)
        .map_err(|error| eyre!("the system gives no random numbers ({error})"))?;
    Ok(bytes)
}

/// Made when it is first needed.
pub fn lab_key(lab: &Lab) -> Result<Key> {
    let path = lab.private_folder()?.join("mqtt.key");
    // The collector and a command may both be the first.
    let guard = File::create(path.with_added_extension("lock"))?;
    guard.lock()?;
    let Some(text) = read(&path)? else {
        let key = random_bytes()?;
        write_secret(&path, format!("{}\n", hex::encode(key)).as_bytes())?;
        return Ok(Key(key));
    };
    let mut key = [0; KEY_BYTES];
    hex::decode_to_slice(text.trim(), &mut key).map_err(|_| {
        eyre!(
            "{} is damaged. Restore it, or delete it and provision every device again",
            path.display()
        )
    })?;
    Ok(Key(key))
}

pub fn new_device(lab: &Lab) -> Result<Identity> {
    Ok(lab_key(lab)?.identity_of(Id(random_bytes()?)))
}

/// Each broker and user has its own, so that a changed address is never sent another's password.
fn password_file(lab: &Lab, url: &Url, user: &str) -> Result<PathBuf> {
    let login = crc32fast::hash(format!("{user}@{url}").as_bytes());
    let name = format!("{}-{login:08x}.password", names::slug(&url.host));
    Ok(lab.private_folder()?.join(name))
}

pub fn password(lab: &Lab, url: &Url, user: &str) -> Result<Option<String>> {
    read(&password_file(lab, url, user)?)
}

pub fn save_password(lab: &Lab, url: &Url, user: &str, password: &str) -> Result<()> {
    write_secret(&password_file(lab, url, user)?, password.as_bytes())
}

fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        text => text
            .map(Some)
            .wrap_err_with(|| format!("cannot read {}", path.display())),
    }
}
