//! Decision trees and forests.
//!
//! The parameters are `gain i16 | trees u8`, then for each tree `length u16` and that many bytes of
//! nodes.
//!
//! | Node | Bytes |
//! |---|---|
//! | split | `2 * feature u8 \| threshold i16 \| skip u16`. Above the threshold, skip bytes |
//! | leaf | each class's share in 7 bits, the first with [`LEAF`] |
//! | leaf, of two classes | [`LEAF`] with [`TIE`] plus the first class's lead in shares |
//!
//! The threshold alone is big-endian, since its high byte mostly decides. A score is the sum over
//! the leaves reached, and `gain` is a share's worth in 2^-16 nats.

use tacit_protocol::MAX_FEATURES;

use super::cursor::Cursor;
use super::verdict::Verdict;

pub const LEAF: u8 = 0x80;
pub const TIE: u8 = 64;
pub const MAX_TREES: usize = 255;
pub const SPLIT_BYTES: usize = 5;

const GAIN_BYTES: usize = 2;
const HEAD_BYTES: usize = GAIN_BYTES + 1;
const LENGTH_BYTES: usize = 2;

/// The leaf of two classes in which neither leads.
const TIED_LEAF: u8 = LEAF | TIE;

pub const fn leaf_bytes(classes: usize) -> usize {
    if classes == 2 { 1 } else { classes }
}

/// The bytes of that many trees with that many splits in all.
pub const fn bytes(classes: usize, trees: usize, splits: usize) -> usize {
    let leaves = splits + trees;
    HEAD_BYTES + trees * LENGTH_BYTES + splits * SPLIT_BYTES + leaves * leaf_bytes(classes)
}

pub(super) fn validate(parameters: &[u8], classes: u8, features: u8) -> Option<()> {
    let (&[.., trees], mut rest) = parameters.split_first_chunk::<HEAD_BYTES>()?;
    for _ in 0..trees {
        let (&length, after_length) = rest.split_first_chunk::<LENGTH_BYTES>()?;
        let (tree, after_tree) =
            after_length.split_at_checked(u16::from_le_bytes(length).into())?;
        validate_tree(tree, leaf_bytes(classes.into()), features)?;
        rest = after_tree;
    }
    (trees > 0 && rest.is_empty()).then_some(())
}

/// Every split leads forwards, both ways, to the start of a whole node. So a walk ends at a leaf.
fn validate_tree(tree: &[u8], leaf_bytes: usize, features: u8) -> Option<()> {
    let mut nodes = tree;
    loop {
        let later_nodes = after_node(nodes, leaf_bytes)?;
        if let [offset @ ..LEAF, _, _, skip_low, skip_high, ..] = *nodes {
            let skip = u16::from_le_bytes([skip_low, skip_high]);
            let is_feature = offset % 2 == 0 && offset / 2 < features;
            if !is_feature {
                return None;
            }
            validate_skip(later_nodes, skip.into(), leaf_bytes)?;
        }
        if later_nodes.is_empty() {
            return Some(());
        }
        nodes = later_nodes;
    }
}

/// Checks that a node starts `skip` bytes into `nodes`.
fn validate_skip(mut nodes: &[u8], skip: usize, leaf_bytes: usize) -> Option<()> {
    let bytes_left = nodes.len().checked_sub(skip)?;
    while nodes.len() > bytes_left {
        nodes = after_node(nodes, leaf_bytes)?;
    }
    (nodes.len() == bytes_left && bytes_left > 0).then_some(())
}

#[inline(never)]
fn after_node(nodes: &[u8], leaf_bytes: usize) -> Option<&[u8]> {
    let is_split = *nodes.first()? < LEAF;
    let node_bytes = if is_split { SPLIT_BYTES } else { leaf_bytes };
    nodes.get(node_bytes..)
}

/// Whether there is one tree, as [`binary_tree_winner`] needs.
pub(super) fn is_single(parameters: &[u8]) -> bool {
    parameters.get(GAIN_BYTES) == Some(&1)
}

/// # Safety
/// The parameters are valid for two classes and as many features as there are, and the tree
/// [`is_single`].
#[inline(always)]
pub(super) unsafe fn binary_tree_winner(parameters: Cursor, features: *const i16) -> u8 {
    let mut root = parameters.after(HEAD_BYTES + LENGTH_BYTES);
    // SAFETY: as the caller promises.
    let leaf = unsafe { walk(&mut root, features) };
    u8::from(leaf < TIED_LEAF)
}

/// Stops as soon as the other trees cannot overturn the lead.
///
/// # Safety
/// The parameters are valid for two classes, and for as many features as there are.
#[inline(never)]
pub(super) unsafe fn binary_forest_winner(parameters: Cursor, features: *const i16) -> u8 {
    let mut cursor = parameters.after(GAIN_BYTES);
    // SAFETY: after the last tree nothing is in reach, so the loop ends there at the latest.
    unsafe {
        let mut lead = 0;
        // The most that the trees still to come can move the lead by.
        let mut reach = i16::from(cursor.byte()) * i16::from(TIE);
        loop {
            let leaf = walk(&mut take_tree(&mut cursor), features);
            lead += i16::from(leaf) - i16::from(TIED_LEAF);
            reach -= i16::from(TIE);
            if lead >= reach {
                return 0;
            }
            if lead + reach < 0 {
                return 1;
            }
        }
    }
}

/// # Safety
/// The parameters are valid for the verdict's classes, and for as many features as there are.
#[inline(never)]
pub(super) unsafe fn score(mut cursor: Cursor, features: *const i16, verdict: &mut Verdict) {
    // The first byte of a leaf that adds nothing to the first score.
    let zero_leaf = if verdict.classes() == 2 {
        TIED_LEAF
    } else {
        LEAF
    };

    // SAFETY: `validate` has walked the same bytes, and a leaf has a byte for each of the verdict's
    // scores.
    unsafe {
        verdict.gain = cursor.word();
        let scores = verdict.slots();
        for score in scores.iter_mut() {
            score.write(0);
        }

        for _ in 0..cursor.byte() {
            let mut node = take_tree(&mut cursor);
            let mut share = i16::from(walk(&mut node, features)) - i16::from(zero_leaf);
            let mut scores = scores.iter_mut();
            while let Some(score) = scores.next() {
                *score.assume_init_mut() += i32::from(share);
                if scores.len() > 0 {
                    share = node.byte().into();
                }
            }
        }
    }
}

/// Moves past a tree, and gives its root.
#[inline(always)]
unsafe fn take_tree<'a>(cursor: &mut Cursor<'a>) -> Cursor<'a> {
    // SAFETY: the caller stands at a valid tree's length.
    let length = unsafe { cursor.word() }.cast_unsigned();
    cursor.skip(length.into())
}

/// Goes from a root to a leaf, and takes the leaf's first byte.
#[inline(always)]
unsafe fn walk(node: &mut Cursor, features: *const i16) -> u8 {
    // SAFETY: the caller stands in a valid tree, whose splits hold the even offsets of features.
    unsafe {
        let mut first_byte = node.byte();
        // No split starts with more. An ATmega compares a cycle sooner than it tests the leaf's
        // bit.
        while first_byte < 2 * MAX_FEATURES as u8 {
            node.branch(features, first_byte);
            first_byte = node.byte();
        }
        first_byte
    }
}
