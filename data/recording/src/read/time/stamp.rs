//! One written time, taken apart.
//!
//! The clock changes on every row and the rest seldom does, so a column parses the rest only when it changes.

use std::borrow::Cow;
use std::cell::RefCell;

use jiff::civil::Date;

use crate::DateOrder;
use crate::quantity::among;
use crate::read::Millis;

pub(in crate::read) const HOUR: Millis = 3_600_000;
pub(super) const DAY: Millis = 24 * HOUR;

/// The clock in a stamp, and the text on either side of it.
pub(super) struct Clock<'a> {
    pub before: &'a str,
    pub millis: Millis,
    /// The smallest step that it can show.
    pub tick: Millis,
    pub after: &'a str,
}

/// What the text around a clock says.
#[derive(Clone, Debug, Default)]
pub(super) struct Setting {
    /// The date as written. It is empty for a clock alone.
    pub written: String,
    /// The date in each [`DateOrder`].
    dates: [Option<Date>; 3],
    pub afternoon: Option<bool>,
    pub offset: Option<Millis>,
}

/// The number in up to `most` digits at the start of `bytes`, and how many there were.
fn digits(bytes: &[u8], most: usize) -> (Millis, usize) {
    let digits = bytes
        .iter()
        .take(most)
        .take_while(|byte| byte.is_ascii_digit());
    digits.fold((0, 0), |(number, count), digit| {
        (number * 10 + Millis::from(digit - b'0'), count + 1)
    })
}

/// How many digits of a fraction of a second start `bytes`, and their milliseconds.
#[inline]
pub(super) fn fraction(bytes: &[u8]) -> (usize, Millis) {
    let (number, count) = digits(bytes, 3);
    (
        bytes
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count(),
        number * [0, 100, 10, 1][count],
    )
}

impl<'a> Clock<'a> {
    /// A stamp with no colon is a date alone, at midnight.
    pub fn find(text: &'a str) -> Option<Self> {
        let bytes = text.as_bytes();
        let Some(colon) = bytes.iter().position(|&byte| byte == b':') else {
            return Some(Self {
                before: text,
                millis: 0,
                tick: DAY,
                after: "",
            });
        };
        let start = colon
            - bytes[..colon]
                .iter()
                .rev()
                .take_while(|byte| byte.is_ascii_digit())
                .count();
        let ((hours, hour_digits), (minutes, minute_digits)) =
            (digits(&bytes[start..], 3), digits(&bytes[colon + 1..], 2));
        // A stopwatch's `25:00:30` passes a day, but `58:00` is minutes and seconds.
        let is_stopwatch =
            start == 0 && bytes.get(colon + 3) == Some(&b':') && bytes.len() <= colon + 6;
        if !(1..=2).contains(&hour_digits)
            || minute_digits == 0
            || (hours > 24 && !is_stopwatch)
            || minutes > 59
        {
            return None;
        }
        let (mut millis, mut tick, mut end) = (
            hours * HOUR + minutes * 60_000,
            60_000,
            colon + 1 + minute_digits,
        );
        if let [b':', rest @ ..] = &bytes[end..]
            && let (seconds @ ..=60, count @ 1..) = digits(rest, 2)
        {
            (millis, tick, end) = (millis + seconds * 1000, 1000, end + 1 + count);
            if let [b'.' | b',' | b':', rest @ ..] = &bytes[end..]
                && let (count @ 1.., fraction) = fraction(rest)
            {
                (millis, tick, end) = (millis + fraction, 1, end + 1 + count);
            }
        }
        let after = &text[end..];
        (!after.starts_with(|it: char| it.is_ascii_digit() || it == '.' || it == ':')).then(|| {
            Self {
                before: &text[..start],
                millis,
                tick,
                after,
            }
        })
    }
}

