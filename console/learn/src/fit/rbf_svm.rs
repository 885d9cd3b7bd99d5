//! The SVM with a Gaussian kernel, one against one. Too large for a node: only the sink runs it.

use super::moments::Scaling;
use super::smo::{self, Points};
use super::{pairs, walkover};
use crate::Rows;
use crate::fitted::vote;

/// Training time grows with the square of the rows, and so does predicting as many. More rows than this are
/// thinned to half of it.
pub const MAX_RBF_ROWS: usize = 20_000;

#[derive(Clone, Debug, PartialEq)]
pub struct RbfSvm {
    /// Includes the kernel's width: gamma is one over the number of features that vary.
    scaling: Scaling,
    classes: usize,
    machines: Vec<Machine>,
    pub(super) subsampled_to: Option<usize>,
}

/// Positive for the second class of its pair.
#[derive(Clone, Debug, PartialEq)]
struct Machine {
    support: Points,
    weights: Vec<f32>,
    bias: f32,
}

fn scaled(scaling: &Scaling, row: &[f64]) -> impl Iterator<Item = f32> {
    row.iter()
        .enumerate()
        .map(|(feature, &value)| scaling.scale(feature, value) as f32)
}

/// The rows to train on instead, if there are too many.
pub(super) fn subsample(rows: &Rows) -> Option<Rows> {
    (rows.len() > MAX_RBF_ROWS).then(|| {
        let mut sample = rows.thinned(MAX_RBF_ROWS / 2);
        // The classes keep their proportions, but the penalty does not grow: that would slow the solver.
        let kept = sample.len() as f64 / rows.len() as f64;
        sample.weights = sample.weights.map(|weight| weight * kept);
        sample
    })
}

impl RbfSvm {
    pub(super) fn fit(rows: &Rows, penalty: f64) -> Self {
        if let Some(sample) = subsample(rows) {
            return Self {
                subsampled_to: Some(sample.len()),
                ..Self::fit(&sample, penalty)
            };
        }
        let (mut scaling, counts) = (Scaling::of(rows), rows.counts());
        let varying = scaling
            .gains
            .iter()
            .filter(|&&gain| gain > 0.0)
            .count()
            .max(1);
        scaling
            .gains
            .iter_mut()
            .for_each(|gain| *gain /= (varying as f64).sqrt());
        let machine = |(a, b): (usize, usize)| {
            let (mut points, mut bounds) = (Points::new(rows.width()), Vec::new());
            if let Some(bias) = walkover(counts[a], counts[b]) {
                return Machine {
                    support: points,
                    weights: Vec::new(),
                    bias: bias as f32,
                };
            }
            let mut previous = None;
            for (row, class) in rows.iter().filter(|&(_, class)| class == a || class == b) {
                let bound =
                    (if class == b { penalty } else { -penalty } * rows.weights[class]) as f32;
                match bounds.last_mut() {
                    Some(last) if previous == Some((row, class)) => *last += bound,
                    _ => {
                        points.push(scaled(&scaling, row));
                        bounds.push(bound);
                    }
                }
                previous = Some((row, class));
            }
            let (mut weights, bias) = smo::solve(&points, &bounds);
            let support: Vec<_> = (0..weights.len())
                .filter(|&at| weights[at] != 0.0)
                .collect();
            weights.retain(|&weight| weight != 0.0);
            Machine {
                support: points.subset(&support),
                weights,
                bias,
            }
        };
        let machines = pairs(rows.classes()).map(machine).collect();
        Self {
            scaling,
            classes: rows.classes(),
            machines,
            subsampled_to: None,
        }
    }

    pub fn predict(&self, row: &[f64]) -> u8 {
        let score = |machine: &Machine| {
            let mut terms = machine.support.kernel(scaled(&self.scaling, row));
            terms
                .iter_mut()
                .zip(&machine.weights)
                .for_each(|(near, weight)| *near *= weight);
            f64::from(machine.bias + smo::fold_lanes(&terms, 0.0, |a, b| a + b))
        };
        vote(self.classes, self.machines.iter().map(score))
    }
}
