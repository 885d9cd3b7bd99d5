//! What training does differently for a zone that holds a number.
//!
//! `evaluation` tests a node's model, `errors` holds what a test found, and `choice` decides among
//! models and baselines. Folds, features, channels and costs have the same owners as for classes.

mod choice;
mod errors;
mod evaluation;

pub(crate) use choice::{NumberContender, NumberVerdict};
pub use errors::{Errors, NumberBaseline, NumberOutlook};
pub(crate) use evaluation::evaluate;
