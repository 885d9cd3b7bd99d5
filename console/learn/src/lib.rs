//! Training models, and quantising them for Tacit's nodes.
//!
//! [`train`] takes a dataset all the way to a [`SavedModel`]. On the way, a [`Trainer`] fits a
//! floating-point model to [`Rows`], and [`quantise`] turns that into a node's program.
//! [`out_of_fold`] and [`score`] tell how such a program does on rows that it has not seen.
//! [`cluster`] needs no labels.

mod belief;
mod branch;
pub mod c_header;
pub mod cluster;
mod dwell;
mod excerpt;
pub mod features;
mod fit;
mod fitted;
pub mod folds;
pub mod fusion;
pub mod health;
pub mod history;
mod kind;
mod median;
mod number_scale;
pub mod quantise;
mod rows;
pub mod run;
mod samples;
mod saved_model;
mod scheme;
pub mod score;
#[cfg(test)]
mod test_labels;
mod thinning;
mod timetable;
mod training;

pub use belief::{Belief, heartbeat_bound, streaming_bound};
pub use excerpt::is_in_excerpt;
pub use fit::{
    Boost, DecisionTree, FittedRbf, Forest, Lasso, Lda, LinearSvm, Logistic, MAX_RBF_ROWS, Model,
    NaiveBayes, Qda, RbfSvm, Ridge, Trainer, fit, fit_tuned, standard_trainer,
};
pub use fitted::{Fitted, Gaussian, POINTS_PER_NAT, Plane, Tree, TreeNode};
pub use kind::{Kind, UnknownKind};
pub use number_scale::NumberScale;
pub use rows::Rows;
pub use saved_model::{Input, SavedModel};
pub use scheme::{Scheme, UnknownScheme};
pub use thinning::evenly_spread;
pub use timetable::{Timetable, Usual};
pub use training::{
    Firmness, ForwardRun, MAX_NODE_ROWS, NumberRun, OutOfFold, Recipe, TrainError, cost_of_packets,
    default_max_delay, describe, forward_numbers, forward_runs, max_lag, out_of_fold, train,
    train_each,
};

/// One value for each class.
type PerClass<T> = [T; tacit_protocol::MAX_CLASSES];
