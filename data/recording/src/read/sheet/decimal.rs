//! A plain decimal such as `-21.50`, packed into a word without losing how it was written.

use std::fmt;

use crate::DecimalMark;

/// So many digits are exact as a double.
const MOST_DIGITS: usize = 15;
const POWERS_OF_TEN: [f64; MOST_DIGITS] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14,
];

const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
const DIGITS_MASK: u64 = (1 << 50) - 1;
const COUNT_MASK: u64 = 0xF;
const WHOLE_SHIFT: u32 = 50;
const PLACES_SHIFT: u32 = 54;
const POINT: u64 = 1 << 58;
const COMMA: u64 = 1 << 59;
const MINUS: u64 = 1 << 60;
const TAG: u64 = 1 << 63;

/// | Bits  | Meaning                                 |
/// |-------|-----------------------------------------|
/// | 0-49  | All the digits, as one integer          |
/// | 50-53 | How many of them stand before the mark  |
/// | 54-57 | How many stand after it                 |
/// | 58-60 | It has a point, a comma, a minus sign   |
/// | 63    | Set, to tell it from other words        |
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Decimal(u64);

impl Decimal {
    #[inline]
    pub fn parse(text: &[u8]) -> Option<Self> {
        let (sign, unsigned) = match text {
            [b'-', rest @ ..] => (MINUS, rest),
            _ => (0, text),
        };
        if unsigned.len() > MOST_DIGITS + 1 {
            return None;
        }

        let mut digits = 0;
        let whole = append_digits(&mut digits, unsigned);
        let (mark, fraction) = match &unsigned[whole..] {
            [] => (0, &[][..]),
            [b'.', fraction @ ..] => (POINT, fraction),
            [b',', fraction @ ..] => (COMMA, fraction),
            _ => return None,
        };
        let places = append_digits(&mut digits, fraction);
        if whole == 0 || whole > MOST_DIGITS || places < fraction.len() {
            return None;
        }

        Some(Self::pack(digits, whole, places, sign | mark))
    }

    /// The same for the first `length` of `bytes`, if it has no sign, in about half the time.
    ///
    /// All the bytes are handled at once, as one word.
    #[inline]
    pub fn parse_short(bytes: [u8; 8], length: usize) -> Option<Self> {
        if !(1..=8).contains(&length) {
            return None;
        }
        // The shift drops what follows, and adds leading zeros.
        let word = digit_values(bytes) << (64 - 8 * length);
        let not_digits = not_digits(word);
        if not_digits == 0 {
            return Some(Self::pack(join_digits(word), length, 0, 0));
        }

        let mark_shift = not_digits.trailing_zeros() - 7;
        let mark = match (word >> mark_shift) as u8 ^ b'0' {
            b'.' => POINT,
            b',' => COMMA,
            _ => return None,
        };
        let places = 7 - mark_shift as usize / 8;
        let whole = length - places - 1;
        if whole == 0 || !not_digits.is_power_of_two() {
            return None;
        }
        let from_mark = u64::MAX << mark_shift;
        let without_mark = (word & !from_mark) << 8 | word & (from_mark << 8);
        Some(Self::pack(join_digits(without_mark), whole, places, mark))
    }

    fn pack(digits: u64, whole: usize, places: usize, flags: u64) -> Self {
        let counts = (whole as u64) << WHOLE_SHIFT | (places as u64) << PLACES_SHIFT;
        Self(TAG | flags | counts | digits)
    }

    pub fn from_bits(bits: u64) -> Option<Self> {
        (bits & TAG != 0).then_some(Self(bits))
    }

    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// Taking its mark, whichever it is, as the decimal one.
    ///
    /// Exact digits over an exact power of ten round just as `str::parse` does.
    #[inline]
    pub fn value(self) -> f64 {
        let magnitude = self.digits() as f64 / POWERS_OF_TEN[self.places()];
        if self.is_negative() {
            -magnitude
        } else {
            magnitude
        }
    }

    pub fn is_negative(self) -> bool {
        self.0 & MINUS != 0
    }

    #[inline]
    pub fn has(self, mark: DecimalMark) -> bool {
        match mark {
            DecimalMark::Point => self.0 & POINT != 0,
            DecimalMark::Comma => self.0 & COMMA != 0,
        }
    }

    pub fn has_no_mark(self) -> bool {
        self.0 & (POINT | COMMA) == 0
    }

