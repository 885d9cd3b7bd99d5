//! Shewhart's thresholds: as the user writes them, and as they apply to a dataset's columns.

mod columns;
mod given;
mod resolve;

pub(crate) use columns::ColumnThresholds;
pub use columns::Threshold;
pub use given::{ParseThresholdsError, Thresholds};
pub(crate) use resolve::threshold_sets;
