//! Grows one tree from each row's slopes, whatever the loss, by histograms of the bins.

use std::ops::Range;

use super::bins::{BINS, Bins};
use super::branch::{Branch, Test};
use super::sums::Sums;

/// In the units of the loss's [`Sums`].
pub struct Limits {
    /// Of a leaf.
    pub min_size: i32,
    /// Added to a leaf's curvature, for each score.
    pub ridge: Vec<f32>,
    /// The least fall in the loss for a split.
    pub min_gain: f32,
}

pub struct Leaf<const LANES: usize> {
    sums: Sums<LANES>,
    /// Its part of [`Grower::order`].
    places: Range<usize>,
}

/// For each column, the sums of a leaf's rows in each bin.
type Histogram<const LANES: usize> = Vec<[Sums<LANES>; BINS]>;

struct Cut<const LANES: usize> {
    column: usize,
    last_left_bin: u8,
    left: Sums<LANES>,
}

pub struct Grower<'a, const LANES: usize> {
    bins: &'a Bins,
    limits: Limits,
    /// The rows' numbers. Those of each leaf lie together, and in time order.
    order: Vec<u32>,
    /// Holds the rows that go right while a leaf is split.
    aside: Vec<u32>,
}

impl<'a, const LANES: usize> Grower<'a, LANES> {
    pub fn new(bins: &'a Bins, mut limits: Limits) -> Self {
        // Unused scores have no curvature, and must not divide by zero.
        limits.ridge.resize(Sums::<LANES>::SCORES, 1.0);
        Self {
            bins,
            limits,
            order: Vec::new(),
            aside: vec![0; bins.rows()],
        }
    }

    /// `slopes` has an entry for each row.
    pub fn grow(&mut self, slopes: &[Sums<LANES>], depth: usize) -> Branch<Leaf<LANES>> {
        self.order.clear();
        self.order.extend(0..slopes.len() as u32);
        let mut root = Leaf {
            sums: Sums::ZERO,
            places: 0..slopes.len(),
        };
        for &row in slopes {
            root.sums += row;
        }
        let histogram = self.count(&root, slopes);
        self.split(root, histogram, slopes, depth)
    }

    /// Of a leaf of the last tree.
    pub fn rows_in(&self, leaf: &Leaf<LANES>) -> &[u32] {
        &self.order[leaf.places.clone()]
    }

    /// For each score, the change that Newton's method expects to be best for the leaf.
    pub fn newton_steps(&self, leaf: &Leaf<LANES>) -> impl Iterator<Item = f32> {
        (0..Sums::<LANES>::SCORES).map(|score| self.newton_step(&leaf.sums, score))
    }

    fn newton_step(&self, sums: &Sums<LANES>, score: usize) -> f32 {
        sums.slope(score) / (sums.curvature(score) + self.limits.ridge[score])
    }

    /// How far the loss is expected to fall if these rows take their steps.
    fn gain(&self, sums: &Sums<LANES>) -> f32 {
        let falls = (0..Sums::<LANES>::SCORES)
            .map(|score| sums.slope(score) * self.newton_step(sums, score));
        falls.sum::<f32>() / 2.0
    }

    fn split(
        &mut self,
        leaf: Leaf<LANES>,
        histogram: Histogram<LANES>,
        slopes: &[Sums<LANES>],
        depth: usize,
    ) -> Branch<Leaf<LANES>> {
        let Some(cut) = self.best_cut(leaf.sums, &histogram) else {
            return Branch::Leaf(leaf);
        };
        let test = Test {
            feature: self.bins.feature(cut.column),
            threshold: self.bins.edge(cut.column, cut.last_left_bin),
        };
        let [left, right] = self.partition(leaf, &cut);
        if depth == 1 {
            return Branch::Split(test, Box::new([left, right].map(Branch::Leaf)));
        }

        // Only the smaller side is counted. The other has what remains.
        let (of_left, of_right);
        if left.places.len() <= right.places.len() {
            of_left = self.count(&left, slopes);
            of_right = subtract(histogram, &of_left);
        } else {
            of_right = self.count(&right, slopes);
            of_left = subtract(histogram, &of_right);
        }
        let left = self.split(left, of_left, slopes, depth - 1);
        let right = self.split(right, of_right, slopes, depth - 1);
        Branch::Split(test, Box::new([left, right]))
    }

    fn count(&self, leaf: &Leaf<LANES>, slopes: &[Sums<LANES>]) -> Histogram<LANES> {
        let mut histogram = vec![[Sums::ZERO; BINS]; self.bins.columns()];
        for &row in self.rows_in(leaf) {
            let sums = slopes[row as usize];
            for (column, &bin) in histogram.iter_mut().zip(self.bins.row(row)) {
                // The remainder spares a bounds check.
                column[usize::from(bin) % BINS] += sums;
            }
        }
        histogram
    }

    fn best_cut(&self, all: Sums<LANES>, histogram: &Histogram<LANES>) -> Option<Cut<LANES>> {
        let min_size = self.limits.min_size;
        let mut best = None;
        let mut gain_to_beat = self.gain(&all) + self.limits.min_gain;
        for (column, bins) in histogram.iter().enumerate() {
            let mut left = Sums::ZERO;
            for (last_left_bin, &bin) in (0..).zip(bins) {
                left += bin;
                let right = all - left;
                if right.size() < min_size {
                    break;
                }
                if left.size() < min_size {
                    continue;
                }
                let gain = self.gain(&left) + self.gain(&right);
                if gain > gain_to_beat {
                    gain_to_beat = gain;
                    best = Some(Cut {
                        column,
                        last_left_bin,
                        left,
                    });
                }
            }
        }
        best
    }

    fn partition(&mut self, leaf: Leaf<LANES>, cut: &Cut<LANES>) -> [Leaf<LANES>; 2] {
        let Range { start, end } = leaf.places;
        let mut middle = start;
        let mut set_aside = 0;
        for place in start..end {
            // Writing to both sides is quicker than a branch that the processor cannot foresee.
            let row = self.order[place];
            self.order[middle] = row;
            self.aside[set_aside] = row;
            let goes_left = self.bins.row(row)[cut.column] <= cut.last_left_bin;
            middle += usize::from(goes_left);
            set_aside += usize::from(!goes_left);
        }
        self.order[middle..end].copy_from_slice(&self.aside[..set_aside]);

        let sides = [
            (cut.left, start..middle),
            (leaf.sums - cut.left, middle..end),
        ];
        sides.map(|(sums, places)| Leaf { sums, places })
    }
}

fn subtract<const LANES: usize>(
    mut whole: Histogram<LANES>,
    part: &Histogram<LANES>,
) -> Histogram<LANES> {
    for (bin, &of_part) in whole.as_flattened_mut().iter_mut().zip(part.as_flattened()) {
        *bin = *bin - of_part;
    }
    whole
}
