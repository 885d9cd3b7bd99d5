//! What a correction of the clock does to each note.

use super::{Correction, Rewrite};
use crate::Lab;
use crate::error::Result;
use crate::notes::{HEADER, NoteRow, STEM};

/// A time that lies before the wrong clock began was typed, and stays.
pub fn correct(lab: &Lab, correction: &Correction, rewrite: &mut Rewrite) -> Result<()> {
    // A file that is broken must not keep the samples from being put right.
    let rows = lab.note_rows().unwrap_or_default();
    let mut corrected = rows.clone();
    for NoteRow { note, .. } in &mut corrected {
        let recorded = correction.nearest_time(note.recorded);
        if recorded != note.recorded && note.time >= correction.first_shown {
            note.time = correction.nearest_time(note.time);
        }
        note.recorded = recorded;
    }
    if corrected == rows {
        return Ok(());
    }

    rewrite.replace(&lab.note_files()?);
    for row in corrected {
        let line = row.line(&lab.config.time_zone);
        rewrite.push_row(&lab.folder, STEM.to_owned(), HEADER, &line);
    }
    rewrite.write_rows()
}
