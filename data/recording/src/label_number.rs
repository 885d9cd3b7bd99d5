//! A number as a label. It travels as its one text, wherever a class travels as its name.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::DecimalMark;
use crate::names::shown;
use crate::number::Numeral;

const DECIMALS: usize = 6;
const ONE: i64 = 10_i64.pow(DECIMALS as u32);
/// Nine digits and six decimals are exact as a double.
const LARGEST: i64 = 999_999_999;

/// A head count or a measure, within ±999,999,999 and rounded to six decimals.
///
/// ```
/// use tacit_recording::LabelNumber;
///
/// for spelling in ["7", "7.0", "+7", "7,0", "07"] {
///     assert_eq!(spelling.parse::<LabelNumber>()?.to_string(), "7");
/// }
/// assert_eq!(LabelNumber::new(0.1 + 0.2)?.to_string(), "0.3");
/// assert_eq!(LabelNumber::value_of("21.5"), Some(21.5));
/// # Ok::<(), tacit_recording::NumberError>(())
/// ```
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(try_from = "f64", into = "f64")]
pub struct LabelNumber {
    millionths: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NumberError {
    #[error("\"{}\" is not a number. Write one such as 7 or 21.5", shown(.0))]
    NotANumber(String),
    #[error(
        "\"{}\" is ambiguous: its comma may be decimal or between thousands. Write it without one",
        shown(.0)
    )]
    Ambiguous(String),
    #[error("a label must be within ±999,999,999. Use a larger unit")]
    OutOfRange,
}

impl LabelNumber {
    pub const ZERO: Self = Self { millionths: 0 };
    pub const ONE: Self = Self { millionths: ONE };
    pub const RANGE: RangeInclusive<f64> = -LARGEST as f64..=LARGEST as f64;

    pub fn new(value: f64) -> Result<Self, NumberError> {
        if !Self::RANGE.contains(&value) {
            return Err(NumberError::OutOfRange);
        }
        let millionths = (value * ONE as f64).round() as i64;
        Ok(Self { millionths })
    }

    /// The value in a span's, a mark's or a belief's text. `None` for the name of a class.
    pub fn value_of(label: &str) -> Option<f64> {
        label.parse().ok().map(Self::value)
    }

    pub fn value(self) -> f64 {
        self.millionths as f64 / ONE as f64
    }

    /// Whether it is whole, and not below 0.
    pub fn is_count(self) -> bool {
        self.millionths >= 0 && self.millionths % ONE == 0
    }
}

impl FromStr for LabelNumber {
    type Err = NumberError;

    /// A point is always decimal, and a comma is where it cannot be between thousands.
    fn from_str(text: &str) -> Result<Self, NumberError> {
        let text = text.trim();
        if let Ok(value) = text.parse::<f64>()
            && value.is_finite()
        {
            return Self::new(value);
        }
        let numeral = Numeral::parse(text).filter(|numeral| numeral.unit.is_empty());
        if numeral.is_some_and(Numeral::is_ambiguous) {
            return Err(NumberError::Ambiguous(text.to_owned()));
        }
        let mut marks = [DecimalMark::Point, DecimalMark::Comma].into_iter();
        let value = marks.find_map(|mark| numeral?.value(mark));
        Self::new(value.ok_or_else(|| NumberError::NotANumber(text.to_owned()))?)
    }
}

/// With no plus sign, no exponent and no zeros at the end of its decimals.
impl fmt::Display for LabelNumber {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.value().fmt(formatter)
    }
}

impl TryFrom<f64> for LabelNumber {
    type Error = NumberError;

    fn try_from(value: f64) -> Result<Self, NumberError> {
        Self::new(value)
    }
}

impl From<LabelNumber> for f64 {
    fn from(number: LabelNumber) -> Self {
        number.value()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text_of(spelling: &str) -> Result<String, NumberError> {
        Ok(spelling.parse::<LabelNumber>()?.to_string())
    }

    #[test]
    fn each_number_has_one_text() {
        for (spelling, text) in [
            ("-0.0", "0"),
            ("-0.0000001", "0"),
            ("1e3", "1000"),
            ("−3,50", "-3.5"),
            ("1.234", "1.234"),
            ("1,234.5", "1234.5"),
            ("1 234", "1234"),
            ("0.000001", "0.000001"),
        ] {
            assert_eq!(text_of(spelling).as_deref(), Ok(text));
        }
    }

    #[test]
    fn what_is_no_plain_number_is_refused() {
        for word in [
            "",
            "nan",
            "inf",
            "-infinity",
            "1e999",
            "seven",
            "7 %",
            "1.2.3",
        ] {
            assert_eq!(text_of(word), Err(NumberError::NotANumber(word.into())));
        }
        assert_eq!(
            text_of("1,234"),
            Err(NumberError::Ambiguous("1,234".into()))
        );
        assert_eq!(text_of("1e9"), Err(NumberError::OutOfRange));
        assert_eq!(LabelNumber::new(f64::NAN), Err(NumberError::OutOfRange));
    }

    #[test]
    fn a_text_gives_its_number_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..10_000 {
            let millionths = random.i64(-LARGEST * ONE..=LARGEST * ONE) >> random.u32(..50);
            let number = LabelNumber { millionths };
            assert_eq!(number.to_string().parse(), Ok(number));
        }
    }
}
