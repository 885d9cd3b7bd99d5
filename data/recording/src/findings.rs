//! What was understood of a recording's files, and what was passed over.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::names::shown;
use crate::time::{LabTime, Length};

/// Past this many kinds, what is skipped is only counted.
const MOST_KINDS: usize = 100;

/// Its notes, and what it says was skipped, are safe to print.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Findings {
    /// Sentences on how the files were taken.
    pub notes: Vec<String>,
    /// Rows, columns and readings that are not in the recording.
    pub skipped: Vec<Skipped>,
    /// For a log of changes, the period of the rows on which its values are held.
    #[serde(skip)]
    pub held: Option<Length>,
    /// The files have no times, and the recording's were made up with this step.
    #[serde(skip)]
    pub assumed_period: Option<Length>,
    /// How the files first wrote each class, as `Occupied` for `occupied`.
    #[serde(skip)]
    pub spellings: BTreeMap<String, String>,
    /// For each node, the times of the rows that were skipped for having no reading.
    #[serde(skip)]
    pub empty_rows: BTreeMap<String, Vec<LabTime>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Skipped {
    /// `rows`, or the column or channel.
    pub what: String,
    pub why: String,
    /// Rows, or readings of that column.
    pub count: usize,
    /// Where the first of them is.
    pub first: Option<String>,
}

impl Findings {
    pub(crate) fn note(&mut self, note: String) {
        if self.notes.len() < MOST_KINDS && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub(crate) fn note_spelling(&mut self, class: &str, written: &str) {
        if self.spellings.len() < MOST_KINDS {
            self.spellings
                .entry(class.to_owned())
                .or_insert_with(|| written.to_owned());
        }
    }

    pub(crate) fn skip(
        &mut self,
        what: &str,
        why: &str,
        count: usize,
        first: impl FnOnce() -> Option<String>,
    ) {
        if count == 0 {
            return;
        }
        let mut what = shown(what);
        let mut why = why;
        if self.skipped.len() >= MOST_KINDS && self.kind(&what, why).is_none() {
            what = "others".to_owned();
            why = "too many kinds to list";
        }
        match self.kind(&what, why) {
            Some(known) => known.count += count,
            None => self.skipped.push(Skipped {
                what,
                why: why.to_owned(),
                count,
                first: first(),
            }),
        }
    }

    fn kind(&mut self, what: &str, why: &str) -> Option<&mut Skipped> {
        let mut kinds = self.skipped.iter_mut();
        kinds.find(|kind| kind.what == what && kind.why == why)
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: {} ({}", self.what, self.why, self.count)?;
        match &self.first {
            Some(first) if self.count == 1 => write!(formatter, ", at {first})"),
            Some(first) => write!(formatter, ", first at {first})"),
            None => write!(formatter, ")"),
        }
    }
}