    /// Whether it has `mark`, and that cannot be between thousands as it can in `1,234`.
    pub fn proves(self, mark: DecimalMark) -> bool {
        let leads_with_zero = self.digits() < 10_i64.pow((self.whole() + self.places() - 1) as u32);
        let may_be_thousands = self.places() == 3 && self.whole() <= 3 && !leads_with_zero;
        self.has(mark) && self.places() > 0 && !may_be_thousands
    }

    /// Whether it is three digits and nothing else.
    pub fn is_hundreds(self) -> bool {
        self.whole() == 3 && self.has_no_mark() && !self.is_negative()
    }

    fn digits(self) -> i64 {
        (self.0 & DIGITS_MASK) as i64
    }

    fn whole(self) -> usize {
        (self.0 >> WHOLE_SHIFT & COUNT_MASK) as usize
    }

    fn places(self) -> usize {
        (self.0 >> PLACES_SHIFT & COUNT_MASK) as usize
    }
}

/// Shifts the digits at the start of `text` into `number`, and returns how many there were.
#[inline]
fn append_digits(number: &mut u64, text: &[u8]) -> usize {
    let mut count = 0;
    // Times since 1970 have ten digits or more.
    if let Some(&bytes) = text.first_chunk()
        && let Some(eight) = eight_digits(bytes)
    {
        *number = *number * 100_000_000 + eight;
        count = 8;
    }
    while let Some(digit @ 0..=9) = text.get(count).map(|byte| byte.wrapping_sub(b'0')) {
        *number = *number * 10 + u64::from(digit);
        count += 1;
    }
    count
}

/// Their number, if all are digits.
#[inline]
fn eight_digits(bytes: [u8; 8]) -> Option<u64> {
    let word = digit_values(bytes);
    (not_digits(word) == 0).then(|| join_digits(word))
}

/// One word, whose lowest byte is the first, and in which each digit has become its value.
#[inline]
fn digit_values(bytes: [u8; 8]) -> u64 {
    u64::from_le_bytes(bytes) ^ (EACH_BYTE * u64::from(b'0'))
}

/// The top bit of each byte that is above 9.
#[inline]
fn not_digits(word: u64) -> u64 {
    (word.wrapping_add(EACH_BYTE * (0x7F - 9)) | word) & (EACH_BYTE * 0x80)
}

/// The number in eight digits, one to a byte. Pairs are joined, then fours, then all.
#[inline]
fn join_digits(word: u64) -> u64 {
    let pairs = (word.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// Just as it was written.
impl fmt::Display for Decimal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let digits = format!("{:01$}", self.digits(), self.whole() + self.places());
        let (whole, fraction) = digits.split_at(self.whole());
        let sign = if self.is_negative() { "-" } else { "" };
        let mark = match self.0 & (POINT | COMMA) {
            POINT => ".",
            COMMA => ",",
            _ => "",
        };
        write!(formatter, "{sign}{whole}{mark}{fraction}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::number::Numeral;

    #[test]
    fn a_packed_decimal_behaves_as_its_text_does() {
        const LETTERS: &[u8] = b"0001234567899..,,-e ";
        let mut random = fastrand::Rng::with_seed(1);
        let mut packed = 0;
        for _ in 0..50_000 {
            let text: String = (0..random.usize(..19))
                .map(|_| char::from(LETTERS[random.usize(..LETTERS.len())]))
                .collect();
            let Some(decimal) = Decimal::parse(text.as_bytes()) else {
                continue;
            };
            packed += 1;

            let value: f64 = text.replace(',', ".").parse().unwrap();
            let mark = Numeral::parse(&text).and_then(Numeral::proven_mark);
            assert_eq!(decimal.to_string(), text);
            assert_eq!(decimal.value().to_bits(), value.to_bits(), "{text}");
            for candidate in [DecimalMark::Point, DecimalMark::Comma] {
                assert_eq!(decimal.proves(candidate), mark == Some(candidate), "{text}");
            }
        }
        assert!(packed > 5_000);
    }

    #[test]
    fn the_short_way_gives_what_the_long_way_does() {
        const BYTES: &[u8] = b"0012345678999..,/:\0\xB0\xFF";
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..50_000 {
            let bytes = std::array::from_fn(|_| BYTES[random.usize(..BYTES.len())]);
            let length = random.usize(..=8);
            let expected = Decimal::parse(&bytes[..length]);
            assert_eq!(Decimal::parse_short(bytes, length), expected, "{bytes:?}");
        }
    }
}
