//! Lengths of time, and how people type and read them.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Rem, Sub, SubAssign};
use std::str::FromStr;
use std::time::Duration;

use jiff::{Span, SpanRelativeTo};
use serde::{Deserialize, Serialize};
use tacit_protocol::GAP_PERIODS;

pub const SECOND: Length = Length::seconds(1);
pub const MINUTE: Length = Length::minutes(1);
pub const HOUR: Length = Length::hours(1);
pub const DAY: Length = Length::days(1);
pub const WEEK: Length = Length::days(7);

/// A length of time in milliseconds. It reads and prints as `500ms`, `30s` or `1h 30min`.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Length(pub i64);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} is not a length of time. Give a number above zero and a unit, such as 500ms, 30s, \
     5min or 1h"
)]
pub struct LengthError(String);

impl Length {
    pub const ZERO: Self = Self(0);
    pub const MILLISECOND: Self = Self(1);
    pub const MAX: Self = Self(i64::MAX);

    pub const fn seconds(count: i64) -> Self {
        Self(count * 1_000)
    }

    pub const fn minutes(count: i64) -> Self {
        Self::seconds(count * 60)
    }

    pub const fn hours(count: i64) -> Self {
        Self::minutes(count * 60)
    }

    pub const fn days(count: i64) -> Self {
        Self::hours(count * 24)
    }

    /// To the nearest millisecond.
    pub fn from_seconds(seconds: f64) -> Self {
        Self((seconds * 1e3).round() as i64)
    }

    pub fn as_seconds(self) -> f64 {
        self.0 as f64 / 1e3
    }

    /// As a node counts time: from 0 to about 49 days.
    #[inline]
    pub fn as_node_ms(self) -> u32 {
        self.0.clamp(0, u32::MAX.into()) as u32
    }

    /// Zero if it is negative.
    pub fn as_duration(self) -> Duration {
        Duration::from_millis(self.0.max(0).unsigned_abs())
    }

    /// Rounded towards zero.
    pub fn times(self, factor: f64) -> Self {
        Self((self.0 as f64 * factor) as i64)
    }

    pub fn share_of(self, whole: Self) -> f64 {
        self.0 as f64 / whole.0 as f64
    }

    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    /// The longest step that is no gap, between samples that have this period.
    pub fn longest_step(self) -> Self {
        Self(self.0.saturating_mul(GAP_PERIODS.into()))
    }

    /// Whether a model made for this period may run at the `other`. A recording's period is an
    /// estimate, so one within a fifth is taken for the same.
    pub fn is_period_like(self, other: Self) -> bool {
        (self - other).abs() <= other / 5
    }

    /// Rounded down to one unit, as in "heard 5m ago".
    pub fn roughly(self) -> String {
        let (unit, name) = [(DAY, "d"), (HOUR, "h"), (MINUTE, "m")]
            .into_iter()
            .find(|&(unit, _)| self >= 2 * unit)
            .unwrap_or((SECOND, "s"));
        format!("{}{name}", self.max(Self::ZERO) / unit)
    }

    /// The two largest units.
    fn in_words(self) -> String {
        const UNITS: [(Length, &str); 4] =
            [(DAY, "d"), (HOUR, "h"), (MINUTE, "min"), (SECOND, "s")];
        let sign = if self < Self::ZERO { "-" } else { "" };
        let length = Self(self.0.saturating_abs());
        match UNITS.array_windows().find(|[(unit, _), _]| length >= *unit) {
            Some(&[(large, name), (small, small_name)]) => match length % large / small {
                0 => format!("{sign}{}{name}", length / large),
                rest => format!("{sign}{}{name} {rest}{small_name}", length / large),
            },
            None if Self::ZERO < length && length < SECOND => format!("{}ms", self.0),
            None => format!("{}s", self.as_seconds()),
        }
    }
}

/// The result is at least a millisecond.
impl FromStr for Length {
    type Err = LengthError;

    fn from_str(text: &str) -> Result<Self, LengthError> {
        parse_millis(text)
            .filter(|&millis| millis > 0)
            .map(Self)
            .ok_or_else(|| LengthError(text.to_owned()))
    }
}

fn parse_millis(text: &str) -> Option<i64> {
    let span: Span = text.trim().to_lowercase().parse().ok()?;
    let duration = span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
    duration.as_millis().try_into().ok()
}

impl fmt::Display for Length {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.in_words())
    }
}

impl From<Duration> for Length {
    fn from(duration: Duration) -> Self {
        i64::try_from(duration.as_millis()).map_or(Self::MAX, Self)
    }
}

impl Add for Length {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl Sub for Length {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl AddAssign for Length {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl SubAssign for Length {
    fn sub_assign(&mut self, other: Self) {
        self.0 -= other.0;
    }
}

impl Neg for Length {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Mul<i64> for Length {
    type Output = Self;

    fn mul(self, factor: i64) -> Self {
        Self(self.0 * factor)
    }
}

impl Mul<Length> for i64 {
    type Output = Length;

    fn mul(self, length: Length) -> Length {
        length * self
    }
}

impl Div<i64> for Length {
    type Output = Self;

    fn div(self, parts: i64) -> Self {
        Self(self.0 / parts)
    }
}

/// How many whole times the other fits.
impl Div for Length {
    type Output = i64;

    fn div(self, other: Self) -> i64 {
        self.0 / other.0
    }
}

impl Rem for Length {
    type Output = Self;

    fn rem(self, other: Self) -> Self {
        Self(self.0 % other.0)
    }
}

impl Sum for Length {
    fn sum<I: Iterator<Item = Self>>(lengths: I) -> Self {
        lengths.fold(Self::ZERO, Add::add)
    }
}
