//! Means and variances of rows, overall and by class.

use nalgebra::DMatrix;

use super::{add_outer, add_scaled, dot};
use crate::{Plane, Rows};

pub(crate) struct ClassMoments {
    /// The rows that the class stands for.
    pub weight: f64,
    pub mean: Vec<f64>,
    pub variance: Vec<f64>,
}

impl ClassMoments {
    pub fn of(rows: &Rows) -> Vec<Self> {
        let (width, counts) = (rows.width(), rows.counts());
        let empty = |class: usize| Self {
            weight: counts[class] as f64 * rows.weights[class],
            mean: vec![0.0; width],
            variance: vec![0.0; width],
        };
        let mut classes: Vec<_> = (0..rows.classes()).map(empty).collect();
        let shares = counts.map(|count| 1.0 / count.max(1) as f64);
        for (row, class) in rows.iter() {
            add_scaled(&mut classes[class].mean, shares[class], row);
        }
        for (row, class) in rows.iter() {
            let Self { mean, variance, .. } = &mut classes[class];
            for ((variance, mean), value) in variance.iter_mut().zip(&*mean).zip(row) {
                *variance += shares[class] * (value - mean) * (value - mean);
            }
        }
        classes
    }
}

/// For each feature, the share of its variance that lies between the classes.
pub(crate) fn separation(rows: &Rows) -> Vec<f64> {
    let classes = ClassMoments::of(rows);
    let (scaling, total) = (
        Scaling::of_classes(&classes, rows.width()),
        classes.iter().map(|class| class.weight).sum::<f64>(),
    );
    let between = |feature: usize| {
        classes
            .iter()
            .map(|class| class.weight / total * scaling.scale(feature, class.mean[feature]).powi(2))
            .sum()
    };
    (0..rows.width()).map(between).collect()
}

/// Each class's covariance, in the units of `scaling`. Only the lower triangles are filled in.
pub(super) fn covariances(
    rows: &Rows,
    classes: &[ClassMoments],
    scaling: &Scaling,
) -> Vec<DMatrix<f64>> {
    let width = rows.width();
    let mut sums = vec![DMatrix::zeros(width, width); classes.len()];
    let mut offsets = vec![0.0; width];
    for (row, class) in rows.iter() {
        let centred = row
            .iter()
            .zip(&classes[class].mean)
            .map(|(value, mean)| value - mean);
        for ((offset, centred), gain) in offsets.iter_mut().zip(centred).zip(&scaling.gains) {
            *offset = centred * gain;
        }
        add_outer(sums[class].as_mut_slice(), width, 1.0, &offsets);
    }
    sums.into_iter()
        .zip(rows.counts())
        .map(|(sum, count)| sum / count.max(1) as f64)
        .collect()
}

/// To zero mean and unit variance.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Scaling {
    pub means: Vec<f64>,
    /// One over the standard deviation. Zero for a constant feature, which every model then ignores.
    pub gains: Vec<f64>,
}

impl Scaling {
    pub fn of(rows: &Rows) -> Self {
        Self::of_classes(&ClassMoments::of(rows), rows.width())
    }

    pub fn of_classes(classes: &[ClassMoments], width: usize) -> Self {
        let total = classes
            .iter()
            .map(|class| class.weight)
            .sum::<f64>()
            .max(f64::MIN_POSITIVE);
        let mean_of = |value: &dyn Fn(&ClassMoments) -> f64| {
            classes
                .iter()
                .map(|class| class.weight / total * value(class))
                .sum::<f64>()
        };
        let means: Vec<_> = (0..width)
            .map(|at| mean_of(&|class| class.mean[at]))
            .collect();
        let gain = |(at, mean): (usize, &f64)| {
            let deviation =
                mean_of(&|class| class.variance[at] + (class.mean[at] - mean).powi(2)).sqrt();
            // Summing a constant leaves rounding errors, which must not pass for a signal.
            if deviation > 1e-9 * mean.abs() && deviation.is_normal() {
                1.0 / deviation
            } else {
                0.0
            }
        };
        Self {
            gains: means.iter().enumerate().map(gain).collect(),
            means,
        }
    }

    pub fn scale(&self, feature: usize, value: f64) -> f64 {
        (value - self.means[feature]) * self.gains[feature]
    }

    pub fn apply(&self, rows: &Rows) -> Rows {
        rows.map_columns(|feature, value| self.scale(feature, value))
    }

    /// The plane that gives a row the score that `weights` and `bias` give its scaled form.
    pub fn unscaled_plane(&self, weights: &[f64], bias: f64) -> Plane {
        let weights: Vec<_> = weights
            .iter()
            .zip(&self.gains)
            .map(|(weight, gain)| weight * gain)
            .collect();
        Plane {
            bias: bias - dot(&weights, &self.means),
            weights,
        }
    }
}
