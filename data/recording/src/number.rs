//! Readings as people and their spreadsheets write them.

use crate::DecimalMark;
use crate::quantity::{among, is_unit};

/// Whether a cell says that there is no reading.
pub(crate) fn is_missing(cell: &str) -> bool {
    const WORDS: &str = "nan -nan na n/a n.a. <na> null none nil unavailable unknown undefined missing inf -inf +inf \
                         infinity -infinity ovf err error - -- --- --.- – — ? . \\n #n/a #nv #div/0! #value! #ref! #num!";
    cell.is_empty()
        || (cell.len() < 12
            && !cell.starts_with(|it: char| it.is_ascii_digit())
            && among(WORDS, &cell.to_lowercase()))
}

/// The reading of a switch, a contact or a motion sensor.
pub(crate) fn switch(cell: &str) -> Option<f64> {
    let is = |list: &str| list.split(' ').any(|word| word.eq_ignore_ascii_case(cell));
    let on = is("true on yes open detected home wahr vrai verdadero waar").then_some(1.0);
    on.or_else(|| is("false off no closed clear not_home falsch faux falso onwaar").then_some(0.0))
}

/// The mark as [`leading_decimal`] takes it. For none it is a digit, which never ends a run of digits.
pub(crate) fn mark_byte(mark: Option<DecimalMark>) -> u8 {
    mark.map_or(b'0', |mark| {
        if mark == DecimalMark::Point {
            b'.'
        } else {
            b','
        }
    })
}

/// Each of these is exact as a double.
const POWERS: [f64; 20] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19,
];

/// The plain decimal at the start of `bytes`, and what follows it.
///
/// Digits below 2^53 over an exact power of ten round just as `str::parse` does, and much sooner.
#[inline(always)]
pub(crate) fn leading_decimal(bytes: &[u8], mark: u8) -> Option<(f64, &[u8])> {
    if let [b'-', text @ ..] = bytes {
        negative(text, mark)
    } else {
        unsigned(bytes, mark)
    }
}

/// Kept apart so that the sign is a branch, which the next cell need not wait for.
#[inline(never)]
fn negative(text: &[u8], mark: u8) -> Option<(f64, &[u8])> {
    unsigned(text, mark).map(|(value, rest)| (-value, rest))
}

#[inline(always)]
fn unsigned(text: &[u8], mark: u8) -> Option<(f64, &[u8])> {
    let (digits, places, length) = short_digits(text, mark).or_else(|| long_digits(text, mark))?;
    Some((digits as i64 as f64 / POWERS[places], &text[length..]))
}

const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

/// The first eight bytes with each digit as its value, and the top bits of those that are not digits.
#[inline(always)]
fn first_eight(text: &[u8]) -> Option<(u64, u64)> {
    let word = u64::from_le_bytes(*text.first_chunk()?) ^ (EACH_BYTE * u64::from(b'0'));
    Some((
        word,
        (word.wrapping_add(EACH_BYTE * (0x7F - 9)) | word) & (EACH_BYTE * 0x80),
    ))
}

/// The number in eight digits, of which the lowest byte is the first. Pairs are joined, then fours, then all.
#[inline(always)]
fn join_digits(word: u64) -> u64 {
    let pairs = (word.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// The digits, decimal places and length of a number of up to seven bytes. Lengths vary from row to row, and
/// a loop over the digits would mispredict its end.
#[inline(always)]
fn short_digits(text: &[u8], mark: u8) -> Option<(u64, usize, usize)> {
    let (word, others) = first_eight(text)?;
    let unlike_mark = word ^ (EACH_BYTE * u64::from(mark ^ b'0'));
    let ends = others & (unlike_mark.wrapping_add(EACH_BYTE * 0x7F) | unlike_mark);
    let (whole, length) = (others.trailing_zeros() / 8, ends.trailing_zeros() / 8);
    let second = (others & others.wrapping_sub(1)).trailing_zeros() / 8;
    if whole == 0 || length == 8 || second < length {
        return None;
    }
    let (before_mark, count) = ((1 << (8 * whole)) - 1, length - u32::from(whole < length));
    let closed_up = word & before_mark | (word >> 8) & !before_mark;
    Some((
        join_digits(closed_up << (64 - 8 * count)),
        (count - whole) as usize,
        length as usize,
    ))
}

#[inline]
fn long_digits(text: &[u8], mark: u8) -> Option<(u64, usize, usize)> {
    let all_digits = first_eight(text).filter(|&(_, others)| others == 0);
    let (mut at, mut digits) = all_digits.map_or((0, 0), |(word, _)| (8, join_digits(word)));
    let mut take_digits = |at: &mut usize| {
        while let Some(digit @ 0..=9) = text.get(*at).map(|byte| byte.wrapping_sub(b'0')) {
            digits = digits.wrapping_mul(10).wrapping_add(u64::from(digit));
            *at += 1;
        }
        *at
    };
    let (whole, mut places) = (take_digits(&mut at), 0);
    if text.get(at) == Some(&mark) {
        at += 1;
        places = take_digits(&mut at) - whole - 1;
    }
    (whole > 0 && whole + places < POWERS.len() && digits < 1 << 53).then_some((digits, places, at))
}

/// A number whose points and commas are yet to be understood, and the unit beside it.
#[derive(Clone, Copy)]
pub(crate) struct Numeral<'a> {
    pub digits: &'a str,
    pub unit: &'a str,
}

const GROUPING: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

impl<'a> Numeral<'a> {
    pub(crate) fn new(cell: &'a str) -> Option<Self> {
        let within =
            |it: char| it.is_ascii_digit() || ".,+-−eE".contains(it) || GROUPING.contains(&it);
        let run = &cell[..cell.find(|it| !within(it)).unwrap_or(cell.len())];
        let (digits, unit) = cell.split_at(run.rfind(|it: char| it.is_ascii_digit())? + 1);
        let numeral = Self {
            digits,
            unit: unit.trim(),
        };
        let readable = || {
            numeral
                .value(DecimalMark::Point)
                .or_else(|| numeral.value(DecimalMark::Comma))
                .is_some()
        };
        ((numeral.unit.is_empty() || is_unit(numeral.unit)) && readable()).then_some(numeral)
    }

    /// The value if `mark` comes before the fraction, and any other mark stands between thousands.
    pub(crate) fn value(&self, mark: DecimalMark) -> Option<f64> {
        let (mark, other) = if mark == DecimalMark::Point {
            ('.', ',')
        } else {
            (',', '.')
        };
        let unsigned = self
            .digits
            .strip_prefix(['-', '−', '+'])
            .unwrap_or(self.digits);
        let (whole, fraction) = unsigned.split_once(mark).unwrap_or((unsigned, ""));
        let mut groups = whole.split(|it| it == other || GROUPING.contains(&it));
        let first = groups.next()?;
        let mut plain = String::with_capacity(self.digits.len());
        plain.extend([
            if self.digits.starts_with(['-', '−']) {
                "-"
            } else {
                "+"
            },
            first,
        ]);
        for group in groups {
            if group.len() != 3 || !(1..=3).contains(&first.len()) || first.starts_with('0') {
                return None;
            }
            plain.push_str(group);
        }
        if !fraction.is_empty() {
            plain.extend([".", fraction]);
        }
        plain.parse().ok().filter(|value: &f64| value.is_finite())
    }

    /// The only mark under which this is a number: none for `12`, and none for `1,234`.
    pub(crate) fn mark(&self) -> Option<DecimalMark> {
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
