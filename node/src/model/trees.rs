//! Decision trees and forests.
//!
//! The parameters are `gain i16 | trees u8`, then for each tree `length u16` and that many bytes of nodes.
//!
//! | Node | Bytes |
//! |---|---|
//! | split | `2 * feature u8 \| threshold i16 \| skip u16`. Above the threshold, skip that many bytes |
//! | leaf | each class's share in 7 bits, the first with [`LEAF`] |
//! | leaf, of two classes | [`LEAF`] with [`TIE`] plus the first class's lead in shares |
//!
//! The threshold alone is big-endian, since its high byte mostly decides. A score is the sum over the leaves reached, and `gain` is a share's worth in 2^-16 nats.

use tacit_protocol::MAX_FEATURES;

use super::Verdict;
use super::cursor::Cursor;

pub const LEAF: u8 = 0x80;
pub const TIE: u8 = 64;
pub const MAX_TREES: usize = 255;
pub const SPLIT_BYTES: usize = 5;
const GAIN_BYTES: usize = 2;
const HEAD_BYTES: usize = GAIN_BYTES + 1;
const LENGTH_BYTES: usize = 2;

pub const fn leaf_bytes(classes: usize) -> usize {
    if classes == 2 { 1 } else { classes }
}

/// The bytes of that many trees with that many splits in all.
pub const fn bytes(classes: usize, trees: usize, splits: usize) -> usize {
    HEAD_BYTES
        + trees * LENGTH_BYTES
        + splits * SPLIT_BYTES
        + (splits + trees) * leaf_bytes(classes)
}

pub(super) fn are_valid(parameters: &[u8], classes: u8, features: u8) -> bool {
    let Some((&[_, _, trees @ 1..=u8::MAX], mut rest)) = parameters.split_first_chunk() else {
        return false;
    };
    for _ in 0..trees {
        let Some((&length, tail)) = rest.split_first_chunk() else {
            return false;
        };
        let Some((tree, tail)) = tail.split_at_checked(u16::from_le_bytes(length).into()) else {
            return false;
        };
        if !is_valid(tree, leaf_bytes(classes.into()), features) {
            return false;
        }
        rest = tail;
    }
    rest.is_empty()
}

/// Every split leads forwards, both ways, to the start of a whole node. So a walk ends at a leaf.
fn is_valid(tree: &[u8], leaf_bytes: usize, features: u8) -> bool {
    let mut rest = tree;
    while let Some(next) = after_node(rest, leaf_bytes) {
        if let &[feature @ ..LEAF, _, _, low, high, ..] = rest {
            let skip = usize::from(u16::from_le_bytes([low, high]));
            if feature % 2 != 0 || feature / 2 >= features || skip >= next.len() {
                return false;
            }
            let mut landing = next;
            while next.len() - landing.len() < skip {
                landing = after_node(landing, leaf_bytes).unwrap_or_default();
            }
            if next.len() - landing.len() != skip {
                return false;
            }
        }
        rest = next;
    }
    rest.is_empty() && !tree.is_empty()
}

#[inline(never)]
fn after_node(nodes: &[u8], leaf_bytes: usize) -> Option<&[u8]> {
    nodes.get(
        if *nodes.first()? < LEAF {
            SPLIT_BYTES
        } else {
            leaf_bytes
        }..,
    )
}

/// Whether there is one tree, as [`lone_winner`] needs.
pub(super) fn are_one(parameters: &[u8]) -> bool {
    parameters.get(GAIN_BYTES) == Some(&1)
}

/// # Safety
/// The parameters are valid for two classes and as many features as there are, and they [`are_one`].
#[inline(always)]
pub(super) unsafe fn lone_winner(parameters: Cursor, features: *const i16) -> u8 {
    // SAFETY: that is the root.
    u8::from(
        unsafe { walk(&mut parameters.after(HEAD_BYTES + LENGTH_BYTES), features) } < LEAF | TIE,
    )
}

/// Stops as soon as the other trees cannot overturn the lead.
///
/// # Safety
/// The parameters are valid for two classes, and for as many features as there are.
#[inline(never)]
pub(super) unsafe fn binary_winner(parameters: Cursor, features: *const i16) -> u8 {
    let mut at = parameters.after(GAIN_BYTES);
    // SAFETY: after the last tree nothing is in reach, so the loop ends there at the latest.
    unsafe {
        let (mut lead, mut reach) = (0, i16::from(at.byte()) * i16::from(TIE));
        loop {
            lead += i16::from(next_leaf(&mut at, features).0) - i16::from(LEAF | TIE);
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
pub(super) unsafe fn score(mut at: Cursor, features: *const i16, verdict: &mut Verdict) {
    let bare = if verdict.classes() == 2 {
        LEAF | TIE
    } else {
        LEAF
    };
    // SAFETY: `are_valid` has walked the same bytes, and a leaf has a byte for each of the verdict's scores.
    unsafe {
        verdict.gain = at.word();
        let scores = verdict.slots();
        scores.iter_mut().for_each(|score| _ = score.write(0));
        for _ in 0..at.byte() {
            let (first, mut others) = next_leaf(&mut at, features);
            let mut share = i16::from(first) - i16::from(bare);
            let mut scores = scores.iter_mut();
            while let Some(score) = scores.next() {
                *score.assume_init_mut() += i32::from(share);
                if scores.len() > 0 {
                    share = others.byte().into();
                }
            }
        }
    }
}

/// Takes a tree. Gives the first byte of the leaf that is reached, and the place of the others.
#[inline(always)]
unsafe fn next_leaf<'a>(at: &mut Cursor<'a>, features: *const i16) -> (u8, Cursor<'a>) {
    // SAFETY: the caller stands at a valid tree's length.
    unsafe {
        let length = at.word().cast_unsigned();
        let mut node = core::mem::replace(at, at.after(length.into()));
        (walk(&mut node, features), node)
    }
}

/// Goes from a root to a leaf, and takes the leaf's first byte.
#[inline(always)]
unsafe fn walk(at: &mut Cursor, features: *const i16) -> u8 {
    // SAFETY: the caller stands in a valid tree, whose splits hold the even offsets of features.
    unsafe {
        let mut first = at.byte();
        // No split starts with more. An ATmega compares a cycle sooner than it tests the leaf's bit.
        while first < 2 * MAX_FEATURES as u8 {
            at.branch(features, first);
            first = at.byte();
        }
        first
    }
}
