//! Grows one tree from each row's slopes, whatever the loss, by histograms of the bins.

use std::ops::Range;

use super::bins::Bins;
use super::histogram::{Counter, Histogram, subtract};
use super::sums::Sums;
use crate::PerClass;
use crate::branch::{Branch, Test};

/// In the units of the loss's [`Sums`].
pub struct Limits {
    /// Of a leaf.
    pub min_size: i32,
    /// Added to a leaf's curvature, for each score. It is above zero even for unused ones.
    pub ridge: PerClass<f32>,
    /// The least fall in the loss for a split.
    pub min_gain: f32,
}

pub struct Leaf<const LANES: usize> {
    sums: Sums<LANES>,
    /// Its part of [`Grower::order`].
    places: Range<usize>,
}

struct Cut<const LANES: usize> {
    column: usize,
    last_left_bin: u8,
    left: Sums<LANES>,
}

pub struct Grower<'a, const LANES: usize> {
    bins: &'a Bins,
    limits: Limits,
    counter: Counter<'a, LANES>,
    /// The rows' numbers. Those of each leaf lie together, and in time order.
    order: Vec<u32>,
    /// Holds the rows that go right while a leaf is split.
    aside: Vec<u32>,
}

impl<'a, const LANES: usize> Grower<'a, LANES> {
    pub fn new(bins: &'a Bins, limits: Limits) -> Self {
        Self {
            bins,
            limits,
            counter: Counter::new(bins),
            order: Vec::new(),
            aside: vec![0; bins.rows()],
        }
    }

    /// `slopes` has an entry for each row, and the tree reads only `columns`.
    pub fn grow(
        &mut self,
        slopes: impl Iterator<Item = Sums<LANES>>,
        columns: &[usize],
        depth: usize,
    ) -> Branch<Leaf<LANES>> {
        let sums = self.counter.start_tree(slopes, columns);
        self.order.clear();
        self.order.extend(0..self.bins.rows() as u32);

        let places = 0..self.order.len();
        let histogram = self.counter.count(&self.order);
        self.split(Leaf { sums, places }, histogram, depth)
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
        depth: usize,
    ) -> Branch<Leaf<LANES>> {
        let Some(cut) = self.best_cut(leaf.sums, &histogram) else {
            self.counter.give_back(histogram);
            return Branch::Leaf(leaf);
        };
        let test = Test {
            feature: self.bins.feature(cut.column),
            threshold: self.bins.edge(cut.column, cut.last_left_bin),
        };
        let [left, right] = self.partition(leaf, &cut);
        if depth == 1 {
            self.counter.give_back(histogram);
            return Branch::Split(test, Box::new([left, right].map(Branch::Leaf)));
        }

        let [of_left, of_right] = self.share_out(histogram, &left, &right);
        let left = self.split(left, of_left, depth - 1);
        let right = self.split(right, of_right, depth - 1);
        Branch::Split(test, Box::new([left, right]))
    }

    /// The histograms of two sides. Only the smaller is counted, and the other has what remains.
    fn share_out(
        &mut self,
        mut histogram: Histogram<LANES>,
        left: &Leaf<LANES>,
        right: &Leaf<LANES>,
    ) -> [Histogram<LANES>; 2] {
        let is_left_smaller = left.places.len() <= right.places.len();
        let smaller = if is_left_smaller { left } else { right };
        let counted = self.counter.count(&self.order[smaller.places.clone()]);
        subtract(&mut histogram, &counted);
        if is_left_smaller {
            [counted, histogram]
        } else {
            [histogram, counted]
        }
    }

    fn best_cut(&self, all: Sums<LANES>, histogram: &Histogram<LANES>) -> Option<Cut<LANES>> {
        let min_size = self.limits.min_size;
        let mut best = None;
        let mut gain_to_beat = self.gain(&all) + self.limits.min_gain;
        for (&column, bins) in self.counter.columns().iter().zip(histogram) {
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
                if gain < gain_to_beat {
                    continue;
                }
                let cut = Cut {
                    column,
                    last_left_bin,
                    left,
                };
                // Of equal cuts, the one with most room for a sensor to drift wins.
                let is_clearer = |best| self.clearance(&cut) > self.clearance(best);
                if gain > gain_to_beat || best.as_ref().is_some_and(is_clearer) {
                    gain_to_beat = gain;
                    best = Some(cut);
                }
            }
        }
        best
    }

    fn clearance(&self, cut: &Cut<LANES>) -> f64 {
        self.bins.clearance(cut.column, cut.last_left_bin)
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
