//! Readings as people and their spreadsheets write them.

use std::str::FromStr;

use crate::names::starts_with_digit;
use crate::unit::is_unit;

const MISSING_WORDS: &str = "nan -nan na n/a n.a. <na> null none nil unavailable unknown \
    undefined missing inf -inf +inf infinity -infinity ovf err error - -- --- --.- – — ? . \\n \
    #n/a #nv #div/0! #value! #ref! #num! ol +over -over overrange underrange overload burnout \
    +++++++ -------";
const ON_WORDS: &str = "true on yes open detected home wahr vrai verdadero waar";
const OFF_WORDS: &str = "false off no closed clear not_home falsch faux falso onwaar";
const LONGEST_WORD: usize = "unavailable".len();

/// Besides points and commas, these may stand between thousands.
const GROUPING: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
const MINUS_SIGNS: [char; 2] = ['-', '−'];

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DecimalMark {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("choose point or comma")]
pub struct UnknownDecimalMark;

impl DecimalMark {
    pub(crate) fn letter(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    pub(crate) fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }
}

impl FromStr for DecimalMark {
    type Err = UnknownDecimalMark;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_lowercase().as_str() {
            "point" | "." => Ok(Self::Point),
            "comma" | "," => Ok(Self::Comma),
            _ => Err(UnknownDecimalMark),
        }
    }
}

/// Whether a cell says that there is no reading.
pub(crate) fn is_missing(cell: &str) -> bool {
    cell.is_empty() || is_word(cell, MISSING_WORDS)
}

/// The reading of a switch, a contact or a motion sensor.
pub(crate) fn switch_reading(cell: &str) -> Option<f64> {
    if is_word(cell, ON_WORDS) {
        Some(1.0)
    } else if is_word(cell, OFF_WORDS) {
        Some(0.0)
    } else {
        None
    }
}

fn is_word(cell: &str, list: &str) -> bool {
    let mut words = list.as_bytes().split(|&byte| byte == b' ');
    cell.len() <= LONGEST_WORD
        && !starts_with_digit(cell)
        && words.any(|word| word.eq_ignore_ascii_case(cell.as_bytes()))
}

/// A number whose points and commas are yet to be understood, and the unit beside it.
#[derive(Clone, Copy)]
pub(crate) struct Numeral<'a> {
    number: &'a str,
    pub unit: &'a str,
}

impl<'a> Numeral<'a> {
    pub fn parse(cell: &'a str) -> Option<Self> {
        let may_be_in_number = |letter: char| {
            letter.is_ascii_digit() || ".,+-−eE".contains(letter) || GROUPING.contains(&letter)
        };
        let furthest = cell.find(|letter| !may_be_in_number(letter));
        let last_digit =
            cell[..furthest.unwrap_or(cell.len())].rfind(|letter: char| letter.is_ascii_digit())?;
        let (number, unit) = cell.split_at(last_digit + 1);
        let unit = unit.trim();
        if !unit.is_empty() && !is_unit(unit) {
            return None;
        }

        let numeral = Self { number, unit };
        let is_readable = |mark| numeral.value(mark).is_some();
        (is_readable(DecimalMark::Point) || is_readable(DecimalMark::Comma)).then_some(numeral)
    }

    /// The value if `mark` comes before the fraction, and any other mark stands between thousands.
    pub fn value(self, mark: DecimalMark) -> Option<f64> {
        let (sign, unsigned) = match self.number.strip_prefix(MINUS_SIGNS) {
            Some(unsigned) => ("-", unsigned),
            None => ("+", self.number.strip_prefix('+').unwrap_or(self.number)),
        };
        let (whole, fraction) = unsigned.split_once(mark.letter()).unwrap_or((unsigned, ""));
        let mut groups =
            whole.split(|letter| letter == mark.other().letter() || GROUPING.contains(&letter));
        let first_group = groups.next()?;
        let may_have_thousands =
            (1..=3).contains(&first_group.len()) && !first_group.starts_with('0');

        let mut plain = String::with_capacity(self.number.len() + 1);
        plain.push_str(sign);
        plain.push_str(first_group);
        for group in groups {
            if !may_have_thousands || group.len() != 3 {
                return None;
            }
            plain.push_str(group);
        }
        if !fraction.is_empty() {
            plain.push('.');
            plain.push_str(fraction);
        }
        plain.parse().ok().filter(|value: &f64| value.is_finite())
    }

    /// Whether its value hangs on the mark, as that of `1,234` does.
    pub fn is_ambiguous(self) -> bool {
        let values = self
            .value(DecimalMark::Point)
            .zip(self.value(DecimalMark::Comma));
        values.is_some_and(|(one, other)| one != other)
    }

    /// The only mark under which this is a number: none for `12`, and none for `1,234`.
    pub fn proven_mark(self) -> Option<DecimalMark> {
        match (
            self.value(DecimalMark::Point),
            self.value(DecimalMark::Comma),
        ) {
            (Some(_), None) => Some(DecimalMark::Point),
            (None, Some(_)) => Some(DecimalMark::Comma),
            _ => None,
        }
    }
}
