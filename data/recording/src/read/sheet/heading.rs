//! A column's name and unit.

use crate::export::SIMULATED_MARK;
use crate::names::{is_one_of, key, starts_with_digit, words};
use crate::text::shortened;
use crate::unit::is_unit;

const MOST_BYTES: usize = 200;

const TIME_KEYS: &str = "createdat lastchanged lastupdated received receivedat recordedat";
const TIME_WORDS: &str = "time timestamp timestamps date datetime ts tst epoch unix unixtime \
    millis micros uptime elapsed seconds secs ms zeit uhrzeit datum zeitstempel heure horodatage \
    fecha hora tijd tid ora 时间 時間 日時";
const WORDS_BESIDE_TIME: &str = "s sec min h us ns utc gmt local iso stamp of day since start \
    boot rtc server device sample and in t log real relative mm ss hh dd yy yyyy";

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
            key: key(last_dotted_part(name.trim_end_matches('.'))),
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
        words(&self.name).iter().any(|word| is_one_of(word, list))
    }

    /// Whether it is made of nothing but words for time, unlike `response time`.
    pub fn names_time(&self) -> bool {
        if self.is(TIME_KEYS) || (self.is("t") && is_one_of(&self.unit, "s ms us min")) {
            return true;
        }
        let words = words(last_dotted_part(&self.name));
        let is_time = |word: &String| is_one_of(word, TIME_WORDS);
        let may_be_beside =
            |word: &str| is_one_of(word, WORDS_BESIDE_TIME) || starts_with_digit(word);
        words.iter().any(is_time)
            && words
                .iter()
                .all(|word| is_time(word) || may_be_beside(word))
    }
}

fn on_one_line(text: &str) -> String {
    let words: Vec<_> = text
        .split(|letter: char| letter.is_whitespace() || letter.is_control())
        .filter(|word| !word.is_empty())
        .collect();
    shortened(&words.join(" "), MOST_BYTES).into_owned()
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

fn last_dotted_part(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(_, last)| last)
}
