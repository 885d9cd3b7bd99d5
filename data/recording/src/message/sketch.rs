//! The cells in a line that an Arduino sketch printed.

use super::{Field, Form, Message};
use crate::limits;
use crate::names::{is_one_of, starts_with_digit, starts_with_letter};
use crate::number::{Numeral, is_missing};
use crate::states::paired_reading;
use crate::unit::is_unit;

pub(crate) const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];
/// Between a name and its value.
const ASSIGNMENTS: [char; 2] = [':', '='];
const LONGEST_NAME: usize = 60;
const LOG_LEVELS: &str = "TRACE DEBUG INFO NOTICE WARN WARNING ERROR D I W E";

/// The field of a word in front of a line, which may be its sender's name.
pub(super) const TAG: &str = "tag";

/// What a line or a payload holds that is not JSON.
pub(super) fn message(text: &str) -> Message {
    let (tag, text) = split_tag(text);
    let (mut fields, form) = match unnamed_cells(text) {
        Some(cells) => (numbered("value", cells).collect(), Form::Bare),
        None => (pairs(text), Form::Printed),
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
    has_unit || (!has_several && !payload.contains(ASSIGNMENTS))
}

fn numbered(name: &str, cells: Vec<&str>) -> impl Iterator<Item = Field> {
    (1..)
        .zip(cells)
        .map(move |(number, cell)| Field::new(format!("{name}{number}"), cell))
}

/// Also those of a state alone, and of lists within lists.
pub(crate) fn unnamed_cells(text: &str) -> Option<Vec<&str>> {
    if paired_reading(text).is_some() {
        return Some(vec![text]);
    }
    bare_cells(text).or_else(|| {
        let cells = text
            .split(',')
            .map(|cell| cell.trim_matches([' ', '(', ')', '[', ']', '\'']));
        let cells = Vec::from_iter(cells.take(limits::COLUMNS));
        let is_value =
            |cell: &&str| is_reading(cell) || is_missing(cell) || paired_reading(cell).is_some();
        (cells.iter().any(|cell| is_reading(cell)) && cells.iter().all(is_value)).then_some(cells)
    })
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

pub(crate) fn is_reading(cell: &str) -> bool {
    Numeral::parse(cell).is_some() || cell.eq_ignore_ascii_case("nan")
}

/// The cells of a line that holds nothing but readings.
pub(crate) fn bare_cells(line: &str) -> Option<Vec<&str>> {
    let line = line.trim().trim_end_matches(SEPARATORS);
    // An empty cell keeps its place, so that the readings after it keep their names.
    let between = |separators: &[char]| {
        if !line.contains(separators) {
            return None;
        }
        if_readings(line.split(separators).map(str::trim).collect())
    };
    // Between semicolons, a comma is a decimal one.
    between(&[';'])
        .or_else(|| between(&SEPARATORS))
        .or_else(|| if_readings(line.split_whitespace().collect()))
        .or_else(|| if_readings(vec![line]))
        .filter(|cells| cells.len() <= limits::COLUMNS)
}

fn if_readings(cells: Vec<&str>) -> Option<Vec<&str>> {
    let are_readings = cells.iter().any(|cell| is_reading(cell))
        && cells
            .iter()
            .all(|cell| is_reading(cell) || is_missing(cell));
    are_readings.then_some(cells)
}

/// The `name: value` and `name=value` pairs of a line.
pub(crate) fn pairs(line: &str) -> Vec<Field> {
    let mut pairs = Vec::new();
    // A name with no value of its own, as in `dht: temp=21`.
    let mut group = None;
    let mut rest = without_log_tags(line);
    while pairs.len() <= limits::COLUMNS
        && let Some(sign) = rest.find(ASSIGNMENTS)
    {
        let (before, from_sign) = rest.split_at(sign);
        if let Some(after_clock) = skip_clock(before, from_sign) {
            rest = after_clock;
            continue;
        }
        let from_value = from_sign[1..].trim_start_matches([' ', '\t', '=']);
        // Only boot loaders print hexadecimal, and the numbers beside it are not readings.
        if from_value.starts_with("0x") {
            return Vec::new();
        }
        let (cells, after_value) = split_value(from_value);
        rest = after_value;

        let name = name_at_end(before);
        if !starts_with_letter(name) || name.len() > LONGEST_NAME {
            continue;
        }
        let full_name = match group {
            Some(group) => format!("{group}.{name}"),
            None => name.to_owned(),
        };
        match cells[..] {
            [] => group = Some(name),
            [cell] => pairs.push(Field::new(full_name, cell)),
            _ => pairs.extend(numbered(&format!("{full_name}."), cells)),
        }
    }
    pairs
}

/// What follows a clock, if this is the first colon of one. Its colons name nothing.
fn skip_clock<'a>(before: &str, from_colon: &'a str) -> Option<&'a str> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let has_minutes_and_seconds = matches!(
        from_colon.as_bytes(),
        [
            b':',
            b'0'..=b'5',
            b'0'..=b'9',
            b':',
            b'0'..=b'5',
            b'0'..=b'9',
            ..
        ]
    );
    if !has_minutes_and_seconds || !before.ends_with(is_digit) {
        return None;
    }
    let from_seconds = &from_colon[":00:".len()..];
    Some(from_seconds.trim_start_matches(|letter| is_digit(letter) || letter == '.'))
}

