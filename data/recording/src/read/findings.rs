//! What the reader understood and what it passed over.

use std::fmt;

use serde::Serialize;

use crate::names::shown;
use crate::read::Millis;

/// All of its text is safe to print.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Findings {
    /// Sentences on how the files were taken.
    pub notes: Vec<String>,
    /// Rows, columns and readings that are not in the recording.
    pub skipped: Vec<Skipped>,
    /// For a log of changes, the period of the rows on which its values are held.
    #[serde(skip)]
    pub held: Option<Millis>,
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

/// Past this many kinds, what is skipped is only counted.
const MOST_KINDS: usize = 100;

impl Findings {
    pub(crate) fn note(&mut self, note: String) {
        if self.notes.len() < MOST_KINDS && !self.notes.contains(&note) {
            self.notes.push(note);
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
        let what = shown(what);
        let position = |what: &str, why: &str| {
            self.skipped
                .iter()
                .position(|it| it.what == what && it.why == why)
        };
        let listed = self.skipped.len() < MOST_KINDS || position(&what, why).is_some();
        let (what, why) = if listed {
            (what.as_str(), why)
        } else {
            ("others", "too many kinds to list")
        };
        match position(what, why) {
            Some(at) => self.skipped[at].count += count,
            None => self.skipped.push(Skipped {
                what: what.to_owned(),
                why: why.to_owned(),
                count,
                first: first(),
            }),
        }
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            what,
            why,
            count,
            first,
        } = self;
        match first {
            Some(first) if *count == 1 => write!(f, "{what}: {why} (1, at {first})"),
            Some(first) => write!(f, "{what}: {why} ({count}, first at {first})"),
            None => write!(f, "{what}: {why} ({count})"),
        }
    }
}
