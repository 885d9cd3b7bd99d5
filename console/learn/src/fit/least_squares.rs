//! Any number of rows as a few that have the same squared error under every plane.
//!
//! smartcore takes no weights, refuses a constant feature or fewer rows than features, and walks
//! all the rows in each step of its lasso. On these few rows none of that matters.

use std::ops::{AddAssign, Range};

use nalgebra::{DMatrix, DVector};
use smartcore::linalg::basic::matrix::DenseMatrix;

use super::algebra::{dot, factorise};
use super::moments::Scaling;
use crate::{Plane, Rows};

/// Added to each correlation of a feature with itself, so that duplicates can be factorised.
const JITTER: f64 = 1e-9;

/// A variance below this share of the mean square is what rounding left of a constant.
const ROUNDING_NOISE: f64 = 1e-11;

/// Rows are multiplied this many at a time, which keeps them in the cache.
const BATCH_ROWS: usize = 256;

/// The weighted sums of products of the features, the lead and 1, in that order.
#[derive(Clone)]
pub struct Products {
    sums: DMatrix<f64>,
    /// Taken from each row first, so that a large offset does not swamp a small variance.
    origin: Vec<f64>,
}

/// Least squares with no intercept, on standardised features and leads. The squared error on these
/// rows is the mean squared error on the real ones.
pub struct Problem {
    /// It has one row more than columns.
    pub features: DenseMatrix<f64>,
    pub leads: Vec<f64>,
    /// The features that vary.
    varying: Vec<usize>,
    scaling: Scaling,
    mean_lead: f64,
    lead_deviation: f64,
}

impl Products {
    /// Those of several `parts` of the same rows add up.
    pub fn of(rows: &Rows, part: Range<usize>) -> Self {
        let origin = [rows.row(0), &rows.leads[..1]].concat();
        let height = origin.len() + 1;
        let mut sums = DMatrix::zeros(height, height);
        for start in part.clone().step_by(BATCH_ROWS) {
            let batch = start..part.end.min(start + BATCH_ROWS);
            let mut terms = vec![0.0; height * batch.len()];
            for (place, row) in batch.clone().enumerate() {
                let root = rows.weight(row).sqrt();
                let values = rows.row(row).iter().chain([&rows.leads[row]]);
                let moved = values.zip(&origin).map(|(value, origin)| value - origin);
                for (term, value) in moved.chain([1.0]).enumerate() {
                    terms[term * batch.len() + place] = root * value;
                }
            }
            let terms = DMatrix::from_vec(batch.len(), height, terms);
            sums.gemm(1.0, &terms.transpose(), &terms, 1.0);
        }
        Self { sums, origin }
    }

    /// `None` if the leads, or all of the features, are constant.
    pub fn problem(&self) -> Option<Problem> {
        let lead = self.origin.len() - 1;
        let gains: Vec<_> = (0..=lead).map(|term| self.gain(term)).collect();
        let varying: Vec<_> = (0..lead).filter(|&feature| gains[feature] > 0.0).collect();
        if varying.is_empty() || gains[lead] == 0.0 {
            return None;
        }

        let count = varying.len();
        let correlation =
            |one: usize, other: usize| self.covariance(one, other) * gains[one] * gains[other];
        let among = DMatrix::from_fn(count, count, |one, other| {
            correlation(varying[one], varying[other]) + f64::from(one == other) * JITTER
        });
        let root = factorise(&among).unpack();
        let with_lead = DVector::from_fn(count, |one, _| correlation(varying[one], lead));
        let mut leads = Vec::from(root.solve_lower_triangular(&with_lead)?.as_slice());
        // The last row holds the error that no plane removes.
        leads.push((1.0 - dot(&leads, &leads)).max(0.0).sqrt());
        let features = root.transpose().insert_row(count, 0.0);

        let mean = |term: usize| self.origin[term] + self.mean_from_origin(term);
        Some(Problem {
            features: DenseMatrix::new(count + 1, count, features.as_slice().into(), true).ok()?,
            leads,
            varying,
            mean_lead: mean(lead),
            lead_deviation: gains[lead].recip(),
            scaling: Scaling {
                means: (0..lead).map(mean).collect(),
                gains: gains[..lead].to_vec(),
            },
        })
    }

    /// The plane that gives every row the mean lead.
    pub fn flat_plane(&self) -> Plane {
        let lead = self.origin.len() - 1;
        Plane::flat(lead, self.origin[lead] + self.mean_from_origin(lead))
    }

    fn mean_product(&self, one: usize, other: usize) -> f64 {
        let unit = self.origin.len();
        self.sums[(one, other)] / self.sums[(unit, unit)]
    }

    fn mean_from_origin(&self, term: usize) -> f64 {
        self.mean_product(term, self.origin.len())
    }

    fn covariance(&self, one: usize, other: usize) -> f64 {
        self.mean_product(one, other) - self.mean_from_origin(one) * self.mean_from_origin(other)
    }

    /// One over the standard deviation, or zero for a constant.
    fn gain(&self, term: usize) -> f64 {
        let variance = self.covariance(term, term);
        if variance > ROUNDING_NOISE * self.mean_product(term, term) {
            variance.sqrt().recip()
        } else {
            0.0
        }
    }
}

impl AddAssign<&Self> for Products {
    fn add_assign(&mut self, other: &Self) {
        self.sums += &other.sums;
    }
}

impl Problem {
    /// The plane for the real rows, given a weight for each of this problem's features.
    pub fn plane(&self, solution: impl IntoIterator<Item = f64>) -> Plane {
        let mut weights = vec![0.0; self.scaling.gains.len()];
        for (&feature, weight) in self.varying.iter().zip(solution) {
            weights[feature] = weight * self.lead_deviation;
        }
        self.scaling.unscaled_plane(&weights, self.mean_lead)
    }
}
