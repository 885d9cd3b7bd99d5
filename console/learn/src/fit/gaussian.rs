//! Models that take each class for a Gaussian: LDA, QDA and naive Bayes.
//!
//! Each has a `shrinkage`: the share of a feature's overall variance that is mixed into a class's
//! own. It lets duplicate channels train, and classes in which a channel never moves.

use nalgebra::{DMatrix, DVector};

use super::algebra::factorise;
use super::moments::{ClassMoments, Scaling, covariances, total_weight};
use super::{Model, Trainer};
use crate::fitted::ABSENT_CLASS_SCORE;
use crate::{Fitted, Gaussian, Rows};

/// Linear discriminant analysis: all classes share one covariance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lda {
    pub shrinkage: f64,
}

impl Default for Lda {
    fn default() -> Self {
        Self { shrinkage: 1e-6 }
    }
}

impl Trainer for Lda {
    fn fit(&self, rows: &Rows) -> Model {
        let summary = Summary::of(rows);
        let scaling = &summary.scaling;
        let width = rows.width();

        let mut pooled = DMatrix::zeros(width, width);
        let covariances = covariances(rows, &summary.classes, scaling);
        for (covariance, class) in covariances.into_iter().zip(&summary.classes) {
            pooled += covariance * summary.prior(class);
        }
        let pooled = factorise(&shrunk(&pooled, self.shrinkage));

        let mut planes = Vec::new();
        for class in &summary.classes {
            if class.is_absent() {
                planes.push(scaling.flat_plane(ABSENT_CLASS_SCORE));
                continue;
            }
            let mean = DVector::from_iterator(width, scaling.scale_row(&class.mean));
            let weights = pooled.solve(&mean);
            let bias = summary.prior(class).ln() - weights.dot(&mean) / 2.0;
            planes.push(scaling.unscaled_plane(weights.as_slice(), bias));
        }
        Model::Plain(Fitted::Linear(planes))
    }
}

/// Quadratic discriminant analysis: each class has its own covariance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Qda {
    pub shrinkage: f64,
}

impl Default for Qda {
    fn default() -> Self {
        Self { shrinkage: 1e-3 }
    }
}

impl Trainer for Qda {
    fn fit(&self, rows: &Rows) -> Model {
        let summary = Summary::of(rows);
        let gains = &summary.scaling.gains;
        let covariances = covariances(rows, &summary.classes, &summary.scaling);

        let mut gaussians = Vec::new();
        for (covariance, class) in covariances.iter().zip(&summary.classes) {
            let factors = factorise(&shrunk(covariance, self.shrinkage));
            let precision = factors
                .inverse()
                .map_with_location(|row, column, scaled| scaled * gains[row] * gains[column]);
            gaussians.push(summary.gaussian(class, precision.as_slice(), factors.ln_determinant()));
        }
        Model::Plain(Fitted::Quadratic(gaussians))
    }
}

/// Gaussian naive Bayes: each class has its own variances, and features are independent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NaiveBayes {
    pub shrinkage: f64,
}

impl Default for NaiveBayes {
    fn default() -> Self {
        Self { shrinkage: 1e-6 }
    }
}

impl Trainer for NaiveBayes {
    fn fit(&self, rows: &Rows) -> Model {
        let summary = Summary::of(rows);

        let mut gaussians = Vec::new();
        for class in &summary.classes {
            let mut precision = Vec::new();
            let mut log_determinant = 0.0;
            for (variance, gain) in class.variance.iter().zip(&summary.scaling.gains) {
                let scaled = variance * gain * gain;
                let shrunk = scaled * (1.0 - self.shrinkage) + self.shrinkage;
                precision.push(gain * gain / shrunk);
                log_determinant += shrunk.ln();
            }
            gaussians.push(summary.gaussian(class, &precision, log_determinant));
        }
        Model::Plain(Fitted::Diagonal(gaussians))
    }
}

/// What all three know of their rows.
struct Summary {
    classes: Vec<ClassMoments>,
    scaling: Scaling,
    total_weight: f64,
}

impl Summary {
    fn of(rows: &Rows) -> Self {
        let classes = ClassMoments::of(rows);
        Self {
            scaling: Scaling::of_classes(&classes, rows.width()),
            total_weight: total_weight(&classes),
            classes,
        }
    }

    fn prior(&self, class: &ClassMoments) -> f64 {
        class.weight / self.total_weight
    }

    /// `log_determinant` is that of the class's scaled covariance.
    fn gaussian(&self, class: &ClassMoments, precision: &[f64], log_determinant: f64) -> Gaussian {
        if class.is_absent() {
            return Gaussian {
                mean: self.scaling.means.clone(),
                precision: vec![0.0; precision.len()],
                bias: ABSENT_CLASS_SCORE,
            };
        }
        Gaussian {
            mean: class.mean.clone(),
            precision: precision.to_vec(),
            bias: self.prior(class).ln() - log_determinant / 2.0,
        }
    }
}

/// `covariance` is of scaled features, whose overall variance is one.
fn shrunk(covariance: &DMatrix<f64>, shrinkage: f64) -> DMatrix<f64> {
    let identity = DMatrix::identity(covariance.nrows(), covariance.ncols());
    covariance * (1.0 - shrinkage) + identity * shrinkage
}
