//! Trees and forests.

use tacit_node::model::Kernel;
use tacit_node::model::trees::{LEAF, MAX_TREES, TIE};

use super::{Encoded, Sample, first_faithful};
use crate::{Fitted, Tree, TreeNode};

/// The margin of leaves that all agree, in 2^-16 nats.
const UNANIMOUS: f64 = 4.0 * 65_536.0;

/// How many slightly coarser units of a share are tried for a forest.
const OTHER_ROUNDINGS: u8 = 11;

pub fn classes(forest: &[Tree]) -> usize {
    let counts = |node: &TreeNode| {
        if let TreeNode::Leaf { counts } = node {
            Some(counts.len())
        } else {
            None
        }
    };
    forest
        .iter()
        .flat_map(|tree| &tree.nodes)
        .find_map(counts)
        .unwrap_or(0)
}

pub fn are_usable(forest: &[Tree], width: usize) -> bool {
    let classes = classes(forest);
    let is_usable = |tree: &Tree| {
        tree.nodes.iter().enumerate().all(|(at, node)| match node {
            TreeNode::Leaf { counts } => counts.len() == classes,
            TreeNode::Split {
                feature,
                threshold,
                left,
                right,
            } => {
                let later = at + 1..tree.nodes.len();
                *feature < width
                    && !threshold.is_nan()
                    && later.contains(left)
                    && later.contains(right)
            }
        })
    };
    forest.len() <= MAX_TREES
        && forest
            .iter()
            .all(|tree| !tree.nodes.is_empty() && is_usable(tree))
}

pub fn encode(fitted: &Fitted, forest: &[Tree], sample: &Sample) -> Encoded {
    let finest = if classes(forest) == 2 {
        TIE - 1
    } else {
        LEAF - 1
    };
    // Many rows reach the same leaves, so one near tie that rounding turns can cost them all.
    let wholes = (finest - OTHER_ROUNDINGS..=finest)
        .rev()
        .take(if forest.len() == 1 { 1 } else { usize::MAX });
    first_faithful(
        wholes.map(|whole| encode_shares_of(whole.into(), forest)),
        fitted,
        sample,
    )
}

fn encode_shares_of(whole: f64, forest: &[Tree]) -> Encoded {
    let gain = (UNANIMOUS / whole / forest.len() as f64).round() as i16;
    let mut bytes = gain.to_le_bytes().to_vec();
    bytes.push(forest.len() as u8);
    for tree in forest {
        let nodes = encode_nodes(tree, whole);
        bytes.extend((nodes.len() as u16).to_le_bytes());
        bytes.extend(nodes);
    }
    Encoded {
        kernel: Kernel::Trees,
        bytes,
    }
}

/// From the leaves up, since children come after their parent.
fn encode_nodes(tree: &Tree, whole: f64) -> Vec<u8> {
    let mut subtrees = vec![Vec::new(); tree.nodes.len()];
    for (at, node) in tree.nodes.iter().enumerate().rev() {
        subtrees[at] = match *node {
            TreeNode::Leaf { ref counts } => encode_leaf(counts, whole),
            TreeNode::Split {
                feature,
                threshold,
                left,
                right,
            } => {
                let [left, right] = [left, right].map(|child| std::mem::take(&mut subtrees[child]));
                let (threshold, skip) = (threshold.floor() as i16, left.len() as u16);
                match left == right {
                    true => left,
                    false => [
                        &[2 * feature as u8][..],
                        &threshold.to_be_bytes(),
                        &skip.to_le_bytes(),
                        &left,
                        &right,
                    ]
                    .concat(),
                }
            }
        };
    }
    subtrees.swap_remove(0)
}

/// Rounding never makes a tie where the counts had a winner.
fn encode_leaf(counts: &[u32], whole: f64) -> Vec<u8> {
    let rows = counts.iter().copied().map(f64::from).sum::<f64>().max(1.0);
    let share = |count: u32| whole * f64::from(count) / rows;
    if let &[first, second] = counts {
        let lead = share(first) - share(second);
        let lead = if first < second {
            lead.round().min(-1.0)
        } else {
            lead.round()
        };
        return vec![LEAF | TIE.wrapping_add_signed(lead as i8)];
    }
    let most = counts.iter().copied().max().unwrap_or(0);
    let below_most = (share(most).round() - 1.0).max(0.0);
    let rounded = |&count: &u32| {
        if count == most {
            share(count).round()
        } else {
            share(count).round().min(below_most)
        }
    };
    let mut bytes: Vec<u8> = counts.iter().map(|count| rounded(count) as u8).collect();
    bytes[0] |= LEAF;
    bytes
}
