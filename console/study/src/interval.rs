//! The range that goes with a score.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tacit_learn::score::{Expected, ExpectedError};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    /// From the lowest to the highest. `None` for fewer than two.
    pub(crate) fn of(scores: impl IntoIterator<Item = f64>) -> Option<Self> {
        match scores.into_iter().minmax() {
            itertools::MinMaxResult::MinMax(low, high) => Some(Self { low, high }),
            _ => None,
        }
    }

    /// `0.71–0.88`. It is rounded outwards, so that it still holds every score.
    pub(crate) fn score_text(self) -> String {
        /// So that 0.29, which is 28.999… hundredths, stays as it is.
        const SLACK: f64 = 1e-9;
        let low = (self.low * 100.0 + SLACK).floor() / 100.0;
        let high = (self.high * 100.0 - SLACK).ceil().abs() / 100.0;
        format!("{low:.2}–{high:.2}")
    }
}

impl From<Expected> for Interval {
    fn from(Expected { low, high, .. }: Expected) -> Self {
        Self { low, high }
    }
}

impl From<ExpectedError> for Interval {
    fn from(ExpectedError { low, high, .. }: ExpectedError) -> Self {
        Self { low, high }
    }
}
