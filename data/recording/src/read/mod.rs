//! Reading people's logs as they are.
//!
//! Each file goes through the same steps, whatever its format and size:
//!
//! 1. `text` decodes it block by block, and `formats` makes it a `sheet`: cells under headings.
//!    Each sheet of a `workbook` goes on as a file of its own.
//! 2. `time` and `roles` work out what each column is, and `cut` makes a `part` of each node or
//!    series.
//! 3. `assemble` puts the parts of all files on true time, finds their nodes and zones, and merges
//!    each node's parts into one log.

mod assemble;
mod cut;
mod error;
mod formats;
mod groups;
mod labels;
mod magic;
pub(crate) mod memory;
mod options;
mod part;
mod readings;
mod roles;
mod sheet;
mod text;
mod time;
mod truth;
mod workbook;

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};

pub use error::{IntervalFault, Problem, ReadError};
use formats::Contents;
use itertools::Itertools;
use jiff::tz::TimeZone;
pub use options::ReadOptions;
use part::RawPart;

use crate::names::shown;
use crate::{DateOrder, Findings, Recording};

/// Reads `paths` as one recording.
pub fn read(
    paths: &[impl AsRef<Path>],
    options: &ReadOptions,
) -> Result<(Recording, Findings), ReadError> {
    let paths: Vec<&Path> = paths.iter().map(AsRef::as_ref).unique().collect();

    let mut reader = Reader::new(options);
    reader.has_several_files = paths.len() > 1 || options.truth.is_some();

    if let [path] = paths[..] {
        let tables = reader.read_file(path)?;
        return reader
            .finish(tables)
            .map_err(|error| error.or_in_file(path));
    }
    let tables = reader.read_files(&paths)?;
    reader.finish(tables)
}

/// Reads the bytes of one file.
pub fn read_bytes(bytes: &[u8], options: &ReadOptions) -> Result<(Recording, Findings), ReadError> {
    let mut reader = Reader::new(options);
    reader.file_bytes = bytes.len();
    let contents = formats::open(bytes, &options.sheets, &mut reader)?;
    let tables = reader.cut(contents, Path::new(""))?;
    reader.finish(tables)
}

/// What came of a file, or of one sheet of a workbook.
struct Table {
    /// A node may be named after it.
    path: PathBuf,
    parts: Vec<RawPart>,
}

/// What the steps share.
struct Reader<'a> {
    options: &'a ReadOptions,
    findings: Findings,
    /// Of the file being read.
    file_name: String,
    /// Its size, as a hint. It is 0 for a pipe.
    file_bytes: usize,
    /// If so, findings name the file as well as the line.
    has_several_files: bool,
    /// The order of dates that an earlier file showed.
    date_order: Option<DateOrder>,
    /// From all files so far, to find their zone by.
    written_offsets: Vec<time::zone::WrittenOffset>,
    /// The first zone with summer time that a heading named.
    named_zone: Option<TimeZone>,
    /// Those of the user's labels that some file had.
    labels_found: HashSet<String>,
    /// Every column and series so far, to offer in place of a label that no file had.
    column_names: Vec<String>,
}

impl<'a> Reader<'a> {
    fn new(options: &'a ReadOptions) -> Self {
        Self {
            options,
            findings: Findings::default(),
            file_name: String::new(),
            file_bytes: 0,
            has_several_files: false,
            date_order: None,
            written_offsets: Vec::new(),
            named_zone: None,
            labels_found: HashSet::new(),
            column_names: Vec::new(),
        }
    }

    fn note(&mut self, note: impl Into<String>) {
        self.findings.note(note.into());
    }

    fn skip(&mut self, what: &str, why: &str, count: usize, first_line: Option<u32>) {
        self.findings.skip(what, why, count, || {
            let line = first_line?;
            if self.has_several_files {
                Some(format!("{} line {line}", self.file_name))
            } else {
                Some(format!("line {line}"))
            }
        });
    }

    fn skip_row(&mut self, why: &str, line: u32) {
        self.skip("rows", why, 1, Some(line));
    }

    fn open(&mut self, path: &Path, sheets: &[String]) -> Result<Contents, Problem> {
        self.file_name = shown(&path.file_name().unwrap_or_default().to_string_lossy());
        let file = File::open(path)?;
        self.file_bytes = file.metadata()?.len() as usize;
        formats::open(file, sheets, self)
    }

    fn cut(&mut self, contents: Contents, path: &Path) -> Result<Vec<Table>, ReadError> {
        match contents {
            Contents::Table(sheet) => Ok(vec![Table {
                path: path.to_owned(),
                parts: cut::into_parts(sheet, self)?,
            }]),
            Contents::Workbook(sheets) => workbook::tables(&sheets, path, self),
        }
    }

