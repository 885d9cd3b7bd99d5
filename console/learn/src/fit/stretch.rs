//! From the plane with the least squared error to one with less absolute error.
//!
//! Least squares puts an empty room at "about one" and a full one too low. An answer is cut to the
//! range of the labels, so a plane that is lowered and steepened gives 0 for the one and more for
//! the other.

use std::ops::Range;

use itertools::iproduct;

use crate::number_scale::HIGHEST_LEAD;
use crate::{Plane, Rows};

/// Neighbouring rows say much the same, so a plane is judged on about this many.
const JUDGED_ROWS: usize = 2000;

const GAINS: [f64; 4] = [1.0, 1.25, 1.5, 2.0];
/// The drops to try are up to this many steps, which is a quarter of the labels' range.
const DROPS: u8 = 16;
const DROP_STEP: f64 = HIGHEST_LEAD / 32.0;

/// A stretch must leave less than this share of the error. So a plane that suits its rows stays as
/// it is.
const MOST_ERROR_LEFT: f64 = 0.95;

/// A lead falls by `drop`, and its height above the lowest is then multiplied by `gain`.
#[derive(Clone, Copy)]
pub struct Stretch {
    drop: f64,
    gain: f64,
}

/// What a plane gives on some rows.
pub struct Judged(Vec<JudgedRow>);

struct JudgedRow {
    given: f64,
    wanted: f64,
    weight: f64,
}

impl Stretch {
    pub const NONE: Self = Self {
        drop: 0.0,
        gain: 1.0,
    };

    pub fn best(judged: &Judged) -> Self {
        let mut best = Self::NONE;
        let mut least_error = MOST_ERROR_LEFT * judged.error(best);
        for (gain, steps) in iproduct!(GAINS, 0..DROPS) {
            let drop = f64::from(steps) * DROP_STEP;
            let stretch = Self { drop, gain };
            let error = judged.error(stretch);
            if error < least_error {
                best = stretch;
                least_error = error;
            }
        }
        best
    }

    pub fn of_plane(self, plane: Plane) -> Plane {
        Plane {
            weights: plane
                .weights
                .iter()
                .map(|weight| weight * self.gain)
                .collect(),
            bias: self.of_lead(plane.bias),
        }
    }

    fn of_lead(self, lead: f64) -> f64 {
        (lead + HIGHEST_LEAD - self.drop) * self.gain - HIGHEST_LEAD
    }
}

impl Judged {
    pub fn of(plane: &Plane, rows: &Rows, part: Range<usize>) -> Self {
        let judge = |row| JudgedRow {
            given: plane.score(rows.row(row)),
            wanted: rows.leads[row],
            weight: rows.weight(row),
        };
        Self(
            part.step_by(rows.len().div_ceil(JUDGED_ROWS))
                .map(judge)
                .collect(),
        )
    }

    /// The weighted sum of the absolute errors.
    pub fn error(&self, stretch: Stretch) -> f64 {
        let error = |row: &JudgedRow| {
            let given = stretch
                .of_lead(row.given)
                .clamp(-HIGHEST_LEAD, HIGHEST_LEAD);
            row.weight * (given - row.wanted).abs()
        };
        self.0.iter().map(error).sum()
    }
}
