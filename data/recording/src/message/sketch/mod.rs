//! What a sketch prints, or publishes as plain text.

mod bare;
mod pairs;

pub(crate) use bare::{SEPARATORS, bare_cells, is_reading};
use bare::{numbered, unnamed_cells};
pub(crate) use pairs::pairs;
use pairs::{ASSIGNMENTS, LOG_LEVELS, alternating};

use super::{Field, Form, Message};
use crate::names::{is_one_of, starts_with_letter};
use crate::number::{Numeral, is_missing};
use crate::states::paired_reading;

/// The field of a word in front of a line, which may be its sender's name.
pub(super) const TAG: &str = "tag";

/// What a line or a payload holds that is not JSON.
pub(super) fn message(text: &str) -> Message {
    let (tag, text) = split_tag(text);
    let (mut fields, form) = match unnamed_cells(text) {
        Some(cells) => (numbered("value", cells).collect(), Form::Bare),
        None if text.contains(ASSIGNMENTS) => (pairs(text), Form::Printed),
        None => (alternating(text).unwrap_or_default(), Form::Printed),
    };
    if !fields
        .iter()
        .any(|field| is_reading(&field.cell) || paired_reading(&field.cell).is_some())
    {
        return Message::default();
    }
    fields.extend(tag);
    fields.extend(trailing_time(text).filter(|_| form == Form::Printed));
    Message {
        fields,
        form,
        ..Message::default()
    }
}

/// Whether a payload is one number, word or phrase. A comma before a unit parts no values, as in `21,5 °C`.
pub(super) fn is_one_value(payload: &str) -> bool {
    let has_unit = Numeral::parse(payload).is_some_and(|numeral| !numeral.unit.is_empty());
    let has_several = unnamed_cells(payload).is_some_and(|cells| cells.len() > 1);
    has_unit || (!has_several && !payload.contains(ASSIGNMENTS) && alternating(payload).is_none())
}

/// InfluxDB's line protocol ends with the time.
fn trailing_time(line: &str) -> Option<Field> {
    const EPOCH_DIGITS: usize = 10;
    let (before, last) = line.rsplit_once(' ')?;
    let is_time =
        last.len() >= EPOCH_DIGITS && last.parse::<u64>().is_ok() && !before.ends_with(ASSIGNMENTS);
    is_time.then(|| Field::new("timestamp", last))
}

/// The `Node 1`, `[kitchen]` or `kitchen,` in front of a line's values, and the rest of the line.
fn split_tag(line: &str) -> (Option<Field>, &str) {
    if let Some(bracketed) = line.strip_prefix('[')
        && let Some((tag, rest)) = bracketed.split_once(']')
    {
        let names_sender = starts_with_letter(tag) && !is_one_of(&tag.to_uppercase(), LOG_LEVELS);
        return (
            names_sender.then(|| Field::new(TAG, tag)),
            rest.trim_start_matches([' ', ':']),
        );
    }
    if let Some((word, rest)) = line.split_once(SEPARATORS)
        && starts_with_letter(word)
        && !word.contains([' ', ':', '='])
        && !is_missing(word)
        && paired_reading(word).is_none()
        && bare_cells(rest).is_some_and(|cells| cells.len() > 1)
    {
        return (Some(Field::new(TAG, word)), rest);
    }

    let word_end = line.find(|letter: char| !letter.is_alphabetic());
    let (word, rest) = line.split_at(word_end.unwrap_or(0));
    let from_number = rest.trim_start_matches([' ', '#', '_']);
    let after_number = from_number.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let pairs = after_number.trim_start_matches([' ', ':', ',', '-', '>', '|']);

    let is_numbered_node = is_one_of(&word.to_lowercase(), "node device board mote")
        && after_number.len() < from_number.len();
    // In `Node 1: 21.5` and in `node1_temp=21 node2_temp=22` it is part of a name.
    let stands_alone = starts_with_letter(pairs) && !pairs.contains(word);
    if is_numbered_node && stands_alone {
        let node = &line[..line.len() - after_number.len()];
        (Some(Field::new("node", node)), pairs)
    } else {
        (None, line)
    }
}
