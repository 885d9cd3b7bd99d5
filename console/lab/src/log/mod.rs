//! Append-only CSV logs.
//!
//! A log is `STEM.csv`, and goes on in `STEM.2.csv` and so on when a file cannot be added to: its
//! columns are others, a spreadsheet has saved it again, or a power cut left half a row. In a daily
//! log, the stem is the date, and an import adds `STEM.import-CHECKSUM.csv`. A file of any other
//! name, such as a backup, is no part of a log.

mod append;
mod read;
mod row;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fs, io};

pub use append::{Durability, append, line};
use jiff::civil::Date;
use jiff::tz::TimeZone;
pub use read::{LogFile, parse_files};
pub use row::{Row, free_text, parse_time};
use tacit_recording::time::{DAY, LabTime};

use crate::error::{LabError, Result};
use crate::files;

/// Enough of a file's end to hold its last row.
pub const LAST_ROW_BYTES: u64 = 4_096;

/// A higher number in a file's name is the year or the date of a backup.
const PART_NUMBERS: Range<u32> = 2..1_000;

/// In the name of a file that came from an import.
pub const IMPORTED: &str = "import";

/// Beside a log's files. It holds the rows whose true time is not known, which nothing reads.
pub const UNTIMED_FOLDER: &str = "untimed";

/// One file of a log.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    /// Its name up to the first dot.
    pub stem: String,
    place: Place,
    pub path: PathBuf,
}

/// In the order of reading.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    First,
    Numbered(u32),
    Imported,
}

impl Part {
    /// `None` unless the file's name has a form that Tacit gives.
    pub fn at(path: PathBuf) -> Option<Self> {
        let name = path.file_name()?.to_str()?.strip_suffix(".csv")?;
        let (stem, place) = match name.split_once('.') {
            None => (name, Place::First),
            Some((stem, suffix)) => (stem, Place::named(suffix)?),
        };
        let stem = stem.to_owned();
        Some(Self { stem, place, path })
    }

    pub fn is_imported(&self) -> bool {
        self.place == Place::Imported
    }

    /// Its day, if it is part of a daily log.
    pub fn date(&self) -> Option<Date> {
        parse_exactly(&self.stem)
    }
}

impl Place {
    fn named(suffix: &str) -> Option<Self> {
        if let Some((IMPORTED, checksum)) = suffix.split_once('-') {
            return files::is_checksum(checksum).then_some(Self::Imported);
        }
        let number = parse_exactly(suffix).filter(|number| PART_NUMBERS.contains(number));
        number.map(Self::Numbered)
    }
}

/// Parses only the spelling that Tacit writes, so neither `02` nor `20260314`.
pub fn parse_exactly<T: FromStr + ToString>(text: &str) -> Option<T> {
    let value: T = text.parse().ok()?;
    (value.to_string() == text).then_some(value)
}

/// The files of one day of a daily log.
pub struct Day {
    pub date: Date,
    pub paths: Vec<PathBuf>,
}

/// The files of the daily log in `folder`, in order.
pub fn parts(folder: &Path) -> Result<Vec<Part>> {
    let mut parts = parts_of_any_stem(folder)?;
    parts.retain(|part| part.date().is_some());
    Ok(parts)
}

fn parts_of_any_stem(folder: &Path) -> Result<Vec<Part>> {
    let entries = match fs::read_dir(folder) {
        Ok(entries) => entries,
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        Err(cause) => {
            let folder = folder.to_owned();
            return Err(LabError::List { folder, cause });
        }
    };

    let mut parts = Vec::new();
    for entry in entries {
        parts.extend(Part::at(entry?.path()));
    }
    parts.sort();
    Ok(parts)
}

/// The files of the log `stem`, in order.
pub fn paths_of(folder: &Path, stem: &str) -> Result<Vec<PathBuf>> {
    let all = parts_of_any_stem(folder)?.into_iter();
    let own = all.filter(|part| part.stem == stem);
    Ok(own.map(|part| part.path).collect())
}

/// The days that may touch `span`, in order. A lab's time zone can change, so a day either side
/// counts.
pub fn days(folder: &Path, span: &Range<LabTime>) -> Result<Vec<Day>> {
    days_of_all(&[folder], span)
}

/// [`days`] for the logs of several folders together.
pub fn days_of_all(folders: &[impl AsRef<Path>], span: &Range<LabTime>) -> Result<Vec<Day>> {
    let first = (span.start - DAY).date(&TimeZone::UTC);
    let last = (span.end + DAY).date(&TimeZone::UTC);

    let mut parts = Vec::new();
    for folder in folders {
        parts.extend(parts_of_any_stem(folder.as_ref())?);
    }
    parts.sort_by(|one, other| one.stem.cmp(&other.stem));

    let mut days: Vec<Day> = Vec::new();
    for part in parts {
        let Some(date) = part.date() else {
            continue;
        };
        let path = part.path;
        match days.last_mut() {
            Some(day) if day.date == date => day.paths.push(path),
            _ => days.push(Day {
                date,
                paths: vec![path],
            }),
        }
    }
    days.retain(|day| (first..=last).contains(&day.date));
    Ok(days)
}
