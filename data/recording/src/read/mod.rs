//! Reading people's logs as they are.
//!
//! Each file goes through the same steps, whatever its format:
//!
//! 1. `text` decodes it, and `formats` makes it a `sheet`: columns of text under headings.
//! 2. `time` and `roles` work out what each column is, and `part` cuts the sheet by node or series.
//!    `bulk` spares a large table the sheet, and fills each `batch` of rows straight from its bytes.
//! 3. `assemble` takes the parts of all files. `timeline` puts them on true time, `naming` finds their nodes,
//!    `hold` fills in logs of changes, `marks` makes zones of labels, and `merge` makes each node's log.

mod assemble;
mod batch;
mod bulk;
mod error;
mod findings;
mod formats;
mod groups;
mod heading;
mod hold;
mod marks;
mod merge;
mod naming;
mod options;
mod parallel;
mod part;
mod roles;
mod sheet;
mod text;
mod time;
mod timeline;
mod truth;
mod values;

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;

pub use error::{Problem, ReadError};
pub use findings::{Findings, Skipped};
pub use options::{DateOrder, DecimalMark, ReadOptions};
use part::Part;
use sheet::Sheet;

use crate::Recording;
use crate::names::shown;

/// Milliseconds as a file gives them: a wall time, an offset or a counter, until its clock is known.
type Millis = i64;

/// Reads `paths` as one recording.
pub fn read(
    paths: &[impl AsRef<Path>],
    options: &ReadOptions,
) -> Result<(Recording, Findings), ReadError> {
    let mut seen = HashSet::new();
    let paths: Vec<_> = paths
        .iter()
        .map(AsRef::as_ref)
        .filter(|&path| seen.insert(path))
        .collect();
    let mut reader = Reader::new(options, paths.len() > 1 || options.truth.is_some());
    let (mut parts, mut undecided) = (Vec::new(), Vec::new());
    for (file, &path) in paths.iter().enumerate() {
        let before = reader.findings.clone();
        match reader.parts_in(path, file) {
            Ok(found) => parts.extend(found),
            // A later file may have a day above 12.
            Err(ReadError {
                problem: Problem::AmbiguousDate { .. },
                ..
            }) if paths.len() > 1 => {
                reader.findings = before;
                undecided.push((file, path));
            }
            // Loggers that start a file at every boot leave some with nothing in them.
            Err(ReadError {
                problem: Problem::Empty | Problem::NoReadings,
                ..
            }) if paths.len() > 1 => {
                reader
                    .findings
                    .skip("files", "no readings", 1, || Some(reader.file.clone()));
            }
            Err(error) => return Err(error),
        }
    }
    for (file, path) in undecided {
        parts.extend(reader.parts_in(path, file)?);
    }
    parts.sort_by_key(|part| part.file);
    let only = paths
        .first()
        .filter(|_| paths.len() == 1)
        .map(|path| path.to_path_buf());
    reader.finish(parts, &paths).map_err(|error| ReadError {
        file: error.file.or(only),
        ..error
    })
}

/// Reads the bytes of one file.
pub fn read_bytes(bytes: &[u8], options: &ReadOptions) -> Result<(Recording, Findings), ReadError> {
    let mut reader = Reader::new(options, false);
    let sheet = formats::sheet(&text::load(bytes)?, &mut reader)?;
    let parts = part::parts(&sheet, 0, &mut reader)?;
    reader.finish(parts, &[])
}

fn file_name(path: &Path) -> String {
    shown(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// What the steps share.
struct Reader<'a> {
    options: &'a ReadOptions,
    findings: Findings,
    /// The name of the file being read, and whether findings need it.
    file: String,
    several_files: bool,
    /// The order of dates that an earlier file showed.
    date_order: Option<DateOrder>,
    /// Which of the user's labels some file had, and what else the files had.
    labels_found: HashSet<String>,
    columns: Vec<String>,
}

impl<'a> Reader<'a> {
    fn new(options: &'a ReadOptions, several_files: bool) -> Self {
        let (findings, file, labels_found, columns) = Default::default();
        Self {
            options,
            findings,
            file,
            several_files,
            date_order: None,
            labels_found,
            columns,
        }
    }

    fn skip(&mut self, what: &str, why: &str, count: usize, first_line: Option<u32>) {
        let file = if self.several_files { &self.file } else { "" };
        self.findings.skip(what, why, count, || {
            Some(
                format!("{file} line {}", first_line?)
                    .trim_start()
                    .to_owned(),
            )
        });
    }

    fn skip_row(&mut self, why: &str, line: u32) {
        self.skip("rows", why, 1, Some(line));
    }

    /// Does `work` on the sheet in a file, and blames that file for any problem.
    fn with_sheet<T>(
        &mut self,
        path: &Path,
        work: impl FnOnce(&Sheet, &mut Self) -> Result<T, Problem>,
    ) -> Result<T, ReadError> {
        self.file = file_name(path);
        let text = File::open(path).map_err(Problem::from).and_then(text::load);
        let sheet = text.and_then(|text| formats::sheet(&text, self));
        sheet
            .and_then(|sheet| work(&sheet, self))
            .map_err(|problem| ReadError {
                file: Some(path.to_owned()),
                problem,
            })
    }

    fn parts_in(&mut self, path: &Path, file: usize) -> Result<Vec<Part>, ReadError> {
        self.file = file_name(path);
        let (findings, date_order) = (self.findings.clone(), self.date_order);
        if let Some(parts) = bulk::parts(path, file, self) {
            return Ok(parts);
        }
        (self.findings, self.date_order) = (findings, date_order);
        self.with_sheet(path, |sheet, reader| part::parts(sheet, file, reader))
    }

    fn finish(
        mut self,
        parts: Vec<Part>,
        paths: &[&Path],
    ) -> Result<(Recording, Findings), ReadError> {
        let mut recording = assemble::recording(parts, paths, &mut self)?;
        if let Some(path) = &self.options.truth {
            let covered = recording.covered().unwrap_or_default();
            let zones = self.with_sheet(path, |sheet, reader| {
                truth::zones(
                    sheet,
                    &(covered.start.0..covered.end.0),
                    &recording.time_zone,
                    reader,
                )
            })?;
            self.findings.note(format!(
                "Labels are from {}. Time outside its intervals has none.",
                self.file
            ));
            recording.zones = zones;
        }
        if let Some(name) = self
            .options
            .labels
            .iter()
            .find(|name| !self.labels_found.contains(*name))
        {
            let mut seen = HashSet::new();
            self.columns.retain(|column| seen.insert(column.clone()));
            return Err(Problem::UnknownColumn {
                option: "--label",
                name: name.clone(),
                columns: self.columns,
            }
            .into());
        }
        marks::place(&mut recording.nodes, &recording.zones);
        Ok((recording, self.findings))
    }
}
