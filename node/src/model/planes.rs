//! Linear models: LDA, logistic regression and the SVM.
//!
//! The parameters are `extra_bits u8`, then a plane for each score:
//! `tag u8 | constant i32 | weight i16` for each feature. The tag is a shift, with [`GRADED`] if
//! the weights are. A score is the constant plus the weighted sum, shifted right, and counts 2^-(8
//! + `extra_bits`) of a nat.

use super::cursor::Cursor;
use super::verdict::{Verdict, narrow};
use super::weights::{self, Weighting};
use crate::arithmetic::{join, quick_shift_right, shift_right};

pub const GRADED: u8 = 0x80;
pub const MAX_SHIFT: u8 = 31;
pub const MAX_EXTRA_BITS: u8 = 15;

/// `extra_bits` and the first plane's tag.
const BYTES_BEFORE_CONSTANT: usize = 2;

/// The bytes of a plane before its weights.
const HEAD_BYTES: usize = 5;

/// The length of the parameters.
pub const fn bytes(planes: usize, features: usize) -> usize {
    1 + planes * (HEAD_BYTES + 2 * features)
}

#[inline(always)]
fn weighting(tag: u8) -> Weighting {
    Weighting::graded_if(tag & GRADED != 0)
}

#[inline(always)]
fn shift(tag: u8) -> u8 {
    tag & !GRADED
}

pub(super) fn validate(parameters: &[u8], planes: u8, features: u8) -> Option<()> {
    let (&extra_bits, mut rest) = parameters.split_first()?;
    if extra_bits > MAX_EXTRA_BITS {
        return None;
    }
    for _ in 0..planes {
        rest = validate_plane(rest, features)?;
    }
    rest.is_empty().then_some(())
}

/// Gives what follows the plane.
fn validate_plane(bytes: &[u8], features: u8) -> Option<&[u8]> {
    let (&[tag, constant @ ..], rest) = bytes.split_first_chunk::<HEAD_BYTES>()?;
    let (row, rest) = rest.split_at_checked(2 * usize::from(features))?;
    if shift(tag) > MAX_SHIFT {
        return None;
    }
    weights::validate(row, weighting(tag), i32::from_le_bytes(constant))?;
    Some(rest)
}

/// Whether the first plane's weights are plain, as [`binary_winner`] needs.
pub(super) fn starts_plain(parameters: &[u8]) -> bool {
    matches!(*parameters, [_extra_bits, tag, ..] if weighting(tag) == Weighting::Plain)
}

/// The winner of a binary model. A shift keeps the sign, so there is no need of it.
///
/// # Safety
/// The parameters are valid for `count` features, which are there, and the model [`starts_plain`].
#[inline(always)]
pub(super) unsafe fn binary_winner(parameters: Cursor, features: *const i16, count: u8) -> u8 {
    let mut cursor = parameters.after(BYTES_BEFORE_CONSTANT);
    // SAFETY: that is the constant of the only plane.
    let lead = unsafe { weighted_sum(&mut cursor, Weighting::Plain, features, count) };
    u8::from(lead < 0)
}

/// The score of a binary model before its shift, which keeps the sign.
///
/// # Safety
/// The parameters are valid for two classes and `count` features, which are there.
#[inline(always)]
pub(super) unsafe fn binary_sum(parameters: Cursor, features: *const i16, count: u8) -> i32 {
    let mut cursor = parameters.after(1);
    // SAFETY: that is the tag of the only plane.
    unsafe {
        let tag = cursor.byte();
        weighted_sum(&mut cursor, weighting(tag), features, count)
    }
}

/// The [margin](Verdict::margin) of `class` over the other, from a [`binary_sum`].
///
/// # Safety
/// The parameters are valid.
#[inline(always)]
pub(super) unsafe fn binary_margin(mut parameters: Cursor, sum: i32, class: u8) -> i16 {
    // SAFETY: they begin with these.
    let (extra_bits, tag) = unsafe { (parameters.byte(), parameters.byte()) };
    // No valid sum is `i32::MIN`.
    let score = quick_shift_right(sum, shift(tag));
    narrow(if class == 0 { score } else { -score }, extra_bits)
}

/// # Safety
/// The parameters are valid for `count` features, which are there, and for the verdict's number of
/// scores.
#[inline(never)]
pub(super) unsafe fn score(
    mut cursor: Cursor,
    features: *const i16,
    count: u8,
    verdict: &mut Verdict,
) {
    // SAFETY: `validate` has walked the same bytes.
    unsafe {
        verdict.extra_bits = cursor.byte();
        for score in verdict.slots() {
            let tag = cursor.byte();
            let sum = weighted_sum(&mut cursor, weighting(tag), features, count);
            score.write(shift_right(sum, shift(tag)));
        }
    }
}

#[inline(always)]
unsafe fn weighted_sum(
    cursor: &mut Cursor,
    weighting: Weighting,
    features: *const i16,
    count: u8,
) -> i32 {
    // SAFETY: the caller stands at the constant of a valid plane.
    unsafe {
        let constant = join(cursor.word(), cursor.word());
        weights::add(constant, cursor, weighting, features, count)
    }
}
