//! Training models and quantising them for Tacit's nodes.

mod belief;
pub mod c_header;
pub mod cluster;
mod fit;
mod fitted;
pub mod folds;
pub mod fusion;
mod kind;

pub mod quantise;
mod rows;
pub mod run;
mod saved_model;
mod scheme;
pub mod score;
#[cfg(test)]
mod test_labels;
mod training;

pub use belief::Belief;
pub use fit::{MAX_RBF_ROWS, Model, RbfSvm, Setup, fit, fit_with};
pub use fitted::{Fitted, Gaussian, Plane, Tree, TreeNode};
pub use kind::Kind;
pub use rows::Rows;
pub use saved_model::{Input, SavedModel};
pub use scheme::{Scheme, UnknownScheme};
pub use training::{
    MAX_NODE_ROWS, OutOfFold, Recipe, TrainError, default_max_delay, describe, out_of_fold, train,
};
