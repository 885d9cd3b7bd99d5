//! Weighted sums of features. A weight is an `i16`, and a row of them is plain or graded.
//!
//! A plain weight adds `weight * feature`. A graded one adds `weight * feature >> grade(weight)`:
//! that is slower, and lets a switch that reads 0 or 1 share a row with a sensor that spans
//! thousands of steps.

use super::cursor::Cursor;
use crate::arithmetic::{multiply_add, shift_right};

/// The bits of a graded weight that also say how far its product is shifted.
pub const GRADE_MASK: i16 = 7;

/// The most that the magnitudes of a row's weights and of its constant, counted in 2^15s, may add
/// up to. No feature's magnitude exceeds 2^15, so no partial sum reaches 2^31.
pub const MAX_LOAD: u16 = u16::MAX - 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Weighting {
    Plain,
    Graded,
}

impl Weighting {
    #[inline(always)]
    pub fn graded_if(is_graded: bool) -> Self {
        if is_graded { Self::Graded } else { Self::Plain }
    }
}

/// How far a graded weight's product is shifted right.
#[inline(always)]
pub const fn grade(weight: i16) -> u8 {
    2 * (weight & GRADE_MASK) as u8
}

/// Checks that `constant` plus this weighted sum fits an `i32` for all features, and is never
/// `i32::MIN`.
#[inline(never)]
pub(super) fn validate(row: &[u8], weighting: Weighting, constant: i32) -> Option<()> {
    let constant_high = (constant.unsigned_abs() >> 16) as u16;
    let mut load = constant_high.saturating_mul(2).saturating_add(1);

    let (row, _) = row.as_chunks();
    for &bytes in row {
        let weight = i16::from_le_bytes(bytes);
        load = load.saturating_add(match weighting {
            Weighting::Plain => weight.unsigned_abs(),
            Weighting::Graded => (weight.unsigned_abs() >> grade(weight)) + 1,
        });
    }
    (load <= MAX_LOAD).then_some(())
}

/// Adds `count` weighted features to `sum`.
///
/// # Safety
/// `count` is not 0, and there are that many weights and features.
#[inline(always)]
pub(super) unsafe fn add(
    sum: i32,
    weights: &mut Cursor,
    weighting: Weighting,
    features: *const i16,
    count: u8,
) -> i32 {
    // SAFETY: as the caller promises.
    unsafe {
        match weighting {
            Weighting::Plain => weights.dot(sum, features, count),
            Weighting::Graded => {
                let row = weights.skip(2 * usize::from(count));
                add_graded(sum, row, features, count)
            }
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
