//! Weighted sums of features. A weight is an `i16`, and a row of them is plain or graded.
//!
//! A plain weight adds `weight * feature`. A graded one adds `weight * feature >> grade(weight)`: that is
//! slower, and lets a switch that reads 0 or 1 share a row with a sensor that spans thousands of steps.

use super::arithmetic::{multiply_add, shift_right};
use super::cursor::Cursor;

/// The bits of a graded weight that also say how far its product is shifted.
pub const GRADE_MASK: i16 = 7;

/// The most that the magnitudes of a row's weights and of its constant, counted in 2^15s, may add up to. No
/// feature's magnitude exceeds 2^15, so no partial sum reaches 2^31.
pub const MAX_LOAD: u16 = u16::MAX - 1;

#[inline(always)]
pub const fn grade(weight: i16) -> u8 {
    2 * (weight & GRADE_MASK) as u8
}

/// Whether `constant` plus this weighted sum fits an `i32` for all features, and is never `i32::MIN`.
#[inline(never)]
pub fn cannot_overflow(weights: &[u8], graded: bool, constant: i32) -> bool {
    let load = |&bytes: &[u8; 2]| {
        let weight = i16::from_le_bytes(bytes);
        if graded {
            (weight.unsigned_abs() >> grade(weight)) + 1
        } else {
            weight.unsigned_abs()
        }
    };
    let constant = ((constant.unsigned_abs() >> 16) as u16)
        .saturating_mul(2)
        .saturating_add(1);
    weights
        .as_chunks()
        .0
        .iter()
        .map(load)
        .fold(constant, u16::saturating_add)
        <= MAX_LOAD
}

/// Adds `count` weighted features to `sum`.
///
/// # Safety
/// `count` is not 0, and there are that many weights and features.
#[inline(always)]
pub(super) unsafe fn add(
    sum: i32,
    weights: &mut Cursor,
    graded: bool,
    features: *const i16,
    count: u8,
) -> i32 {
    // SAFETY: the caller's promise is theirs.
    unsafe {
        if graded {
            let first = core::mem::replace(weights, weights.after(2 * usize::from(count)));
            add_graded(sum, first, features, count)
        } else {
            weights.dot(sum, features, count)
        }
    }
}

#[inline(never)]
unsafe fn add_graded(mut sum: i32, mut weights: Cursor, features: *const i16, count: u8) -> i32 {
    // SAFETY: as for `add`.
    unsafe {
        for &feature in core::slice::from_raw_parts(features, count.into()) {
            let weight = weights.word();
            sum += shift_right(multiply_add(0, weight, feature), grade(weight));
        }
    }
    sum
}
