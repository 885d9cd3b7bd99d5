//! How often each class was taken for each other.

use itertools::Itertools;
use serde::Serialize;
use tacit_protocol::Label;

/// Rows by true and by given class. It grows with the classes that it meets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Confusion {
    /// `counts[truth][given]`
    counts: Vec<Vec<u64>>,
    /// The rows of each true class that were given [`Label::NONE`]. They count as wrong.
    unanswered: Vec<u64>,
}

impl Confusion {
    pub fn new(classes: usize) -> Self {
        Self {
            counts: vec![vec![0; classes]; classes],
            unanswered: vec![0; classes],
        }
    }

    /// Of the rows that have truth.
    pub fn of(truth: &[Option<Label>], given: &[Label]) -> Self {
        Self::of_rows(truth.iter().copied().zip(given.iter().copied()))
    }

    /// The same from pairs. Neighbours are mostly equal, and are then added at once.
    pub(super) fn of_rows(pairs: impl Iterator<Item = (Option<Label>, Label)>) -> Self {
        let mut confusion = Self::default();
        pairs
            .dedup_with_count()
            .for_each(|(count, (truth, given))| {
                if let Some(truth) = truth {
                    confusion.add(truth, given, count as u64);
                }
            });
        confusion
    }

    /// `weight` is a number of rows, or of any unit of time.
    pub fn add(&mut self, truth: Label, given: Label, weight: u64) {
        self.make_room_for(truth);
        if given == Label::NONE {
            self.unanswered[truth.index()] += weight;
        } else {
            self.make_room_for(given);
            self.counts[truth.index()][given.index()] += weight;
        }
    }

    /// Adds `other` that many times.
    pub fn merge(&mut self, other: &Self, times: u64) {
        for (truth, line) in (0..).map(Label).zip(&other.counts) {
            for (given, count) in (0..).map(Label).zip(line) {
                self.add(truth, given, count * times);
            }
            self.add(truth, Label::NONE, other.unanswered[truth.index()] * times);
        }
    }

    /// Less a `part` that was merged into it.
    pub(super) fn without(&self, part: &Self) -> Self {
        let mut rest = self.clone();
        let lines = rest.counts.iter_mut().zip(&part.counts);
        for (line, of_part) in lines.chain([(&mut rest.unanswered, &part.unanswered)]) {
            for (count, of_part) in line.iter_mut().zip(of_part) {
                *count -= of_part;
            }
        }
        rest
    }

    /// To the nearest whole counts.
    pub(super) fn divided_by(mut self, divisor: u64) -> Self {
        for count in self.counts.iter_mut().flatten().chain(&mut self.unanswered) {
            *count = (*count + divisor / 2) / divisor;
        }
        self
    }

    fn make_room_for(&mut self, label: Label) {
        let classes = label.index() + 1;
        if classes <= self.classes() {
            return;
        }
        self.unanswered.resize(classes, 0);
        self.counts.resize(classes, Vec::new());
        for line in &mut self.counts {
            line.resize(classes, 0);
        }
    }

    pub fn classes(&self) -> usize {
        self.counts.len()
    }

    /// 0 for a class that was never met.
    pub fn count(&self, truth: usize, given: usize) -> u64 {
        self.counts
            .get(truth)
            .and_then(|line| line.get(given))
            .copied()
            .unwrap_or(0)
    }

    /// The rows that truly were of `class`.
    pub fn support(&self, class: usize) -> u64 {
        self.counts
            .get(class)
            .map_or(0, |line| line.iter().sum::<u64>() + self.unanswered[class])
    }

    pub fn total(&self) -> u64 {
        (0..self.classes()).map(|class| self.support(class)).sum()
    }

    /// 0 while [`Self::total`] is.
    pub fn accuracy(&self) -> f64 {
        let right: u64 = (0..self.classes())
            .map(|class| self.count(class, class))
            .sum();
        right as f64 / self.total().max(1) as f64
    }

    /// `None` for a class that was neither true nor given.
    pub fn f1(&self, class: usize) -> Option<f64> {
        let given: u64 = (0..self.classes())
            .map(|truth| self.count(truth, class))
            .sum();
        let both = given + self.support(class);
        (both > 0).then(|| 2.0 * self.count(class, class) as f64 / both as f64)
    }

    /// The mean over the classes that were true or given, as in scikit-learn. 0 while
    /// [`Self::total`] is.
    pub fn macro_f1(&self) -> f64 {
        let scores: Vec<_> = (0..self.classes())
            .filter_map(|class| self.f1(class))
            .collect();
        if scores.is_empty() {
            return 0.0;
        }
        scores.iter().sum::<f64>() / scores.len() as f64
    }

    /// The macro F1 for people to read. `None` until two classes have been true: before that it is
    /// 1 for a model that never speaks, and a single mistake halves it.
    pub fn reported_f1(&self) -> Option<f64> {
        (self.true_classes() > 1).then(|| self.macro_f1())
    }

    /// How many classes have been true.
    pub fn true_classes(&self) -> usize {
        let classes = 0..self.classes();
        classes.filter(|&class| self.support(class) > 0).count()
    }

    /// The class that was true most often.
    pub fn commonest_class(&self) -> Option<usize> {
        (0..self.classes()).max_by_key(|&class| self.support(class))
    }

    /// What always giving `class` would have made of the same truth.
    pub fn if_always(&self, class: usize) -> Self {
        let mut constant = Self::default();
        for truth in 0..self.classes() {
            constant.add(Label(truth as u8), Label(class as u8), self.support(truth));
        }
        constant
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_labels::{given, truth};

    #[test]
    fn macro_f1_counts_a_class_that_was_only_given_and_skips_one_never_met() {
        let confusion = Confusion::of(&truth("0001-1"), &given("003111"));
        assert_eq!(confusion.accuracy(), 0.8);
        assert_eq!(confusion.macro_f1(), (0.8 + 1.0 + 0.0) / 3.0);
    }

    #[test]
    fn one_true_class_has_no_f1_to_report_whatever_was_given() {
        let reported =
            |truths, answers| Confusion::of(&truth(truths), &given(answers)).reported_f1();
        assert_eq!(reported("111", "111"), None);
        assert_eq!(reported("000", "001"), None);
        assert_eq!(reported("001", "000"), Some(0.4));
    }

    #[test]
    fn no_answer_is_wrong() {
        let confusion = Confusion::of(&truth("0011"), &given("0-11"));
        assert_eq!(confusion.total(), 4);
        assert_eq!(confusion.accuracy(), 0.75);
        assert_eq!(confusion.f1(0), Some(2.0 / 3.0));
    }
}
