//! Finding where to split a tree's node: exactly, by Gini impurity.

use crate::Rows;
use crate::rows::PerClass;

/// A feature's values as ranks, so that a node's rows can be counted instead of sorted.
struct Ranked {
    distinct: Vec<f64>,
    ranks: Vec<u32>,
}

impl Ranked {
    fn new(values: impl Iterator<Item = f64>) -> Self {
        // A sensor often repeats its last reading, and a repeat needs no place in the sort.
        let mut changes: Vec<(f64, u32)> = Vec::new();
        let mut ranks: Vec<u32> = Vec::new();
        for value in values {
            if changes.last().is_none_or(|last| last.0 != value) {
                changes.push((value, changes.len() as u32));
            }
            ranks.push(changes.len() as u32 - 1);
        }
        changes.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut distinct, mut rank_of_change) = (Vec::new(), vec![0; changes.len()]);
        for (value, change) in changes {
            if distinct.last() != Some(&value) {
                distinct.push(value);
            }
            rank_of_change[change as usize] = distinct.len() as u32 - 1;
        }
        ranks
            .iter_mut()
            .for_each(|rank| *rank = rank_of_change[*rank as usize]);
        Self { distinct, ranks }
    }
}

/// A row in a tree's training set.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub row: u32,
    pub class: u8,
    /// How often the bootstrap drew it.
    pub copies: u8,
}

#[derive(Clone, Copy)]
pub(super) struct Split {
    pub feature: usize,
    pub threshold: f64,
    /// The fall in impurity, in rows.
    pub gain: f64,
    last_left_rank: u32,
    /// The empty space around the threshold, as a share of the feature's range.
    clearance: f64,
}

impl Split {
    /// Of equally pure splits, the one with most room for a sensor to drift wins.
    pub fn beats(&self, other: &Self) -> bool {
        let is_tied = (self.gain - other.gain).abs() < 1e-9 * self.gain;
        if is_tied {
            self.clearance > other.clearance
        } else {
            self.gain > other.gain
        }
    }
}

pub(super) struct Splitter {
    features: Vec<Ranked>,
    classes: usize,
    weights: PerClass<f64>,
    /// By rank and class. All zeros between searches.
    histogram: Vec<u32>,
    occupied: Vec<u32>,
}

impl Splitter {
    pub fn new(rows: &Rows) -> Self {
        let rank = |feature| Ranked::new(rows.iter().map(|(row, _)| row[feature]));
        let features: Vec<_> = (0..rows.width()).map(rank).collect();
        let most = features
            .iter()
            .map(|feature| feature.distinct.len())
            .max()
            .unwrap_or(0);
        let histogram = vec![0; most * rows.classes()];
        Self {
            features,
            classes: rows.classes(),
            weights: rows.weights,
            histogram,
            occupied: Vec::new(),
        }
    }

    /// The rows of each class that `members` stand for.
    pub fn totals(&self, members: &[Member]) -> PerClass<f64> {
        let mut counts = PerClass::<u32>::default();
        members
            .iter()
            .for_each(|member| counts[usize::from(member.class)] += u32::from(member.copies));
        std::array::from_fn(|class| f64::from(counts[class]) * self.weights[class])
    }

    /// `None` if the feature is constant among `members`.
    pub fn best(
        &mut self,
        feature: usize,
        members: &[Member],
        totals: &PerClass<f64>,
    ) -> Option<Split> {
        let (Ranked { distinct, ranks }, classes) = (&self.features[feature], self.classes);
        let (mut low, mut high) = (u32::MAX, 0);
        for member in members {
            let rank = ranks[member.row as usize];
            self.histogram[rank as usize * classes + usize::from(member.class)] +=
                u32::from(member.copies);
            (low, high) = (low.min(rank), high.max(rank));
        }
        self.occupied.clear();
        if (high.saturating_sub(low) as usize) < 8 * members.len() {
            let bins = self
                .histogram
                .chunks_exact(classes)
                .zip(0..=high)
                .skip(low as usize);
            self.occupied.extend(
                bins.filter(|(bin, _)| bin.iter().any(|&rows| rows > 0))
                    .map(|(_, rank)| rank),
            );
        } else {
            self.occupied
                .extend(members.iter().map(|member| ranks[member.row as usize]));
            self.occupied.sort_unstable();
            self.occupied.dedup();
        }

        let total: f64 = totals.iter().sum();
        let (mut left, mut best) = (PerClass::<f64>::default(), None);
        let mut best_purity = 0.0;
        for (at, &rank) in self.occupied.iter().enumerate() {
            let bin = &mut self.histogram[rank as usize * classes..][..classes];
            let (mut left_total, mut left_squares, mut right_squares) = (0.0, 0.0, 0.0);
            for (((left, rows), weight), total) in
                left.iter_mut().zip(bin).zip(&self.weights).zip(totals)
            {
                *left += f64::from(std::mem::take(rows)) * weight;
                left_total += *left;
                left_squares += *left * *left;
                right_squares += (total - *left) * (total - *left);
            }
            let purity = left_squares / left_total + right_squares / (total - left_total);
            if rank < high && purity > best_purity {
                (best, best_purity) = (Some(at), purity);
            }
        }
        let [last_left_rank, first_right_rank] = [self.occupied[best?], self.occupied[best? + 1]];
        let (below, above) = (
            distinct[last_left_rank as usize],
            distinct[first_right_rank as usize],
        );
        Some(Split {
            feature,
            // The midpoint of two neighbouring doubles can round up.
            threshold: below.midpoint(above).min(above.next_down()),
            gain: best_purity - totals.iter().map(|rows| rows * rows).sum::<f64>() / total,
            last_left_rank,
            clearance: (above - below) / (distinct[distinct.len() - 1] - distinct[0]),
        })
    }

    /// Moves the members that go left to the front, keeping their order, and counts them.
    pub fn partition(&self, split: &Split, members: &mut [Member]) -> usize {
        let ranks = &self.features[split.feature].ranks;
        let (mut left, mut right) = (0, Vec::with_capacity(members.len()));
        for at in 0..members.len() {
            if ranks[members[at].row as usize] <= split.last_left_rank {
                members[left] = members[at];
                left += 1;
            } else {
                right.push(members[at]);
            }
        }
        members[left..].copy_from_slice(&right);
        left
    }
}
