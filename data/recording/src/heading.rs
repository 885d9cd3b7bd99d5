//! A column's name and unit.

use itertools::Itertools;

use crate::export::SIMULATED_MARK;
use crate::field_names::last_key;
use crate::names::{is_one_of, key, mentions};
use crate::stamp::stated_zone;
use crate::text::shortened;
use crate::time_name::TimeName;
use crate::unit::is_unit;

const MOST_BYTES: usize = 200;

#[derive(Clone, Debug)]
pub struct Heading {
    /// As the file has it.
    pub written: String,
    pub name: String,
    pub unit: String,
    /// An export has marked it so.
    pub simulated: bool,
    /// The key of the name's last dotted part, by which roles such as time and node are known.
    pub key: String,
}

impl Heading {
    pub fn new(written: &str) -> Self {
        let unmarked = written.trim_end().strip_suffix(SIMULATED_MARK);
        let written = on_one_line(unmarked.unwrap_or(written));
        let (name, unit) = split_off_unit(without_serial_number(&written));
        Self {
            name: name.to_owned(),
            unit: unit.to_owned(),
            simulated: unmarked.is_some(),
            key: last_key(name.trim_end_matches('.')),
            written,
        }
    }

    /// Whether the file gave the column no name.
    pub fn is_made_up(&self) -> bool {
        self.name
            .strip_prefix("column")
            .is_some_and(|number| number.parse::<u16>().is_ok())
    }

    /// Whether the column is called by one of these keys, which are separated by spaces.
    pub fn is(&self, keys: &str) -> bool {
        is_one_of(&self.key, keys)
    }

    /// Whether any word of its name is in this list, which is separated by spaces.
    pub fn mentions(&self, list: &str) -> bool {
        mentions(&self.name, list)
    }

    pub fn time_name(&self) -> Option<TimeName> {
        let is_short_for_time = self.is("t") && is_one_of(&self.unit, "s ms us min");
        let before_zone = || {
            let (name, _) = self.name.split_once(['(', '[', ',', '+'])?;
            TimeName::of(name).filter(|_| stated_zone(&self.written).is_some())
        };
        TimeName::of(&self.name)
            .or_else(before_zone)
            .or(is_short_for_time.then_some(TimeName::Plain))
    }

    pub fn names_time(&self) -> bool {
        self.time_name().is_some()
    }
}

fn on_one_line(text: &str) -> String {
    let line = text
        .split(|letter: char| letter.is_whitespace() || letter.is_control())
        .filter(|word| !word.is_empty())
        .join(" ");
    shortened(&line, MOST_BYTES).into_owned()
}

/// HOBO loggers add theirs in brackets.
fn without_serial_number(text: &str) -> &str {
    let bracket = text
        .find("S/N")
        .and_then(|serial| text[..serial].rfind('('));
    text[..bracket.unwrap_or(text.len())].trim()
}

/// The name and the unit in `Temp (°C)`, `Temp [°C]`, `Temp, °C` or `Temp °C`.
fn split_off_unit(text: &str) -> (&str, &str) {
    let in_brackets = text
        .strip_suffix([')', ']'])
        .and_then(|unclosed| unclosed.rsplit_once(['(', '[']));
    let after_comma = text.rsplit_once(',');
    let last_symbol = text
        .rsplit_once(' ')
        .filter(|(_, unit)| !unit.chars().all(|letter| letter.is_ascii_alphanumeric()));

    for (name, unit) in [in_brackets, after_comma, last_symbol]
        .into_iter()
        .flatten()
    {
        if is_unit(unit.trim()) && !key(name).is_empty() {
            return (name.trim_end_matches([' ', ',', '_']), unit.trim());
        }
    }
    (text, "")
}
