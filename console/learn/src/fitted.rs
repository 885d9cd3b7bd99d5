//! Trained floating-point models that a node can run once they are quantised.
//!
//! Parameters are in the features' own units: a trainer folds its scaling in.

use serde::{Deserialize, Serialize};
use tacit_protocol::Label;

use crate::PerClass;

/// The score of a class that had no training row.
pub(crate) const ABSENT_CLASS_SCORE: f64 = -1e9;

/// The unit of a boosted tree's leaves.
pub const POINTS_PER_NAT: f64 = 16.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fitted {
    /// One score per class, in nats. LDA and logistic regression.
    Linear(Vec<Plane>),
    /// One plane for each pair of classes `(a, b)` with `a < b`, in lexical order, positive for
    /// `b`. The class with the most votes wins, and the lowest of those on a tie. The linear SVM.
    Pairwise { classes: usize, planes: Vec<Plane> },
    /// One Gaussian per class with a full precision matrix. QDA.
    Quadratic(Vec<Gaussian>),
    /// One Gaussian per class, of whose precision matrix only the diagonal is kept. Naive Bayes.
    Diagonal(Vec<Gaussian>),
    /// The class with the highest mean share in the leaves wins. A tree or a forest.
    Trees(Vec<Tree>),
    /// The class with the most points from the leaves wins. See [`POINTS_PER_NAT`].
    Boosted(Vec<Tree>),
}

/// `bias + weights . x`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plane {
    pub weights: Vec<f64>,
    pub bias: f64,
}

/// `bias - (x - mean)' precision (x - mean) / 2`, in nats.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gaussian {
    pub mean: Vec<f64>,
    /// Row by row, or only the diagonal.
    pub precision: Vec<f64>,
    /// The log prior, plus half the log determinant of the precision.
    pub bias: f64,
}

/// The root is the first node, and children come after their parent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    pub nodes: Vec<TreeNode>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TreeNode {
    /// Goes `left` if `x[feature] <= threshold`.
    Split {
        feature: usize,
        threshold: f64,
        left: usize,
        right: usize,
    },
    /// The training rows of each class that ended here or, in a boosted tree, its points.
    Leaf { counts: Vec<u32> },
}

impl Fitted {
    pub fn predict(&self, row: &[f64]) -> Label {
        match self {
            Self::Linear(planes) => first_highest(planes.iter().map(|plane| plane.score(row))),
            Self::Pairwise { classes, planes } => {
                most_voted(*classes, planes.iter().map(|plane| plane.score(row)))
            }
            Self::Quadratic(classes) => {
                first_highest(classes.iter().map(|class| class.full_score(row)))
            }
            Self::Diagonal(classes) => {
                first_highest(classes.iter().map(|class| class.diagonal_score(row)))
            }
            Self::Trees(trees) => highest_leaf_share(trees, row),
            Self::Boosted(trees) => first_highest(summed_points(trees, row)),
        }
    }

    /// That of the second of two classes, in nats, from a model that can [carry a
    /// number](crate::NumberScale).
    pub fn lead(&self, row: &[f64]) -> Option<f64> {
        match self {
            Self::Linear(planes) => Some(planes.get(1)?.score(row) - planes[0].score(row)),
            Self::Boosted(trees) => {
                let [first, second, ..] = summed_points(trees, row);
                Some((second - first) / POINTS_PER_NAT)
            }
            _ => None,
        }
    }

    pub(crate) fn classes(&self) -> usize {
        match self {
            Self::Linear(planes) => planes.len(),
            Self::Pairwise { classes, .. } => *classes,
            Self::Quadratic(gaussians) | Self::Diagonal(gaussians) => gaussians.len(),
            Self::Trees(trees) | Self::Boosted(trees) => {
                let mut nodes = trees.iter().flat_map(|tree| &tree.nodes);
                let first_leaf = nodes.find_map(|node| match node {
                    TreeNode::Leaf { counts } => Some(counts),
                    TreeNode::Split { .. } => None,
                });
                first_leaf.map_or(0, Vec::len)
            }
        }
    }
}

