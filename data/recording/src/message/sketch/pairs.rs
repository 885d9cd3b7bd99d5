//! Values with their names, as in `Temp: 21.5 °C, hum=40`.

use compact_str::{CompactString, format_compact};

use super::bare::{SEPARATORS, bare_cells, is_reading, numbered};
use crate::limits;
use crate::message::Field;
use crate::names::{is_one_of, starts_with_digit, starts_with_letter};
use crate::number::Numeral;
use crate::quantity::Quantity;
use crate::unit::is_unit;

/// Between a name and its value.
pub(super) const ASSIGNMENTS: [char; 2] = [':', '='];
const LONGEST_NAME: usize = 60;
pub(super) const LOG_LEVELS: &str = "TRACE DEBUG INFO NOTICE WARN WARNING ERROR D I W E";

/// The `name: value` and `name=value` pairs of a line.
pub(crate) fn pairs(line: &str) -> Vec<Field> {
    let mut pairs = Vec::new();
    // A name with no value of its own, as in `dht: temp=21`.
    let mut group: Option<CompactString> = None;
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
        // `Received: 16 bytes` tells of the message.
        if rest.trim_start().starts_with("bytes") {
            continue;
        }
        let name = with_vector(name, pairs.last());
        let full_name = match &group {
            Some(group) => format_compact!("{group}.{name}"),
            None => name.clone(),
        };
        match cells[..] {
            [] => group = Some(name),
            [cell] => pairs.push(Field::new(full_name, cell)),
            _ => pairs.extend(numbered(&format!("{full_name}."), cells)),
        }
    }
    pairs
}

/// In `Gyro X: 1, Y: 2`, the second is `Gyro Y`.
fn with_vector(name: &str, previous: Option<&Field>) -> CompactString {
    let is_axis = |name: &str| is_one_of(name, "X Y Z x y z");
    match previous.and_then(|field| field.name.rsplit_once(' ')) {
        Some((vector, axis)) if is_axis(axis) && is_axis(name) && !vector.contains('.') => {
            format_compact!("{vector} {name}")
        }
        _ => name.into(),
    }
}

/// Names and values in turn, as in `T,21.5,H,40` or `Temperature 21.5 C`. Between spaces, one of
/// the names must be a quantity's, since `Retry 3` looks the same.
pub(super) fn alternating(line: &str) -> Option<Vec<Field>> {
    let has_separators = line.contains(SEPARATORS);
    let words = line.split(|letter: char| SEPARATORS.contains(&letter) || letter == ' ');
    let mut words = words
        .filter(|word| !word.is_empty())
        .take(limits::COLUMNS)
        .peekable();
    let mut fields = Vec::new();
    while let Some(name) = words.next() {
        let cell = words
            .next()
            .filter(|cell| starts_with_letter(name) && is_reading(cell))?;
        let is_followed_by_value = words.clone().nth(1).is_some_and(is_reading);
        fields.push(
            match words.next_if(|word| is_unit(word) && !is_followed_by_value) {
                Some(unit) => Field::new(name, format!("{cell} {unit}")),
                None => Field::new(name, cell),
            },
        );
    }
    let names_quantity = fields
        .iter()
        .any(|field| Quantity::named(&field.name).is_some());
    let is_cells = has_separators && !line.contains(", ");
    (names_quantity || is_cells).then_some(fields)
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
    let mut name = last_cell
        .trim_start_matches([' ', '-', '/', '('])
        .trim_end();
    // The pair before may have given its reading again, in a second unit.
    while let Some((word, after)) = name.split_once(' ')
        && (Numeral::parse(word).is_some() || word.starts_with(['°', '*', '%']))
    {
        name = after.trim_start();
        if let Some((unit, after)) = name.split_once(' ')
            && is_unit(unit.trim_end_matches(')'))
            && Quantity::named(after).is_some()
        {
            name = after.trim_start();
        }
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
            '=' | '&' => true,
            _ => letter.is_whitespace() || SEPARATORS.contains(&letter),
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
