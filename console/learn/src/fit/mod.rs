//! The trainers. Each is deterministic and uses one thread.
//!
//! smartcore has no LDA or QDA, its naive Bayes no variance floor, its trees skip splits among repeated
//! values, and its SVMs and logistic regression are many times slower than scikit-learn's.

mod gaussian;
mod linear_svm;
mod logistic;
mod moments;
mod rbf_svm;
mod smo;
mod splits;
mod tree;
mod tune;

use crate::{Fitted, Kind, Rows};
pub(crate) use moments::separation;
pub use rbf_svm::{MAX_RBF_ROWS, RbfSvm};
pub(crate) use tree::stump;
pub(crate) use tune::tuned;

/// The score of a class that had no training row.
pub(crate) const NEVER: f64 = -1e9;

/// A trained model of any kind.
#[derive(Clone, Debug, PartialEq)]
pub enum Model {
    /// One that a node could run.
    Plain(Fitted),
    Rbf(RbfSvm),
}

impl Model {
    pub fn predict(&self, row: &[f64]) -> u8 {
        match self {
            Self::Plain(fitted) => fitted.predict(row),
            Self::Rbf(svm) => svm.predict(row),
        }
    }

    /// How many rows it was trained on, if that is fewer than it was given.
    pub fn subsampled_to(&self) -> Option<usize> {
        match self {
            Self::Plain(_) => None,
            Self::Rbf(svm) => svm.subsampled_to,
        }
    }
}

/// What a trainer can be told.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setup {
    /// What a row's loss costs against the weights' size: the SVMs' and logistic regression's `C`.
    pub penalty: f64,
    /// A tree's node is split only if it has this many rows.
    pub min_split: f64,
    /// For each tree.
    pub max_splits: usize,
    /// In a forest.
    pub trees: usize,
    /// The share of each feature's overall variance that is mixed into a class's own.
    pub shrinkage: f64,
}

impl Setup {
    pub fn standard(kind: Kind) -> Self {
        let shrinkage = if kind == Kind::Qda { 1e-3 } else { 1e-6 };
        Self {
            penalty: 1.0,
            min_split: 50.0,
            max_splits: usize::MAX,
            trees: 30,
            shrinkage,
        }
    }
}

/// Trains a model. With `tune`, an SVM's penalty and a tree's minimum split are chosen on folds of `rows`.
pub fn fit(kind: Kind, rows: &Rows, tune: bool) -> Model {
    let setup = Setup::standard(kind);
    fit_with(
        kind,
        rows,
        &if tune {
            tuned(kind, rows, setup)
        } else {
            setup
        },
    )
}

/// Trains a model just as `setup` says.
pub fn fit_with(kind: Kind, rows: &Rows, setup: &Setup) -> Model {
    Model::Plain(match kind {
        Kind::Lda => gaussian::lda(rows, setup.shrinkage),
        Kind::Qda => gaussian::qda(rows, setup.shrinkage),
        Kind::Gnb => gaussian::naive_bayes(rows, setup.shrinkage),
        Kind::Svm => linear_svm::fit(rows, setup.penalty),
        Kind::Logistic => logistic::fit(rows, setup.penalty),
        Kind::Tree => Fitted::Trees(vec![tree::grow(rows, setup)]),
        Kind::Forest => tree::forest(rows, setup),
        Kind::SvmRbf => return Model::Rbf(RbfSvm::fit(rows, setup.penalty)),
    })
}

/// The pairs of classes, in the order of [`Fitted::Pairwise`].
pub(crate) fn pairs(classes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..classes).flat_map(move |a| (a + 1..classes).map(move |b| (a, b)))
}

/// The constant score of a pair of which a class has no row: the other one wins.
fn walkover(rows_of_a: usize, rows_of_b: usize) -> Option<f64> {
    match (rows_of_a, rows_of_b) {
        (_, 0) => Some(NEVER),
        (0, _) => Some(-NEVER),
        _ => None,
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `sum += scale * values`
fn add_scaled(sum: &mut [f64], scale: f64, values: &[f64]) {
    sum.iter_mut()
        .zip(values)
        .for_each(|(sum, value)| *sum += scale * value);
}

/// Adds `scale * values * values'` to the lower triangle of a column-major matrix with `height` rows.
fn add_outer(matrix: &mut [f64], height: usize, scale: f64, values: &[f64]) {
    for (at, (column, value)) in matrix.chunks_exact_mut(height).zip(values).enumerate() {
        add_scaled(&mut column[at..], scale * value, &values[at..]);
    }
}

/// Factorises a symmetric matrix, given its lower triangle. Rounding can leave one that should be positive
/// definite just short of it, which a little more on the diagonal mends.
fn factorise(matrix: &nalgebra::DMatrix<f64>) -> nalgebra::Cholesky<f64, nalgebra::Dyn> {
    let least = 1e-12 * matrix.diagonal().amax().max(1.0);
    nalgebra::Cholesky::new_with_substitute(matrix.clone(), least)
        .expect("the substitute is positive")
}
