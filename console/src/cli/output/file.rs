//! Writing a file that the user named.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, WrapErr, ensure};

use crate::cli::options::files::is_same_file;

/// Enough of a file to tell what it holds.
const START_BYTES: u64 = 16_384;

/// Lets a command replace only what it wrote before, so that a slip such as `-o *.csv` costs no
/// data. `is_own` knows such `contents` by their start.
pub fn check_replaceable(
    path: &Path,
    lab: &Path,
    inputs: &[PathBuf],
    contents: &str,
    is_own: impl Fn(&str) -> bool,
) -> Result<()> {
    let name = path.display();
    tacit_lab::check_destination(path, lab)?;
    ensure!(!path.is_dir(), "{name} is a folder. Name a file in it");
    if !path.is_file() {
        return Ok(());
    }
    ensure!(
        !inputs.iter().any(|input| is_same_file(input, path)),
        "{name} is part of the source. Choose another name"
    );

    let mut start = Vec::new();
    File::open(path)
        .and_then(|file| file.take(START_BYTES).read_to_end(&mut start))
        .wrap_err_with(|| format!("cannot read {name}"))?;
    ensure!(
        start.is_empty() || is_own(&String::from_utf8_lossy(&start)),
        "{name} exists, and holds something other than {contents}. \
         Choose another name, or remove it"
    );
    Ok(())
}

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
