//! Finding where to split a tree's node: exactly, by Gini impurity.

use tacit_protocol::Label;

use crate::{PerClass, Rows};

/// Gains that differ by a smaller share are equal but for rounding.
const TIED_GAINS: f64 = 1e-9;

/// With more ranks than this for each row, sorting a node's rows beats scanning the histogram.
const SPARSE_RANKS_PER_ROW: usize = 8;

/// A row in a tree's training set.
#[derive(Clone, Copy)]
pub struct Member {
    pub row: u32,
    pub label: Label,
    /// How often the bootstrap drew it.
    pub copies: u8,
}

#[derive(Clone, Copy)]
pub struct Split {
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
        let is_tied = (self.gain - other.gain).abs() < TIED_GAINS * self.gain;
        if is_tied {
            self.clearance > other.clearance
        } else {
            self.gain > other.gain
        }
    }
}

/// A feature's values as ranks, so that a node's rows can be counted instead of sorted.
struct RankedFeature {
    /// In rising order.
    distinct_values: Vec<f64>,
    /// For each row, the place of its value among those.
    ranks: Vec<u32>,
}

/// Neighbouring rows with one value.
struct Run {
    value: f64,
    number: u32,
}

impl RankedFeature {
    fn new(values: impl Iterator<Item = f64>) -> Self {
        // A sensor often repeats its last reading, and a repeat needs no place in the sort.
        let mut runs: Vec<Run> = Vec::new();
        let mut run_of_row = Vec::new();
        for value in values {
            if runs.last().is_none_or(|last| last.value != value) {
                let number = runs.len() as u32;
                runs.push(Run { value, number });
            }
            run_of_row.push(runs.len() as u32 - 1);
        }
        runs.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));

        let mut distinct_values = Vec::new();
        let mut rank_of_run = vec![0; runs.len()];
        for run in runs {
            if distinct_values.last() != Some(&run.value) {
                distinct_values.push(run.value);
            }
            rank_of_run[run.number as usize] = distinct_values.len() as u32 - 1;
        }

        let ranks = run_of_row.into_iter().map(|run| rank_of_run[run as usize]);
        Self {
            distinct_values,
            ranks: ranks.collect(),
        }
    }

    fn rank_of(&self, member: &Member) -> u32 {
        self.ranks[member.row as usize]
    }
}

/// A place to split, between two neighbouring ranks that have rows.
struct Cut {
    last_left_rank: u32,
    first_right_rank: u32,
    /// For each side, the sum of its squared class totals over its rows.
    purity: f64,
}

pub struct Splitter {
    features: Vec<RankedFeature>,
    classes: usize,
    class_weights: PerClass<f64>,
    /// Rows by rank and class. All zeros between searches.
    histogram: Vec<u32>,
    /// The ranks that have rows in the histogram, in rising order.
    occupied_ranks: Vec<u32>,
}

impl Splitter {
    pub fn new(rows: &Rows) -> Self {
        let features: Vec<_> = (0..rows.width())
            .map(|feature| RankedFeature::new(rows.labelled().map(|(row, _)| row[feature])))
            .collect();
        let rank_counts = features.iter().map(|feature| feature.distinct_values.len());
        let most_ranks = rank_counts.max().unwrap_or(0);
        Self {
            features,
            classes: rows.classes(),
            class_weights: rows.weights,
            histogram: vec![0; most_ranks * rows.classes()],
            occupied_ranks: Vec::new(),
        }
    }

    /// The rows of each class that `members` stand for.
    pub fn class_totals(&self, members: &[Member]) -> PerClass<f64> {
        let mut counts = PerClass::<u32>::default();
        for member in members {
            counts[member.label.index()] += u32::from(member.copies);
        }
        std::array::from_fn(|class| f64::from(counts[class]) * self.class_weights[class])
    }

    /// `None` if the feature is constant among `members`.
    pub fn best_split(
        &mut self,
        feature: usize,
        members: &[Member],
        class_totals: &PerClass<f64>,
    ) -> Option<Split> {
        self.fill_histogram(feature, members);
        let cut = self.drain_to_purest_cut(class_totals)?;

        let squared_totals: f64 = class_totals.iter().map(|rows| rows * rows).sum();
        let unsplit_purity = squared_totals / class_totals.iter().sum::<f64>();
        let values = &self.features[feature].distinct_values;
        let below = values[cut.last_left_rank as usize];
        let above = values[cut.first_right_rank as usize];
        Some(Split {
            feature,
            // The midpoint of two neighbouring doubles can round up.
            threshold: below.midpoint(above).min(above.next_down()),
            gain: cut.purity - unsplit_purity,
            last_left_rank: cut.last_left_rank,
            clearance: (above - below) / (values[values.len() - 1] - values[0]),
        })
    }

    fn fill_histogram(&mut self, feature: usize, members: &[Member]) {
        let feature = &self.features[feature];
        let classes = self.classes;
        let mut lowest = u32::MAX;
        let mut highest = 0;
        for member in members {
            let rank = feature.rank_of(member);
            let bin = rank as usize * classes + member.label.index();
            self.histogram[bin] += u32::from(member.copies);
            lowest = lowest.min(rank);
            highest = highest.max(rank);
        }

        let occupied = &mut self.occupied_ranks;
        occupied.clear();
        if (highest.saturating_sub(lowest) as usize) < SPARSE_RANKS_PER_ROW * members.len() {
            let bins = self.histogram[lowest as usize * classes..].chunks_exact(classes);
            for (rank, bins) in (lowest..=highest).zip(bins) {
                if bins.iter().any(|&rows| rows > 0) {
                    occupied.push(rank);
                }
            }
        } else {
            occupied.extend(members.iter().map(|member| feature.rank_of(member)));
            occupied.sort_unstable();
            occupied.dedup();
        }
    }

    /// Moves the histogram's rows to the left side, rank by rank, which leaves it empty.
    fn drain_to_purest_cut(&mut self, class_totals: &PerClass<f64>) -> Option<Cut> {
        let total: f64 = class_totals.iter().sum();
        let mut left_totals = PerClass::<f64>::default();
        let mut purest = None;
        let mut highest_purity = 0.0;
        for (position, &rank) in self.occupied_ranks.iter().enumerate() {
            let bins = &mut self.histogram[rank as usize * self.classes..][..self.classes];
            let mut left_rows = 0.0;
            let mut left_squares = 0.0;
            let mut right_squares = 0.0;
            for (class, (bin, left)) in bins.iter_mut().zip(&mut left_totals).enumerate() {
                *left += f64::from(std::mem::take(bin)) * self.class_weights[class];
                let right = class_totals[class] - *left;
                left_rows += *left;
                left_squares += *left * *left;
                right_squares += right * right;
            }

            let purity = left_squares / left_rows + right_squares / (total - left_rows);
            if purity > highest_purity
                && let Some(&next_rank) = self.occupied_ranks.get(position + 1)
            {
                highest_purity = purity;
                purest = Some(Cut {
                    last_left_rank: rank,
                    first_right_rank: next_rank,
                    purity,
                });
            }
        }
        purest
    }

    /// Moves the members that go left to the front, keeping their order, and counts them.
    pub fn partition(&self, split: &Split, members: &mut [Member]) -> usize {
        let feature = &self.features[split.feature];
        let mut left_count = 0;
        let mut right = Vec::with_capacity(members.len());
        for position in 0..members.len() {
            let member = members[position];
            if feature.rank_of(&member) <= split.last_left_rank {
                members[left_count] = member;
                left_count += 1;
            } else {
                right.push(member);
            }
        }
        members[left_count..].copy_from_slice(&right);
        left_count
    }
}
