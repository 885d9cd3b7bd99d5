//! Where an export goes, and writing it without harming a file that exists.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, ensure};

use crate::cli::options::files::is_same_file;
use crate::cli::output;

pub struct Destination {
    /// A file or a folder. `None` is standard output.
    pub path: Option<PathBuf>,
    pub may_replace: bool,
    /// What is being exported, which is never replaced.
    pub inputs: Vec<PathBuf>,
}

impl Destination {
    pub fn check_writable(&self, path: &Path) -> Result<()> {
        let name = path.display();
        ensure!(!path.is_dir(), "{name} is a folder. Name a file in it");
        if !path.is_file() {
            return Ok(());
        }
        ensure!(
            !self.inputs.iter().any(|input| is_same_file(input, path)),
            "{name} is what is being exported. Name another file"
        );
        ensure!(
            self.may_replace,
            "{name} exists. Name another file, or give --force"
        );
        Ok(())
    }

    /// Has `fill` write an export that is a single file.
    pub fn write<T: Default>(
        &self,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<T>,
    ) -> Result<T> {
        match &self.path {
            Some(path) => self.write_file(path, fill),
            None => output::print_with(fill),
        }
    }

    /// Has `fill` write one of the export's files.
    pub fn write_file<T>(
        &self,
        path: &Path,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<T>,
    ) -> Result<T> {
        self.check_writable(path)?;
        output::write_file(path, fill)
    }
}
