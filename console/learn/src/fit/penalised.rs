//! Ridge and lasso, which estimate a number. smartcore solves both.
//!
//! Features and numbers are standardised first, so a penalty means the same in any units.

use smartcore::linalg::basic::arrays::Array;
use smartcore::linear::lasso::{self, LassoParameters};
use smartcore::linear::ridge_regression::{RidgeRegression, RidgeRegressionParameters};

use super::least_squares::{Problem, Products};
use super::stretch::{Judged, Stretch};
use super::{Model, Trainer};
use crate::{Fitted, Plane, Rows};

/// Tuning leaves out each of this many parts of the time in turn.
const PARTS: usize = 3;

/// The gap that smartcore's lasso may leave to the least loss, as a share of that.
const LASSO_TOLERANCE: f64 = 1e-4;
/// It converges in a few dozen.
const LASSO_STEPS: usize = 200;
/// Its interior-point method never reaches zero. A standardised weight below this is one.
const LEAST_LASSO_WEIGHT: f64 = 5e-4;

/// Least mean squared error, plus `penalty` times the sum of the squared weights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ridge {
    pub penalty: f64,
}

/// Half the mean squared error, plus `penalty` times the sum of the weights' magnitudes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lasso {
    pub penalty: f64,
}

impl Default for Ridge {
    fn default() -> Self {
        Self { penalty: 0.03 }
    }
}

impl Default for Lasso {
    fn default() -> Self {
        Self { penalty: 0.01 }
    }
}

trait Solver: Copy {
    /// Those that tuning tries. Of equals, the first wins.
    const CHOICES: [Self; 4];

    /// A weight for each feature. `None` if smartcore gives up.
    fn solve(self, problem: &Problem) -> Option<Vec<f64>>;

    fn plane(self, products: &Products) -> Plane {
        let solved = |problem: Problem| Some(problem.plane(self.solve(&problem)?));
        let plane = products.problem().and_then(solved);
        plane.unwrap_or_else(|| products.flat_plane())
    }
}

impl Solver for Ridge {
    const CHOICES: [Self; 4] = [
        Self { penalty: 0.3 },
        Self { penalty: 0.03 },
        Self { penalty: 0.003 },
        Self { penalty: 0.0003 },
    ];

    fn solve(self, problem: &Problem) -> Option<Vec<f64>> {
        let parameters = RidgeRegressionParameters::default()
            .with_alpha(self.penalty)
            .with_normalize(false);
        let solved = RidgeRegression::fit(&problem.features, &problem.leads, parameters).ok()?;
        Some(solved.coefficients().iterator(0).copied().collect())
    }
}

impl Solver for Lasso {
    const CHOICES: [Self; 4] = [
        Self { penalty: 0.1 },
        Self { penalty: 0.03 },
        Self { penalty: 0.01 },
        Self { penalty: 0.001 },
    ];

    fn solve(self, problem: &Problem) -> Option<Vec<f64>> {
        // smartcore does not halve the squared error, and multiplies alpha by the rows.
        let parameters = LassoParameters::default()
            .with_alpha(2.0 * self.penalty / problem.leads.len() as f64)
            .with_normalize(false)
            .with_fit_intercept(false)
            .with_tol(LASSO_TOLERANCE)
            .with_max_iter(LASSO_STEPS);
        let solved = lasso::Lasso::fit(&problem.features, &problem.leads, parameters).ok()?;
        let weights = solved.coefficients().iterator(0);
        let kept = |&weight: &f64| weight * f64::from(weight.abs() >= LEAST_LASSO_WEIGHT);
        Some(weights.map(kept).collect())
    }
}

impl Trainer for Ridge {
    fn fit(&self, rows: &Rows) -> Model {
        as_model(self.plane(&Products::of(rows, 0..rows.len())))
    }

    fn fit_tuned(&self, rows: &Rows) -> Model {
        as_model(tuned_plane::<Self>(rows))
    }
}

impl Trainer for Lasso {
    fn fit(&self, rows: &Rows) -> Model {
        as_model(self.plane(&Products::of(rows, 0..rows.len())))
    }

    fn fit_tuned(&self, rows: &Rows) -> Model {
        as_model(tuned_plane::<Self>(rows))
    }
}

fn as_model(lead: Plane) -> Model {
    let first_class = Plane::flat(lead.weights.len(), 0.0);
    Model::Plain(Fitted::Linear(vec![first_class, lead]))
}

/// With the penalty that has the least absolute error on parts that it has not seen, and then
/// stretched.
fn tuned_plane<S: Solver>(rows: &Rows) -> Plane {
    let edge = |part: usize| part * rows.len() / PARTS;
    let parts = Vec::from_iter((0..PARTS).map(|part| edge(part)..edge(part + 1)));
    let products = Vec::from_iter(parts.iter().map(|part| Products::of(rows, part.clone())));
    let without = |left_out: Option<usize>| {
        let mut sum = Products::of(rows, 0..0);
        for part in (0..PARTS).filter(|&part| Some(part) != left_out) {
            sum += &products[part];
        }
        sum
    };

    let error = |solver: S| {
        let errors = parts.iter().enumerate().map(|(part, own)| {
            let plane = solver.plane(&without(Some(part)));
            Judged::of(&plane, rows, own.clone()).error(Stretch::NONE)
        });
        errors.sum::<f64>()
    };
    let [mut solver, others @ ..] = S::CHOICES;
    let mut least_error = error(solver);
    for other in others {
        let other_error = error(other);
        if other_error < least_error {
            solver = other;
            least_error = other_error;
        }
    }
    let plane = solver.plane(&without(None));
    Stretch::best(&Judged::of(&plane, rows, 0..rows.len())).of_plane(plane)
}
