//! Writing a file that the user named.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use color_eyre::eyre::{Result, WrapErr};

/// A file that exists is replaced and never written into, so no other name of it is harmed.
pub fn write_file<T>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> Result<T> {
    let is_device_or_pipe = path.exists() && !path.is_file();
    let written = if is_device_or_pipe {
        File::create(path).and_then(|mut device| fill(&mut device))
    } else {
        write_atomically(path, fill)
    };
    written.wrap_err_with(|| format!("cannot write {}", path.display()))
}

/// The file appears only when it is whole.
fn write_atomically<T>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> io::Result<T> {
    let folder = match path.parent() {
        Some(folder) if folder != Path::new("") => folder,
        _ => Path::new("."),
    };
    fs::create_dir_all(folder)?;
    // Made this way, the file gets the user's usual permissions.
    let mut draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    let filled = fill(draft.as_file_mut())?;
    draft.persist(path)?;
    Ok(filled)
}
