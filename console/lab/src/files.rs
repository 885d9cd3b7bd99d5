//! Reading and replacing whole files.

use std::fs::{self, DirEntry, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tacit_recording::decode;

use crate::error::{LabError, Result};
use crate::unsynced::{Unsynced, sync_name};

/// The text of a lab's file, in whatever encoding an editor saved it.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = fs::read(path).map_err(LabError::reading(path))?;
    Ok(decode::file_text(bytes))
}

/// Writes a whole file so that a crash leaves the old one or the new one.
pub fn replace_file(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_through(&path.with_added_extension("new"), path, bytes)
}

/// [`replace_file`] for writers that each need a draft of their own.
pub fn replace_through(draft: &Path, path: &Path, bytes: &[u8]) -> Result<()> {
    write_synced(draft, bytes)
        .and_then(|()| fs::rename(draft, path))
        .and_then(|()| sync_name(path))
        .map_err(LabError::writing(path))
}

pub fn write_synced(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::create(path)?;
    file.write_all(bytes)?;
    file.sync_all()
}

/// Writes a file that only its owner can read, even if the lab was copied into a folder open to
/// all.
pub fn write_secret(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_privately(path, bytes).map_err(LabError::writing(path))
}

fn replace_privately(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // tempfile creates its files for the owner alone.
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    sync_name(path)
}

/// Makes `folder` inside `root`, but never `root` itself, which someone may have just moved away.
pub fn make_folder_in(root: &Path, folder: &Path, unsynced: &mut Unsynced) -> io::Result<()> {
    let mut path = root.to_owned();
    for name in folder {
        path.push(name);
        if !path.exists() {
            fs::create_dir(&path)?;
            unsynced.add_name(&path)?;
        }
    }
    Ok(())
}

/// [`make_folder_in`], so that it outlasts a power cut.
pub fn make_synced_folder(root: &Path, folder: &Path) -> io::Result<()> {
    let mut unsynced = Unsynced::default();
    make_folder_in(root, folder, &mut unsynced)?;
    unsynced.sync()
}

/// `path` within `root`.
pub fn relative(root: &Path, path: &Path) -> PathBuf {
    path.strip_prefix(root).unwrap_or(path).to_owned()
}

/// What can be listed of a folder, which is nothing if it does not exist yet.
pub fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// Whether `text` is a CRC-32 as it stands in a file's name.
pub fn is_checksum(text: &str) -> bool {
    text.len() == 8 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn name_starts_with(entry: &DirEntry, prefix: &str) -> bool {
    entry.file_name().to_string_lossy().starts_with(prefix)
}
