//! Models that take each class for a Gaussian: LDA, QDA and naive Bayes.

use nalgebra::{DMatrix, DVector};

use super::moments::{ClassMoments, Scaling, covariances};
use super::{NEVER, factorise};
use crate::{Fitted, Gaussian, Rows};

struct Summary {
    classes: Vec<ClassMoments>,
    scaling: Scaling,
    total: f64,
}

impl Summary {
    fn of(rows: &Rows) -> Self {
        let classes = ClassMoments::of(rows);
        let total = classes
            .iter()
            .map(|class| class.weight)
            .sum::<f64>()
            .max(f64::MIN_POSITIVE);
        Self {
            scaling: Scaling::of_classes(&classes, rows.width()),
            total,
            classes,
        }
    }

    fn gaussian(
        &self,
        class: &ClassMoments,
        precision: Vec<f64>,
        log_determinant: f64,
    ) -> Gaussian {
        if class.weight == 0.0 {
            let precision = vec![0.0; precision.len()];
            return Gaussian {
                mean: self.scaling.means.clone(),
                precision,
                bias: NEVER,
            };
        }
        let bias = (class.weight / self.total).ln() - log_determinant / 2.0;
        Gaussian {
            mean: class.mean.clone(),
            precision,
            bias,
        }
    }
}

fn shrunk(covariance: &DMatrix<f64>, shrinkage: f64) -> DMatrix<f64> {
    covariance * (1.0 - shrinkage)
        + DMatrix::identity(covariance.nrows(), covariance.ncols()) * shrinkage
}

pub(super) fn lda(rows: &Rows, shrinkage: f64) -> Fitted {
    let Summary {
        classes,
        scaling,
        total,
    } = Summary::of(rows);
    let width = rows.width();
    let mut pooled = DMatrix::zeros(width, width);
    for (covariance, class) in covariances(rows, &classes, &scaling)
        .into_iter()
        .zip(&classes)
    {
        pooled += covariance * (class.weight / total);
    }
    let pooled = factorise(&shrunk(&pooled, shrinkage));
    let plane = |class: &ClassMoments| {
        if class.weight == 0.0 {
            return scaling.unscaled_plane(&vec![0.0; width], NEVER);
        }
        let mean = DVector::from_fn(width, |feature, _| {
            scaling.scale(feature, class.mean[feature])
        });
        let weights = pooled.solve(&mean);
        scaling.unscaled_plane(
            weights.as_slice(),
            (class.weight / total).ln() - weights.dot(&mean) / 2.0,
        )
    };
    Fitted::Linear(classes.iter().map(plane).collect())
}

pub(super) fn qda(rows: &Rows, shrinkage: f64) -> Fitted {
    let summary = Summary::of(rows);
    let gains = &summary.scaling.gains;
    let gaussian = |(covariance, class): (&DMatrix<f64>, _)| {
        let factors = factorise(&shrunk(covariance, shrinkage));
        let precision = factors
            .inverse()
            .map_with_location(|a, b, scaled| scaled * gains[a] * gains[b]);
        summary.gaussian(
            class,
            precision.as_slice().to_vec(),
            factors.ln_determinant(),
        )
    };
    let covariances = covariances(rows, &summary.classes, &summary.scaling);
    Fitted::Quadratic(
        covariances
            .iter()
            .zip(&summary.classes)
            .map(gaussian)
            .collect(),
    )
}

pub(super) fn naive_bayes(rows: &Rows, shrinkage: f64) -> Fitted {
    let summary = Summary::of(rows);
    let gains = &summary.scaling.gains;
    let gaussian = |class: &ClassMoments| {
        let scaled = class
            .variance
            .iter()
            .zip(gains)
            .map(|(variance, gain)| variance * gain * gain);
        let variances = scaled.map(|variance| variance * (1.0 - shrinkage) + shrinkage);
        let precision = variances
            .clone()
            .zip(gains)
            .map(|(variance, gain)| gain * gain / variance);
        summary.gaussian(class, precision.collect(), variances.map(f64::ln).sum())
    };
    Fitted::Diagonal(summary.classes.iter().map(gaussian).collect())
}
