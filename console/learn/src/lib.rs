//! Training models and quantising them for Tacit's nodes.

pub mod c_header;
pub mod cluster;
mod fit;
mod fitted;
pub mod folds;
pub mod fusion;
mod kind;
mod node_model;
pub mod quantise;
mod rows;
pub mod score;
mod training;

pub use fit::{MAX_RBF_ROWS, Model, RbfSvm, Setup, fit, fit_with};
pub use fitted::{Fitted, Gaussian, Plane, Tree, TreeNode};
pub use kind::Kind;
pub use node_model::{Input, NodeModel};
pub use rows::Rows;
pub use training::{
    MAX_NODE_ROWS, OutOfFold, Recipe, Scheme, TrainError, default_max_delay, describe, out_of_fold,
    train,
};
