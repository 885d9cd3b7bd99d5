//! Writing an export without harming a file that exists.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, ensure};

use crate::cli::options::files::is_same_file;
use crate::cli::output::write_file;

pub struct Writer {
    pub may_replace: bool,
    /// What is being exported, which is never replaced.
    pub inputs: Vec<PathBuf>,
}

impl Writer {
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

    /// Has `fill` write to `path`, or without one to standard output.
    pub fn write<T: Default>(
        &self,
        path: Option<&Path>,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<T>,
    ) -> Result<T> {
        let Some(path) = path else {
            return match fill(&mut io::stdout().lock()) {
                // The reader has had enough, as `head` does.
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(T::default()),
                written => Ok(written?),
            };
        };
        self.check_writable(path)?;

        write_file(path, fill)
    }

    pub fn write_text(&self, path: Option<&Path>, text: &str) -> Result<()> {
        self.write(path, |out| out.write_all(text.as_bytes()))
    }
}
