//! The cells in a line that an Arduino sketch printed.

use crate::limits;
use crate::number::{Numeral, is_missing};
use crate::quantity::{among, is_unit};

const BETWEEN: [char; 4] = [',', ';', '\t', '|'];
const LONGEST_NAME: usize = 60;

fn is_reading(cell: &str) -> bool {
    Numeral::new(cell).is_some() || cell.eq_ignore_ascii_case("nan")
}

/// The cells of a line that holds nothing but readings.
pub(crate) fn bare(line: &str) -> Option<Vec<&str>> {
    let line = line.trim().trim_end_matches(BETWEEN);
    let split = |marks: &[char]| line.split(marks).map(str::trim).collect::<Vec<_>>();
    // An empty cell keeps its place, so that the readings after it keep their names.
    let mut ways = [&[';'][..], &BETWEEN]
        .into_iter()
        .filter(|marks| line.contains(*marks))
        .map(split);
    let readings = |cells: &Vec<&str>| {
        cells.iter().any(|cell| is_reading(cell))
            && cells.iter().all(|it| is_reading(it) || is_missing(it))
    };
    let spaced = || Some(line.split_whitespace().collect()).filter(readings);
    let with_unit = || Some(vec![line]).filter(readings);
    ways.find(readings)
        .or_else(spaced)
        .or_else(with_unit)
        .filter(|cells| cells.len() <= limits::COLUMNS)
}

/// The `name: value` and `name=value` pairs of a line. A value keeps its unit, and may be a word.
pub(crate) fn pairs(line: &str) -> Vec<(String, &str)> {
    let (mut pairs, mut group) = (Vec::new(), "");
    let mut rest = without_log_tags(line);
    while let Some((before, after)) = rest
        .split_once([':', '='])
        .filter(|_| pairs.len() <= limits::COLUMNS)
    {
        // The colons of a clock name nothing.
        let is_clock = matches!(
            after.as_bytes(),
            [b'0'..=b'5', b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9', ..]
        );
        if is_clock
            && before.ends_with(|it: char| it.is_ascii_digit())
            && rest[before.len()..].starts_with(':')
        {
            rest = after[3..].trim_start_matches(|it: char| it.is_ascii_digit() || it == '.');
            continue;
        }
        let name = name_in(before);
        let after = after.trim_start_matches([' ', '\t', '=']);
        // Only boot loaders print hexadecimal, and the numbers beside it are not readings.
        if after.starts_with("0x") {
            return Vec::new();
        }
        let (cells, following) = value_in(after);
        rest = following;
        if !name.starts_with(char::is_alphabetic) || name.len() > LONGEST_NAME {
            continue;
        }
        let full = if group.is_empty() {
            name.to_owned()
        } else {
            format!("{group}.{name}")
        };
        match cells[..] {
            [] => group = name,
            [cell] => pairs.push((full, cell)),
            _ => pairs.extend(
                (1..)
                    .zip(cells)
                    .map(|(at, cell)| (format!("{full}.{at}"), cell)),
            ),
        }
    }
    pairs
}

/// Drops `[D][sensor:094]` and ESP-IDF's `I (1234)` from the front.
fn without_log_tags(line: &str) -> &str {
    let mut rest = line.trim();
    while let Some((_, after)) = rest.strip_prefix('[').and_then(|tag| tag.split_once(']')) {
        rest = after.trim_start_matches([' ', ':']);
    }
    let level = rest
        .strip_prefix(['E', 'W', 'I', 'D', 'V'])
        .and_then(|rest| rest.strip_prefix(" ("));
    level
        .and_then(|rest| rest.split_once(") "))
        .map_or(rest, |(_, after)| after)
}

/// The name at the end of `text`, without a reading that the last pair gave in a second unit.
fn name_in(text: &str) -> &str {
    let mut name = text
        .trim_end()
        .rsplit(BETWEEN)
        .next()
        .unwrap_or("")
        .trim_start_matches([' ', '-'])
        .trim_end();
    while let Some((_, after)) = name
        .split_once(' ')
        .filter(|(word, _)| Numeral::new(word).is_some() || word.starts_with(['°', '*', '%']))
    {
        name = after.trim_start();
    }
    if let Some((_, after)) = name
        .split_once(' ')
        .filter(|(level, _)| among("INFO DEBUG NOTICE", level))
    {
        name = after;
    }
    name.trim_matches(|it: char| !it.is_alphanumeric() && !")]%".contains(it))
}

/// The value at the start of `text`, or the several of `1,2,3`, and what follows. There is none if the text
/// goes straight on to another pair.
fn value_in(text: &str) -> (Vec<&str>, &str) {
    let ends = |(at, it): &(usize, char)| match it {
        ',' => !text[at + 1..].starts_with(|next: char| next.is_ascii_digit() || next == '-'),
        _ => {
            it.is_whitespace()
                || BETWEEN.contains(it)
                || (*it == '=')
                || (*it == ':' && !text.starts_with(char::is_numeric))
        }
    };
    let (word, rest) = text.split_at(
        text.char_indices()
            .find(ends)
            .map_or(text.len(), |(at, _)| at),
    );
    if word.is_empty() || rest.starts_with([':', '=']) && !is_reading(word) {
        return (Vec::new(), text);
    }
    if word.contains(',')
        && Numeral::new(word).is_none_or(|_| word.matches(',').count() > 1 || word.contains('.'))
    {
        return (word.split(',').collect(), rest);
    }
    let spaced = rest.trim_start_matches(' ');
    let (unit, after) = spaced.split_at(
        spaced
            .find(|it: char| " :=".contains(it) || BETWEEN.contains(&it))
            .unwrap_or(spaced.len()),
    );
    // In `T: 21 H: 40`, H is a name and not hours.
    if Numeral::new(word).is_some_and(|it| it.unit.is_empty())
        && is_unit(unit)
        && !after.trim_start().starts_with([':', '='])
    {
        return (vec![&text[..text.len() - after.len()]], after);
    }
    // InfluxDB's line protocol marks integers with an `i`.
    let integer = word
        .strip_suffix('i')
        .filter(|digits| digits.parse::<i64>().is_ok());
    (
        vec![
            integer
                .unwrap_or(word)
                .trim_matches('"')
                .trim_end_matches('.'),
        ],
        rest,
    )
}
