//! Picks some rows to stand for many.

use std::cmp::Reverse;

use tacit_protocol::{Label, MAX_CLASSES};

use crate::PerClass;

pub(crate) fn count_classes(labels: impl IntoIterator<Item = Label>) -> PerClass<usize> {
    let mut counts = [0; MAX_CLASSES];
    for label in labels {
        counts[label.index()] += 1;
    }
    counts
}

/// The lowest of the classes that have most rows.
pub(crate) fn commonest_class(labels: impl IntoIterator<Item = Label>) -> Label {
    let mut counts = [0_usize; Label::NONE.0 as usize];
    for label in labels {
        counts[label.index()] += 1;
    }
    let classes = 0..Label::NONE.0;
    Label(
        classes
            .min_by_key(|&class| Reverse(counts[usize::from(class)]))
            .unwrap_or(0),
    )
}

/// Picks rows evenly through time. It takes from the largest classes first, so that a rare one
/// stays whole.
pub(crate) struct Thinning {
    counts: PerClass<usize>,
    /// The most rows that any one class keeps.
    quota: usize,
    /// Grows with every row of a class, and pays for each that is kept.
    credit: PerClass<usize>,
}

impl Thinning {
    /// To keep at most `most` rows, of classes that have `counts`.
    pub fn new(counts: PerClass<usize>, most: usize) -> Self {
        let mut smallest_first = counts;
        smallest_first.sort_unstable();

        // What a small class leaves of its even share goes to the larger ones.
        let mut rows_left = most;
        let mut quota = 0;
        for (served, count) in smallest_first.into_iter().enumerate() {
            quota = (rows_left / (MAX_CLASSES - served)).max(1);
            if count > quota {
                break;
            }
            rows_left = rows_left.saturating_sub(count);
        }

        Self {
            counts,
            quota,
            credit: counts.map(|count| count / 2),
        }
    }

    /// Whether the next row, which has this label, stays.
    pub fn keeps(&mut self, label: Label) -> bool {
        let count = self.counts[label.index()];
        let credit = &mut self.credit[label.index()];
        *credit += self.quota.min(count);
        if *credit < count {
            return false;
        }
        *credit -= count;
        true
    }

    /// How many rows a kept row of each class stands for.
    pub fn weights(&self) -> PerClass<f64> {
        self.counts
            .map(|count| (count as f64 / self.quota as f64).max(1.0))
    }
}

/// At most `most` of `rows`.
pub fn evenly_spread(rows: &[usize], most: usize) -> Vec<usize> {
    let stride = rows.len().div_ceil(most).max(1);
    rows.iter().copied().step_by(stride).collect()
}
