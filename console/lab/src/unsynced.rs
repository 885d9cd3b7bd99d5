//! What has been written, and is not yet safe from a power cut.

use std::fs::File;
use std::io;
use std::path::Path;

/// Past this, syncing each file takes longer than syncing their file system.
const MOST_FILES: usize = 32;

/// Files and folders, held open so that they are found even if they are renamed.
#[derive(Default)]
pub struct Unsynced {
    files: Vec<File>,
    /// There were too many to hold, and those in `files` stand for their whole file system.
    has_overflowed: bool,
}

impl Unsynced {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn add(&mut self, file: &File) -> io::Result<()> {
        if self.files.len() < MOST_FILES {
            self.files.push(file.try_clone()?);
        } else if cfg!(target_os = "linux") {
            self.has_overflowed = true;
        } else {
            sync_ahead(file)?;
        }
        Ok(())
    }

    /// A new name is on the disk only once the folder that holds it is. Windows has no such step.
    pub fn add_name(&mut self, path: &Path) -> io::Result<()> {
        match path.parent() {
            Some(folder) if cfg!(unix) => self.add(&File::open(Path::new(".").join(folder))?),
            _ => Ok(()),
        }
    }

    /// Returns when the disk has it all.
    pub fn sync(self) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        if self.has_overflowed {
            return sync_file_system(&self.files[0]);
        }
        self.files.iter().try_for_each(sync_all)
    }
}

/// [`File::sync_all`], on any file system.
pub fn sync_all(file: &File) -> io::Result<()> {
    file.sync_all().or_else(|error| sync_weakly(file, error))
}

/// [`File::sync_data`], on any file system.
pub fn sync_data(file: &File) -> io::Result<()> {
    file.sync_data().or_else(|error| sync_weakly(file, error))
}

/// On macOS, std also has the drive empty its cache, which a network share refuses.
#[cfg(target_os = "macos")]
fn sync_weakly(file: &File, error: io::Error) -> io::Result<()> {
    use rustix::io::Errno;
    match Errno::from_io_error(&error) {
        Some(Errno::NOTSUP | Errno::NOTTY | Errno::INVAL) => Ok(rustix::fs::fsync(file)?),
        _ => Err(error),
    }
}

#[cfg(not(target_os = "macos"))]
fn sync_weakly(_: &File, error: io::Error) -> io::Result<()> {
    Err(error)
}

/// For a file that there is no room to hold until [`Unsynced::sync`].
fn sync_ahead(file: &File) -> io::Result<()> {
    // Emptying the drive's cache is slow, and doing so for the held files covers this one.
    #[cfg(target_os = "macos")]
    return Ok(rustix::fs::fsync(file)?);
    #[cfg(not(target_os = "macos"))]
    return file.sync_data();
}

#[cfg(target_os = "linux")]
fn sync_file_system(any_file: &File) -> io::Result<()> {
    use std::os::fd::AsRawFd;
    // SAFETY: it takes no pointer, and the descriptor is open.
    match unsafe { libc::syncfs(any_file.as_raw_fd()) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Makes a file's creation or renaming outlast a power cut.
pub fn sync_name(path: &Path) -> io::Result<()> {
    let mut unsynced = Unsynced::default();
    unsynced.add_name(path)?;
    unsynced.sync()
}
