//! A column of words as channels.

use itertools::Itertools;

use crate::Channel;
use crate::read::sheet::{Cell, Cells};
use crate::states::{States, is_word};

/// One for each state on `rows`. There are none if the words never change, or are too many.
pub(super) fn channels(
    name: &str,
    cells: &Cells,
    rows: impl Iterator<Item = usize> + Clone,
) -> Vec<Channel> {
    let word = |row| match cells.get(row) {
        Cell::Text(text) if is_word(text) => text,
        _ => "",
    };
    let mut states = States::default();
    let mut words = rows
        .clone()
        .map(word)
        .filter(|word| !word.is_empty())
        .dedup();
    if !words.all(|word| states.note(word)) {
        return Vec::new();
    }

    let new = |name| Channel {
        name,
        ..Channel::default()
    };
    let mut channels = Vec::from_iter(states.channel_names(name).into_iter().map(new));
    for (count, word) in rows.map(word).dedup_with_count() {
        for (channel, reading) in channels.iter_mut().zip(states.readings(word)) {
            channel.values.extend(std::iter::repeat_n(reading, count));
        }
    }
    channels
}
