//! `runs/NUMBER.json`: what is kept of each training and study. Any process may add one.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{LabError, Result};
use crate::{Lab, files};

pub(crate) const FOLDER: &str = "runs";
const KEPT: &str = "json";

/// The file stays under this extension, so that its number never means another run.
const REMOVED: &str = "removed";

impl Lab {
    /// Keeps what `run` makes of the next number, and gives that number.
    pub fn keep_run<T: Serialize>(&self, run: impl FnOnce(u32) -> T) -> Result<u32> {
        let number = self
            .claim_run_number()
            .map_err(LabError::writing(&self.folder().join(FOLDER)))?;
        let text = serde_json::to_string_pretty(&run(number))? + "\n";
        files::replace_file(&self.run_path(number, KEPT), text.as_bytes())?;
        Ok(number)
    }

    /// Takes the next number by making its file, which only one of two runs that end together can
    /// do.
    fn claim_run_number(&self) -> io::Result<u32> {
        files::make_synced_folder(self.folder(), Path::new(FOLDER))?;
        let last = self.run_files().map(|(number, _)| number).max();
        for number in last.unwrap_or(0)..u32::MAX {
            match File::create_new(self.run_path(number + 1, KEPT)) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                created => return created.map(|_| number + 1),
            }
        }
        Err(io::Error::other("a file there has the highest number"))
    }

    /// The numbers of the kept runs, oldest first.
    pub fn run_numbers(&self) -> Vec<u32> {
        let kept = self.run_files().filter(|(number, path)| {
            let is_written = fs::metadata(path).is_ok_and(|file| file.len() > 0);
            is_written && *path == self.run_path(*number, KEPT)
        });
        let mut numbers = Vec::from_iter(kept.map(|(number, _)| number));
        numbers.sort_unstable();
        numbers
    }

    pub fn run<T: DeserializeOwned>(&self, number: u32) -> Result<T> {
        self.check_has_runs(&[number])?;
        let path = self.run_path(number, KEPT);
        serde_json::from_str(&files::read_text(&path)?).map_err(|cause| LabError::UnreadableRun {
            path,
            number,
            cause,
        })
    }

    /// Removes none unless it has them all.
    pub fn remove_runs(&self, numbers: &[u32]) -> Result<()> {
        self.check_has_runs(numbers)?;
        for number in self.run_numbers() {
            if numbers.contains(&number) {
                let path = self.run_path(number, KEPT);
                files::rename(&path, &self.run_path(number, REMOVED))
                    .map_err(LabError::writing(&path))?;
            }
        }
        Ok(())
    }

    fn check_has_runs(&self, numbers: &[u32]) -> Result<()> {
        let known = self.run_numbers();
        match numbers.iter().find(|number| !known.contains(number)) {
            Some(&unknown) => Err(LabError::UnknownRun(unknown)),
            None => Ok(()),
        }
    }

    fn run_path(&self, number: u32, extension: &str) -> PathBuf {
        let name = format!("{number}.{extension}");
        self.folder().join(FOLDER).join(name)
    }

    /// Kept and removed ones, each with its number.
    fn run_files(&self) -> impl Iterator<Item = (u32, PathBuf)> + use<> {
        files::entries(&self.folder().join(FOLDER)).filter_map(|entry| {
            let path = entry.path();
            let extension = path.extension()?;
            let number = path.file_stem()?.to_str()?.parse().ok()?;
            (extension == KEPT || extension == REMOVED).then_some((number, path))
        })
    }
}
