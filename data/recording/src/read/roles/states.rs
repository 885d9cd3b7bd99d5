//! Whether a column of words holds states.

use crate::read::sheet::{Column, Kind};
use crate::states::{is_word, paired_reading};

/// A column of `on` and `off` alone is read as numbers are.
pub fn holds_words(column: &Column) -> bool {
    let is_switch = |cell| Kind::of(cell) == Kind::Number;
    column.sample().all(is_word) && !column.sample().all(is_switch)
}

pub fn holds_known_states(column: &Column) -> bool {
    holds_words(column) && column.sample().all(|cell| paired_reading(cell).is_some())
}

/// In a table with no other labels, such a column is the ground truth.
pub fn holds_occupancy(column: &Column) -> bool {
    let is_occupied =
        |cell: &str| ["occupied", "belegt", "besetzt"].contains(&cell.to_lowercase().as_str());
    holds_known_states(column) && column.sample().any(is_occupied)
}
