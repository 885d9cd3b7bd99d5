//! Means and variances of rows, overall and by class.

use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};

use super::algebra::{add_outer_product, add_scaled, dot};
use crate::{Plane, Rows};

/// Summing a constant leaves rounding errors. A deviation under this share of the mean is one of
/// those, and must not pass for a signal.
const ROUNDING_NOISE: f64 = 1e-9;

pub struct ClassMoments {
    /// The rows that the class stands for.
    pub weight: f64,
    pub mean: Vec<f64>,
    pub variance: Vec<f64>,
}

impl ClassMoments {
    /// One for each class.
    pub fn of(rows: &Rows) -> Vec<Self> {
        let counts = rows.class_counts();
        let row_shares = counts.map(|count| 1.0 / count.max(1) as f64);
        let mut classes: Vec<_> = (0..rows.classes())
            .map(|class| Self {
                weight: counts[class] as f64 * rows.weights[class],
                mean: vec![0.0; rows.width()],
                variance: vec![0.0; rows.width()],
            })
            .collect();

        for (row, class) in rows.with_class_indices() {
            add_scaled(&mut classes[class].mean, row_shares[class], row);
        }
        for (row, class) in rows.with_class_indices() {
            let Self { mean, variance, .. } = &mut classes[class];
            for ((variance, mean), value) in variance.iter_mut().zip(&*mean).zip(row) {
                *variance += row_shares[class] * (value - mean) * (value - mean);
            }
        }
        classes
    }

    pub fn is_absent(&self) -> bool {
        self.weight == 0.0
    }
}

/// Never zero, so that it can divide.
pub fn total_weight(classes: &[ClassMoments]) -> f64 {
    let total: f64 = classes.iter().map(|class| class.weight).sum();
    total.max(f64::MIN_POSITIVE)
}

/// The mean of `value` over the classes, each by its weight.
fn weighted_mean(classes: &[ClassMoments], value: impl Fn(&ClassMoments) -> f64) -> f64 {
    let total = total_weight(classes);
    let terms = classes
        .iter()
        .map(|class| class.weight / total * value(class));
    terms.sum()
}

/// For each feature, the share of its variance that lies between the classes.
pub fn separation(rows: &Rows) -> Vec<f64> {
    let classes = ClassMoments::of(rows);
    let scaling = Scaling::of_classes(&classes, rows.width());
    (0..rows.width())
        .map(|feature| {
            weighted_mean(&classes, |class| {
                scaling.scale(feature, class.mean[feature]).powi(2)
            })
        })
        .collect()
}

/// Each class's covariance, in the units of `scaling`. Only the lower triangles are filled in.
pub fn covariances(rows: &Rows, classes: &[ClassMoments], scaling: &Scaling) -> Vec<DMatrix<f64>> {
    let width = rows.width();
    let mut matrices = vec![DMatrix::zeros(width, width); classes.len()];
    let mut offsets = vec![0.0; width];
    for (row, class) in rows.with_class_indices() {
        let means = &classes[class].mean;
        let centred = row.iter().zip(means).map(|(value, mean)| value - mean);
        for ((offset, centred), gain) in offsets.iter_mut().zip(centred).zip(&scaling.gains) {
            *offset = centred * gain;
        }
        add_outer_product(&mut matrices[class], 1.0, &offsets);
    }

    for (matrix, count) in matrices.iter_mut().zip(rows.class_counts()) {
        *matrix /= count.max(1) as f64;
    }
    matrices
}

/// The covariance of standardised features.
pub struct Scatter {
    pub overall: DMatrix<f64>,
    /// For a number, what is left once that is known.
    pub within_classes: DMatrix<f64>,
}

impl Scatter {
    pub fn of(rows: &Rows) -> Self {
        let classes = ClassMoments::of(rows);
        let scaling = Scaling::of_classes(&classes, rows.width());
        let mut within_classes = DMatrix::zeros(rows.width(), rows.width());
        let mut between_classes = within_classes.clone();
        for (covariance, class) in covariances(rows, &classes, &scaling)
            .into_iter()
            .zip(&classes)
        {
            let share = class.weight / total_weight(&classes);
            within_classes += covariance * share;
            add_outer_product(
                &mut between_classes,
                share,
                &Vec::from_iter(scaling.scale_row(&class.mean)),
            );
        }
        within_classes.fill_upper_triangle_with_lower_triangle();
        between_classes.fill_upper_triangle_with_lower_triangle();
        let overall = &within_classes + between_classes;
        if rows.teach_number() {
            let with_number = correlations_with_number(rows, &scaling);
            within_classes = &overall - &with_number * with_number.transpose();
        }
        Self {
            overall,
            within_classes,
        }
    }
}

/// One for each feature.
fn correlations_with_number(rows: &Rows, scaling: &Scaling) -> DVector<f64> {
    let weights = (0..rows.len()).map(|row| rows.weight(row));
    let total: f64 = weights.clone().sum();
    let shares: Vec<_> = weights.map(|weight| weight / total).collect();
    let mean = dot(&shares, &rows.leads);

    let mut covariances = DVector::zeros(rows.width());
    let mut variance = f64::MIN_POSITIVE;
    for (row, (share, lead)) in shares.iter().zip(&rows.leads).enumerate() {
        let scaled = Vec::from_iter(scaling.scale_row(rows.row(row)));
        add_scaled(covariances.as_mut_slice(), share * (lead - mean), &scaled);
        variance += share * (lead - mean).powi(2);
    }
    covariances / variance.sqrt()
}

/// To zero mean and unit variance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scaling {
    pub means: Vec<f64>,
    /// One over the standard deviation. Zero for a constant feature, which every model ignores.
    pub gains: Vec<f64>,
}

impl Scaling {
    pub fn of(rows: &Rows) -> Self {
        Self::of_classes(&ClassMoments::of(rows), rows.width())
    }

    pub fn of_classes(classes: &[ClassMoments], width: usize) -> Self {
        let mut means = Vec::new();
        let mut gains = Vec::new();
        for feature in 0..width {
            let mean = weighted_mean(classes, |class| class.mean[feature]);
            let variance = weighted_mean(classes, |class| {
                class.variance[feature] + (class.mean[feature] - mean).powi(2)
            });
            let deviation = variance.sqrt();
            let varies = deviation > ROUNDING_NOISE * mean.abs() && deviation.is_normal();
            means.push(mean);
            gains.push(if varies { 1.0 / deviation } else { 0.0 });
        }
        Self { means, gains }
    }

    pub fn scale(&self, feature: usize, value: f64) -> f64 {
        (value - self.means[feature]) * self.gains[feature]
    }

    pub fn scale_row(&self, row: &[f64]) -> impl Iterator<Item = f64> {
        let values = row.iter().enumerate();
        values.map(|(feature, &value)| self.scale(feature, value))
    }

    pub fn scale_rows(&self, rows: &Rows) -> Rows {
        rows.map_values(|feature, value| self.scale(feature, value))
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

    /// The plane that gives every row the same score.
    pub fn flat_plane(&self, score: f64) -> Plane {
        Plane::flat(self.gains.len(), score)
    }
}
