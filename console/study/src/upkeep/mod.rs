//! Keeping a zone's models right with a few answers a day.
//!
//! [`Round::draw`] chooses questions, and [`Estimate`] tells what the random ones say. [`retrain`]
//! makes new models, and its [`Comparison`] decides whether they are better. The live console calls
//! these on a lab, and [`simulate`] on a recording.

mod baselines;
mod beliefs;
mod checks;
mod comparison;
mod deployed;
mod doubt;
mod estimate;
mod failure;
mod held_samples;
mod refit;
mod retraining;
mod round;
mod simulation;

pub use beliefs::WARM_UP;
pub use comparison::{Comparison, Showing, Verdict};
pub use deployed::{Change, Deployed, Models, OwnModel};
pub use estimate::{Estimate, Trial, is_right};
pub use retraining::{Challenge, LONGEST_TEST, compare, failing_since, retrain};
pub use round::{Pick, Round, Subject};
pub use simulation::{Upkeep, end_of_first_days, simulate};
