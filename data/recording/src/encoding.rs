//! Between a channel's values and the 16-bit readings that a node works on.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_protocol::{MISSING, Scale};

use crate::Calibration;

/// A channel's id and [`Scale`]: `raw value = (reading + offset) * step * 10^exponent`.
///
/// Its values are calibrated and its readings stay the sensor's own, so a model that learned from the
/// former runs on a node, which has only the latter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoding {
    pub id: u8,
    pub step: u16,
    pub exponent: i8,
    pub offset: i32,
    #[serde(default, skip_serializing_if = "Calibration::is_none")]
    pub calibration: Calibration,
}

/// A fitted range takes at most half of the readings, to leave room for values not yet seen.
const FITTED_READINGS: f64 = 32_000.0;

impl Encoding {
    pub fn new(id: u8, scale: Scale) -> Self {
        Self {
            id,
            step: scale.step,
            exponent: scale.exponent,
            offset: scale.offset,
            calibration: Calibration::NONE,
        }
    }

    pub fn with(self, calibration: Calibration) -> Self {
        Self {
            calibration,
            ..self
        }
    }

    /// As the sensor has it.
    pub fn raw(self) -> Self {
        self.with(Calibration::NONE)
    }

    /// The finest step of 1, 2 or 5 times a power of ten that holds `values`, centred on them.
    pub fn fit(id: u8, values: &[f64]) -> Self {
        let finite = values.iter().copied().filter(|value| value.is_finite());
        let (low, high) = finite.minmax().into_option().unwrap_or_default();
        let middle = low.midpoint(high);
        let range = if high > low {
            high - low
        } else {
            middle.abs().max(1.0)
        };

        let finest_for_range = range / FITTED_READINGS;
        let finest_for_offset = middle.abs() / f64::from(i32::MAX / 2);
        let mut fitted = Self::no_finer_than(id, finest_for_range.max(finest_for_offset));
        fitted.offset = (middle / fitted.resolution()).round() as i32;
        fitted
    }

    /// The coarsest there is, if none is coarse enough.
    fn no_finer_than(id: u8, resolution: f64) -> Self {
        let mut encoding = Self {
            id,
            step: 1,
            exponent: 0,
            offset: 0,
            calibration: Calibration::NONE,
        };
        for exponent in i8::MIN..=i8::MAX {
            for step in [1, 2, 5] {
                encoding.exponent = exponent;
                encoding.step = step;
                if encoding.resolution() >= resolution {
                    return encoding;
                }
            }
        }
        encoding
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
        self.steps_to_value(1.0) * self.calibration.gain
    }

    /// The nearest reading. A value out of range saturates, and NaN is `MISSING`.
    pub fn reading(&self, value: f64) -> i16 {
        self.reading_at(self.steps_to_value(1.0), value)
    }

    /// [`Self::reading`] of each.
    pub fn readings(&self, values: &[f64]) -> Vec<i16> {
        let raw_step = self.steps_to_value(1.0);
        values
            .iter()
            .map(|&value| self.reading_at(raw_step, value))
            .collect()
    }

    fn reading_at(&self, raw_step: f64, value: f64) -> i16 {
        if value.is_nan() {
            return MISSING;
        }
        let steps = self.calibration.undo(value) / raw_step - f64::from(self.offset);
        // The same as `round`, which is a call into the C library on x86-64.
        let rounded = (steps + 0.5_f64.next_down().copysign(steps)) as i16;
        rounded.max(MISSING + 1)
    }

    pub fn value(&self, reading: i16) -> f64 {
        if reading == MISSING {
            f64::NAN
        } else {
            let raw = self.steps_to_value(f64::from(reading) + f64::from(self.offset));
            self.calibration.apply(raw)
        }
    }

    fn steps_to_value(&self, steps: f64) -> f64 {
        // Dividing by an exact power of ten gives the double that prints as the short decimal.
        let digits = steps * f64::from(self.step);
        let power = 10f64.powi(i32::from(self.exponent).abs());
        if self.exponent < 0 {
            digits / power
        } else {
            digits * power
        }
    }
}
