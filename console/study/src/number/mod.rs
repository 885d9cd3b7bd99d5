//! Training for a zone that holds a number.
//!
//! `node` tests and trains one node's models, `errors` holds what a test found, and `choice` decides
//! among models and baselines. Folds, features, channels and costs have the same owners as for classes.

mod choice;
mod errors;
mod node;

pub(crate) use choice::{NumberContender, NumberVerdict};
pub use errors::{Errors, NumberBaseline, NumberOutlook};
pub(crate) use node::{step_count, train_node};