/// Drops what stands in square brackets at the front.
fn without_log_tags(line: &str) -> &str {
    let mut rest = line.trim();
    while let Some(from_tag) = rest.strip_prefix('[')
        && let Some((_, after_tag)) = from_tag.split_once(']')
    {
        rest = after_tag.trim_start_matches([' ', ':']);
    }

    rest
}

fn name_at_end(text: &str) -> &str {
    let text = text.trim_end();
    let last_cell = text.rsplit_once(SEPARATORS).map_or(text, |(_, last)| last);
    let mut name = last_cell.trim_start_matches([' ', '-']).trim_end();
    // The pair before may have given its reading again, in a second unit.
    while let Some((word, after)) = name.split_once(' ')
        && (Numeral::parse(word).is_some() || word.starts_with(['°', '*', '%']))
    {
        name = after.trim_start();
    }
    if let Some((level, after)) = name.split_once(' ')
        && level.len() > 1
        && is_one_of(level, LOG_LEVELS)
    {
        name = after;
    }
    name.trim_matches(|letter: char| !letter.is_alphanumeric() && !")]%".contains(letter))
}

/// The value at the start of `text`, or the several of `1,2,3`, and what follows. There is none if
/// the text goes straight on to another pair.
fn split_value(text: &str) -> (Vec<&str>, &str) {
    if let Some(listed) = text.strip_prefix(['(', '['])
        && let Some((inside, rest)) = listed.split_once([')', ']'])
        && let Some(cells) = bare_cells(inside)
    {
        return (cells, rest);
    }
    let (word, rest) = text.split_at(word_length(text));
    if word.is_empty() || (rest.starts_with(ASSIGNMENTS) && !is_reading(word)) {
        return (Vec::new(), text);
    }

    let numeral = Numeral::parse(word);
    let commas = word.matches(',').count();
    let has_decimal_comma = numeral.is_some() && commas == 1 && !word.contains('.');
    if commas > 0 && !has_decimal_comma {
        return (word.split(',').collect(), rest);
    }
    if numeral.is_some_and(|numeral| numeral.unit.is_empty())
        && let Some(after_unit) = skip_unit(rest)
    {
        return (vec![&text[..text.len() - after_unit.len()]], after_unit);
    }

    // InfluxDB's line protocol marks integers with an `i`.
    let cell = match word.strip_suffix('i') {
        Some(digits) if digits.parse::<i64>().is_ok() => digits,
        _ => word.trim_matches('"').trim_end_matches('.'),
    };
    (vec![cell], rest)
}

/// Of the word at the start of `text`. It takes in commas between numbers, and a clock's colons.
fn word_length(text: &str) -> usize {
    for (position, letter) in text.char_indices() {
        let ends_word = match letter {
            ',' => {
                let after = &text[position + 1..];
                !starts_with_digit(after) && !after.starts_with('-')
            }
            ':' => !text.starts_with(char::is_numeric),
            _ => letter == '=' || letter.is_whitespace() || SEPARATORS.contains(&letter),
        };
        if ends_word {
            return position;
        }
    }
    text.len()
}

/// What follows the unit at the start of `text`, if there is one.
fn skip_unit(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(' ');
    let ends_word = |letter: char| {
        letter == ' ' || ASSIGNMENTS.contains(&letter) || SEPARATORS.contains(&letter)
    };
    let (word, rest) = text.split_at(text.find(ends_word).unwrap_or(text.len()));
    // In `T: 21 H: 40`, H is a name and not hours.
    let is_name = rest.trim_start().starts_with(ASSIGNMENTS);
    (is_unit(word) && !is_name).then_some(rest)
}
