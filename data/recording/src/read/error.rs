//! Why a recording could not be read.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::message::json::JsonError;
use crate::names::{listed, shown};
use crate::{NotNumbers, UnknownFeature, limits};

#[derive(Debug)]
pub struct ReadError {
    /// The file at fault, if it is one in particular.
    pub file: Option<PathBuf>,
    /// The sheet at fault, in a workbook.
    pub sheet: Option<String>,
    pub problem: Problem,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    // The file.
    #[error("it cannot be read: {0}. Check the path, and that the file is whole")]
    Io(#[from] std::io::Error),
    #[error("it is {0}, not a log. Unpack it, or export it as CSV")]
    NotText(&'static str),
    #[error("it is damaged or cut short: {}. Copy or export it again", shown(.0))]
    Damaged(String),
    #[error("the workbook has a password. Save a copy without one")]
    Password,
    #[error("it is packed with Brotli or LZO. Write it with snappy, zstd, gzip or lz4")]
    Compression,
    #[error("the file is empty. Export it again")]
    Empty,
    #[error(
        "there are no readings: no row of data holds a number. Check that the export covers some \
         time"
    )]
    NoReadings,
    #[error(
        "there are no readings: every column of numbers is a time, a node, a label or a \
         counter. Name a channel with --features"
    )]
    NoChannels,
    #[error("the JSON is broken: {}. Mend it, or write one object on each line", shown(.0))]
    Json(String),
    #[error(
        "a quotation mark is never closed, so line {line} swallows the rows below it. Close or \
         remove it"
    )]
    OpenQuote { line: u32 },
    #[error(
        "line {line} has {cells} cells under {headings} headings. Give every column a heading; if \
         the numbers have decimal commas, save the file with semicolons"
    )]
    Ragged {
        line: u32,
        cells: usize,
        headings: usize,
    },

    // The limits.
    #[error(
        "line {line} is longer than the limit of {} MiB. Check that this is a log, with a row on \
         each line",
        .limit >> 20
    )]
    LongLine { line: usize, limit: usize },
    #[error(
        "it has more than the limit of {} columns. Export fewer, with one sample on each row",
        limits::COLUMNS
    )]
    TooManyColumns,
    #[error(
        "its JSON is nested deeper than the limit of {} levels. Export flatter records",
        limits::NESTING
    )]
    TooDeep,
    #[error(
        "it names more than the limit of {} nodes or series. Name the right column with --node",
        limits::SERIES
    )]
    TooManySeries,
    #[error(
        "its text is larger than the limit of {} GiB. Split it, and give all the parts",
        limits::FILE >> 30
    )]
    TooLarge,
    #[error(
        "it unpacks to more than the limit of {} times its size. If it is a log, give it as \
         plain CSV",
        limits::EXPANSION
    )]
    Expansion,
    #[error(
        "its rows times its channels pass the limit on cells. Choose channels with --features, or \
         export fewer"
    )]
    TooManyCells,
    #[error("there is not enough memory to read it. Free some, or give a shorter part of the log")]
    OutOfMemory,

    // Times and numbers.
    #[error(
        "no column holds times, and this needs them. Give the time between rows with --period \
         (such as 30s), or name the column with --time"
    )]
    NoTime,
    #[error(
        "\"{}\" on line {line} is not a time, nor are most in \"{}\". Write them as 2026-03-14 \
         12:58:00, or check --time and --date-order",
        shown(.cell), shown(.column)
    )]
    BadTimes {
        column: String,
        line: u32,
        cell: String,
    },
    #[error(
        "the date \"{}\" on line {line} is ambiguous, and no other settles it. Give --date-order \
         {choices}",
        shown(.date)
    )]
    AmbiguousDate {
        line: u32,
        date: String,
        choices: &'static str,
    },
    #[error(
        "line {day_first} has the day first and line {month_first} the month. Export the file \
         again with one kind of date"
    )]
    MixedDates { day_first: u32, month_first: u32 },
    #[error(
        "some times have an offset, but the one on line {line} has none. Give its zone with \
         --time-zone"
    )]
    MixedOffsets { line: u32 },
    #[error(
        "\"{}\" counts time in an unknown unit. Give --time-unit (s or ms), or the time between \
         rows with --period",
        shown(.column)
    )]
    UnknownTimeUnit { column: String },
    #[error(
        "\"{}\" on line {line} is ambiguous: its mark may be decimal or between thousands. Give \
         --decimal comma or --decimal point",
        shown(.cell)
    )]
    AmbiguousNumber { line: u32, cell: String },
    #[error(
        "{count} rows of {} repeat a time with other readings, first at {first}. If they are from \
         several nodes, name that column with --node; if the times are too coarse, name a finer \
         column with --time",
        shown(.node)
    )]
    Clash {
        node: String,
        count: usize,
        first: String,
    },
    #[error(
        "{} is in both {} and {}. Convert one, or read the files apart",
        shown(.channel), shown(&.units[0]), shown(&.units[1])
    )]
    MixedUnits { channel: String, units: [String; 2] },

    // What the user asked for.
    #[error(
        "there is no column called \"{}\" for {option}. Choose from: {}",
        shown(.name), listed(.columns)
    )]
    UnknownColumn {
        option: &'static str,
        name: String,
        columns: Vec<String>,
    },
    #[error("there is no sheet called \"{}\". Choose from: {}", shown(.name), listed(.sheets))]
    UnknownSheet { name: String, sheets: Vec<String> },
    #[error(transparent)]
    UnknownFeature(#[from] UnknownFeature),
    #[error(transparent)]
    NotNumbers(#[from] NotNumbers),
    #[error(
        "it is not a table of intervals. Give it the columns start, end and label, and zone if \
         there are several"
    )]
    NotIntervals,
    #[error("the interval on line {line} {fault}. Correct that line")]
    BadInterval { line: u32, fault: IntervalFault },
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum IntervalFault {
    #[error("has no readable start")]
    NoStart,
    #[error("has no readable end")]
    NoEnd,
    #[error("has a duration with no unit, such as min")]
    NoUnit,
    #[error("ends before it starts")]
    Backwards,
    #[error("overlaps one that says \"{}\"", shown(.class))]
    Overlaps { class: String },
}

impl Problem {
    pub(super) fn damaged(cause: impl fmt::Display) -> Self {
        Self::Damaged(cause.to_string())
    }

    pub(super) fn in_file(self, path: &Path) -> ReadError {
        ReadError::from(self).or_in_file(path)
    }
}

impl ReadError {
    /// Blames `path`, unless another file is at fault.
    pub(super) fn or_in_file(mut self, path: &Path) -> Self {
        self.file.get_or_insert_with(|| path.to_owned());
        self
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some(file) = &self.file {
            let printable = file.display().to_string().replace(char::is_control, " ");
            write!(formatter, "{printable}: ")?;
        }
        if let Some(sheet) = &self.sheet {
            write!(formatter, "sheet \"{}\": ", shown(sheet))?;
        }
        self.problem.fmt(formatter)
    }
}

impl std::error::Error for ReadError {}

impl From<Problem> for ReadError {
    fn from(problem: Problem) -> Self {
        Self {
            file: None,
            sheet: None,
            problem,
        }
    }
}

impl From<JsonError> for Problem {
    fn from(error: JsonError) -> Self {
        match error {
            JsonError::Broken(cause) => Self::Json(cause.to_string()),
            JsonError::TooDeep => Self::TooDeep,
            JsonError::TooManyValues => Self::TooManyColumns,
        }
    }
}
