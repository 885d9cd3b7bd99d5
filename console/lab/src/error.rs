//! What can go wrong with a lab's files. Each message includes its cause, so it can be shown alone.

use std::io;
use std::path::{Path, PathBuf};

use crate::names::NameError;
use crate::settings::SettingsError;
use crate::zone::ZoneError;
use crate::{CONFIG_FILE, FORMAT};

pub type Result<T, E = LabError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum LabError {
    #[error(transparent)]
    Destination(#[from] crate::DestinationError),
    #[error("{0} is a lab already. Open it with `tacit`")]
    AlreadyALab(PathBuf),
    #[error(
        "{0} is not a lab: it has no {CONFIG_FILE}. Make one with `tacit init`, or name one with \
         --lab"
    )]
    NotALab(PathBuf),
    #[error(
        "{path} has format {format}, and this Tacit reads up to {FORMAT}. Install a newer Tacit"
    )]
    NewerFormat { path: PathBuf, format: i64 },
    #[error("{path} is broken. Mend it in an editor; the logs are untouched: {cause}")]
    Broken {
        path: PathBuf,
        cause: Box<ContentError>,
    },
    /// An edit that was refused, since it would have broken the file.
    #[error(transparent)]
    Refused(Box<ContentError>),
    #[error("mend or delete line {line} of {path}: {cause}")]
    BadRow {
        path: PathBuf,
        line: u64,
        cause: RowError,
    },

    #[error("there is no node `{name}` (the lab has {known})")]
    UnknownNode { name: String, known: String },
    #[error("the lab has no model `{0}`. `tacit models` lists them")]
    UnknownModel(String),
    #[error(
        "`{0}` spans a zone, and this takes the model of one node. `tacit models` lists those below it"
    )]
    ModelOfZone(String),
    #[error("{0} is damaged. Restore it, or train again")]
    AlteredModel(PathBuf),
    #[error("{path} is damaged. Restore it, or train again: {cause}")]
    UnreadableModel {
        path: PathBuf,
        cause: serde_json::Error,
    },

    #[error("the lab has no run {0}. `tacit runs` lists them")]
    UnknownRun(u32),
    #[error("{path} is damaged. Restore it, or use `tacit runs remove {number}`: {cause}")]
    UnreadableRun {
        path: PathBuf,
        number: u32,
        cause: serde_json::Error,
    },

    #[error("cannot read {path}: {cause}")]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {path}: {cause}")]
    Write { path: PathBuf, cause: io::Error },
    #[error("cannot list {folder}: {cause}")]
    List { folder: PathBuf, cause: io::Error },
    #[error("cannot make the folder {folder}: {cause}")]
    MakeFolder { folder: PathBuf, cause: io::Error },
    #[error("cannot make the lab's models folder: {0}")]
    MakeModelsFolder(io::Error),
    #[error("cannot write in {lab}. Check its permissions and the free space: {cause}")]
    Unwritable { lab: PathBuf, cause: io::Error },

    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Toml(#[from] toml::ser::Error),
    #[error(transparent)]
    TomlEdit(#[from] toml_edit::TomlError),
}

/// For `map_err`.
impl LabError {
    pub(crate) fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Read {
            path: path.to_owned(),
            cause,
        }
    }

    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Write {
            path: path.to_owned(),
            cause,
        }
    }

    pub(crate) fn broken<E: Into<ContentError>>(path: &Path) -> impl FnOnce(E) -> Self {
        |cause| Self::Broken {
            path: path.to_owned(),
            cause: Box::new(cause.into()),
        }
    }
}

impl From<ContentError> for LabError {
    fn from(cause: ContentError) -> Self {
        Self::Refused(Box::new(cause))
    }
}

/// What is wrong inside `lab.toml` or `nodes.toml`.
#[derive(Debug, thiserror::Error)]
pub enum ContentError {
    #[error("it needs the line `format = {FORMAT}`")]
    NoFormat,
    #[error("two zones are named `{0}`")]
    RepeatedZone(String),
    #[error("`question_hours` takes two different hours from 0 to 24, as in [7, 22]")]
    QuestionHours,
    #[error("two nodes have the number {0}")]
    RepeatedNodeNumber(u32),
    #[error(transparent)]
    Syntax(#[from] toml::de::Error),
    #[error(transparent)]
    Name(#[from] NameError),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Calibration(#[from] crate::CalibrationError),
    #[error(transparent)]
    Zone(#[from] ZoneError),
}

/// What is wrong with one row of a log.
#[derive(Debug, thiserror::Error)]
pub enum RowError {
    #[error("it has {found} fields, not {expected}")]
    FieldCount { found: usize, expected: usize },
    #[error("the column `{0}` is missing")]
    MissingColumn(&'static str),
    #[error("the first column is not `time`")]
    TimeNotFirst,
    #[error("`{text}` is not a valid {column}")]
    BadField { column: &'static str, text: String },
    #[error("`{0}` is not a time with an offset, like 2026-03-14T12:58:00+01:00")]
    BadTime(String),
    #[error("`{0}` is not a number")]
    BadNumber(String),
    #[error("the edit has no number")]
    NoEditNumber,
    #[error("the note has no number")]
    NoNoteNumber,
    #[error("the label has no class")]
    NoClass,
    #[error(transparent)]
    UnknownVariant(serde_json::Error),
}

impl RowError {
    /// A row that was cut short lacks fields, or part of the word that ends it. Any other mistake
    /// in a last row without a line end was typed, in an editor that adds none.
    pub(crate) fn may_come_from_a_cut(&self) -> bool {
        match self {
            Self::FieldCount { found, expected } => found < expected,
            Self::UnknownVariant(_) => true,
            _ => false,
        }
    }
}
