//! Gaussian models, QDA and naive Bayes, as sums of squares.
//!
//! The parameters are a sum for each score: a bias (`i24`, in 2^-8 nats), and rows up to one marked
//! [`LAST`].
//!
//! | Bytes | Field of a row |
//! |---|---|
//! | 1 | a feature, with [`FRESH`] and [`GRADED`] |
//! | 1 | a shift, with [`ADDED`], [`WIDE`] and [`LAST`] |
//! | 2 each | a weight for each feature named from the last fresh row to this one, in order |
//! | 3, or 4 if wide | a constant |
//!
//! The weighted sum, shifted right, plus the constant, is a root in 2^-8. Its square is taken from
//! the score, or added to it, so scores are in 2^-16 nats. Rows that grow by one feature each are a
//! triangular factor of a precision matrix, or of the difference of two. Naive Bayes has only fresh
//! rows.

use core::mem::MaybeUninit;

use tacit_protocol::MAX_FEATURES;

use super::cursor::Cursor;
use super::verdict::{Scratch, Verdict};
use super::weights::{self, Weighting};
pub use crate::arithmetic::ADDED;
use crate::arithmetic::{add_square, are_short, join, keep_in_registers, shift_right, word_at};

// A row's first byte.
pub const FEATURE_MASK: u8 = 0x3F;
pub const FRESH: u8 = 0x40;
pub const GRADED: u8 = 0x80;

// Its second, the tag.
pub const SHIFT_MASK: u8 = 0x1F;
pub const WIDE: u8 = 0x40;
pub const LAST: u8 = 0x80;

/// The fractional bits of a root.
pub const ROOT_BITS: u8 = 8;
pub const BIAS_BYTES: usize = 3;

/// A bias is below this, 4,096 nats, and not below its negative.
pub const BIAS_LIMIT: i32 = 1 << 20;

/// The bias of a class that never wins.
pub const ABSENT: i32 = -BIAS_LIMIT;

/// The feature and the tag.
const ROW_HEAD_BYTES: usize = 2;

pub const fn row_bytes(weights: usize, wide: bool) -> usize {
    ROW_HEAD_BYTES + 2 * weights + constant_bytes(wide)
}

const fn constant_bytes(wide: bool) -> usize {
    if wide { 4 } else { 3 }
}

/// A sum that is worth `value * 4^zoom`. It zooms out rather than saturate, so that the nearest
/// class wins however far a sample is from all of them.
struct Sum {
    value: i32,
    /// Roots are below 2^31 and rows fewer than 2^14, so it stays below 26.
    zoom: u8,
}

impl Sum {
    /// Zooms out until the square of `root` can be added, and gives `root` at that zoom.
    #[inline(always)]
    fn make_room(&mut self, mut root: i32) -> i32 {
        if self.zoom != 0 {
            root = shift_right(root, self.zoom);
        }
        while !are_short(self.value, root) {
            self.value >>= 2;
            self.zoom += 1;
            root >>= 1;
        }
        root
    }

    /// A class's score: the value itself down to -4,096 nats, and below that only in the right
    /// order.
    #[inline(always)]
    fn rank(mut self) -> i32 {
        self.make_room(0);
        if self.zoom == 0 {
            self.value
        } else {
            // Each zoom has a band of 2^25 scores, below the bands of all lesser zooms.
            (self.value >> 4) - (i32::from(16 + 2 * self.zoom) << 24)
        }
    }
}

pub(super) fn validate(parameters: &[u8], sums: u8, features: u8) -> Option<()> {
    const TOP_BYTE_LIMIT: i8 = (BIAS_LIMIT >> 16) as i8;

    let mut rest = parameters;
    for _ in 0..sums {
        let (&[.., top_byte], rows) = rest.split_first_chunk::<BIAS_BYTES>()?;
        if !(-TOP_BYTE_LIMIT..TOP_BYTE_LIMIT).contains(&top_byte.cast_signed()) {
            return None;
        }
        rest = validate_rows(rows, features)?;
    }
    rest.is_empty().then_some(())
}

