//! Rebuilds a tree to give the same labels after fewer tests. Its leaves no longer say how sure they are.

use crate::{Tree, TreeNode};

/// A split is worth moving up if that spares this many tests per training row.
const LEAST_SAVING: f64 = 0.1;

/// Goes to the first child unless the feature is above the threshold.
#[derive(Clone, Copy)]
struct Test {
    feature: usize,
    threshold: f64,
}

#[derive(Clone)]
enum Branch {
    Leaf(usize),
    Split(Test, Box<[Branch; 2]>),
}

/// The result has no more splits than `tree`.
pub fn shortened(tree: &Tree, classes: usize, rows: &[&[i16]]) -> Tree {
    let pruned = Branch::of(tree, 0);
    let mut spare_splits = (tree.nodes.len() / 2).saturating_sub(pruned.splits());
    let least_saving = (LEAST_SAVING * rows.len() as f64).max(1.0) as usize;
    let mut nodes = Vec::new();
    pruned
        .hastened(rows, least_saving, &mut spare_splits)
        .append_to(&mut nodes, classes);
    Tree { nodes }
}

impl Test {
    fn side(self, row: &[i16]) -> usize {
        usize::from(f64::from(row[self.feature]) > self.threshold)
    }

    fn part<'a>(self, rows: &[&'a [i16]]) -> [Vec<&'a [i16]>; 2] {
        [0, 1].map(|side| {
            rows.iter()
                .copied()
                .filter(|row| self.side(row) == side)
                .collect()
        })
    }
}

impl Branch {
    fn of(tree: &Tree, at: usize) -> Self {
        match tree.nodes[at] {
            TreeNode::Leaf { ref counts } => Self::Leaf(
                (0..counts.len())
                    .rev()
                    .max_by_key(|&class| counts[class])
                    .unwrap_or(0),
            ),
            TreeNode::Split {
                feature,
                threshold,
                left,
                right,
            } => Self::split(
                Test { feature, threshold },
                [left, right].map(|child| Self::of(tree, child)),
            ),
        }
    }

    fn split(test: Test, children: [Self; 2]) -> Self {
        match children {
            [Self::Leaf(left), Self::Leaf(right)] if left == right => Self::Leaf(left),
            children => Self::Split(test, Box::new(children)),
        }
    }

    fn splits(&self) -> usize {
        match self {
            Self::Leaf(_) => 0,
            Self::Split(_, children) => 1 + children[0].splits() + children[1].splits(),
        }
    }

    /// The tests that a row meets.
    fn path<'a>(&'a self, row: &'a [i16]) -> impl Iterator<Item = Test> {
        let mut at = self;
        std::iter::from_fn(move || {
            let Self::Split(test, children) = at else {
                return None;
            };
            at = &children[test.side(row)];
            Some(*test)
        })
    }

    fn tests(&self, rows: &[&[i16]]) -> usize {
        rows.iter().map(|row| self.path(row).count()).sum()
    }

    /// The tests on the way that most rows take.
    fn busiest_path(&self, rows: &[&[i16]]) -> Vec<Test> {
        let Self::Split(test, children) = self else {
            return Vec::new();
        };
        let parts = test.part(rows);
        let side = usize::from(parts[1].len() > parts[0].len());
        [vec![*test], children[side].busiest_path(&parts[side])].concat()
    }

    /// For the rows on one side of `known`, without the tests that this settles.
    fn given(&self, known: Test, side: usize) -> Self {
        let Self::Split(test, children) = self else {
            return self.clone();
        };
        let is_implied = [
            known.threshold <= test.threshold,
            known.threshold >= test.threshold,
        ][side];
        if test.feature == known.feature && is_implied {
            children[side].given(known, side)
        } else {
            Self::split(
                *test,
                children.each_ref().map(|child| child.given(known, side)),
            )
        }
    }

    fn hastened(mut self, rows: &[&[i16]], least_saving: usize, spare_splits: &mut usize) -> Self {
        if rows.len() < least_saving {
            return self;
        }
        let (most_splits, tests) = (self.splits() + *spare_splits, self.tests(rows));
        let starting_with = |test| Self::split(test, [0, 1].map(|side| self.given(test, side)));
        let rivals = self.busiest_path(rows).into_iter().map(starting_with);
        let best = rivals
            .filter(|rival| rival.splits() <= most_splits)
            .min_by_key(|rival| rival.tests(rows));
        if let Some(best) = best.filter(|best| best.tests(rows) + least_saving <= tests) {
            *spare_splits = most_splits - best.splits();
            self = best;
        }
        let Self::Split(test, children) = self else {
            return self;
        };
        let ([left, right], [left_rows, right_rows]) = (*children, test.part(rows));
        let left = left.hastened(&left_rows, least_saving, spare_splits);
        Self::split(
            test,
            [
                left,
                right.hastened(&right_rows, least_saving, spare_splits),
            ],
        )
    }

    fn append_to(&self, nodes: &mut Vec<TreeNode>, classes: usize) {
        match self {
            Self::Leaf(label) => {
                nodes.push(TreeNode::Leaf {
                    counts: (0..classes).map(|class| (class == *label).into()).collect(),
                });
            }
            &Self::Split(Test { feature, threshold }, ref children) => {
                let left = nodes.len() + 1;
                nodes.push(TreeNode::Split {
                    feature,
                    threshold,
                    left,
                    right: left + 2 * children[0].splits() + 1,
                });
                children
                    .iter()
                    .for_each(|child| child.append_to(nodes, classes));
            }
        }
    }
}
