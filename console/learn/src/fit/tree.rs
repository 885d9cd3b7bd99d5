//! Decision trees and random forests.

use super::grow::{Grower, Limits};
use super::tune::best_setting;
use super::{Model, Trainer};
use crate::{Fitted, Rows, Tree, TreeNode};

const DEFAULT_MIN_SPLIT: f64 = 50.0;

/// Tuning tries these multiples of a tree's minimum split, on at most [`TUNING_ROWS`].
const MIN_SPLIT_FACTORS: [f64; 5] = [0.1, 0.4, 1.0, 4.0, 10.0];
const TUNING_ROWS: usize = 3000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DecisionTree {
    /// A node is split only if it has this many rows.
    pub min_split: f64,
    pub max_splits: usize,
}

impl Default for DecisionTree {
    fn default() -> Self {
        Self {
            min_split: DEFAULT_MIN_SPLIT,
            max_splits: usize::MAX,
        }
    }
}

impl Trainer for DecisionTree {
    fn fit(&self, rows: &Rows) -> Model {
        lone_tree(self.grow(rows))
    }

    fn fit_tuned(&self, rows: &Rows) -> Model {
        let min_split = best_setting(
            &rows.thinned(TUNING_ROWS),
            self.min_split,
            &MIN_SPLIT_FACTORS,
            |rows, min_splits| self.fit_each(rows, min_splits),
        );
        Self { min_split, ..*self }.fit(rows)
    }
}

impl DecisionTree {
    fn grow(&self, rows: &Rows) -> Tree {
        let limits = Limits {
            min_split: self.min_split,
            max_splits: self.max_splits,
            features_per_split: rows.width(),
        };
        Grower::new(rows, limits).grow_on_all_rows()
    }

    /// A model for each of the rising `min_splits`. Only the finest is grown.
    fn fit_each(&self, rows: &Rows, min_splits: &[f64]) -> Vec<Model> {
        let min_split = min_splits[0];
        let finest = Self { min_split, ..*self }.grow(rows);
        min_splits
            .iter()
            .map(|&min_split| lone_tree(cut_back(&finest, min_split)))
            .collect()
    }
}

/// Bootstrapped trees, which try the square root of the features at each split.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forest {
    pub trees: usize,
    /// A node is split only if it has this many rows.
    pub min_split: f64,
    /// For each tree.
    pub max_splits: usize,
}

impl Default for Forest {
    fn default() -> Self {
        Self {
            trees: 30,
            min_split: DEFAULT_MIN_SPLIT,
            max_splits: usize::MAX,
        }
    }
}

impl Trainer for Forest {
    fn fit(&self, rows: &Rows) -> Model {
        let limits = Limits {
            min_split: self.min_split,
            max_splits: self.max_splits,
            features_per_split: rows.width().isqrt(),
        };
        let mut grower = Grower::new(rows, limits);
        let trees = (0..self.trees).map(|_| grower.grow_on_bootstrap());
        Model::Plain(Fitted::Trees(trees.collect()))
    }
}

/// The threshold of the best single split.
pub fn best_single_threshold(rows: &Rows) -> Option<f64> {
    let stump = DecisionTree {
        max_splits: 1,
        ..DecisionTree::default()
    };
    match stump.grow(rows).nodes[0] {
        TreeNode::Split { threshold, .. } => Some(threshold),
        TreeNode::Leaf { .. } => None,
    }
}

fn lone_tree(tree: Tree) -> Model {
    Model::Plain(Fitted::Trees(vec![tree]))
}

/// The tree that a larger minimum split would have given. Its cut branches stay, out of reach.
fn cut_back(tree: &Tree, min_split: f64) -> Tree {
    let mut cut = tree.clone();
    let mut counts_below: Vec<Vec<u32>> = vec![Vec::new(); tree.nodes.len()];
    for (index, node) in tree.nodes.iter().enumerate().rev() {
        let counts = match *node {
            TreeNode::Leaf { ref counts } => counts.clone(),
            TreeNode::Split { left, right, .. } => {
                let children = counts_below[left].iter().zip(&counts_below[right]);
                children.map(|(left, right)| left + right).collect()
            }
        };
        counts_below[index].clone_from(&counts);
        if f64::from(counts.iter().sum::<u32>()) < min_split {
            cut.nodes[index] = TreeNode::Leaf { counts };
        }
    }
    cut
}
