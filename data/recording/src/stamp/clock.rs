//! Finding the hours, minutes and seconds in a written time.

use std::borrow::Cow;

use crate::time::{DAY, HOUR, Length, MINUTE, SECOND};

/// The clock in a stamp, and the text on either side of it.
pub struct Clock<'a> {
    pub before: &'a str,
    /// Without regard to AM or PM.
    pub since_midnight: Length,
    /// The smallest step that it can show.
    pub tick: Length,
    pub after: &'a str,
}

impl<'a> Clock<'a> {
    /// A stamp with no colon is a date alone, at midnight.
    #[inline(always)]
    pub fn find(text: &'a str) -> Option<Self> {
        let bytes = text.as_bytes();
        let Some(mut colon) = first_colon(text) else {
            return Some(Self {
                before: text,
                since_midnight: Length::ZERO,
                tick: DAY,
                after: "",
            });
        };
        // Apache and SAS put a colon after the year too, as in `14/Mar/2026:12:58:00`.
        if let [.., b'/' | b'A'..=b'z', b'1' | b'2', _, _, _] = bytes[..colon]
            && bytes.get(colon + 6) == Some(&b':')
        {
            colon += 3;
        }
        let start = match bytes[..colon] {
            [.., b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] => return None,
            [.., b'0'..=b'9', b'0'..=b'9'] => colon - 2,
            [.., b'0'..=b'9'] => colon - 1,
            _ => return None,
        };
        let (hours, _) = two_digits(&bytes[start..])?;
        let (minutes, mut rest) = two_digits(&bytes[colon + 1..])?;
        // A stopwatch's `25:00:30` passes a day, but `58:00` is minutes and seconds.
        let is_stopwatch =
            start == 0 && bytes.get(colon + 3) == Some(&b':') && bytes.len() <= colon + 6;
        if (hours > 24 && !is_stopwatch) || minutes > 59 {
            return None;
        }

        let mut since_midnight = hours * HOUR + minutes * MINUTE;
        let mut tick = MINUTE;
        if let [b':', digits @ ..] = rest
            && let Some((seconds @ ..=60, after_seconds)) = two_digits(digits)
        {
            since_midnight += seconds * SECOND;
            tick = SECOND;
            rest = after_seconds;
            if let [b'.' | b',' | b':', b'0'..=b'9', ..] = rest {
                let (fraction, after_fraction) = fraction_of_second(&rest[1..]);
                since_midnight += fraction;
                tick = Length::MILLISECOND;
                rest = after_fraction;
            }
        }
        if let [b'0'..=b'9' | b'.' | b':', ..] = rest {
            return None;
        }
        Some(Self {
            before: &text[..start],
            since_midnight,
            tick,
            after: &text[text.len() - rest.len()..],
        })
    }
}

/// The number in the one or two digits at the start of `bytes`, and what follows them.
#[inline]
fn two_digits(bytes: &[u8]) -> Option<(i64, &[u8])> {
    let value = |digit: &u8| i64::from(digit - b'0');
    match bytes {
        [tens @ b'0'..=b'9', ones @ b'0'..=b'9', rest @ ..] => {
            Some((value(tens) * 10 + value(ones), rest))
        }
        [ones @ b'0'..=b'9', rest @ ..] => Some((value(ones), rest)),
        _ => None,
    }
}

/// The whole milliseconds in the digits at the start of `bytes`, and what follows them all.
fn fraction_of_second(bytes: &[u8]) -> (Length, &[u8]) {
    let count = bytes
        .iter()
        .take_while(|byte| byte.is_ascii_digit())
        .count();
    let (digits, rest) = bytes.split_at(count);
    let places = digits.iter().zip([100, 10, 1]);
    let millis = places.map(|(digit, worth)| i64::from(digit - b'0') * worth);
    (Length(millis.sum()), rest)
}

/// A copy of the text on either side of a clock.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Surroundings {
    before: String,
    after: String,
}

impl Surroundings {
    pub fn of(clock: &Clock) -> Self {
        Self {
            before: clock.before.to_owned(),
            after: clock.after.to_owned(),
        }
    }

    #[inline]
    pub fn are_of(&self, clock: &Clock) -> bool {
        // With AVX-512, comparing an empty `String`'s dangling pointer takes longer than the parsing.
        let is_same = |own: &str, other: &str| match own {
            "" => other.is_empty(),
            _ => own == other,
        };
        is_same(&self.before, clock.before) && is_same(&self.after, clock.after)
    }
}

/// Gives colons to `20260314T125800Z`, `20260314125800`, `14.03.2026 12.58.00` and
/// `14/03/2026 12h58`.
#[inline]
pub fn with_colons(text: &str) -> Cow<'_, str> {
    const SHORTEST: usize = "202603141258".len();
    if text.len() < SHORTEST || first_colon(text).is_some() {
        return text.into();
    }
    insert_colons(text)
}

#[inline]
fn first_colon(text: &str) -> Option<usize> {
    memchr::memchr(b':', text.as_bytes())
}

fn insert_colons(text: &str) -> Cow<'_, str> {
    const DATE: usize = "20260314".len();
    let from_compact = |clock_start: usize| {
        let (hours, rest) = text[clock_start..].split_at(2);
        let (minutes, seconds) = rest.split_at(2);
        format!("{} {hours}:{minutes}:{seconds}", &text[..DATE])
    };
    // `14 mars 2026 12h58`
    if let Some((date, clock)) = text.rsplit_once(' ')
        && let [b'0'..=b'9', b'h' | b'.', _, _] | [b'0'..=b'2', _, b'h' | b'.', _, _] =
            clock.as_bytes()
        && date.contains(char::is_alphabetic)
    {
        return format!("{date} {}", clock.replace(['h', '.'], ":")).into();
    }
    if !text.is_ascii() {
        return text.into();
    }
    let digit_groups = text.split(|letter: char| !letter.is_ascii_digit());
    let lengths: Vec<_> = digit_groups.map(str::len).collect();
    match lengths[..] {
        [14, ..] => from_compact(DATE).into(),
        [12] => (from_compact(DATE) + "00").into(),
        [8, 6, ..] => from_compact(DATE + 1).into(),
        [first @ 1..=4, second @ 1..=2, third @ 1..=4, 1..=2, 2, ..]
            if first == 4 || third == 4 =>
        {
            let (date, clock) = text.split_at(first + second + third + 2);
            let clock = clock[1..].replacen(['.', '-', '_', 'h'], ":", 2);
            format!("{date} {clock}").into()
        }
        _ => text.into(),
    }
}
