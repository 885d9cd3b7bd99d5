//! Encodes trees, forests and boosted trees.

use std::mem::take;

use tacit_node::model::Kernel;
use tacit_node::model::trees::{LEAF, MAX_TREES, TIE};

use super::fidelity::first_faithful;
use super::program::Encoded;
use super::sample::Sample;
use crate::{Fitted, POINTS_PER_NAT, Tree, TreeNode};

/// One nat, in the unit of the kernel's gain.
const NAT: f64 = 65_536.0;

/// The margin of a forest's leaves that all agree.
const UNANIMOUS_MARGIN: f64 = 4.0 * NAT;

/// How many slightly coarser units of a share are tried for a forest. Many rows reach the same
/// leaves, so one near tie that rounding turns can cost them all.
const OTHER_ROUNDINGS: u8 = 11;

pub fn are_sound(forest: &[Tree], classes: usize, width: usize) -> bool {
    forest.len() <= MAX_TREES && forest.iter().all(|tree| is_sound(tree, classes, width))
}

fn is_sound(tree: &Tree, classes: usize, width: usize) -> bool {
    let mut nodes = tree.nodes.iter().enumerate();
    let are_nodes_sound = nodes.all(|(index, node)| match node {
        TreeNode::Leaf { counts } => counts.len() == classes,
        TreeNode::Split {
            feature,
            threshold,
            left,
            right,
        } => {
            let later = index + 1..tree.nodes.len();
            *feature < width && !threshold.is_nan() && later.contains(left) && later.contains(right)
        }
    });
    !tree.nodes.is_empty() && are_nodes_sound
}

/// The most that one leaf can give a class.
pub fn most_in_leaf(classes: usize) -> u8 {
    match classes {
        2 => TIE - 1,
        _ => LEAF - 1,
    }
}

pub fn points_fit(boosted: &[Tree]) -> bool {
    let mut nodes = boosted.iter().flat_map(|tree| &tree.nodes);
    nodes.all(|node| match node {
        TreeNode::Leaf { counts } => {
            let most = most_in_leaf(counts.len()).into();
            counts.iter().all(|&points| points <= most)
        }
        TreeNode::Split { .. } => true,
    })
}

/// Their leaves are whole points already, so nothing is rounded.
pub fn encode_boosted(boosted: &[Tree]) -> Encoded {
    encode_trees(boosted, NAT / POINTS_PER_NAT, &|points| match *points {
        [first, second] => binary_leaf(first as i8 - second as i8),
        _ => wide_leaf(points.iter().map(|&points| points as u8).collect()),
    })
}

pub fn encode(fitted: &Fitted, forest: &[Tree], sample: &Sample) -> Encoded {
    let finest = most_in_leaf(fitted.classes());
    let coarsest = match forest {
        [_] => finest,
        _ => finest - OTHER_ROUNDINGS,
    };
    let encodings = (coarsest..=finest)
        .rev()
        .map(|full_share| encode_forest(forest, full_share.into()));
    first_faithful(encodings, fitted, sample)
}

/// `full_share` is the share of a class that has a leaf to itself.
fn encode_forest(forest: &[Tree], full_share: f64) -> Encoded {
    let gain = UNANIMOUS_MARGIN / full_share / forest.len() as f64;
    encode_trees(forest, gain, &|counts| encode_shares(counts, full_share))
}

fn encode_trees(trees: &[Tree], gain: f64, encode_leaf: &impl Fn(&[u32]) -> Vec<u8>) -> Encoded {
    let mut parameters = (gain.round() as i16).to_le_bytes().to_vec();
    parameters.push(trees.len() as u8);
    for tree in trees {
        let nodes = encode_tree(tree, encode_leaf);
        parameters.extend((nodes.len() as u16).to_le_bytes());
        parameters.extend(nodes);
    }
    Encoded {
        kernel: Kernel::Trees,
        parameters,
    }
}

/// From the leaves up, since children come after their parent.
fn encode_tree(tree: &Tree, encode_leaf: &impl Fn(&[u32]) -> Vec<u8>) -> Vec<u8> {
    let mut subtrees = vec![Vec::new(); tree.nodes.len()];
    for (index, node) in tree.nodes.iter().enumerate().rev() {
        subtrees[index] = match *node {
            TreeNode::Leaf { ref counts } => encode_leaf(counts),
            TreeNode::Split {
                feature,
                threshold,
                left,
                right,
            } => {
                let left = take(&mut subtrees[left]);
                let right = take(&mut subtrees[right]);
                encode_split(feature, threshold, left, right)
            }
        };
    }
    subtrees.swap_remove(0)
}

fn encode_split(feature: usize, threshold: f64, left: Vec<u8>, right: Vec<u8>) -> Vec<u8> {
    if left == right {
        return left;
    }
    let mut bytes = vec![2 * feature as u8];
    bytes.extend((threshold.floor() as i16).to_be_bytes());
    bytes.extend((left.len() as u16).to_le_bytes());
    bytes.extend(left);
    bytes.extend(right);
    bytes
}

/// Rounding never makes a tie where the counts had a winner.
fn encode_shares(counts: &[u32], full_share: f64) -> Vec<u8> {
    let rows = counts.iter().copied().map(f64::from).sum::<f64>().max(1.0);
    let share = |count: u32| full_share * f64::from(count) / rows;

    if let &[first, second] = counts {
        let mut lead = (share(first) - share(second)).round();
        if first < second {
            lead = lead.min(-1.0);
        }
        return binary_leaf(lead as i8);
    }

    let most = counts.iter().copied().max().unwrap_or(0);
    let below_winner = (share(most).round() - 1.0).max(0.0);
    let mut bytes = Vec::new();
    for &count in counts {
        let mut rounded = share(count).round();
        if count < most {
            rounded = rounded.min(below_winner);
        }
        bytes.push(rounded as u8);
    }
    wide_leaf(bytes)
}

/// `lead` is the first class's.
fn binary_leaf(lead: i8) -> Vec<u8> {
    vec![LEAF | TIE.wrapping_add_signed(lead)]
}

/// With a byte for each class.
fn wide_leaf(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes[0] |= LEAF;
    bytes
}
