//! How often a zone's belief is right, from the questions that were drawn at random.

use std::fmt;

use serde::Serialize;
use tacit_learn::score::Deviation;
use tacit_recording::LabelNumber;
use tacit_recording::text::same_name;
use tacit_recording::time::{LabTime, Length};

use crate::text;

/// The range holds the truth nine times in ten.
const STANDARD_ERRORS: f64 = 1.645;

/// One random question.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    pub time: LabTime,
    /// The time that it was drawn from, which is longer after a weekend.
    pub stands_for: Length,
    /// `None` if it was skipped.
    pub was_right: Option<bool>,
}

/// Of the share of the time that was open to questions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// Among the answered.
    pub accuracy: f64,
    /// People skip what is hard, which models find hard too. So this end takes every skipped
    /// question for wrong, and the other for right.
    pub low: f64,
    pub high: f64,
    pub answered: usize,
    pub skipped: usize,
}

/// A number is right if it is within one.
pub fn is_right(truth: &str, given: &str, is_number: bool) -> bool {
    match LabelNumber::value_of(truth).zip(LabelNumber::value_of(given)) {
        Some((truth, given)) if is_number => Deviation::is_within_one(truth, given),
        _ => same_name(truth, given),
    }
}

impl Estimate {
    /// `None` until one of them has an answer.
    pub fn of(trials: &[Trial]) -> Option<Self> {
        let with = |outcome| {
            trials
                .iter()
                .filter(move |trial| trial.was_right == outcome)
        };
        let weight = |trial: &Trial| trial.stands_for.as_seconds();
        let [right, wrong, unknown] =
            [Some(true), Some(false), None].map(|outcome| with(outcome).map(weight).sum::<f64>());
        if right + wrong == 0.0 {
            return None;
        }

        let total = right + wrong + unknown;
        // Kish: unequal weights tell as much as this many equal ones.
        let count = total.powi(2)
            / trials
                .iter()
                .map(|trial| weight(trial).powi(2))
                .sum::<f64>();
        let skipped = with(None).count();
        Some(Self {
            accuracy: 1.0 - wrong / (right + wrong),
            low: wilson_bound(right / total, count, -STANDARD_ERRORS),
            high: wilson_bound((right + unknown) / total, count, STANDARD_ERRORS),
            answered: trials.len() - skipped,
            skipped,
        })
    }

    /// As in `12 random answers and 1 skip`.
    pub fn basis(&self) -> String {
        let answers = text::counted(self.answered, "random answer");
        match self.skipped {
            0 => answers,
            skipped => format!("{answers} and {}", text::counted(skipped, "skip")),
        }
    }
}

/// As in `86% (67 to 95%)`.
impl fmt::Display for Estimate {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [accuracy, low, high] =
            [self.accuracy, self.low, self.high].map(|share| (100.0 * share).round() as u8);
        write!(formatter, "{accuracy}% ({low} to {high}%)")
    }
}

/// One end of Wilson's interval, which holds for few trials and for shares near 1.
fn wilson_bound(share: f64, count: f64, standard_errors: f64) -> f64 {
    let prior = standard_errors.powi(2) / count;
    let spread = (share * (1.0 - share) / count + prior / count / 4.0).sqrt();
    ((share + prior / 2.0 + standard_errors * spread) / (1.0 + prior)).clamp(0.0, 1.0)
}

#[cfg(test)]
mod tests {
    use tacit_recording::time::HOUR;

    use super::*;

    fn trial(hours: i64, was_right: Option<bool>) -> Trial {
        Trial {
            time: LabTime(0),
            stands_for: hours * HOUR,
            was_right,
        }
    }

    #[test]
    fn a_question_counts_by_the_time_that_it_was_drawn_from() {
        let estimate = Estimate::of(&[trial(21, Some(true)), trial(7, Some(false))]).unwrap();
        assert_eq!(estimate.accuracy, 0.75);
    }

    #[test]
    fn skipped_questions_alone_give_no_estimate() {
        assert_eq!(Estimate::of(&[trial(7, None)]), None);
    }

    #[test]
    fn the_range_holds_nine_times_in_ten_even_if_only_errors_are_skipped() {
        let mut random = fastrand::Rng::with_seed(1);
        for (accuracy, share_of_errors_skipped) in [(0.6, 0.0), (0.9, 0.0), (0.7, 0.8)] {
            let mut holds = || {
                let mut draw = |_| {
                    let is_right = random.f64() < accuracy;
                    let is_skipped = !is_right && random.f64() < share_of_errors_skipped;
                    trial(random.i64(4..22), (!is_skipped).then_some(is_right))
                };
                let estimate = Estimate::of(&Vec::from_iter((0..28).map(&mut draw))).unwrap();
                (estimate.low..=estimate.high).contains(&accuracy)
            };
            let held = (0..1000).filter(|_| holds()).count();
            assert!((870..990).contains(&held), "{held} of 1000 at {accuracy}");
        }
    }
}