/// Gives colons to `20260314T125800Z`, `20260314125800`, `14.03.2026 12.58.00` and `14/03/2026 12h58`.
pub(super) fn with_colons(text: &str) -> Cow<'_, str> {
    if text.len() < 12 || text.contains(':') || !text.is_ascii() {
        return text.into();
    }
    let groups: Vec<_> = text
        .split(|it: char| !it.is_ascii_digit())
        .take(7)
        .collect();
    let lengths: Vec<_> = groups.iter().map(|group| group.len()).collect();
    let compact = |at: usize| {
        format!(
            "{} {}:{}:{}",
            &text[..8],
            &text[at..at + 2],
            &text[at + 2..at + 4],
            &text[at + 4..]
        )
    };
    match lengths[..] {
        [14, ..] => compact(8).into(),
        [12] => (compact(8) + "00").into(),
        [8, 6, ..] => compact(9).into(),
        [a @ 1..=4, b @ 1..=2, c @ 1..=4, 1..=2, 2, ..] if a.max(c) == 4 => {
            let (date, clock) = text.split_at(a + b + c + 2);
            format!(
                "{date} {}",
                clock[1..].replacen(['.', '-', '_', 'h'], ":", 2)
            )
            .into()
        }
        _ => text.into(),
    }
}

impl Setting {
    pub fn parse(clock: &Clock) -> Option<Self> {
        let mut setting = Self::default();
        // A zone's long name, as JavaScript and Java write it, only repeats the offset.
        let after = clock
            .after
            .split(['(', '['])
            .next()
            .unwrap_or("")
            .to_lowercase();
        let before = clock
            .before
            .strip_suffix(['T', 't'])
            .unwrap_or(clock.before);
        // Korean, Chinese and Japanese put the half of the day before the clock.
        let halves = [
            ("오전", false),
            ("오후", true),
            ("上午", false),
            ("下午", true),
            ("午前", false),
            ("午後", true),
        ];
        let half = halves
            .iter()
            .find_map(|&(word, it)| Some((before.trim_end().strip_suffix(word)?, it)));
        let before = half.map_or(before, |(before, _)| before);
        setting.afternoon = half.map(|(_, afternoon)| afternoon);
        let mut written = before
            .trim_end_matches([' ', '_', '-', ',', '@'])
            .to_owned();
        for word in after
            .replace("a. m.", "am")
            .replace("p. m.", "pm")
            .split([' ', ',', '\u{202f}', '\u{a0}'])
        {
            match word.replace('.', "").as_str() {
                "" | "h" | "uhr" => {}
                "am" => setting.afternoon = Some(false),
                "pm" => setting.afternoon = Some(true),
                // A name after a numeric offset adds nothing to it.
                name if setting.offset.is_some()
                    && name.chars().all(char::is_alphabetic)
                    && !written.is_empty() => {}
                // These abbreviations each stand for several zones, so the time stays as written.
                "cst" | "cdt" | "ist" | "ast" => {}
                _ => match offset(word) {
                    Some(offset) => setting.offset = Some(offset),
                    None => written.extend([" ", word]),
                },
            }
        }
        setting.written = written.trim().to_owned();
        setting.dates = dates(&setting.written);
        let is_clock_alone = setting.written.is_empty() && clock.tick < DAY;
        (is_clock_alone || setting.dates.iter().any(Option::is_some)).then_some(setting)
    }

    #[inline]
    pub fn on_24_hours(&self, clock: Millis) -> Millis {
        match self.afternoon {
            Some(afternoon) if clock < 13 * HOUR => {
                clock % (12 * HOUR) + Millis::from(afternoon) * 12 * HOUR
            }
            _ => clock,
        }
    }

    pub fn date(&self, order: DateOrder) -> Option<Date> {
        self.dates[order as usize]
    }
}

