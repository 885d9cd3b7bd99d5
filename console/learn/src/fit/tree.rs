//! Decision trees and random forests. The best split anywhere goes first, so that a tree stopped by a
//! budget has spent it well.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::Setup;
use super::splits::{Member, Split, Splitter};
use crate::{Fitted, Kind, Rows, Tree, TreeNode};

pub(super) fn grow(rows: &Rows, setup: &Setup) -> Tree {
    Grower::new(rows, setup, rows.width()).grow(&vec![1; rows.len()])
}

/// The threshold of the best single split.
pub(crate) fn stump(rows: &Rows) -> Option<f64> {
    match grow(
        rows,
        &Setup {
            max_splits: 1,
            ..Setup::standard(Kind::Tree)
        },
    )
    .nodes[0]
    {
        TreeNode::Split { threshold, .. } => Some(threshold),
        TreeNode::Leaf { .. } => None,
    }
}

pub(super) fn forest(rows: &Rows, setup: &Setup) -> Fitted {
    let mut grower = Grower::new(rows, setup, rows.width().isqrt());
    let tree = |_| {
        let mut copies = vec![0_u8; rows.len()];
        for _ in 0..rows.len() {
            let drawn = &mut copies[grower.random.u32(..rows.len() as u32) as usize];
            *drawn = drawn.saturating_add(1);
        }
        grower.grow(&copies)
    };
    Fitted::Trees((0..setup.trees).map(tree).collect())
}

struct Grower<'a> {
    rows: &'a Rows,
    setup: &'a Setup,
    splitter: Splitter,
    features_per_split: usize,
    features: Vec<usize>,
    random: fastrand::Rng,
}

/// Leaves that could be split, with their members, by gain and then by place in the tree.
type Frontier = BTreeMap<(u64, usize), (Split, Range<usize>)>;

impl<'a> Grower<'a> {
    fn new(rows: &'a Rows, setup: &'a Setup, features_per_split: usize) -> Self {
        let (splitter, features) = (Splitter::new(rows), (0..rows.width()).collect());
        Self {
            rows,
            setup,
            splitter,
            features_per_split,
            features,
            random: fastrand::Rng::with_seed(0),
        }
    }

    fn grow(&mut self, copies: &[u8]) -> Tree {
        let all = (0..).zip(self.rows.labels()).zip(copies);
        let mut members: Vec<_> = all
            .map(|((row, &class), &copies)| Member { row, class, copies })
            .collect();
        members.retain(|member| member.copies > 0);
        let (mut nodes, mut frontier) = (Vec::new(), Frontier::new());
        self.add_leaf(&members, 0..members.len(), &mut nodes, &mut frontier);
        for _ in 0..self.setup.max_splits {
            let Some(((_, at), (split, range))) = frontier.pop_last() else {
                break;
            };
            let middle = range.start + self.splitter.partition(&split, &mut members[range.clone()]);
            let (
                Split {
                    feature, threshold, ..
                },
                left,
            ) = (split, nodes.len());
            nodes[at] = TreeNode::Split {
                feature,
                threshold,
                left,
                right: left + 1,
            };
            self.add_leaf(&members, range.start..middle, &mut nodes, &mut frontier);
            self.add_leaf(&members, middle..range.end, &mut nodes, &mut frontier);
        }
        Tree { nodes }
    }

    fn add_leaf(
        &mut self,
        all: &[Member],
        range: Range<usize>,
        nodes: &mut Vec<TreeNode>,
        frontier: &mut Frontier,
    ) {
        let members = &all[range.clone()];
        let totals = self.splitter.totals(members);
        let is_mixed = totals.iter().filter(|&&rows| rows > 0.0).count() > 1;
        // A set too small for the minimum split still deserves more than a single leaf.
        let min_split = self.setup.min_split.min(all.len() as f64 / 2.0);
        if is_mixed && totals.iter().sum::<f64>() >= min_split {
            self.random.shuffle(&mut self.features);
            let splits = self
                .features
                .iter()
                .filter_map(|&at| self.splitter.best(at, members, &totals));
            let best = splits
                .take(self.features_per_split)
                .reduce(|a, b| if b.beats(&a) { b } else { a });
            if let Some(split) = best {
                // Positive doubles sort as their bits do.
                frontier.insert((split.gain.max(0.0).to_bits(), nodes.len()), (split, range));
            }
        }
        let counts = totals[..self.rows.classes()]
            .iter()
            .map(|rows| rows.ceil() as u32)
            .collect();
        nodes.push(TreeNode::Leaf { counts });
    }
}

/// The tree that a larger minimum split would have given. Its cut branches stay, out of reach.
pub(super) fn cut_back(tree: &Tree, min_split: f64) -> Tree {
    let mut cut = tree.clone();
    let mut below: HashMap<usize, Vec<u32>> = HashMap::new();
    for (at, node) in tree.nodes.iter().enumerate().rev() {
        let counts = match node {
            TreeNode::Leaf { counts } => counts.clone(),
            TreeNode::Split { left, right, .. } => below[left]
                .iter()
                .zip(&below[right])
                .map(|(a, b)| a + b)
                .collect(),
        };
        if f64::from(counts.iter().sum::<u32>()) < min_split {
            cut.nodes[at] = TreeNode::Leaf {
                counts: counts.clone(),
            };
        }
        below.insert(at, counts);
    }
    cut
}
