//! From a tolerance in a channel's unit to the node's grid of levels, and from a level back to a
//! value.

use tacit_protocol::MISSING;
use tacit_protocol::history::Grid;
use tacit_recording::{Calibration, Encoding};

/// From this many steps of a reading on, one is set aside for the rounding of a recorded value.
const FINE_TOLERANCE: f64 = 20.0;

/// A grid that has zero exactly among its levels may be this much finer than the tolerance allows.
const WORTH_OF_EXACT_ZERO: f64 = 0.05;

/// One channel's history.
///
/// ```
/// use tacit_learn::history::Coding;
/// use tacit_recording::Encoding;
///
/// let mut lux = [0.0, 3.0, 434.0, 435.0, 2.0];
/// Coding::new(Encoding::fit(1, &lux), 10.0, false).apply(&mut lux);
/// assert_eq!([lux[0], lux[1], lux[4]], [0.0; 3]);
/// assert!((425.0..=444.0).contains(&lux[2]) && lux[3] == lux[2]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coding {
    pub encoding: Encoding,
    /// In the channel's unit. No value is further from its reading.
    pub tolerance: f64,
    pub grid: Grid,
}

impl Coding {
    /// Zero is a level wherever that can be had, so that darkness is neither 4 lux nor -4.
    pub fn new(encoding: Encoding, tolerance: f64, rests: bool) -> Self {
        let with_step = |step| Self::with_step(encoding, tolerance, rests, step);
        let allowed = with_step(1).allowed_error();
        let holding = |step: u16| i32::from(Grid::sampled(step).tolerance());
        let mut widest = ((allowed + 1) * 2).min(Grid::MAX_STEP.into()) as u16;
        // Of steps with the same tolerance, the smallest overlaps most, so that noise moves it
        // least.
        while widest > 1 && (holding(widest) > allowed || holding(widest - 1) == holding(widest)) {
            widest -= 1;
        }

        let down_to = |share: f64| {
            ((f64::from(widest) * share).ceil() as u16..=widest)
                .rev()
                .map(with_step)
        };
        let exact = down_to(1.0 - WORTH_OF_EXACT_ZERO).find(|coding| coding.to_zero() == Some(0));
        let shifted = || down_to(0.5).find(|coding| coding.shift().is_some());
        exact.or_else(shifted).unwrap_or(with_step(widest))
    }

    /// As [`Self::new`] once made it.
    pub fn with_step(encoding: Encoding, tolerance: f64, rests: bool, step: u16) -> Self {
        let grid = if rests {
            Grid::resting(step)
        } else {
            Grid::sampled(step)
        };
        Self {
            encoding,
            tolerance,
            grid,
        }
    }

    /// The same levels, with their values and their tolerance under another calibration.
    pub fn with(self, calibration: Calibration) -> Self {
        let own = self.encoding.calibration;
        let raw_tolerance = own.without_offset().undo(self.tolerance);
        Self {
            encoding: self.encoding.with(calibration),
            tolerance: calibration.without_offset().apply(raw_tolerance),
            grid: self.grid,
        }
    }

    /// Whether the channel is read only once in each heartbeat.
    pub fn rests(&self) -> bool {
        self.grid.is_resting()
    }

    /// NaN for [`MISSING`].
    pub fn value(&self, level: i16) -> f64 {
        if level == MISSING {
            return f64::NAN;
        }
        let reading = self.grid.reading(level) + self.shift().unwrap_or(0);
        self.encoding
            .value(reading.clamp((-i16::MAX).into(), i16::MAX.into()) as i16)
    }

    /// Puts in the place of each value what its level stands for.
    pub fn apply(&self, values: &mut [f64]) {
        let mut level = MISSING;
        let mut kept = f64::NAN;
        for (reading, value) in self.encoding.readings(values).into_iter().zip(values) {
            let next = self.grid.next_level(level, reading);
            if next != level {
                level = next;
                kept = self.value(level);
            }
            *value = kept;
        }
    }

    /// In steps of a reading.
    fn allowed_error(&self) -> i32 {
        // A tolerance of exactly three steps may divide to 2.9999999999999996.
        let steps = (self.tolerance / self.encoding.resolution() + 1e-9).min(u16::MAX.into());
        steps as i32 - i32::from(steps >= FINE_TOLERANCE)
    }

    /// From the nearest level to the reading that means zero, if there is such a reading.
    fn to_zero(self) -> Option<i32> {
        let zero = i16::try_from(self.encoding.offset.checked_neg()?).ok()?;
        Some(i32::from(zero) - self.grid.reading(self.grid.nearest_level(zero)))
    }

    /// What moves all levels so that one is zero, if the tolerance has that much to spare.
    fn shift(&self) -> Option<i32> {
        let spare = self.allowed_error() - i32::from(self.grid.tolerance());
        self.to_zero().filter(|shift| shift.abs() <= spare)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_is_within_its_tolerance_on_any_scale() {
        let mut random = fastrand::Rng::with_seed(15);
        for _ in 0..2_000 {
            let encoding = Encoding {
                id: 1,
                step: random.u16(1..700),
                exponent: random.i8(-4..2),
                offset: random
                    .choice([0, 32_767, random.clone().i32(-60_000..60_000)])
                    .unwrap(),
                calibration: Calibration::NONE,
            };
            let tolerance = encoding.resolution() * 10f64.powf(random.f64() * 6.0 - 1.0);
            let readings = [MISSING, -i16::MAX, i16::MAX]
                .into_iter()
                .chain((0..40).map(|_| random.i16(..)));
            let exact = Vec::from_iter(readings.map(|reading| encoding.value(reading)));

            let mut kept = exact.clone();
            Coding::new(encoding, tolerance, false).apply(&mut kept);
            for (exact, kept) in exact.iter().zip(kept) {
                let is_near = (exact - kept).abs() <= tolerance * (1.0 + 1e-6);
                assert!(
                    is_near || (exact.is_nan() && kept.is_nan()),
                    "{exact} became {kept} at {tolerance}"
                );
            }
        }
    }

    #[test]
    fn darkness_stays_zero_on_a_scale_that_begins_there() {
        let bh1750 = Encoding {
            id: 1,
            step: 8_333,
            exponent: -4,
            offset: 32_767,
            calibration: Calibration::NONE,
        };
        for lux in 1..200 {
            let mut dark = [0.0];
            Coding::new(bh1750, lux.into(), false).apply(&mut dark);
            assert_eq!(dark, [0.0], "within {lux} lux");
        }
    }

    #[test]
    fn a_tolerance_of_one_step_is_granted_whole() {
        let tenths = Encoding {
            id: 1,
            step: 1,
            exponent: -1,
            offset: 0,
            calibration: Calibration::NONE,
        };
        let allowed = |tolerance| Coding::new(tenths, tolerance, false).grid.tolerance();
        assert_eq!([0.0, 0.09, 0.1, 0.3].map(allowed), [0, 0, 1, 3]);
    }
}
