//! The trainers: one for each family of models, which owns that family's parameters.
//!
//! smartcore solves ridge and lasso. It has no LDA or QDA, its naive Bayes no variance floor, its
//! trees skip splits among repeated values, and its SVMs and logistic regression are many times
//! slower than scikit-learn's.
//!
//! # Adding a model
//!
//! If it can be written as planes, Gaussians or trees, the node needs no change. Paths are under
//! this crate's `src/`.
//!
//! 1. In `kind.rs`, add a variant to [`Kind`] and a line to `KINDS`. The tests run every kind that
//!    is listed there.
//! 2. Write its [`Trainer`] in a new file here, and name it in [`standard_trainer`]. `fit` returns
//!    [`Model::Plain`]. If a parameter is worth tuning, implement `fit_tuned` with `best_setting`
//!    from `tune.rs`.
//! 3. Give its size in `quantise/size.rs`. If it grows to fill a board's bytes, as trees do, also
//!    set its limits in `training/budget.rs`.
//! 4. In `tacit-study`'s `recommend.rs`, say how well its scores tend to last.
//!
//! A model of a number also goes in [`Kind::FOR_NUMBERS`], and learns the `leads` of its rows.
//!
//! # Adding a kernel
//!
//! | Where | What |
//! |---|---|
//! | `node/src/model/` | A file with its `validate` and its scoring, and a case in `layout.rs` |
//! | `fitted.rs` | A variant of [`Fitted`], with its prediction in floating point |
//! | `quantise/` | A file with its encoder, and a case in `mod.rs` |
//! | `c_header/` | Its C in `c/`, and a case in `parts.rs` |

mod algebra;
mod boost;
mod gaussian;
mod grow;
mod hinge;
mod least_squares;
mod linear_svm;
mod logistic;
mod moments;
mod penalised;
mod rbf_kernel;
mod rbf_svm;
mod smo;
mod splits;
mod stretch;
mod tree;
mod tune;

pub use boost::Boost;
pub use gaussian::{Lda, NaiveBayes, Qda};
pub use linear_svm::LinearSvm;
pub use logistic::Logistic;
pub(crate) use moments::{Scatter, separation};
pub use penalised::{Lasso, Ridge};
pub use rbf_svm::{FittedRbf, MAX_RBF_ROWS, RbfSvm};
use serde::{Deserialize, Serialize};
use tacit_protocol::Label;
pub(crate) use tree::best_single_threshold;
pub use tree::{DecisionTree, Forest};

use crate::fitted::ABSENT_CLASS_SCORE;
use crate::{Fitted, Kind, Rows};

/// Makes one family of models. It is deterministic, and uses one thread.
///
/// ```
/// use tacit_learn::{LinearSvm, Rows, Trainer};
/// use tacit_protocol::Label;
///
/// let mut rows = Rows::new(1, 2);
/// rows.push([12.0], Label(0));
/// rows.push([400.0], Label(1));
///
/// let model = LinearSvm { penalty: 10.0 }.fit(&rows);
/// assert_eq!(model.predict(&[350.0]), Label(1));
/// ```
pub trait Trainer {
    /// Trains with the parameters as they are.
    fn fit(&self, rows: &Rows) -> Model;

    /// First tries other parameters on folds of `rows`, if this family has any worth trying.
    fn fit_tuned(&self, rows: &Rows) -> Model {
        self.fit(rows)
    }
}

/// The trainer of this kind, with its default parameters.
pub fn standard_trainer(kind: Kind) -> Box<dyn Trainer> {
    match kind {
        Kind::Lda => Box::new(Lda::default()),
        Kind::Qda => Box::new(Qda::default()),
        Kind::Gnb => Box::new(NaiveBayes::default()),
        Kind::Svm => Box::new(LinearSvm::default()),
        Kind::Logistic => Box::new(Logistic::default()),
        Kind::Tree => Box::new(DecisionTree::default()),
        Kind::Forest => Box::new(Forest::default()),
        Kind::Boost => Box::new(Boost::default()),
        Kind::SvmRbf => Box::new(RbfSvm::default()),
        Kind::Ridge => Box::new(Ridge::default()),
        Kind::Lasso => Box::new(Lasso::default()),
    }
}

/// Trains a model with the default parameters.
pub fn fit(kind: Kind, rows: &Rows) -> Model {
    standard_trainer(kind).fit(rows)
}

/// The same, after trying other parameters on folds of `rows`.
pub fn fit_tuned(kind: Kind, rows: &Rows) -> Model {
    standard_trainer(kind).fit_tuned(rows)
}

/// A trained model of any kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Model {
    /// One that a node could run.
    Plain(Fitted),
    Rbf(FittedRbf),
}

impl Model {
    pub fn predict(&self, row: &[f64]) -> Label {
        match self {
            Self::Plain(fitted) => fitted.predict(row),
            Self::Rbf(svm) => svm.predict(row),
        }
    }

    /// See [`Fitted::lead`].
    pub fn lead(&self, row: &[f64]) -> Option<f64> {
        match self {
            Self::Plain(fitted) => fitted.lead(row),
            Self::Rbf(_) => None,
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

/// The constant score of a pair of which a class has no row: the other one wins.
fn empty_class_score(rows_of_first: usize, rows_of_second: usize) -> Option<f64> {
    match (rows_of_first, rows_of_second) {
        (_, 0) => Some(ABSENT_CLASS_SCORE),
        (0, _) => Some(-ABSENT_CLASS_SCORE),
        _ => None,
    }
}

/// The rows of a pair of classes. The sign of the first class is -1, and that of the second 1.
fn rows_of_pair(rows: &Rows, first: usize, second: usize) -> impl Iterator<Item = SignedRow<'_>> {
    rows.with_class_indices()
        .filter(move |&(_, class)| class == first || class == second)
        .map(move |(values, class)| SignedRow {
            values,
            sign: if class == second { 1.0 } else { -1.0 },
            weight: rows.weights[class],
        })
}

#[derive(Clone, Copy, PartialEq)]
struct SignedRow<'a> {
    values: &'a [f64],
    sign: f64,
    /// How many rows it stands for.
    weight: f64,
}
