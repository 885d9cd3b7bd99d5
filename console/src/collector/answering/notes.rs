//! Adding notes to the time line, and removing them.

use color_eyre::eyre::{OptionExt, Result, ensure};
use tacit_lab::{Note, Subject, names};

use crate::collector::{Collector, Done, NoteEdit, NoteOrder};

/// A few lines. It bounds what a slip of the clipboard can put in the lab.
const MOST_LETTERS: usize = 1_000;

impl Collector {
    pub(super) fn add_note(&mut self, order: NoteOrder) -> Result<Done> {
        let moment = self.moment();
        let time = order.time.unwrap_or(moment.now);
        let text = names::one_line(&order.text);
        ensure!(!text.is_empty(), "a note needs some words");
        ensure!(
            text.chars().count() <= MOST_LETTERS,
            "a note holds up to {MOST_LETTERS} letters. Split it, or name a file in it"
        );
        ensure!(
            time <= moment.latest(),
            "that time has not come yet. Note it when it has"
        );

        let subject = match (&order.node, &order.zone) {
            (Some(name), _) => {
                let node = self.lab.roster.node(name)?;
                Subject::Node(node.number, node.name.clone())
            }
            (None, Some(name)) => Subject::Zone(self.lab.config.zone(name)?.name.clone()),
            (None, None) => Subject::Lab,
        };
        let note = Note {
            number: self.lab.next_note_number()?,
            recorded: moment.now,
            time,
            subject,
            by: order.by,
            text,
        };
        self.lab.add_note(&note)?;
        Ok(Done::Noted(self.note_edit(note)))
    }

    pub(super) fn remove_note(&mut self, number: u32) -> Result<Done> {
        let mut notes = self.lab.notes()?.into_iter();
        let note = notes
            .find(|note| note.number == number)
            .ok_or_eyre(format!(
                "there is no note {number}. `tacit note` lists them"
            ))?;
        self.lab.remove_note(&note)?;
        Ok(Done::RemovedNote(self.note_edit(note)))
    }

    fn note_edit(&self, note: Note) -> NoteEdit {
        NoteEdit {
            note,
            time_zone: self.lab.config.time_zone.clone(),
        }
    }
}
