//! How some time divides into use, emptiness and the unknown.

use std::ops::Range;

use tacit_recording::Timeline;
use tacit_recording::time::{LabTime, Length};

use super::Presence;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub in_use: Length,
    pub empty: Length,
    pub unknown: Length,
    /// Of the known time. The rest is from beliefs.
    pub labelled: Length,
    /// That are known to have been there at once.
    pub most_people: Option<u32>,
    /// The time in which the head count was known, and its sum over that time.
    counted: Length,
    person_seconds: f64,
}

impl Tally {
    pub fn of(presence: &Timeline<Option<Presence>>, span: Range<LabTime>) -> Self {
        let mut tally = Self::default();
        tally.add(presence, span);
        tally
    }

    pub(super) fn add(&mut self, presence: &Timeline<Option<Presence>>, span: Range<LabTime>) {
        for piece in presence.pieces(span) {
            let length = piece.end - piece.start;
            let Some(known) = presence.at(piece.start) else {
                self.unknown += length;
                continue;
            };
            if known.is_in_use {
                self.in_use += length;
            } else {
                self.empty += length;
            }
            if known.is_labelled {
                self.labelled += length;
            }
            self.most_people = self.most_people.max(known.people);
            if let Some(people) = known.people.filter(|_| known.is_whole) {
                self.counted += length;
                self.person_seconds += f64::from(people) * length.as_seconds();
            }
        }
    }

    pub fn known(&self) -> Length {
        self.in_use + self.empty
    }

    /// Of the known time, that in use.
    pub fn share(&self) -> Option<f64> {
        (self.known() > Length::ZERO).then(|| self.in_use.share_of(self.known()))
    }

    pub(super) fn is_mostly_unknown(&self) -> bool {
        self.unknown > self.known()
    }

    pub fn mean_people(&self) -> Option<f64> {
        (self.counted > Length::ZERO).then(|| self.person_seconds / self.counted.as_seconds())
    }
}
