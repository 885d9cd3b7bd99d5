//! Labels that count for more, or for less, than their one row.

use std::iter::repeat_n;

use tacit_protocol::MAX_CLASSES;

use super::{Dataset, Target};
use crate::time::{LabTime, Length};
use crate::{Origin, Span};

/// An answer counts as this much labelled time, since rows that are closer say much the same.
pub const ANSWER_WEIGHT: Length = Length::minutes(30);

impl Dataset {
    /// Gives the labels from `time` on at least this `share` of all the weight, whose sum stays.
    pub fn favour_labels_since(&mut self, time: LabTime, share: f64) {
        let first_new = self.times.partition_point(|&own| own < time);
        let Target {
            labels, weights, ..
        } = &mut self.target;
        weights.resize(labels.len(), 1.0);
        let (old, new) = weights.split_at_mut(first_new);
        let sum = |weights: &[f64], first: usize| -> f64 {
            let rows = weights.iter().zip(&labels[first..]);
            rows.filter_map(|(weight, label)| label.and(Some(weight)))
                .sum()
        };
        let (old_sum, new_sum) = (sum(old, 0), sum(new, first_new));
        let total = old_sum + new_sum;
        if new_sum == 0.0 || new_sum >= share * total {
            return;
        }
        for weight in old {
            *weight *= (1.0 - share) * total / old_sum;
        }
        for weight in new {
            *weight *= share * total / new_sum;
        }
    }
}

impl Target {
    /// From the span that each row is in, if any.
    pub(super) fn weigh_answers(&mut self, spans: &[Option<&Span>], period: Length) {
        for (row, span) in spans.iter().enumerate() {
            if let Some(span) = span.filter(|span| span.origin == Origin::Answer) {
                let length = (span.end - span.start).max(period);
                self.weights.resize(spans.len(), 1.0);
                self.weights[row] = ANSWER_WEIGHT.share_of(length).max(1.0);
            }
        }
    }

    /// The rising, labelled `rows`, each as often as its weight says. Of rows that weigh a third,
    /// every third stays, starting with the first of each class.
    pub fn weighted(&self, rows: &[usize]) -> Vec<usize> {
        if self.weights.is_empty() {
            return rows.to_vec();
        }
        let mut owed = [0.0_f64; MAX_CLASSES];
        let mut weighted = Vec::new();
        for &row in rows {
            let owed = &mut owed[self.labels[row].map_or(0, |label| label.index())];
            *owed += self.weights[row];
            let copies = owed.ceil();
            *owed -= copies;
            weighted.extend(repeat_n(row, copies as usize));
        }
        weighted
    }
}
