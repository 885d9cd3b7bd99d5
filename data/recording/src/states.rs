//! States that are given as words, as channels of 0 and 1.
//!
//! Words that come in pairs, as `occupied` and `vacant` do, share the field's own channel. Any
//! other word has one to itself, such as `mode=heat`.

use crate::names::{is_one_of, key, starts_with_letter};
use crate::number::{is_missing, switch_reading};

// Unlike a switch's words, these are also common headings, so they make no cell a number.
const ON_WORDS: &str = "occupied present motion active opened wet pressed unlocked belegt besetzt \
    motiondetected movement movementdetected";
const OFF_WORDS: &str = "vacant free empty unoccupied absent away nomotion inactive shut close dry \
    released locked frei leer nomotiondetected motionended motionstopped nomovement";
/// These tell of the device, and not of what it measures.
const AVAILABILITY: &str = "online offline connected disconnected";

/// A field with more is free text.
const MOST_STATES: usize = 8;
const LONGEST_WORD: usize = 24;

/// The reading of a word that has a known opposite.
pub(crate) fn paired_reading(word: &str) -> Option<f64> {
    let reading = switch_reading(word);
    if reading.is_some() || !is_word(word) {
        return reading;
    }
    match key(word) {
        key if is_one_of(&key, ON_WORDS) => Some(1.0),
        key if is_one_of(&key, OFF_WORDS) => Some(0.0),
        _ => None,
    }
}

/// Whether a cell may be a state. Ids, versions and sentences are not.
pub(crate) fn is_word(cell: &str) -> bool {
    cell.len() <= LONGEST_WORD
        && starts_with_letter(cell)
        && cell
            .trim_end_matches(['.', '!'])
            .chars()
            .all(|letter| letter.is_alphabetic() || " _-".contains(letter))
        && cell.matches(' ').count() <= 2
        && !is_missing(cell)
        && !is_one_of(&cell.to_lowercase(), AVAILABILITY)
}

/// The words that one field has held.
#[derive(Clone, Debug, Default)]
pub(crate) struct States {
    has_paired: bool,
    /// In lower case.
    others: Vec<String>,
    /// A word that never changes is a name, as of a model.
    has_changed: bool,
}

impl States {
    /// Gives `false` if it has no room for the word.
    pub fn note(&mut self, word: &str) -> bool {
        if paired_reading(word).is_some() {
            self.has_paired = true;
        } else if !self.others.contains(&word.to_lowercase()) {
            if self.others.len() == MOST_STATES {
                return false;
            }
            self.others.push(word.to_lowercase());
        }
        self.has_changed |= self.others.len() + usize::from(self.has_paired) > 1;
        true
    }

    /// Takes up where an earlier run left off, which gave `word` a channel.
    pub fn recall(&mut self, word: &str) {
        self.note(word);
        self.has_changed = true;
    }

    pub fn channel_names(&self, field: &str) -> Vec<String> {
        let paired = self.has_paired.then(|| field.to_owned());
        let others = self.with_channels().map(|word| format!("{field}={word}"));
        paired.into_iter().chain(others).collect()
    }

    /// One for each of the [`Self::channel_names`].
    pub fn readings(&self, word: &str) -> impl Iterator<Item = f64> {
        let paired = self.has_paired.then(|| paired_reading(word).unwrap_or(0.0));
        let lower = word.to_lowercase();
        let others = self
            .with_channels()
            .map(move |other| f64::from(*other == lower));
        let is_known = is_word(word);
        let readings = paired.into_iter().chain(others);
        readings.map(move |reading| if is_known { reading } else { f64::NAN })
    }

    fn with_channels(&self) -> impl Iterator<Item = &String> {
        self.others.iter().filter(|_| self.has_changed)
    }
}
