//! A column's name and unit.

use crate::names::key;
use crate::quantity::{among, is_unit};

#[derive(Clone, Debug, Default)]
pub(super) struct Heading {
    /// As the file has it.
    pub written: String,
    pub name: String,
    pub unit: String,
    /// The key of the name's last dotted part, by which roles such as time and node are recognised.
    pub role: String,
}

const LONGEST: usize = 200;

impl Heading {
    /// Takes the unit from `Temp (°C)`, `Temp [°C]`, `Temp, °C` or `Temp °C`.
    pub fn new(written: &str) -> Self {
        let words: Vec<_> = written
            .split(|it: char| it.is_whitespace() || it.is_control())
            .filter(|it| !it.is_empty())
            .collect();
        let written: String = words.join(" ").chars().take(LONGEST).collect();
        // HOBO loggers add their serial numbers.
        let serial = written.find("S/N").and_then(|at| written[..at].rfind('('));
        let whole = written[..serial.unwrap_or(written.len())].trim();
        let bracketed = whole
            .strip_suffix([')', ']'])
            .and_then(|open| open.rsplit_once(['(', '[']));
        let last_word = whole
            .rsplit_once(' ')
            .filter(|(_, unit)| !unit.chars().all(|it| it.is_ascii_alphanumeric()));
        let mut ways = [bracketed, whole.rsplit_once(','), last_word]
            .into_iter()
            .flatten();
        let split = ways.find(|(name, unit)| is_unit(unit.trim()) && !key(name).is_empty());
        let (name, unit) = split.map_or((whole, ""), |(name, unit)| {
            (name.trim_end_matches([' ', ',', '_']), unit.trim())
        });
        let role = key(name
            .trim_end_matches('.')
            .rsplit('.')
            .next()
            .unwrap_or(name));
        Self {
            name: name.to_owned(),
            unit: unit.to_owned(),
            role,
            written: written.clone(),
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
        among(keys, &self.role)
    }
}
