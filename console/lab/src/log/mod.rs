//! Append-only CSV logs.
//!
//! A log is `STEM.csv`, and goes on in `STEM.2.csv` and so on when a file cannot be added to: its
//! columns are others, a spreadsheet has saved it again, or a power cut left half a row. In a daily
//! log, the stem is the date.

mod append;
mod read;
mod row;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub use append::{Durability, append, line};
use jiff::civil::Date;
use jiff::tz::TimeZone;
pub use read::LogFile;
pub use row::{Row, parse_time};
use tacit_recording::time::{DAY, LabTime};

use crate::error::{LabError, Result};

/// Enough of a file's end to hold its last row.
pub const LAST_ROW_BYTES: u64 = 4_096;

/// One file of a log.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    /// Its name up to the first dot.
    pub stem: String,
    pub path: PathBuf,
}

/// The files of one day of a daily log.
pub struct Day {
    pub date: Date,
    pub paths: Vec<PathBuf>,
}

/// The CSV files in `folder`, in order.
pub fn parts(folder: &Path) -> Result<Vec<Part>> {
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
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".csv")
            && let Some((stem, _)) = name.split_once('.')
        {
            parts.push(Part {
                stem: stem.to_owned(),
                path: entry.path(),
            });
        }
    }
    parts.sort();
    Ok(parts)
}

/// The files of the log `stem`, in order.
pub fn paths_of(folder: &Path, stem: &str) -> Result<Vec<PathBuf>> {
    let own = parts(folder)?.into_iter().filter(|part| part.stem == stem);
    Ok(own.map(|part| part.path).collect())
}

/// The days that may touch `span`, in order. A lab's time zone can change, so a day either side
/// counts.
pub fn days(folder: &Path, span: &Range<LabTime>) -> Result<Vec<Day>> {
    let first = (span.start - DAY).date(&TimeZone::UTC);
    let last = (span.end + DAY).date(&TimeZone::UTC);

    let mut days: Vec<Day> = Vec::new();
    for Part { stem, path } in parts(folder)? {
        let Ok(date) = stem.parse::<Date>() else {
            continue;
        };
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
