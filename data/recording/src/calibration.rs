//! From what a sensor reads to what is so.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Floats err in the sixteenth digit. Rounding before that keeps 21.7 from becoming 21.700000000000003.
const CALIBRATED_DIGITS: i32 = 14;
/// Fewer, so that undoing gives back the very number that was logged.
const RAW_DIGITS: i32 = 12;

/// `calibrated = raw * gain + offset`. The gain is above 0, so readings keep their order.
///
/// ```
/// use tacit_recording::Calibration;
///
/// let thermometer = Calibration { gain: 1.1, offset: -0.3 };
/// assert_eq!(thermometer.apply(20.0), 21.7);
/// assert_eq!(thermometer.undo(21.7), 20.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    pub gain: f64,
    pub offset: f64,
}

impl Calibration {
    pub const NONE: Self = Self {
        gain: 1.0,
        offset: 0.0,
    };

    pub fn is_none(&self) -> bool {
        *self == Self::NONE
    }

    pub fn apply(&self, raw: f64) -> f64 {
        if self.is_none() {
            return raw;
        }
        let scaled = raw * self.gain;
        let size = scaled.abs().max(self.offset.abs());
        rounded(scaled + self.offset, size, CALIBRATED_DIGITS)
    }

    pub fn undo(&self, calibrated: f64) -> f64 {
        if self.is_none() {
            return calibrated;
        }
        let size = calibrated.abs().max(self.offset.abs()) / self.gain;
        rounded((calibrated - self.offset) / self.gain, size, RAW_DIGITS)
    }

    /// The one for differences between values, such as a tolerance.
    pub fn without_offset(self) -> Self {
        Self {
            offset: 0.0,
            ..self
        }
    }

    /// What this one comes to, once the values that `old` gave are given by `new`.
    pub fn revised(self, old: Self, new: Self) -> Self {
        if old == new {
            return self;
        }
        if self == old {
            return new;
        }
        let gain = old.without_offset().undo(self.gain);
        Self {
            gain: new.without_offset().apply(gain),
            offset: new.apply(old.undo(self.offset)),
        }
    }
}

/// To so many `digits` of a number as large as `size`.
fn rounded(value: f64, size: f64, digits: i32) -> f64 {
    let decimals = digits - size.log10().ceil().clamp(-99.0, 99.0) as i32;
    // Only these powers of ten are exact.
    if !(0..=22).contains(&decimals) {
        return value;
    }
    let power = 10f64.powi(decimals);
    // Adding 0 makes -0 plain.
    (value * power).round() / power + 0.0
}

impl Default for Calibration {
    fn default() -> Self {
        Self::NONE
    }
}

/// As in `raw * 1.02 - 0.5`.
impl fmt::Display for Calibration {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "raw")?;
        if self.gain != 1.0 {
            write!(out, " * {}", self.gain)?;
        }
        if self.offset != 0.0 {
            let sign = if self.offset < 0.0 { '-' } else { '+' };
            write!(out, " {sign} {}", self.offset.abs())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn undoing_gives_back_the_logged_number_exactly() {
        let mut random = fastrand::Rng::with_seed(18);
        for _ in 0..20_000 {
            let calibration = Calibration {
                gain: f64::from(random.u32(1..50_000)) / 1_000.0,
                offset: f64::from(random.i32(-50_000..50_000)) / 100.0,
            };
            let raw = f64::from(random.i32(-9_999_999..9_999_999)) / 10f64.powi(random.i32(0..5));
            let calibrated = calibration.apply(raw);
            assert_eq!(calibration.undo(calibrated), raw, "{calibration}");
        }
    }
}