    fn read_file(&mut self, path: &Path) -> Result<Vec<Table>, ReadError> {
        let contents = self.open(path, &self.options.sheets);
        let contents = contents.map_err(|problem| problem.in_file(path))?;
        self.cut(contents, path)
            .map_err(|error| error.or_in_file(path))
    }

    fn read_files(&mut self, paths: &[&Path]) -> Result<Vec<Table>, ReadError> {
        let mut by_file: Vec<_> = paths.iter().map(|_| Vec::new()).collect();
        let mut postponed = Vec::new();
        for (file, path) in paths.iter().enumerate() {
            let findings_before = self.findings.clone();
            match self.read_file(path) {
                Ok(tables) => by_file[file] = tables,
                Err(error) => match error.problem {
                    // A later file may have a day above 12.
                    Problem::AmbiguousDate { .. } => {
                        self.findings = findings_before;
                        postponed.push(file);
                    }
                    // Loggers that start a file at every boot leave some with nothing in them.
                    Problem::Empty | Problem::NoReadings => {
                        let name = || Some(self.file_name.clone());
                        self.findings.skip("files", "no readings", 1, name);
                    }
                    _ => return Err(error),
                },
            }
        }

        for file in postponed {
            by_file[file] = self.read_file(paths[file])?;
        }
        Ok(by_file.into_iter().flatten().collect())
    }

    fn finish(mut self, mut tables: Vec<Table>) -> Result<(Recording, Findings), ReadError> {
        self.refuse_partly_timed(&tables)?;
        let mut parts = Vec::new();
        for (file, table) in tables.iter_mut().enumerate() {
            parts.extend(table.parts.drain(..).map(|part| RawPart { file, ..part }));
        }
        let paths: Vec<_> = tables.iter().map(|table| table.path.as_path()).collect();
        let mut recording = assemble::recording(parts, &paths, &mut self)?;
        if let Some(path) = &self.options.truth {
            self.read_truth(path, &mut recording)
                .map_err(|problem| problem.in_file(path))?;
        }
        self.check_labels_found()?;
        self.find_numbers(&mut recording)?;
        assemble::place_in_zones(&mut recording);
        Ok((recording, self.findings))
    }

    /// Beside files that have times, the rows of one that has none need a true period.
    fn refuse_partly_timed(&self, tables: &[Table]) -> Result<(), ReadError> {
        let has_times = |table: &Table| {
            let mut parts = table.parts.iter();
            parts.any(|part| !matches!(part.basis, time::Basis::Period(_)))
        };
        if self.findings.assumed_period.is_some()
            && tables.iter().any(has_times)
            && let Some(untimed) = tables.iter().find(|table| !has_times(table))
        {
            return Err(Problem::NoTime.in_file(&untimed.path));
        }
        Ok(())
    }

    fn read_truth(&mut self, path: &Path, recording: &mut Recording) -> Result<(), Problem> {
        let sheet = match self.open(path, &[])? {
            Contents::Table(sheet) => sheet,
            Contents::Workbook(sheets) => workbook::intervals(&sheets, self)?,
        };
        recording.zones = truth::zones(&sheet, recording, self)?;
        self.note(format!(
            "Labels are from {}. Time outside its intervals has none.",
            self.file_name
        ));
        Ok(())
    }

    /// Labels that are too many to be classes are numbers, if they can be.
    fn find_numbers(&mut self, recording: &mut Recording) -> Result<(), Problem> {
        if self.options.number {
            return Ok(recording.take_labels_as_numbers()?);
        }
        let zones = recording.zones.iter_mut();
        for zone in zones.filter(|zone| zone.has_too_many_classes()) {
            let name = shown(&zone.name);
            self.note(match zone.take_as_numbers() {
                Ok(()) => {
                    format!("\"{name}\" has too many values for classes, so it holds numbers.")
                }
                Err(error) => format!(
                    "\"{name}\" has too many classes, and is not all numbers: {}.",
                    error.cause
                ),
            });
        }
        Ok(())
    }

    fn check_labels_found(&self) -> Result<(), Problem> {
        let mut labels = self.options.labels.iter();
        let Some(name) = labels.find(|name| !self.labels_found.contains(*name)) else {
            return Ok(());
        };

        Err(Problem::UnknownColumn {
            option: "--label",
            name: name.clone(),
            columns: self.column_names.iter().unique().cloned().collect(),
        })
    }
}
