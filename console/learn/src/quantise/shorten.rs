//! Rebuilds a tree to give the same labels after fewer tests. Its leaves no longer say how sure
//! they are.

use crate::branch::{self, Test};
use crate::{Tree, TreeNode};

/// A split is worth moving up if that spares this many tests per training row.
const LEAST_SAVING: f64 = 0.1;

/// The result has no more splits than `tree`.
pub fn shortened(tree: &Tree, classes: usize, rows: &[&[i16]]) -> Tree {
    let pruned = Branch::of(tree, 0);
    let original_splits = tree.nodes.len() / 2;
    let mut reordering = Reordering {
        least_saving: (LEAST_SAVING * rows.len() as f64).max(1.0) as usize,
        spare_splits: original_splits.saturating_sub(pruned.splits()),
    };
    reordering.apply(pruned, rows).to_tree(&|&class| {
        let mut counts = vec![0; classes];
        counts[class] = 1;
        counts
    })
}

#[derive(Clone, Copy)]
enum Side {
    Left,
    Right,
}

impl Test {
    fn side(self, row: &[i16]) -> Side {
        if f64::from(row[self.feature]) > self.threshold {
            Side::Right
        } else {
            Side::Left
        }
    }

    /// The rows that go left, and those that go right.
    fn partition<'a>(self, rows: &[&'a [i16]]) -> (Vec<&'a [i16]>, Vec<&'a [i16]>) {
        rows.iter()
            .partition(|row| matches!(self.side(row), Side::Left))
    }
}

/// Each leaf is a class.
type Branch = branch::Branch<usize>;

impl Branch {
    fn of(tree: &Tree, node: usize) -> Self {
        match tree.nodes[node] {
            TreeNode::Leaf { ref counts } => {
                // Backwards, so that the lowest class wins a tie.
                let commonest = (0..counts.len()).rev().max_by_key(|&class| counts[class]);
                Self::Leaf(commonest.unwrap_or(0))
            }
            TreeNode::Split {
                feature,
                threshold,
                left,
                right,
            } => {
                let test = Test { feature, threshold };
                Self::split(test, Self::of(tree, left), Self::of(tree, right))
            }
        }
    }

    /// Two leaves of one class need no test.
    fn split(test: Test, left: Self, right: Self) -> Self {
        match (&left, &right) {
            (Self::Leaf(class), Self::Leaf(other)) if class == other => left,
            _ => Self::Split(test, Box::new([left, right])),
        }
    }

    /// How many tests it takes to label all of `rows`.
    fn count_tests(&self, rows: &[&[i16]]) -> usize {
        let mut tests = 0;
        for row in rows {
            let mut branch = self;
            while let Self::Split(test, sides) = branch {
                let [left, right] = &**sides;
                tests += 1;
                branch = match test.side(row) {
                    Side::Left => left,
                    Side::Right => right,
                };
            }
        }
        tests
    }

    /// The tests on the way that most rows take.
    fn busiest_path(&self, rows: &[&[i16]]) -> Vec<Test> {
        let Self::Split(test, sides) = self else {
            return Vec::new();
        };
        let [left, right] = &**sides;
        let (left_rows, right_rows) = test.partition(rows);
        let mut path = if right_rows.len() > left_rows.len() {
            right.busiest_path(&right_rows)
        } else {
            left.busiest_path(&left_rows)
        };
        path.insert(0, *test);
        path
    }

    /// The same labels, with `test` at the root.
    fn starting_with(&self, test: Test) -> Self {
        let left = self.given(test, Side::Left);
        let right = self.given(test, Side::Right);
        Self::split(test, left, right)
    }

    /// For the rows on one side of `known`, without the tests that this settles.
    fn given(&self, known: Test, side: Side) -> Self {
        let Self::Split(test, sides) = self else {
            return self.clone();
        };
        let [left, right] = &**sides;
        if test.feature == known.feature {
            match side {
                Side::Left if known.threshold <= test.threshold => return left.given(known, side),
                Side::Right if known.threshold >= test.threshold => {
                    return right.given(known, side);
                }
                _ => {}
            }
        }
        Self::split(*test, left.given(known, side), right.given(known, side))
    }
}

/// Moves up the tests that most rows need. That can copy other splits, so it has an allowance.
struct Reordering {
    /// In tests, over all the rows.
    least_saving: usize,
    spare_splits: usize,
}

impl Reordering {
    fn apply(&mut self, branch: Branch, rows: &[&[i16]]) -> Branch {
        if rows.len() < self.least_saving {
            return branch;
        }
        match self.with_best_root(branch, rows) {
            Branch::Split(test, sides) => {
                let [left, right] = *sides;
                let (left_rows, right_rows) = test.partition(rows);
                let left = self.apply(left, &left_rows);
                let right = self.apply(right, &right_rows);
                Branch::split(test, left, right)
            }
            leaf => leaf,
        }
    }

    fn with_best_root(&mut self, branch: Branch, rows: &[&[i16]]) -> Branch {
        let most_splits = branch.splits() + self.spare_splits;
        let quickest = branch
            .busiest_path(rows)
            .into_iter()
            .map(|test| branch.starting_with(test))
            .filter(|rival| rival.splits() <= most_splits)
            .min_by_key(|rival| rival.count_tests(rows));

        if let Some(quickest) = quickest
            && quickest.count_tests(rows) + self.least_saving <= branch.count_tests(rows)
        {
            self.spare_splits = most_splits - quickest.splits();
            return quickest;
        }
        branch
    }
}
