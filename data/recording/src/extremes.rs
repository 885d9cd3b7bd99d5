//! The lowest and the highest of some readings.

use std::ops::RangeInclusive;

/// Comparisons of this many readings at once become vector instructions.
const LANES: usize = 8;

/// With no readings, `low` is above `high`.
#[derive(Clone, Copy)]
pub(crate) struct Extremes {
    pub low: f64,
    pub high: f64,
}

impl Extremes {
    /// Missing readings do not count.
    pub fn of(values: &[f64]) -> Self {
        let mut lows = [f64::INFINITY; LANES];
        let mut highs = [f64::NEG_INFINITY; LANES];
        let (whole_chunks, rest) = values.as_chunks::<LANES>();
        for chunk in whole_chunks {
            for (lane, &value) in chunk.iter().enumerate() {
                // `f64::min` does more about NaN than one instruction can.
                lows[lane] = if value < lows[lane] {
                    value
                } else {
                    lows[lane]
                };
                highs[lane] = if value > highs[lane] {
                    value
                } else {
                    highs[lane]
                };
            }
        }

        let lows = lows.iter().chain(rest).copied();
        let highs = highs.iter().chain(rest).copied();
        Self {
            low: lows.fold(f64::INFINITY, f64::min),
            high: highs.fold(f64::NEG_INFINITY, f64::max),
        }
    }

    pub fn are_within(self, range: &RangeInclusive<f64>) -> bool {
        *range.start() <= self.low && self.high <= *range.end()
    }
}
