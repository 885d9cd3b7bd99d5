//! One file of the backlog, which is named by its number.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::record::RECORD_BYTES;

/// The records in a full segment, which make a megabyte.
pub const CAPACITY: u64 = 8_192;

#[derive(Clone, Copy)]
pub struct Segment {
    pub number: u64,
    pub records: u64,
}

impl Segment {
    pub fn empty(number: u64) -> Self {
        Self { number, records: 0 }
    }

    /// Those in `folder`, in order. A record that was cut short does not count.
    pub fn list(folder: &Path) -> io::Result<Vec<Self>> {
        let mut segments = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if let Ok(number) = entry.file_name().to_string_lossy().parse::<u32>() {
                segments.push(Self {
                    number: number.into(),
                    // On Windows, the length in a folder's listing may be an old one.
                    records: entry.path().metadata()?.len() / RECORD_BYTES as u64,
                });
            }
        }
        segments.sort_unstable_by_key(|segment| segment.number);
        Ok(segments)
    }

    pub fn path(self, folder: &Path) -> PathBuf {
        folder.join(self.number.to_string())
    }

    pub fn first_index(self) -> u64 {
        self.number * CAPACITY
    }

    /// The index after its last record.
    pub fn end_index(self) -> u64 {
        self.first_index() + self.records
    }

    /// How many of its records have `index` or a later one.
    pub fn count_from(self, index: u64) -> u64 {
        self.end_index().saturating_sub(index).min(self.records)
    }

    /// Where in its file the record with `index` starts.
    pub fn offset_of(self, index: u64) -> u64 {
        (index - self.first_index()) * RECORD_BYTES as u64
    }
}
