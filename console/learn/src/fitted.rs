//! Trained floating-point models that a node can run once they are quantised.
//!
//! Parameters are in the features' own units: a trainer folds its scaling in.

#[derive(Clone, Debug, PartialEq)]
pub enum Fitted {
    /// One score per class, in nats. LDA and logistic regression.
    Linear(Vec<Plane>),
    /// One plane for each pair of classes `(a, b)` with `a < b`, in lexical order, positive for `b`. The
    /// class with the most votes wins, and the lowest of those on a tie. The linear SVM.
    Pairwise { classes: usize, planes: Vec<Plane> },
    /// One Gaussian per class with a full precision matrix. QDA.
    Quadratic(Vec<Gaussian>),
    /// One Gaussian per class, of whose precision matrix only the diagonal is kept. Naive Bayes.
    Diagonal(Vec<Gaussian>),
    /// The class with the highest mean share in the leaves wins. A tree or a forest.
    Trees(Vec<Tree>),
}

/// `bias + weights . x`
#[derive(Clone, Debug, PartialEq)]
pub struct Plane {
    pub weights: Vec<f64>,
    pub bias: f64,
}

/// `bias - (x - mean)' precision (x - mean) / 2`, in nats.
#[derive(Clone, Debug, PartialEq)]
pub struct Gaussian {
    pub mean: Vec<f64>,
    /// Row by row, or only the diagonal.
    pub precision: Vec<f64>,
    /// The log prior, plus half the log determinant of the precision.
    pub bias: f64,
}

/// The root is the first node, and children come after their parent.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    pub nodes: Vec<TreeNode>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TreeNode {
    /// Goes `left` if `x[feature] <= threshold`.
    Split {
        feature: usize,
        threshold: f64,
        left: usize,
        right: usize,
    },
    /// The training rows of each class that ended here.
    Leaf { counts: Vec<u32> },
}

impl Plane {
    pub fn score(&self, row: &[f64]) -> f64 {
        self.bias
            + self
                .weights
                .iter()
                .zip(row)
                .map(|(weight, value)| weight * value)
                .sum::<f64>()
    }
}

impl Gaussian {
    fn offsets(&self, row: &[f64]) -> impl Iterator<Item = f64> {
        row.iter().zip(&self.mean).map(|(value, mean)| value - mean)
    }

    pub fn full_score(&self, row: &[f64]) -> f64 {
        let weighted = self.precision.chunks_exact(row.len()).map(|line| {
            line.iter()
                .zip(self.offsets(row))
                .map(|(precision, offset)| precision * offset)
                .sum::<f64>()
        });
        self.bias
            - weighted
                .zip(self.offsets(row))
                .map(|(weighted, offset)| weighted * offset)
                .sum::<f64>()
                / 2.0
    }

    pub fn diagonal_score(&self, row: &[f64]) -> f64 {
        let squares = self
            .offsets(row)
            .zip(&self.precision)
            .map(|(offset, precision)| precision * offset * offset);
        self.bias - squares.sum::<f64>() / 2.0
    }
}

impl Tree {
    /// The counts of the leaf that `row` ends in.
    pub fn leaf(&self, row: &[f64]) -> &[u32] {
        let mut at = 0;
        loop {
            match &self.nodes[at] {
                TreeNode::Leaf { counts } => return counts,
                &TreeNode::Split {
                    feature,
                    threshold,
                    left,
                    right,
                } => {
                    at = if row[feature] <= threshold {
                        left
                    } else {
                        right
                    };
                }
            }
        }
    }
}

impl Fitted {
    pub fn predict(&self, row: &[f64]) -> u8 {
        let mut tally = [0.0; tacit_protocol::MAX_CLASSES];
        match self {
            Self::Linear(planes) => return best(planes.iter().map(|plane| plane.score(row))),
            Self::Quadratic(classes) => {
                return best(classes.iter().map(|class| class.full_score(row)));
            }
            Self::Diagonal(classes) => {
                return best(classes.iter().map(|class| class.diagonal_score(row)));
            }
            Self::Pairwise { classes, planes } => {
                return vote(*classes, planes.iter().map(|plane| plane.score(row)));
            }
            Self::Trees(trees) => {
                for counts in trees.iter().map(|tree| tree.leaf(row)) {
                    let rows = f64::from(counts.iter().sum::<u32>());
                    tally
                        .iter_mut()
                        .zip(counts)
                        .for_each(|(share, &count)| *share += f64::from(count) / rows);
                }
            }
        }
        best(tally)
    }
}

/// The class that wins most pairs, given each pair's score.
pub(crate) fn vote(classes: usize, scores: impl Iterator<Item = f64>) -> u8 {
    let mut tally = [0.0; tacit_protocol::MAX_CLASSES];
    for ((a, b), score) in crate::fit::pairs(classes).zip(scores) {
        tally[if score > 0.0 { b } else { a }] += 1.0;
    }
    best(tally)
}

/// The first of the highest scores.
fn best(scores: impl IntoIterator<Item = f64>) -> u8 {
    (0..)
        .zip(scores)
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
        .map_or(0, |(class, _)| class)
}
