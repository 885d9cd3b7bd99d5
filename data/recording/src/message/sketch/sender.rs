//! What stands in front of a line's values, and says whose they are.

use super::bare::{SEPARATORS, bare_cells};
use super::pairs::LOG_LEVELS;
use crate::message::Field;
use crate::names::{has_digit, is_one_of, is_sensor_chip, starts_with_letter};
use crate::number::is_missing;
use crate::states::paired_reading;

/// The field of a word in front of a line, which may be its sender's name.
pub(in crate::message) const TAG: &str = "tag";

const WORDS_FOR_NODES: &str = "node device board mote";
/// What a receiver says before `from`. With another word, `Got time from 10.0.0.1` names no sender.
const WORDS_OF_ARRIVALS: &str =
    "received recv rcvd rx got packet message msg data reading readings new last a bytes";
const WORDS_BEFORE_IDS: &str = "node device board mote sensor sender station client id mac address";

/// The sender, and the rest of the line.
pub(super) fn split(line: &str) -> (Option<Field>, &str) {
    if let Some((tag, rest)) = line.strip_prefix('[').and_then(|own| own.split_once(']')) {
        let rest = rest.trim_start_matches([' ', ':']);
        return match after_from(rest) {
            Some((sender, values)) => (Some(sender), values),
            None => (in_brackets(tag), rest),
        };
    }
    let found = as_first_cell(line)
        .or_else(|| as_numbered_node(line))
        .or_else(|| after_from(line));
    found.map_or((None, line), |(sender, rest)| (Some(sender), rest))
}

pub(crate) fn is_from_sender(line: &str) -> bool {
    after_from(line).is_some()
}

/// `[kitchen]`, or a radio's address such as `[402]`. A longer number is a clock's.
fn in_brackets(tag: &str) -> Option<Field> {
    if tag.len() <= 3 && tag.parse::<u16>().is_ok() {
        return Some(Field::new("id", tag));
    }
    let is_name = starts_with_letter(tag) && !is_one_of(&tag.to_uppercase(), LOG_LEVELS);
    is_name.then(|| Field::new(TAG, tag))
}

/// `kitchen,21.5,40`
fn as_first_cell(line: &str) -> Option<(Field, &str)> {
    let (word, rest) = line.split_once(SEPARATORS)?;
    let is_name = starts_with_letter(word)
        && !word.contains([' ', ':', '='])
        && !is_missing(word)
        && paired_reading(word).is_none();
    (is_name && bare_cells(rest)?.len() > 1).then(|| (Field::new(TAG, word), rest))
}

/// `Node 1: temp=21.5`
fn as_numbered_node(line: &str) -> Option<(Field, &str)> {
    let (word, rest) = line.split_at(line.find(|letter: char| !letter.is_alphabetic())?);
    let from_number = rest.trim_start_matches([' ', '#', '_']);
    let after_number = from_number.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let pairs = after_number.trim_start_matches([' ', ':', ',', '-', '>', '|']);

    let is_numbered_node =
        after_number.len() < from_number.len() && is_one_of(&word.to_lowercase(), WORDS_FOR_NODES);
    // In `Node 1: 21.5` and in `node1_temp=21 node2_temp=22` it is part of a name.
    let stands_alone = starts_with_letter(pairs) && !pairs.contains(word);
    let node = &line[..line.len() - after_number.len()];
    (is_numbered_node && stands_alone).then(|| (Field::new("node", node), pairs))
}

/// `Received from node 2: 454`, or `Packet from: 24:6f:28:aa:10:b4` above the lines that it sent.
fn after_from(line: &str) -> Option<(Field, &str)> {
    let (before, after) = line.split_once(" from")?;
    let tells_of_arrival = |word: &str| {
        word.parse::<u32>().is_ok() || is_one_of(&word.to_lowercase(), WORDS_OF_ARRIVALS)
    };
    if !before.split(' ').all(tells_of_arrival) {
        return None;
    }
    let mut rest = after.strip_prefix([' ', ':'])?;
    loop {
        rest = rest.trim_start_matches([' ', ':', '=', '#', '[']);
        let end = rest.find([' ', ',', '=', ']']).unwrap_or(rest.len());
        let word = rest[..end].trim_end_matches(':');
        rest = &rest[end..];
        if !is_one_of(&word.to_lowercase(), WORDS_BEFORE_IDS) {
            // `from the sensor` and `from DHT22` name no sender.
            let is_id = has_digit(word) && !is_sensor_chip(word);
            let values = rest.trim_start_matches([' ', ':', ',', ']', '>', '|']);
            let values = values
                .strip_prefix("- ")
                .or(values.strip_prefix("-> "))
                .unwrap_or(values);
            return is_id.then(|| (Field::new("node", word), values));
        }
    }
}
