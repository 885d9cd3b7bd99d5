//! Whether labels catch the stretches of each true class, and how soon.

use tacit_protocol::Label;
use tacit_recording::time::{LabTime, Length};

/// The first label and every change of it.
pub fn change_packets(labels: &[Label]) -> usize {
    labels.chunk_by(Label::eq).count()
}

/// How a line of labels follows the events in the truth. An event is a stretch of one true class;
/// rows without truth neither end it nor belong to it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Events {
    /// Also the ideal count of packets: one for each event.
    pub count: usize,
    /// Events during which the label was never right.
    pub missed: usize,
    /// Changes on rows with truth that were not the first to get an event right. A flicker makes
    /// two.
    pub false_changes: usize,
    /// From the start of each event that was caught to its first right label, shortest first. The
    /// first event has no known start, and so no delay. A gap counts as one period.
    pub delays: Vec<Length>,
}

impl Events {
    pub fn of(times: &[LabTime], period: Length, truth: &[Option<Label>], given: &[Label]) -> Self {
        let mut events = Self::default();
        let mut event_class = None;
        // How long the event has lasted, until a right label catches it.
        let mut uncaught_for = None;
        // Each event counts as missed, and each change as false, until it proves otherwise.
        let mut last_change_is_false = false;

        for (row, (&truth, &label)) in truth.iter().zip(given).enumerate() {
            if row > 0 && label != given[row - 1] {
                last_change_is_false = truth.is_some();
                if last_change_is_false {
                    events.false_changes += 1;
                }
            }
            let Some(truth) = truth else {
                continue;
            };

            if event_class != Some(truth) {
                event_class = Some(truth);
                uncaught_for = Some(Length::ZERO);
                events.count += 1;
                events.missed += 1;
            } else if let Some(delay) = &mut uncaught_for {
                let step = times[row] - times[row - 1];
                let is_gap = step > period.longest_step();
                *delay += if is_gap { period } else { step };
            }

            if label == truth
                && let Some(delay) = uncaught_for.take()
            {
                events.missed -= 1;
                if events.count > 1 {
                    events.delays.push(delay);
                }
                if last_change_is_false {
                    last_change_is_false = false;
                    events.false_changes -= 1;
                }
            }
        }
        events.delays.sort_unstable();
        events
    }

    /// [`Self::count`], which the truth alone decides.
    pub fn ideal_packets(truth: &[Option<Label>]) -> usize {
        let known: Vec<_> = truth.iter().flatten().copied().collect();
        change_packets(&known)
    }

    pub fn median_delay(&self) -> Option<Length> {
        let upper = *self.delays.get(self.delays.len() / 2)?;
        let lower = self.delays[(self.delays.len() - 1) / 2];
        Some((lower + upper) / 2)
    }

    pub fn worst_delay(&self) -> Option<Length> {
        self.delays.last().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_labels::{given, truth};

    fn events(true_line: &str, given_line: &str) -> Events {
        let times: Vec<_> = (0..)
            .step_by(10)
            .map(LabTime)
            .take(true_line.len())
            .collect();
        Events::of(&times, Length(10), &truth(true_line), &given(given_line))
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
                delays: vec![Length::ZERO, Length(20)]
            }
        );
        assert_eq!(found.median_delay(), Some(Length(10)));
        assert_eq!(found.worst_delay(), Some(Length(20)));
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
                delays: vec![Length::ZERO]
            }
        );
    }

    #[test]
    fn a_gap_is_no_delay() {
        let found = Events::of(
            &[LabTime(0), LabTime(10), LabTime(9_000), LabTime(9_010)],
            Length(10),
            &truth("0111"),
            &given("0001"),
        );
        assert_eq!(found.delays, [Length(20)]);
    }
}
