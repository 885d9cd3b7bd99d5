//! What a training or a study concludes.

use tacit_learn::score::Expected;
use tacit_study::{Baseline, NumberOutlook};

#[derive(Default)]
pub struct Advice {
    /// What is recommended and why, or why nothing is.
    pub sentence: String,
    /// Of the recommended model, or else of the best. `None` with too few days.
    pub expected: Option<Expected>,
    /// How many more days it would take to know that.
    pub days_needed: usize,
    pub baselines: Vec<Baseline>,
    /// In the place of `expected` and `baselines`, for a number.
    pub number: Option<NumberOutlook>,
    pub notes: Vec<String>,
}