/// Gives what follows the last row of a sum.
#[inline(never)]
fn validate_rows(mut rest: &[u8], features: u8) -> Option<&[u8]> {
    let mut named = 0u8;
    loop {
        let (&[feature, tag], after_head) = rest.split_first_chunk::<ROW_HEAD_BYTES>()?;
        named = if feature & FRESH != 0 { 1 } else { named + 1 };
        if usize::from(named) > MAX_FEATURES || feature & FEATURE_MASK >= features {
            return None;
        }

        let (row, after_weights) = after_head.split_at_checked(2 * usize::from(named))?;
        rest = after_weights.get(constant_bytes(tag & WIDE != 0)..)?;
        // SAFETY: the constant lies between `after_weights` and `rest`.
        let constant = unsafe { take_constant(&mut Cursor::start_of(after_weights), tag) };
        weights::validate(row, Weighting::graded_if(feature & GRADED != 0), constant)?;

        if tag & LAST != 0 {
            return Some(rest);
        }
    }
}

/// # Safety
/// The parameters are valid for the verdict's number of scores, and for as many features as there
/// are.
#[inline(never)]
pub(super) unsafe fn score(mut cursor: Cursor, features: *const i16, verdict: &mut Verdict) {
    // Scores are in 2^-16 nats, and margins in 2^-8.
    verdict.extra_bits = 2 * ROOT_BITS - 8;
    // SAFETY: this kernel scores pairs only if there is one.
    let (scores, scratch) = unsafe { verdict.slots_and_scratch() };
    let is_binary = scores.len() == 1;

    for score in scores {
        // SAFETY: the cursor stands at a valid sum.
        let is_absent = unsafe { take_bias(&mut cursor.clone()) } == ABSENT << 8;
        // SAFETY: the same. Only a quick sum gives up.
        let sum = unsafe { take_sum::<false>(&mut cursor, features, scratch).unwrap_unchecked() };

        score.write(if is_binary {
            // A lead that has zoomed out is understated, but only where squares of over 1,000 nats
            // meet.
            sum.value
        } else if is_absent {
            i32::MIN
        } else {
            sum.rank()
        });
    }
}

/// The winner of a binary model, unless it takes [`score`].
///
/// # Safety
/// The parameters are valid for two classes, and for as many features as there are.
#[inline(always)]
pub(super) unsafe fn quick_binary_winner(mut cursor: Cursor, features: *const i16) -> Option<u8> {
    // SAFETY: they are one valid sum.
    let lead = unsafe { take_sum::<true>(&mut cursor, features, &mut MaybeUninit::uninit()) }?;
    Some(u8::from(lead.value < 0))
}

/// A `QUICK` sum gives up at a graded row or a zoom, and so runs in fewer registers.
#[inline(always)]
unsafe fn take_sum<const QUICK: bool>(
    cursor: &mut Cursor,
    features: *const i16,
    scratch: &mut Scratch,
) -> Option<Sum> {
    // The features that have been named since the last fresh row.
    let named = keep_in_registers(scratch.as_mut_ptr().cast());
    let mut count = 0u8;

    // SAFETY: `validate_rows` has checked each row's length and feature, and that `count` stays
    // within `named`, whose first `count` entries have been written.
    unsafe {
        let mut sum = Sum {
            value: take_bias(cursor),
            zoom: 0,
        };
        loop {
            let feature = cursor.byte();
            if feature & FRESH != 0 {
                count = 0;
            }
            let place = named.byte_add((2 * count).into());
            place.write(word_at(features, 2 * (feature & FEATURE_MASK)));
            count += 1;

            let tag = cursor.byte();
            let weighting = Weighting::graded_if(feature & GRADED != 0);
            if QUICK && weighting == Weighting::Graded {
                return None;
            }
            let weighted = weights::add(0, cursor, weighting, named, count);
            let mut root = shift_right(weighted, tag & SHIFT_MASK) + take_constant(cursor, tag);

            if !QUICK {
                root = sum.make_room(root);
            } else if !are_short(sum.value, root) {
                return None;
            }
            sum.value = add_square(sum.value, root as i16, tag);

            if tag & LAST != 0 {
                return Some(sum);
            }
        }
    }
}

/// In 2^-16 nats.
#[inline(always)]
unsafe fn take_bias(cursor: &mut Cursor) -> i32 {
    // SAFETY: the caller stands at a sum.
    unsafe { join(i16::from(cursor.byte()) << 8, cursor.word()) }
}

#[inline(always)]
unsafe fn take_constant(cursor: &mut Cursor, tag: u8) -> i32 {
    // SAFETY: the caller stands at the constant of the row with that tag.
    unsafe {
        let low = cursor.word();
        let high = if tag & WIDE != 0 {
            cursor.word()
        } else {
            cursor.byte().cast_signed().into()
        };
        join(low, high)
    }
}