impl Plane {
    /// The plane that gives every row of `width` features the same `score`.
    pub(crate) fn flat(width: usize, score: f64) -> Self {
        Self {
            weights: vec![0.0; width],
            bias: score,
        }
    }

    pub fn score(&self, row: &[f64]) -> f64 {
        let terms = self.weights.iter().zip(row);
        self.bias + terms.map(|(weight, value)| weight * value).sum::<f64>()
    }
}

impl Gaussian {
    pub fn full_score(&self, row: &[f64]) -> f64 {
        let lines = self.precision.chunks_exact(row.len());
        let weighted = lines.map(|line| self.dot_offsets(line.iter().copied(), row));
        self.bias - self.dot_offsets(weighted, row) / 2.0
    }

    pub fn diagonal_score(&self, row: &[f64]) -> f64 {
        let squares = self
            .offsets(row)
            .zip(&self.precision)
            .map(|(offset, precision)| precision * offset * offset);
        self.bias - squares.sum::<f64>() / 2.0
    }

    /// One entry of the precision matrix, however that is stored.
    pub(crate) fn precision_at(&self, row: usize, column: usize) -> f64 {
        let width = self.mean.len();
        if self.precision.len() == width * width {
            self.precision[row * width + column]
        } else if row == column {
            self.precision[row]
        } else {
            0.0
        }
    }

    /// `row - mean`
    fn offsets(&self, row: &[f64]) -> impl Iterator<Item = f64> {
        row.iter().zip(&self.mean).map(|(value, mean)| value - mean)
    }

    /// `weights . (row - mean)`
    fn dot_offsets(&self, weights: impl Iterator<Item = f64>, row: &[f64]) -> f64 {
        let terms = weights.zip(self.offsets(row));
        terms.map(|(weight, offset)| weight * offset).sum()
    }
}

impl Tree {
    /// The counts of the leaf that `row` ends in.
    pub fn leaf(&self, row: &[f64]) -> &[u32] {
        let mut node = 0;
        loop {
            match self.nodes[node] {
                TreeNode::Leaf { ref counts } => return counts,
                TreeNode::Split {
                    feature,
                    threshold,
                    left,
                    right,
                } => {
                    let goes_left = row[feature] <= threshold;
                    node = if goes_left { left } else { right };
                }
            }
        }
    }
}

/// The pairs of classes, in the order of [`Fitted::Pairwise`].
pub(crate) fn class_pairs(classes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..classes).flat_map(move |first| (first + 1..classes).map(move |second| (first, second)))
}

/// The class that wins most pairs, given each pair's score.
pub(crate) fn most_voted(classes: usize, scores: impl Iterator<Item = f64>) -> Label {
    let mut votes = PerClass::<f64>::default();
    for ((first, second), score) in class_pairs(classes).zip(scores) {
        let winner = if score > 0.0 { second } else { first };
        votes[winner] += 1.0;
    }
    first_highest(votes)
}

fn highest_leaf_share(trees: &[Tree], row: &[f64]) -> Label {
    let mut shares = PerClass::<f64>::default();
    for tree in trees {
        let counts = tree.leaf(row);
        let rows = f64::from(counts.iter().sum::<u32>());
        for (share, &count) in shares.iter_mut().zip(counts) {
            *share += f64::from(count) / rows;
        }
        // Each tree deals out one whole share, so a class with over half of them all has won.
        if shares.iter().any(|&share| 2.0 * share > trees.len() as f64) {
            break;
        }
    }
    first_highest(shares)
}

fn summed_points(trees: &[Tree], row: &[f64]) -> PerClass<f64> {
    let mut sums = PerClass::<f64>::default();
    for tree in trees {
        for (sum, &points) in sums.iter_mut().zip(tree.leaf(row)) {
            *sum += f64::from(points);
        }
    }
    sums
}

/// The lowest of the classes that have the highest score.
pub(crate) fn first_highest(scores: impl IntoIterator<Item = f64>) -> Label {
    let mut winner = 0;
    let mut highest = f64::NEG_INFINITY;
    for (class, score) in (0..).zip(scores) {
        if score > highest {
            winner = class;
            highest = score;
        }
    }
    Label(winner)
}
