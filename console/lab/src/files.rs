//! Reading and replacing whole files.

use std::fs::{self, DirEntry, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tacit_recording::decode;

use crate::error::{LabError, Result};
use crate::owner_only;
use crate::unsynced::{Unsynced, sync_all, sync_name};

/// How long a virus scanner or a search index may keep a file from being renamed on Windows.
const HELD_FOR_AT_MOST: Duration = Duration::from_secs(1);
const RENAME_AGAIN_AFTER: Duration = Duration::from_millis(20);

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
        .and_then(|()| rename(draft, path))
        .and_then(|()| sync_name(path))
        .map_err(LabError::writing(path))
}

fn write_synced(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::create(path)?;
    file.write_all(bytes)?;
    sync_all(&file)
}

/// [`fs::rename`], with patience for the programs that open every new file on Windows.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let start = Instant::now();
    loop {
        match fs::rename(from, to) {
            Err(error) if is_held_open(&error) && start.elapsed() < HELD_FOR_AT_MOST => {
                std::thread::sleep(RENAME_AGAIN_AFTER);
            }
            outcome => return outcome,
        }
    }
}

fn is_held_open(error: &io::Error) -> bool {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    cfg!(windows)
        && matches!(
            error.raw_os_error(),
            Some(ACCESS_DENIED | SHARING_VIOLATION)
        )
}

/// Writes a file that only its owner can read, even if the lab was copied into a folder open to
/// all.
pub fn write_secret(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_privately(path, bytes).map_err(LabError::writing(path))
}

fn replace_privately(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = owner_only::create_draft(path.parent().unwrap_or(path))?;
    draft.write_all(bytes)?;
    sync_all(draft.as_file())?;
    // On Windows, tempfile's `persist` cannot replace a file that someone is reading.
    let (_, draft) = draft.keep()?;
    rename(&draft, path).inspect_err(|_| _ = fs::remove_file(&draft))?;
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

/// The folder that holds `file`, within `root`.
pub fn folder_within(root: &Path, file: &Path) -> PathBuf {
    relative(root, file.parent().unwrap_or(file))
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
