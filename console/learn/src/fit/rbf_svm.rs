//! The SVM with a Gaussian kernel, one against one. Too large for a node: only the sink runs it.

use serde::{Deserialize, Serialize};
use tacit_protocol::Label;

use super::moments::Scaling;
use super::rbf_kernel::{Points, fold_lanes};
use super::tune::best_setting;
use super::{Model, Trainer, empty_class_score, rows_of_pair, smo};
use crate::Rows;
use crate::fitted::{class_pairs, most_voted};

/// Training time grows with the square of the rows, and so does predicting as many. More rows than
/// this are thinned to half of it.
pub const MAX_RBF_ROWS: usize = 20_000;

/// Tuning tries these multiples of the penalty, on at most [`TUNING_ROWS`].
const PENALTY_FACTORS: [f64; 3] = [0.1, 1.0, 10.0];
const TUNING_ROWS: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RbfSvm {
    /// `C`: what a row's loss costs against the size of the weights.
    pub penalty: f64,
}

impl Default for RbfSvm {
    fn default() -> Self {
        Self { penalty: 1.0 }
    }
}

impl Trainer for RbfSvm {
    fn fit(&self, rows: &Rows) -> Model {
        let sample = subsample(rows);
        let rows = sample.as_ref().unwrap_or(rows);
        let scaling = kernel_scaling(rows);
        let machines = class_pairs(rows.classes())
            .map(|(first, second)| self.fit_pair(rows, &scaling, first, second))
            .collect();
        Model::Rbf(FittedRbf {
            scaling,
            classes: rows.classes(),
            machines,
            subsampled_to: sample.as_ref().map(Rows::len),
        })
    }

    fn fit_tuned(&self, rows: &Rows) -> Model {
        let sample = subsample(rows);
        let sample = sample.as_ref().unwrap_or(rows).thinned(TUNING_ROWS);
        let penalty = best_setting(
            &sample,
            self.penalty,
            &PENALTY_FACTORS,
            |rows, penalties| {
                let trainers = penalties.iter().map(|&penalty| Self { penalty });
                trainers.map(|trainer| trainer.fit(rows)).collect()
            },
        );
        Self { penalty }.fit(rows)
    }
}

impl RbfSvm {
    fn fit_pair(&self, rows: &Rows, scaling: &Scaling, first: usize, second: usize) -> Machine {
        let mut points = Points::new(rows.width());
        let counts = rows.class_counts();
        if let Some(score) = empty_class_score(counts[first], counts[second]) {
            return Machine {
                support: points,
                weights: Vec::new(),
                bias: score as f32,
            };
        }

        // A run of equal rows is one point, with all their penalties.
        let mut bounds = Vec::new();
        let mut previous = None;
        for row in rows_of_pair(rows, first, second) {
            let bound = (row.sign * self.penalty * row.weight) as f32;
            match bounds.last_mut() {
                Some(last) if previous == Some(row) => *last += bound,
                _ => {
                    points.push(to_point(scaling, row.values));
                    bounds.push(bound);
                }
            }
            previous = Some(row);
        }

        let smo::Solution { mut weights, bias } = smo::solve(&points, &bounds);
        let support: Vec<_> = (0..weights.len())
            .filter(|&point| weights[point] != 0.0)
            .collect();
        weights.retain(|&weight| weight != 0.0);
        Machine {
            support: points.subset(&support),
            weights,
            bias,
        }
    }
}

/// What [`RbfSvm`] trains.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FittedRbf {
    scaling: Scaling,
    classes: usize,
    /// One for each pair of classes.
    machines: Vec<Machine>,
    pub(super) subsampled_to: Option<usize>,
}

impl FittedRbf {
    pub fn predict(&self, row: &[f64]) -> Label {
        let scores = self
            .machines
            .iter()
            .map(|machine| machine.score(to_point(&self.scaling, row)));
        most_voted(self.classes, scores)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Machine {
    support: Points,
    weights: Vec<f32>,
    bias: f32,
}

impl Machine {
    /// Positive for the second class of its pair.
    fn score(&self, point: impl Iterator<Item = f32>) -> f64 {
        let mut terms = self.support.kernel_row(point);
        for (term, weight) in terms.iter_mut().zip(&self.weights) {
            *term *= weight;
        }
        f64::from(self.bias + fold_lanes(&terms, 0.0, |a, b| a + b))
    }
}

/// The rows to train on instead, if there are too many.
fn subsample(rows: &Rows) -> Option<Rows> {
    if rows.len() <= MAX_RBF_ROWS {
        return None;
    }
    let mut sample = rows.thinned(MAX_RBF_ROWS / 2);
    // The classes keep their proportions. The penalty does not grow: that would slow the solver.
    let kept_share = sample.len() as f64 / rows.len() as f64;
    sample.weights = sample.weights.map(|weight| weight * kept_share);
    Some(sample)
}

/// Includes the kernel's width: gamma is one over the number of features that vary.
fn kernel_scaling(rows: &Rows) -> Scaling {
    let mut scaling = Scaling::of(rows);
    let varying = scaling.gains.iter().filter(|&&gain| gain > 0.0).count();
    for gain in &mut scaling.gains {
        *gain /= (varying.max(1) as f64).sqrt();
    }
    scaling
}

fn to_point(scaling: &Scaling, row: &[f64]) -> impl Iterator<Item = f32> {
    scaling.scale_row(row).map(|value| value as f32)
}
