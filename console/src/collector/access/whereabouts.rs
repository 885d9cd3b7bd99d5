//! Where an open file or folder is now, after someone may have moved or deleted it.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

pub fn is_at(handle: &Handle, path: &Path) -> bool {
    match Handle::from_path(path) {
        Ok(found) => found == *handle,
        // Wrong permissions or a busy system are no sign that it has gone.
        Err(error) => error.kind() != io::ErrorKind::NotFound,
    }
}

/// `None` if it has been deleted.
pub fn find(handle: &Handle) -> Option<PathBuf> {
    present_path(handle.as_file()).filter(|path| is_at(handle, path))
}

#[cfg(target_os = "linux")]
fn present_path(file: &File) -> Option<PathBuf> {
    use std::os::fd::AsRawFd;
    std::fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd())).ok()
}

#[cfg(target_os = "macos")]
fn present_path(file: &File) -> Option<PathBuf> {
    Some(rustix::fs::getpath(file).ok()?.into_string().ok()?.into())
}

/// Windows does not move a folder that holds an open file.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn present_path(_: &File) -> Option<PathBuf> {
    None
}
