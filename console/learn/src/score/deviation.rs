//! How far numbers were from the truth.

use std::ops::Range;

use tacit_recording::time::{LabTime, Length};
use tacit_recording::{LabelNumber, Mark, Timeline};

use crate::Belief;

/// What doubles may add to a difference, as in 2.2 - 1.2. It is half a label's last decimal.
const ROUNDING: f64 = 5e-7;

/// The errors of answers that are numbers, each with a weight in rows or in milliseconds.
///
/// ```
/// use tacit_learn::score::Deviation;
///
/// let deviation = Deviation::by_rows([(0.0, 0.0), (7.0, 8.0), (20.0, 15.0), (3.0, 3.0)]);
/// assert_eq!(deviation.mean_absolute_error(), 1.5);
/// assert_eq!(deviation.within_one(), 0.75);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Deviation {
    weight: u64,
    weight_within_one: u64,
    weighted_error: f64,
}

impl Deviation {
    /// Of pairs of truth and answer, which all weigh the same.
    pub fn by_rows(pairs: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let mut deviation = Self::default();
        for (truth, given) in pairs {
            deviation.add(truth, given, 1);
        }
        deviation
    }

    /// Of a belief, weighted by the milliseconds of `span` in which it and the truth were numbers.
    pub fn by_time(
        span: Range<LabTime>,
        truth: &Timeline<Mark>,
        belief: &Timeline<Belief>,
    ) -> Self {
        let mut deviation = Self::default();
        for (truth, given, weight) in judged_pieces(span, truth, belief) {
            deviation.add(truth, given, weight);
        }
        deviation
    }

    /// The one number that would have done best in the time that [`by_time`](Self::by_time)
    /// judges, and its score. It is the truth's median, which is known only afterwards.
    pub(super) fn best_constant_by_time(
        span: Range<LabTime>,
        truth: &Timeline<Mark>,
        belief: &Timeline<Belief>,
    ) -> Option<(f64, Self)> {
        let pieces = judged_pieces(span, truth, belief);
        Self::best_constant(pieces.map(|(truth, _, weight)| (truth, weight)).collect())
    }

    /// The one number that does best on `truths`, each with its weight, and its score. Of two that
    /// do equally well, it is the lower.
    pub fn best_constant(mut truths: Vec<(f64, u64)>) -> Option<(f64, Self)> {
        truths.sort_by(|(one, _), (other, _)| one.total_cmp(other));
        let total: u64 = truths.iter().map(|(_, weight)| weight).sum();
        let mut so_far = 0;
        let &(median, _) = truths.iter().find(|(_, weight)| {
            so_far += weight;
            so_far * 2 >= total
        })?;

        let mut deviation = Self::default();
        for (truth, weight) in truths {
            deviation.add(truth, median, weight);
        }
        Some((median, deviation))
    }

    /// Whether an answer is near enough to count as right.
    pub fn is_within_one(truth: f64, given: f64) -> bool {
        (truth - given).abs() <= 1.0 + ROUNDING
    }

    pub fn add(&mut self, truth: f64, given: f64, weight: u64) {
        self.weight += weight;
        self.weighted_error += (truth - given).abs() * weight as f64;
        if Self::is_within_one(truth, given) {
            self.weight_within_one += weight;
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.weight += other.weight;
        self.weight_within_one += other.weight_within_one;
        self.weighted_error += other.weighted_error;
    }

    /// The rows or milliseconds that were judged.
    pub fn total(&self) -> u64 {
        self.weight
    }

    /// The same, in a score [`by_time`](Self::by_time).
    pub fn judged(&self) -> Length {
        Length(self.weight.cast_signed())
    }

    /// 0 while [`Self::total`] is.
    pub fn mean_absolute_error(&self) -> f64 {
        self.weighted_error / self.weight.max(1) as f64
    }

    /// The share that was off by at most one. 0 while [`Self::total`] is.
    pub fn within_one(&self) -> f64 {
        self.weight_within_one as f64 / self.weight.max(1) as f64
    }
}

/// Truth, belief and milliseconds.
fn judged_pieces<'a>(
    span: Range<LabTime>,
    truth: &'a Timeline<Mark>,
    belief: &'a Timeline<Belief>,
) -> impl Iterator<Item = (f64, f64, u64)> {
    let pieces = truth.pieces(span).flat_map(|piece| belief.pieces(piece));
    pieces.filter_map(|piece| {
        let truth = LabelNumber::value_of(truth.at(piece.start).truth()?)?;
        let given = LabelNumber::value_of(belief.at(piece.start).class()?)?;
        Some((truth, given, (piece.end - piece.start).0.unsigned_abs()))
    })
}

#[cfg(test)]
mod tests {
    use tacit_recording::Origin;

    use super::*;

    #[test]
    fn only_time_with_a_test_truth_and_a_fresh_answer_is_judged() {
        let mut truth = Timeline::default();
        truth.paint(LabTime(0)..LabTime(30), Mark::answer("2"));
        truth.paint(LabTime(30)..LabTime(60), Mark::answer("10"));
        truth.paint(
            LabTime(60)..LabTime(90),
            Mark::Class("50".into(), Origin::Cluster),
        );
        let mut belief = Timeline::default();
        belief.paint(LabTime(0)..LabTime::MAX, Belief::of_class("3"));
        belief.paint(LabTime(40)..LabTime(60), Belief::Stale);

        let span = LabTime(0)..LabTime(100);
        let deviation = Deviation::by_time(span.clone(), &truth, &belief);
        assert_eq!(deviation.judged(), Length(40));
        assert_eq!(deviation.mean_absolute_error(), 2.5);
        assert_eq!(deviation.within_one(), 0.75);

        let (constant, its) = Deviation::best_constant_by_time(span, &truth, &belief).unwrap();
        assert_eq!((constant, its.mean_absolute_error()), (2.0, 2.0));
    }

    #[test]
    fn exactly_one_off_is_within_one() {
        assert!(Deviation::is_within_one(2.2, 1.2));
        assert!(!Deviation::is_within_one(2.200001, 1.2));
    }
}
