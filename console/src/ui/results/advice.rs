//! What a training or a study concludes.

use itertools::Itertools;
use jiff::tz::TimeZone;
use tacit_learn::score::Expected;
use tacit_study::{Baseline, NumberOutlook};

use crate::workflow::retrain::Contest;

#[derive(Default)]
pub struct Advice {
    /// What is recommended and why, or why nothing is.
    pub sentence: String,
    /// Of the recommended model, or else of the best. `None` with too few days.
    pub expected: Option<Expected>,
    /// How many more days it would take to know `expected`.
    pub days_needed: usize,
    pub baselines: Vec<Baseline>,
    /// In the place of `expected` and `baselines`, for a number.
    pub number: Option<NumberOutlook>,
    pub notes: Vec<String>,
}

impl Advice {
    /// Puts the comparison with the running model first, where no screen cuts it off.
    pub fn add_contest(&mut self, contest: &Contest, is_held_back: bool, time_zone: &TimeZone) {
        let sides = contest.sides().into_iter();
        let scores = sides
            .map(|(side, _, scores)| format!("{side} {scores}"))
            .join("; ");
        let held_back = if is_held_back {
            " So u leaves it out."
        } else {
            ""
        };
        let contest = contest.sentence(time_zone);
        let contest = contest.trim_end_matches('.');
        self.sentence = format!("{contest}: {scores}.{held_back} {}", self.sentence);
    }
}
