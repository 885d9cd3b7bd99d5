//! Between a channel's values and the 16-bit readings that a node works on.

use serde::{Deserialize, Serialize};
use tacit_protocol::{MISSING, Scale};

/// A channel's id and [`Scale`]: `value = (reading + offset) * step * 10^exponent`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Encoding {
    pub id: u8,
    pub step: u16,
    pub exponent: i8,
    pub offset: i32,
}

/// A fitted range takes at most half of the readings, which leaves room for values not yet seen.
const FITTED_READINGS: f64 = 32_000.0;

impl Encoding {
    pub fn new(
        id: u8,
        Scale {
            step,
            exponent,
            offset,
        }: Scale,
    ) -> Self {
        Self {
            id,
            step,
            exponent,
            offset,
        }
    }

    /// The finest step of 1, 2 or 5 times a power of ten that holds `values`, centred on their range.
    pub fn fit(id: u8, values: &[f64]) -> Self {
        let finite = || values.iter().copied().filter(|value| value.is_finite());
        let (low, high) = (
            finite().reduce(f64::min).unwrap_or(0.0),
            finite().reduce(f64::max).unwrap_or(0.0),
        );
        let middle = low.midpoint(high);
        let range = if high > low {
            high - low
        } else {
            middle.abs().max(1.0)
        };
        let finest = (range / FITTED_READINGS).max(middle.abs() / f64::from(i32::MAX / 2));
        let steps = (i8::MIN..=i8::MAX).flat_map(|exponent| [1, 2, 5].map(|step| (step, exponent)));
        let mut unshifted = steps.map(|(step, exponent)| Self {
            id,
            step,
            exponent,
            offset: 0,
        });
        let fitted = unshifted.find(|encoding| encoding.resolution() >= finest);
        let fitted = fitted.unwrap_or(Self {
            id,
            step: 5,
            exponent: i8::MAX,
            offset: 0,
        });
        Self {
            offset: (middle / fitted.resolution()).round() as i32,
            ..fitted
        }
    }

    pub fn scale(&self) -> Scale {
        Scale {
            step: self.step,
            exponent: self.exponent,
            offset: self.offset,
        }
    }

    /// What one step of a reading is worth.
    pub fn resolution(&self) -> f64 {
        self.steps_to_value(1.0)
    }

    /// The nearest reading. A value out of range saturates, and NaN is `MISSING`.
    pub fn reading(&self, value: f64) -> i16 {
        if value.is_nan() {
            return MISSING;
        }
        ((value / self.resolution() - f64::from(self.offset)).round() as i16).max(MISSING + 1)
    }

    pub fn value(&self, reading: i16) -> f64 {
        if reading == MISSING {
            f64::NAN
        } else {
            self.steps_to_value(f64::from(reading) + f64::from(self.offset))
        }
    }

    fn steps_to_value(&self, steps: f64) -> f64 {
        // Dividing by an exact power of ten gives the double that prints as the short decimal.
        let (digits, power) = (
            steps * f64::from(self.step),
            10f64.powi(i32::from(self.exponent).abs()),
        );
        if self.exponent < 0 {
            digits / power
        } else {
            digits * power
        }
    }
}
