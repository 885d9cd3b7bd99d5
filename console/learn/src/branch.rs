//! A small tree with leaves of any type. It is easier to rebuild than a flat [`Tree`].

use crate::{Tree, TreeNode};

#[derive(Clone, Copy, PartialEq)]
pub struct Test {
    pub feature: usize,
    /// Rows up to this go left.
    pub threshold: f64,
}

#[derive(Clone, PartialEq)]
pub enum Branch<Leaf> {
    Leaf(Leaf),
    /// The left side, and then the right.
    Split(Test, Box<[Self; 2]>),
}

impl<Leaf> Branch<Leaf> {
    /// From left to right.
    pub fn leaves(&self) -> Vec<&Leaf> {
        match self {
            Self::Leaf(leaf) => vec![leaf],
            Self::Split(_, sides) => sides.iter().flat_map(Self::leaves).collect(),
        }
    }

    pub fn splits(&self) -> usize {
        match self {
            Self::Leaf(_) => 0,
            Self::Split(_, sides) => 1 + sides.iter().map(Self::splits).sum::<usize>(),
        }
    }

    pub fn map<Other>(&self, change: &impl Fn(&Leaf) -> Other) -> Branch<Other> {
        match self {
            Self::Leaf(leaf) => Branch::Leaf(change(leaf)),
            Self::Split(test, sides) => {
                let sides = sides.each_ref().map(|side| side.map(change));
                Branch::Split(*test, Box::new(sides))
            }
        }
    }

    /// One tree that gives the sum of two. `None` if they make different tests in the same place.
    pub fn merged(&self, other: &Self, add: &impl Fn(&Leaf, &Leaf) -> Leaf) -> Option<Self> {
        match (self, other) {
            (Self::Leaf(leaf), tree) | (tree, Self::Leaf(leaf)) => {
                Some(tree.map(&|own| add(own, leaf)))
            }
            (Self::Split(test, sides), Self::Split(other_test, others)) if test == other_test => {
                let left = sides[0].merged(&others[0], add)?;
                let right = sides[1].merged(&others[1], add)?;
                Some(Self::Split(*test, Box::new([left, right])))
            }
            _ => None,
        }
    }

    /// The flat form, with the `counts` of each leaf.
    pub fn to_tree(&self, counts: &impl Fn(&Leaf) -> Vec<u32>) -> Tree {
        let mut nodes = Vec::new();
        self.append_nodes(counts, &mut nodes);
        Tree { nodes }
    }

    fn append_nodes(&self, counts: &impl Fn(&Leaf) -> Vec<u32>, nodes: &mut Vec<TreeNode>) {
        match self {
            Self::Leaf(leaf) => nodes.push(TreeNode::Leaf {
                counts: counts(leaf),
            }),
            Self::Split(test, sides) => {
                let [left, right] = &**sides;
                let left_start = nodes.len() + 1;
                let left_nodes = 2 * left.splits() + 1;
                nodes.push(TreeNode::Split {
                    feature: test.feature,
                    threshold: test.threshold,
                    left: left_start,
                    right: left_start + left_nodes,
                });
                left.append_nodes(counts, nodes);
                right.append_nodes(counts, nodes);
            }
        }
    }
}

impl<Leaf: PartialEq> Branch<Leaf> {
    /// Without the splits whose sides are the same.
    pub fn pruned(self) -> Self {
        let Self::Split(test, sides) = self else {
            return self;
        };
        match sides.map(Self::pruned) {
            [left, right] if left == right => left,
            sides => Self::Split(test, Box::new(sides)),
        }
    }
}
