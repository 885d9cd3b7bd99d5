//! `notes.csv`: what people noted on the time line, such as "moved the lamp". Like the labels, it
//! is only ever added to.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use tacit_recording::time::LabTime;

use crate::error::{Result, RowError};
use crate::log::{self, Durability, LogFile, Row};
use crate::{Lab, NodeEntry, NodeNumber, names};

pub const STEM: &str = "notes";

/// `action` comes last, so that a row cut short never reads as a whole one.
pub const HEADER: &[u8] = b"number,recorded,time,node,name,by,text,action\n";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// Counts up from 1, and is never given twice.
    pub number: u32,
    pub recorded: LabTime,
    /// The moment that it is about.
    pub time: LabTime,
    pub subject: Subject,
    pub by: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    Lab,
    Zone(String),
    Node(NodeNumber, String),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum NoteAction {
    Add,
    Remove,
}

impl Subject {
    pub fn zone(&self) -> Option<&str> {
        match self {
            Self::Zone(name) => Some(name),
            Self::Lab | Self::Node(..) => None,
        }
    }

    pub fn node(&self) -> Option<&str> {
        match self {
            Self::Node(_, name) => Some(name),
            Self::Lab | Self::Zone(_) => None,
        }
    }

    /// `None` for the lab.
    pub fn name(&self) -> Option<&str> {
        self.zone().or(self.node())
    }
}

impl Note {
    /// Whether it is about the node, the zone that it then stood in, or the whole lab.
    pub fn concerns(&self, node: &NodeEntry) -> bool {
        match &self.subject {
            Subject::Lab => true,
            Subject::Zone(zone) => node.was_in(zone, self.time),
            Subject::Node(number, _) => *number == node.number,
        }
    }
}

/// One row of `notes.csv`.
#[derive(Clone, PartialEq)]
pub(crate) struct NoteRow {
    pub note: Note,
    action: NoteAction,
}

impl NoteRow {
    fn parse(row: &Row) -> Result<Self, RowError> {
        let name = names::sanitise(row.text("name")?);
        let note = Note {
            number: row.integer("number")?.ok_or(RowError::NoNoteNumber)?,
            recorded: row.time("recorded")?,
            time: row.time("time")?,
            subject: match row.integer("node")? {
                Some(number) => Subject::Node(NodeNumber(number), name),
                None if name.is_empty() => Subject::Lab,
                None => Subject::Zone(name),
            },
            by: row.free_text("by"),
            text: row.free_text("text"),
        };
        let action = row.variant("action")?;
        Ok(Self { note, action })
    }

    pub fn line(&self, time_zone: &TimeZone) -> Vec<u8> {
        let Self { note, action } = self;
        log::line([
            note.number.to_string(),
            note.recorded.rfc3339(time_zone).to_string(),
            note.time.rfc3339(time_zone).to_string(),
            match &note.subject {
                Subject::Node(number, _) => number.to_string(),
                Subject::Lab | Subject::Zone(_) => String::new(),
            },
            note.subject.name().unwrap_or_default().to_owned(),
            log::free_text(&note.by),
            log::free_text(&note.text),
            names::of_variant(action),
        ])
    }
}

impl Lab {
    /// The notes that were not removed, in order of time. Nodes have their present names.
    pub fn notes(&self) -> Result<Vec<Note>> {
        let rows = self.note_rows()?.into_iter();
        let (added, removed): (Vec<_>, Vec<_>) =
            rows.partition(|row| row.action == NoteAction::Add);
        // A row that was added by hand may repeat a number.
        let key = |note: &Note| (note.number, note.time);
        let removed: HashSet<_> = removed.iter().map(|row| key(&row.note)).collect();
        let mut notes = Vec::from_iter(added.into_iter().map(|row| row.note));
        notes.retain(|note| !removed.contains(&key(note)));

        for note in &mut notes {
            if let Subject::Node(number, name) = &mut note.subject
                && let Some(node) = self.roster.all_nodes().find(|own| own.number == *number)
            {
                name.clone_from(&node.name);
            }
        }
        notes.sort_by_key(|note| note.time);
        Ok(notes)
    }

    pub(crate) fn note_rows(&self) -> Result<Vec<NoteRow>> {
        log::parse_files(&self.note_files()?, NoteRow::parse)
    }

    /// People may have kept a `notes.csv` of their own in the lab's folder, which is left alone.
    pub(crate) fn note_files(&self) -> Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for path in log::paths_of(&self.folder, STEM)? {
            let header = LogFile::read(&path)?.header;
            let mut columns = header.iter();
            if columns.any(|name| name.eq_ignore_ascii_case("recorded")) {
                paths.push(path);
            }
        }
        Ok(paths)
    }

    /// Changes whenever the notes do, even by hand.
    pub fn notes_version(&self) -> u32 {
        let mut hasher = DefaultHasher::new();
        let paths = log::paths_of(&self.folder, STEM).unwrap_or_default();
        for file in paths.iter().flat_map(|path| path.metadata()) {
            (file.len(), file.modified().ok()).hash(&mut hasher);
        }
        hasher.finish() as u32
    }

    pub fn next_note_number(&self) -> Result<u32> {
        let numbers = self.note_rows()?.into_iter().map(|row| row.note.number);
        Ok(numbers.max().unwrap_or(0).saturating_add(1))
    }

    /// It is on the disk when this returns.
    pub fn add_note(&self, note: &Note) -> Result<()> {
        self.log_note(note, NoteAction::Add)
    }

    pub fn remove_note(&self, note: &Note) -> Result<()> {
        self.log_note(note, NoteAction::Remove)
    }

    fn log_note(&self, note: &Note, action: NoteAction) -> Result<()> {
        let note = note.clone();
        let line = NoteRow { note, action }.line(&self.config.time_zone);
        log::append(&self.folder, STEM, HEADER, &line, Durability::Synced)
    }
}