/// The offset in `z`, `+01:00`, `-0500`, `gmt+1` or a zone's abbreviation, all in lower case.
pub(super) fn offset(word: &str) -> Option<Millis> {
    const HOURS: [(&str, Millis); 15] = [
        ("z utc gmt ut wet", 0),
        ("cet mez bst west", 1),
        ("cest mesz eet", 2),
        ("eest msk", 3),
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
        ("pst", -8),
    ];
    let (name, signed) = word.split_at(word.find(['+', '-']).unwrap_or(word.len()));
    let named = HOURS
        .iter()
        .find(|(names, _)| among(names, name))
        .map(|(_, hours)| hours * HOUR);
    let Some((sign, number)) = signed.split_at_checked(1) else {
        return named;
    };
    let (hours, minutes) = number
        .split_once(':')
        .or(number.split_at_checked(2).filter(|_| number.len() == 4))
        .unwrap_or((number, "0"));
    let (hours, minutes) = (
        hours.parse::<u8>().ok().filter(|&it| it < 16)?,
        minutes.parse::<u8>().ok().filter(|&it| it < 60)?,
    );
    let length = Millis::from(hours) * HOUR + Millis::from(minutes) * 60_000;
    (name.is_empty() || named == Some(0)).then_some(if sign == "-" { -length } else { length })
}

/// The date in each [`DateOrder`]. One that can be read only one way is the same in all three.
fn dates(written: &str) -> [Option<Date>; 3] {
    fn plain(word: &str) -> Option<&str> {
        let is_filler = |word: &str| among("mon tue wed thu fri sat sun at of", word);
        if word.starts_with(|it: char| it.is_ascii_digit()) {
            return Some(
                ["st", "nd", "rd", "th"]
                    .iter()
                    .find_map(|ending| word.strip_suffix(ending))
                    .unwrap_or(word),
            );
        }
        Some(&word[..word.floor_char_boundary(3)])
            .filter(|word| !word.is_empty() && !is_filler(word))
    }
    let lower = written.to_lowercase();
    let words: Vec<_> = lower
        .split([' ', '/', '-', '.', ',', '_', '年', '月', '日'])
        .filter_map(plain)
        .collect();
    let text = words.join(" ");
    let first = |formats: &[&str]| {
        formats.iter().find_map(|format| {
            Date::strptime(format, &text)
                .ok()
                .filter(|date| (1900..2200).contains(&date.year()))
        })
    };
    match words[..] {
        [compact] if compact.len() == 8 => [first(&["%Y%m%d"]); 3],
        [year, _, _] if year.len() == 4 => [first(&["%Y %m %d", "%Y %b %d"]); 3],
        [_, _, _] if text.contains(char::is_alphabetic) => {
            [first(&["%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y"]); 3]
        }
        [_, _, year] if year.len() == 4 => [first(&["%d %m %Y"]), first(&["%m %d %Y"]), None],
        [_, _, year] if year.len() == 2 => [
            first(&["%d %m %y"]),
            first(&["%m %d %y"]),
            first(&["%y %m %d"]),
        ],
        _ => [None; 3],
    }
}

/// The smallest step that a stamp can show, and whether it has a date, or `None` if it is not a stamp.
pub(super) fn parts_of(text: &str) -> Option<(Millis, bool)> {
    const LONGEST: usize = 80;
    if text.len() > LONGEST || !text.contains(|it: char| it.is_ascii_digit()) {
        return None;
    }
    let text = with_colons(text);
    let clock = Clock::find(&text)?;
    thread_local! {
        /// The text around the last clock that had a date.
        static DATED: RefCell<Option<(String, String)>> = const { RefCell::new(None) };
    }
    DATED.with_borrow_mut(|last| {
        if last
            .as_ref()
            .is_none_or(|(before, after)| before != clock.before || after != clock.after)
        {
            if Setting::parse(&clock)?.written.is_empty() {
                return Some((clock.tick, false));
            }
            *last = Some((clock.before.to_owned(), clock.after.to_owned()));
        }
        Some((clock.tick, true))
    })
}

pub(in crate::read) fn is_stamp(text: &str) -> bool {
    parts_of(text).is_some()
}
