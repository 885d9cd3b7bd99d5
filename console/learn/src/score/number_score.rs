//! How a belief in numbers has fared, beside the best that needs no sensor.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tacit_recording::time::{LabTime, Length};
use tacit_recording::{Mark, Timeline};

use super::Deviation;
use crate::Belief;

/// The two errors are added up in different orders, so equal ones may differ by this share.
const TIE: f64 = 1e-9;

/// Weighted by time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NumberScore {
    /// The mean absolute error.
    pub mae: f64,
    /// The share of the time in which it was off by at most one.
    pub within_one: f64,
    /// The one number that would have done best, and its error.
    pub constant: f64,
    pub constant_mae: f64,
    /// For how long both truth and belief were known.
    pub judged: Length,
}

impl NumberScore {
    /// `None` if truth and belief were never both numbers in `span`.
    pub fn by_time(
        span: Range<LabTime>,
        truth: &Timeline<Mark>,
        belief: &Timeline<Belief>,
    ) -> Option<Self> {
        let (constant, of_constant) =
            Deviation::best_constant_by_time(span.clone(), truth, belief)?;
        let deviation = Deviation::by_time(span, truth, belief);
        Some(Self {
            mae: deviation.mean_absolute_error(),
            within_one: deviation.within_one(),
            constant,
            constant_mae: of_constant.mean_absolute_error(),
            judged: deviation.judged(),
        })
    }

    /// A truth that never changed is no test, since no belief can beat its constant.
    pub fn loses_to_constant(&self) -> bool {
        self.constant_mae > 0.0 && self.mae > self.constant_mae * (1.0 + TIE)
    }
}
