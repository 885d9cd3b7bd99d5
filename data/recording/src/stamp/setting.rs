//! What the text around a clock says: the date, the half of the day and the offset from UTC.

use super::clock::Clock;
use super::date::PossibleDates;
use crate::names::is_one_of;
use crate::time::{DAY, HOUR, Length, MINUTE};

/// Korean, Chinese and Japanese put the half of the day before the clock.
const HALVES_BEFORE_CLOCK: [(&str, HalfDay); 6] = [
    ("오전", HalfDay::Morning),
    ("오후", HalfDay::Afternoon),
    ("上午", HalfDay::Morning),
    ("下午", HalfDay::Afternoon),
    ("午前", HalfDay::Morning),
    ("午後", HalfDay::Afternoon),
];

/// Abbreviations of zones, and their hours ahead of UTC.
const ZONES: [(&str, i64); 18] = [
    ("z utc gmt ut wet", 0),
    ("cet mez bst west", 1),
    ("cest mesz eet sast", 2),
    ("eest msk", 3),
    ("wib", 7),
    ("sgt hkt awst", 8),
    ("jst kst", 9),
    ("aest", 10),
    ("aedt", 11),
    ("nzst", 12),
    ("nzdt", 13),
    ("edt", -4),
    ("est", -5),
    ("mdt", -6),
    ("mst pdt", -7),
    ("pst akdt", -8),
    ("akst", -9),
    ("hst", -10),
];

#[derive(Clone, Copy, Debug)]
enum HalfDay {
    Morning,
    Afternoon,
}

#[derive(Clone, Debug, Default)]
pub struct Setting {
    /// It is empty for a clock alone.
    pub written_date: String,
    pub dates: PossibleDates,
    half_day: Option<HalfDay>,
    pub offset: Option<Length>,
}

impl Setting {
    pub fn parse(clock: &Clock) -> Option<Self> {
        let mut setting = Self::default();
        setting.read_before(clock.before);
        setting.read_after(clock.after);
        setting.written_date = setting.written_date.trim().to_owned();
        setting.dates = PossibleDates::parse(&setting.written_date);

        let is_clock_alone = !setting.has_date() && clock.tick < DAY;
        (is_clock_alone || setting.dates.is_any()).then_some(setting)
    }

    fn read_before(&mut self, text: &str) {
        let mut date = text.strip_suffix(['T', 't']).unwrap_or(text);
        for (word, half_day) in HALVES_BEFORE_CLOCK {
            if let Some(rest) = date.trim_end().strip_suffix(word) {
                date = rest;
                self.half_day = Some(half_day);
                break;
            }
        }
        self.written_date = date
            .trim_end_matches([' ', '_', '-', ',', '@', ':'])
            .to_owned();
    }

    fn read_after(&mut self, text: &str) {
        // A zone's long name, as JavaScript and Java write it, only repeats the offset.
        let text = text.split_once(['(', '[']).map_or(text, |(short, _)| short);
        let text = text
            .to_lowercase()
            .replace("a. m.", "am")
            .replace("p. m.", "pm");
        for word in text.split([' ', ',', '\u{202f}', '\u{a0}']) {
            let is_whole = self.offset.is_some() && self.has_date();
            match word.replace('.', "").as_str() {
                "" | "h" | "uhr" => {}
                "am" => self.half_day = Some(HalfDay::Morning),
                "pm" => self.half_day = Some(HalfDay::Afternoon),
                // A name after a numeric offset adds nothing to it.
                name if is_whole && name.chars().all(char::is_alphabetic) => {}
                // These each stand for several zones, so the time stays as written.
                "cst" | "cdt" | "ist" | "ast" => {}
                _ => match utc_offset(word) {
                    Some(offset) => self.offset = Some(offset),
                    None => self.written_date.extend([" ", word]),
                },
            }
        }
    }

    pub fn has_date(&self) -> bool {
        !self.written_date.is_empty()
    }

    #[inline]
    pub fn on_24_hours(&self, clock: Length) -> Length {
        let noon = 12 * HOUR;
        match self.half_day {
            Some(HalfDay::Morning) if clock < noon + HOUR => clock % noon,
            Some(HalfDay::Afternoon) if clock < noon + HOUR => clock % noon + noon,
            _ => clock,
        }
    }
}

/// The offset in `z`, `+01:00`, `-0500`, `gmt+1` or a zone's abbreviation, all in lower case.
pub fn utc_offset(word: &str) -> Option<Length> {
    let (name, signed) = word.split_at(word.find(['+', '-']).unwrap_or(word.len()));
    let zone = ZONES.iter().find(|(names, _)| is_one_of(name, names));
    let named = zone.map(|&(_, hours)| hours * HOUR);
    let Some((sign, number)) = signed.split_at_checked(1) else {
        return named;
    };
    if !name.is_empty() && named != Some(Length::ZERO) {
        return None;
    }

    let (hours, minutes) = match number.split_once(':') {
        Some(apart) => apart,
        None if matches!(number.len(), 3 | 4) && !number.contains('.') => {
            number.split_at_checked(number.len() - 2)?
        }
        None => (number, "0"),
    };
    let hours = hours.parse::<u8>().ok().filter(|&hours| hours < 16)?;
    let minutes = minutes.parse::<u8>().ok().filter(|&minutes| minutes < 60)?;
    let length = i64::from(hours) * HOUR + i64::from(minutes) * MINUTE;
    Some(if sign == "-" { -length } else { length })
}
