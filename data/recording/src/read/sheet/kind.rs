//! What sort of thing a cell holds.

use crate::number::{Numeral, is_missing, switch_reading};
use crate::stamp::is_stamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Missing,
    Number,
    /// A written date, clock or both.
    Stamp,
    Text,
}

impl Kind {
    pub fn of(cell: &str) -> Self {
        if is_missing(cell) {
            Self::Missing
        } else if cell.parse().is_ok_and(f64::is_finite)
            || Numeral::parse(cell).is_some()
            || switch_reading(cell).is_some()
        {
            Self::Number
        } else if is_stamp(cell) {
            Self::Stamp
        } else {
            Self::Text
        }
    }

    /// The commonest kind that is not missing. Numbers win a tie.
    pub fn commonest(kinds: impl Iterator<Item = Self>) -> Self {
        let mut counts = [0; 4];
        for kind in kinds {
            counts[kind as usize] += 1;
        }
        [Self::Text, Self::Stamp, Self::Number]
            .into_iter()
            .filter(|&kind| counts[kind as usize] > 0)
            .max_by_key(|&kind| counts[kind as usize])
            .unwrap_or(Self::Missing)
    }

    pub fn is_data(self) -> bool {
        matches!(self, Self::Number | Self::Stamp)
    }
}
