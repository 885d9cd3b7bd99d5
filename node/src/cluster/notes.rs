//! The part of the memory that outlives a reboot: three numbers, and the centres behind them.

use core::ops::Range;

use super::Clusterer;
use super::plan::NOTES_HEAD_BYTES;
use crate::store::MAX_NOTES;

// Where each number lies within the notes.
const ZOOM: u16 = 0;
const SPREAD: u16 = 2;
const AGE: u16 = 4;

impl<const BYTES: usize> Clusterer<BYTES> {
    fn notes_start(&self) -> u16 {
        self.first_centre - NOTES_HEAD_BYTES as u16
    }

    pub(super) fn notes_range(&self) -> Range<usize> {
        let end = self.first_centre + self.centres_bytes;
        self.notes_start().into()..end.into()
    }

    pub(super) fn notes_fit_the_store(&self) -> bool {
        self.centres_bytes <= MAX_NOTES - NOTES_HEAD_BYTES as u16
    }

    pub(super) fn update_notes(&mut self) {
        let start = self.notes_start();
        self.set_word(start + ZOOM, self.zoom.into());
        self.set_magnitude(start + SPREAD, self.watch.spread);
        self.set_word(start + AGE, self.watch.age.cast_signed());
    }

    /// Starts from the notes in the memory. All zeros are a start from nothing.
    #[inline(never)]
    pub(super) fn adopt_notes(&mut self) {
        let start = self.notes_start();
        // The zoom shifts 32-bit numbers.
        self.zoom = self.word(start + ZOOM) as u8 % 32;
        self.watch.spread = self.magnitude(start + SPREAD);
        self.watch.age = self.word(start + AGE).cast_unsigned();

        // A summary begins with the centres as its points, and a window empty.
        self.sample = self.first_point;
        for cluster in 0..self.body.plan.clusters {
            let centre = self.centre_row(cluster);
            self.set_label(centre, cluster);
            if !self.body.plan.is_window() && !self.is_vacant(centre) {
                self.copy_row(centre, self.sample);
                self.sample += self.row_step();
            }
        }

        self.copy_centres_to(self.sent_row(self.first_centre));
        self.copy_centres_to(self.first_home());
        self.watch.restart();
    }
}
