//! The trees so far, kept in as few of the node's bytes as they can be.

use tacit_node::model::trees::{self, MAX_TREES};

use crate::branch::Branch;
use crate::quantise::most_in_leaf;
use crate::{Fitted, PerClass, Rows};

/// For each class. Only their differences matter.
pub type Points = PerClass<i16>;

pub fn add_points(some: &Points, more: &Points) -> Points {
    std::array::from_fn(|class| some[class].saturating_add(more[class]))
}

pub fn most_points(classes: usize) -> i16 {
    most_in_leaf(classes).into()
}

pub struct Ensemble {
    /// For each class.
    has_rows: Vec<bool>,
    /// For the trees of each owner.
    max_bytes: usize,
    /// The node of each feature. Empty if they all have one.
    owners: Vec<usize>,
    /// Their leaves are [levelled](Self::levelled).
    trees: Vec<Branch<Points>>,
}

impl Ensemble {
    /// The prior starts as lone leaves, and costs nothing once trees are merged into those. Only
    /// that of a number may need more than one.
    pub fn new(rows: &Rows, prior: Points, max_bytes: usize, owners: &[usize]) -> Self {
        let counts = &rows.class_counts()[..rows.classes()];
        let has_rows = |&count: &usize| count > 0 || rows.teach_number();
        let mut ensemble = Self {
            has_rows: counts.iter().map(has_rows).collect(),
            max_bytes,
            owners: owners.to_vec(),
            trees: Vec::new(),
        };
        let mut rest = ensemble.levelled(&prior);
        loop {
            let leaf = rest.map(|points| points.min(most_points(rows.classes())));
            ensemble.trees.push(Branch::Leaf(leaf));
            rest = add_points(&rest, &leaf.map(|points| -points));
            if rest == Points::default() {
                return ensemble;
            }
        }
    }

    /// Adds the tree if it changes anything and there is room, and says whether it did.
    pub fn try_add(&mut self, tree: &Branch<Points>) -> bool {
        let tree = tree.map(&|points| self.levelled(points)).pruned();
        if tree == Branch::Leaf(self.levelled(&Points::default())) {
            return false;
        }

        let owner = self.owner(&tree);
        let mut trees = self.trees.clone();
        match self.best_merger(&tree) {
            Some((place, merged)) => trees[place] = merged,
            None => trees.push(tree),
        }

        let own = trees.iter().filter(|tree| self.owner(tree) == owner);
        let splits = own.clone().map(Branch::splits).sum();
        let bytes = trees::bytes(self.classes(), own.count(), splits);
        let fits = bytes <= self.max_bytes && trees.len() <= MAX_TREES;
        if fits {
            self.trees = trees;
        }
        fits
    }

    pub fn into_fitted(self) -> Fitted {
        let counts = |points: &Points| -> Vec<u32> {
            let points = points[..self.classes()].iter();
            points.map(|points| points.unsigned_abs().into()).collect()
        };
        let trees = self.trees.iter().map(|tree| tree.to_tree(&counts));
        Fitted::Boosted(trees.collect())
    }

    /// A lone leaf is the first node's.
    fn owner(&self, tree: &Branch<Points>) -> usize {
        match tree {
            Branch::Split(test, _) => self.owners.get(test.feature).copied().unwrap_or(0),
            Branch::Leaf(_) => 0,
        }
    }

    fn classes(&self) -> usize {
        self.has_rows.len()
    }

    /// The place of the tree that takes `tree` in with the fewest new splits, and what it becomes.
    fn best_merger(&self, tree: &Branch<Points>) -> Option<(usize, Branch<Points>)> {
        let add_leaves = |some: &Points, more: &Points| self.levelled(&add_points(some, more));
        let mergers = self.trees.iter().enumerate().filter_map(|(place, host)| {
            let merged = host.merged(tree, &add_leaves)?.pruned();
            let highest = merged.leaves().into_iter().flatten().copied().max()?;
            (highest <= most_points(self.classes())).then_some((place, merged))
        });
        mergers.min_by_key(|(place, merged)| {
            merged.splits().cast_signed() - self.trees[*place].splits().cast_signed()
        })
    }

    /// The same differences, counted from zero. A class without rows is put last, so it never wins.
    fn levelled(&self, points: &Points) -> Points {
        let classes = (0..self.classes()).filter(|&class| self.has_rows[class]);
        let lowest = classes.clone().map(|class| points[class]).min();
        let floor = i16::from(self.has_rows.contains(&false));
        let mut levelled = Points::default();
        for class in classes {
            levelled[class] = floor + points[class] - lowest.unwrap_or(0);
        }
        levelled
    }
}
