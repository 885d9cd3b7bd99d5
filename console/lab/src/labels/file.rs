//! Reading and adding to `labels.csv`, which people may edit at any time.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::time::SystemTime;

use tacit_recording::time::LabTime;

use super::{LabelEvent, Labels, STEM, event};
use crate::error::{LabError, Result};
use crate::log::{self, Durability, LogFile};
use crate::{Lab, files};

/// What tells one state of the log's files from another, without reading them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stamp(Vec<FileStamp>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct FileStamp {
    path: PathBuf,
    length: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    fn of(lab: &Lab) -> Result<Self> {
        let mut files = Vec::new();
        for path in log::paths_of(&lab.folder, STEM)? {
            let metadata = path.metadata().map_err(LabError::reading(&path))?;
            files.push(FileStamp {
                path,
                length: metadata.len(),
                modified: metadata.modified().ok(),
            });
        }
        Ok(Self(files))
    }

    fn length(&self) -> u64 {
        self.0.iter().map(|file| file.length).sum()
    }

    fn read(&self) -> impl Iterator<Item = Result<LogFile<'_>>> {
        self.0.iter().map(|file| LogFile::read(&file.path))
    }

    /// The highest edit number, even among rows that have mistakes.
    fn highest_edit(&self) -> u64 {
        let of_file = |file: LogFile| file.column("edit").flat_map(|text| text.parse()).max();
        self.read().flatten().filter_map(of_file).max().unwrap_or(0)
    }
}

impl Lab {
    pub fn labels(&self) -> Result<Labels> {
        Labels::read(self, Stamp::of(self)?)
    }
}

impl Labels {
    fn read(lab: &Lab, stamp: Stamp) -> Result<Self> {
        let mut events = Vec::new();
        for file in stamp.read() {
            events.extend(file?.parse_rows(LabelEvent::parse)?);
        }
        for event in &mut events {
            event.respell(&lab.config);
        }
        events.sort_by_key(|event| (event.edit, event.recorded));
        let mut labels = Self {
            stamp,
            ..Self::default()
        };
        labels.apply(events);
        Ok(labels)
    }

    /// Changes whenever the labels do, even by hand.
    pub fn version(&self) -> u32 {
        let mut hasher = DefaultHasher::new();
        (&self.stamp, self.last_edit).hash(&mut hasher);
        hasher.finish() as u32
    }

    /// What is wrong with the files. Until it is mended, the labels stay as they were before.
    pub fn mistake(&self) -> Option<&str> {
        self.mistake.as_deref()
    }

    /// Takes in edits made by hand. It reads nothing if there are none.
    pub fn refresh(&mut self, lab: &Lab) {
        // An editor may have taken a file away for a moment, to replace it.
        let Ok(stamp) = Stamp::of(lab) else { return };
        // A lab that is being moved has not lost its labels.
        if stamp == self.stamp || !Lab::exists(&lab.folder) {
            return;
        }
        let last_edit = self.last_edit;
        match Self::read(lab, stamp.clone()) {
            Ok(labels) => *self = labels,
            Err(error) => {
                self.last_edit = stamp.highest_edit();
                self.mistake = Some(error.to_string());
                self.stamp = stamp;
            }
        }
        // Rows that were deleted may be put back.
        self.last_edit = self.last_edit.max(last_edit);
    }

    /// Makes `events` one edit. They are on the disk before they take effect.
    pub fn record(&mut self, lab: &Lab, now: LabTime, mut events: Vec<LabelEvent>) -> Result<()> {
        if events.is_empty() {
            return Ok(());
        }
        add_giver_column(lab)?;
        self.refresh(lab);
        let mut rows = Vec::new();
        for event in &mut events {
            event.edit = self.last_edit + 1;
            event.recorded = now;
            rows.extend(event.line(&lab.config.time_zone));
        }
        log::append(&lab.folder, STEM, event::HEADER, &rows, Durability::Synced)?;
        self.apply(events);

        // If the files grew by more than these rows, the next refresh reads them.
        if let Ok(stamp) = Stamp::of(lab)
            && stamp.length() == self.stamp.length() + rows.len() as u64
        {
            self.stamp = stamp;
        }
        Ok(())
    }
}

/// Widens a file of format 1. Its labels would otherwise go on in another, where scripts miss them.
fn add_giver_column(lab: &Lab) -> Result<()> {
    let path = lab.folder.join(format!("{STEM}.csv"));
    let mut header = String::new();
    // What cannot be read is left to `log::append`, which starts another file.
    let _ = File::open(&path).and_then(|file| BufReader::new(file).read_line(&mut header));
    if header != event::FORMAT_1_HEADER {
        return Ok(());
    }
    let text = files::read_text(&path)?;
    let rows = text[header.len()..].split_inclusive('\n');
    let widened = rows.map(|row| match row.strip_suffix('\n').map(str::trim_end) {
        Some(fields) if !fields.is_empty() => format!("{fields},\n"),
        _ => row.to_owned(),
    });
    let rows = String::from_iter(widened);
    files::replace_file(&path, &[event::HEADER, rows.as_bytes()].concat())
}
