//! Linear models: LDA, logistic regression and the SVM.
//!
//! The parameters are `extra_bits u8`, then a plane for each score: `tag u8 | constant i32 | weight i16` for
//! each feature. The tag is a shift, with [`GRADED`] if the weights are. A score is the constant plus the
//! weighted sum, shifted right, and counts 2^-(8 + `extra_bits`) of a nat.

use super::arithmetic::{join, shift_right};
use super::cursor::Cursor;
use super::{Verdict, weights};

pub const GRADED: u8 = 0x80;
pub const MAX_SHIFT: u8 = 31;
pub const MAX_EXTRA_BITS: u8 = 15;

/// The bytes of a plane before its weights.
const HEAD_BYTES: usize = 5;

pub const fn bytes(planes: usize, features: usize) -> usize {
    1 + planes * (HEAD_BYTES + 2 * features)
}

pub(super) fn are_valid(parameters: &[u8], planes: u8, features: u8) -> bool {
    let Some((&(..=MAX_EXTRA_BITS), mut rest)) = parameters.split_first() else {
        return false;
    };
    for _ in 0..planes {
        let Some((&[tag, ref constant @ ..], tail)) = rest.split_first_chunk::<HEAD_BYTES>() else {
            return false;
        };
        let Some((row, tail)) = tail.split_at_checked(2 * usize::from(features)) else {
            return false;
        };
        if tag & !GRADED > MAX_SHIFT
            || !weights::cannot_overflow(row, tag & GRADED != 0, i32::from_le_bytes(*constant))
        {
            return false;
        }
        rest = tail;
    }
    rest.is_empty()
}

/// Whether the first plane's weights are plain, as [`binary_winner`] needs.
pub(super) fn start_plain(parameters: &[u8]) -> bool {
    parameters.get(1).is_some_and(|tag| tag & GRADED == 0)
}

/// The winner of a binary model. A shift keeps the sign, so there is no need of it.
///
/// # Safety
/// The parameters are valid for `count` features, which are there, and they [`start_plain`].
#[inline(always)]
pub(super) unsafe fn binary_winner(parameters: Cursor, features: *const i16, count: u8) -> u8 {
    // SAFETY: the plane's constant follows `extra_bits` and the tag.
    u8::from(unsafe { sum(&mut parameters.after(2), false, features, count) } < 0)
}

/// # Safety
/// The parameters are valid for `count` features, which are there, and for the verdict's number of scores.
#[inline(never)]
pub(super) unsafe fn score(mut at: Cursor, features: *const i16, count: u8, verdict: &mut Verdict) {
    // SAFETY: `are_valid` has walked the same bytes.
    unsafe {
        verdict.extra_bits = at.byte();
        for score in verdict.slots() {
            let tag = at.byte();
            score.write(shift_right(
                sum(&mut at, tag & GRADED != 0, features, count),
                tag & !GRADED,
            ));
        }
    }
}

#[inline(always)]
unsafe fn sum(at: &mut Cursor, graded: bool, features: *const i16, count: u8) -> i32 {
    // SAFETY: the caller stands at the constant of a valid plane.
    unsafe { weights::add(join(at.word(), at.word()), at, graded, features, count) }
}
