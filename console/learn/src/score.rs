//! How well labels match the truth.

use serde::Serialize;
use tacit_protocol::{GAP_PERIODS, NO_LABEL};
use tacit_recording::Millis;

/// Rows by true and by given class. It grows with the classes that it meets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Confusion {
    /// `counts[truth][given]`
    counts: Vec<Vec<u64>>,
    /// The rows of each true class that were given [`NO_LABEL`]. They count as wrong.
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
    pub fn of(truth: &[Option<u8>], given: &[u8]) -> Self {
        let mut confusion = Self::default();
        for (&truth, &given) in truth.iter().zip(given) {
            if let Some(truth) = truth {
                confusion.add(truth, given, 1);
            }
        }
        confusion
    }

    /// `weight` is a number of rows, or of any unit of time.
    pub fn add(&mut self, truth: u8, given: u8, weight: u64) {
        let (truth, given) = (
            usize::from(truth),
            (given != NO_LABEL).then_some(usize::from(given)),
        );
        let classes = truth.max(given.unwrap_or(0)) + 1;
        if classes > self.classes() {
            self.unanswered.resize(classes, 0);
            self.counts.resize(classes, Vec::new());
            self.counts
                .iter_mut()
                .for_each(|line| line.resize(classes, 0));
        }
        match given {
            Some(given) => self.counts[truth][given] += weight,
            None => self.unanswered[truth] += weight,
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

    /// The mean over the classes that were true or given, as in scikit-learn. 0 while [`Self::total`] is.
    pub fn macro_f1(&self) -> f64 {
        let scores = || (0..self.classes()).filter_map(|class| self.f1(class));
        scores().fold(0.0, |sum, score| sum + score) / scores().count().max(1) as f64
    }
}

/// The first label and every change of it.
pub fn change_packets(labels: &[u8]) -> usize {
    labels.chunk_by(u8::eq).count()
}

/// How a line of labels follows the events in the truth. An event is a stretch of one true class; rows
/// without truth neither end it nor belong to it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Events {
    /// Also the ideal count of packets: one for each event.
    pub count: usize,
    /// Events during which the label was never right.
    pub missed: usize,
    /// Changes on rows with truth that were not the first to get an event right. A flicker makes two.
    pub false_changes: usize,
    /// From the start of each event that was caught to its first right label, shortest first. The first
    /// event has no known start, and so no delay. A gap counts as one period.
    pub delays: Vec<Millis>,
}

impl Events {
    pub fn of(times: &[Millis], period: Millis, truth: &[Option<u8>], given: &[u8]) -> Self {
        let mut events = Self::default();
        let (mut class, mut waited) = (None, None);
        let mut change_is_unearned = false;
        for (row, (&truth, &label)) in truth.iter().zip(given).enumerate() {
            if row > 0 && label != given[row - 1] {
                events.false_changes += usize::from(change_is_unearned);
                change_is_unearned = truth.is_some();
            }
            if truth.is_none() {
                continue;
            }
            if truth != class {
                events.count += 1;
                events.missed += usize::from(waited.is_some());
                (class, waited) = (truth, Some(0));
            } else if let Some(waited) = &mut waited {
                let step = times[row] - times[row - 1];
                *waited += if step > period * Millis::from(GAP_PERIODS) {
                    period
                } else {
                    step
                };
            }
            if truth == Some(label)
                && let Some(delay) = waited.take()
            {
                events.delays.extend((events.count > 1).then_some(delay));
                change_is_unearned = false;
            }
        }
        events.missed += usize::from(waited.is_some());
        events.false_changes += usize::from(change_is_unearned);
        events.delays.sort_unstable();
        events
    }

    /// [`Self::count`], which the truth alone decides.
    pub fn ideal_packets(truth: &[Option<u8>]) -> usize {
        change_packets(&truth.iter().flatten().copied().collect::<Vec<_>>())
    }

    pub fn median_delay(&self) -> Option<Millis> {
        let upper = *self.delays.get(self.delays.len() / 2)?;
        Some(upper.midpoint(self.delays[(self.delays.len() - 1) / 2]))
    }

    pub fn worst_delay(&self) -> Option<Millis> {
        self.delays.last().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn truth(text: &str) -> Vec<Option<u8>> {
        text.chars()
            .map(|class| class.to_digit(10).map(|class| class as u8))
            .collect()
    }

    fn given(text: &str) -> Vec<u8> {
        truth(text)
            .into_iter()
            .map(|label| label.unwrap_or(NO_LABEL))
            .collect()
    }

    fn events(true_line: &str, given_line: &str) -> Events {
        let times: Vec<_> = (0..).step_by(10).take(true_line.len()).collect();
        Events::of(&times, 10, &truth(true_line), &given(given_line))
    }

    #[test]
    fn macro_f1_counts_a_class_that_was_only_given_and_skips_one_never_met() {
        let confusion = Confusion::of(&truth("0001-1"), &given("003111"));
        assert_eq!(confusion.accuracy(), 0.8);
        assert_eq!(confusion.macro_f1(), (0.8 + 1.0 + 0.0) / 3.0);
    }

    #[test]
    fn no_answer_is_wrong() {
        let confusion = Confusion::of(&truth("0011"), &given("0-11"));
        assert_eq!(
            (confusion.total(), confusion.accuracy(), confusion.f1(0)),
            (4, 0.75, Some(2.0 / 3.0))
        );
    }

    #[test]
    fn a_flicker_is_two_false_changes_and_an_early_change_is_none() {
        let found = events("000011110000", "010111111100");
        assert_eq!(
            found,
            Events {
                count: 3,
                missed: 0,
                false_changes: 2,
                delays: vec![0, 20]
            }
        );
        assert_eq!(
            (found.median_delay(), found.worst_delay()),
            (Some(10), Some(20))
        );
        assert_eq!(change_packets(&given("010111111100")), 5);
    }

    #[test]
    fn events_are_missed_at_either_end_and_unwatched_changes_are_not_judged() {
        assert_eq!(
            events("11000---001", "00000110000"),
            Events {
                count: 3,
                missed: 2,
                false_changes: 0,
                delays: vec![0]
            }
        );
    }

    #[test]
    fn a_gap_is_no_delay() {
        let found = Events::of(&[0, 10, 9_000, 9_010], 10, &truth("0111"), &given("0001"));
        assert_eq!(found.delays, [20]);
    }
}
