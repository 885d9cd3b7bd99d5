//! Grows trees. The best split anywhere goes first, so that a tree stopped by a budget has spent it
//! well.

use std::collections::BTreeMap;
use std::ops::Range;

use super::splits::{Member, Split, Splitter};
use crate::{PerClass, Rows, Tree, TreeNode};

#[derive(Clone, Copy)]
pub struct Limits {
    /// A node is split only if it has this many rows.
    pub min_split: f64,
    pub max_splits: usize,
    /// A split is the best of this many random features, among those that vary.
    pub features_per_split: usize,
}

/// Grows any number of trees from one set of rows.
pub struct Grower<'a> {
    rows: &'a Rows,
    limits: Limits,
    splitter: Splitter,
    shuffled_features: Vec<usize>,
    random: fastrand::Rng,
}

struct GrowingTree {
    nodes: Vec<TreeNode>,
    /// Each leaf's members lie together.
    members: Vec<Member>,
    splittable: BTreeMap<Priority, SplittableLeaf>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Priority {
    /// Positive doubles sort as their bits do.
    gain_bits: u64,
    node: usize,
}

struct SplittableLeaf {
    split: Split,
    members: Range<usize>,
}

impl<'a> Grower<'a> {
    pub fn new(rows: &'a Rows, limits: Limits) -> Self {
        Self {
            rows,
            limits,
            splitter: Splitter::new(rows),
            shuffled_features: (0..rows.width()).collect(),
            random: fastrand::Rng::with_seed(0),
        }
    }

    pub fn grow_on_all_rows(&mut self) -> Tree {
        self.grow(&vec![1; self.rows.len()])
    }

    /// On as many rows as there are, drawn with replacement.
    pub fn grow_on_bootstrap(&mut self) -> Tree {
        let count = self.rows.len();
        let mut copies = vec![0_u8; count];
        for _ in 0..count {
            let row = self.random.u32(..count as u32) as usize;
            copies[row] = copies[row].saturating_add(1);
        }
        self.grow(&copies)
    }

    /// `copies` says how often each row counts.
    fn grow(&mut self, copies: &[u8]) -> Tree {
        let members: Vec<_> = (0..)
            .zip(self.rows.labels())
            .zip(copies)
            .map(|((row, &label), &copies)| Member { row, label, copies })
            .filter(|member| member.copies > 0)
            .collect();
        let all_members = 0..members.len();
        let mut tree = GrowingTree {
            nodes: Vec::new(),
            members,
            splittable: BTreeMap::new(),
        };

        self.add_leaf(&mut tree, all_members);
        for _ in 0..self.limits.max_splits {
            let Some((priority, leaf)) = tree.splittable.pop_last() else {
                break;
            };
            self.split_leaf(&mut tree, priority.node, leaf);
        }
        Tree { nodes: tree.nodes }
    }

    fn split_leaf(&mut self, tree: &mut GrowingTree, node: usize, leaf: SplittableLeaf) {
        let Range { start, end } = leaf.members;
        let members = &mut tree.members[start..end];
        let middle = start + self.splitter.partition(&leaf.split, members);

        let left = tree.nodes.len();
        tree.nodes[node] = TreeNode::Split {
            feature: leaf.split.feature,
            threshold: leaf.split.threshold,
            left,
            right: left + 1,
        };
        self.add_leaf(tree, start..middle);
        self.add_leaf(tree, middle..end);
    }

    fn add_leaf(&mut self, tree: &mut GrowingTree, members: Range<usize>) {
        let leaf_members = &tree.members[members.clone()];
        let totals = self.splitter.class_totals(leaf_members);
        let is_mixed = totals.iter().filter(|&&rows| rows > 0.0).count() > 1;
        // A set too small for the minimum split still deserves more than a single leaf.
        let min_split = self.limits.min_split.min(tree.members.len() as f64 / 2.0);
        let is_large = totals.iter().sum::<f64>() >= min_split;

        if is_mixed
            && is_large
            && let Some(split) = self.best_split(leaf_members, &totals)
        {
            let priority = Priority {
                gain_bits: split.gain.max(0.0).to_bits(),
                node: tree.nodes.len(),
            };
            tree.splittable
                .insert(priority, SplittableLeaf { split, members });
        }

        let totals = &totals[..self.rows.classes()];
        let counts = totals.iter().map(|rows| rows.ceil() as u32).collect();
        tree.nodes.push(TreeNode::Leaf { counts });
    }

    fn best_split(&mut self, members: &[Member], totals: &PerClass<f64>) -> Option<Split> {
        self.random.shuffle(&mut self.shuffled_features);
        self.shuffled_features
            .iter()
            .filter_map(|&feature| self.splitter.best_split(feature, members, totals))
            .take(self.limits.features_per_split)
            .reduce(|best, next| if next.beats(&best) { next } else { best })
    }
}
