//! Gaussian models, QDA and naive Bayes, as sums of squares.
//!
//! The parameters are a sum for each score: a bias (`i24`, in 2^-8 nats), and rows up to one marked [`LAST`].
//!
//! | Bytes | Field of a row |
//! |---|---|
//! | 1 | a feature, with [`FRESH`] and [`GRADED`] |
//! | 1 | a shift, with [`ADDED`], [`WIDE`] and [`LAST`] |
//! | 2 each | a weight for each feature named since the last fresh row, that row's first and this one's last |
//! | 3, or 4 if wide | a constant |
//!
//! The weighted sum, shifted right, plus the constant, is a root in 2^-8. Its square is taken from the score,
//! or added to it, so scores are in 2^-16 nats. Rows that grow by one feature each are a triangular factor of
//! a precision matrix, or of the difference of two. Naive Bayes has only fresh rows.

use core::mem::MaybeUninit;

use tacit_protocol::MAX_FEATURES;

use super::arithmetic::{add_square, are_short, join, shift_right, word_at};
use super::cursor::Cursor;
use super::{Verdict, weights};

pub const FEATURE_MASK: u8 = 0x3F;
pub const FRESH: u8 = 0x40;
pub const GRADED: u8 = 0x80;

pub const SHIFT_MASK: u8 = 0x1F;
pub const ADDED: u8 = 0x20;
pub const WIDE: u8 = 0x40;
pub const LAST: u8 = 0x80;

pub const ROOT_BITS: u8 = 8;
pub const BIAS_BYTES: usize = 3;

/// A bias is below this, 4,096 nats, and not below its negative.
pub const BIAS_LIMIT: i32 = 1 << 20;

/// The bias of a class that never wins.
pub const ABSENT: i32 = -BIAS_LIMIT;

pub const fn row_bytes(weights: usize, wide: bool) -> usize {
    5 + wide as usize + 2 * weights
}

/// Room for the features that a chain of rows has named.
pub(super) type Scratch = MaybeUninit<[i16; MAX_FEATURES]>;

/// A sum that is worth `value * 4^zoom`. It zooms out rather than saturate, so that the nearest class wins
/// however far a sample is from all of them.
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
            (self.value, self.zoom) = (self.value >> 2, self.zoom + 1);
            root >>= 1;
        }
        root
    }

    /// A class's score: the value itself down to -4,096 nats, and below that only in the right order.
    #[inline(always)]
    fn rank(mut self) -> i32 {
        self.make_room(0);
        if self.zoom == 0 {
            self.value
        } else {
            (self.value >> 4) - (i32::from(16 + 2 * self.zoom) << 24)
        }
    }
}

pub(super) fn are_valid(mut rest: &[u8], sums: u8, features: u8) -> bool {
    for _ in 0..sums {
        let Some((&[_, _, top], rows)) = rest.split_first_chunk() else {
            return false;
        };
        let Some(tail) = after_rows(rows, features) else {
            return false;
        };
        if top.wrapping_add((BIAS_LIMIT >> 16) as u8) >= (BIAS_LIMIT >> 15) as u8 {
            return false;
        }
        rest = tail;
    }
    rest.is_empty()
}

#[inline(never)]
fn after_rows(mut rest: &[u8], features: u8) -> Option<&[u8]> {
    let mut named = 0u8;
    loop {
        let (&[feature, tag], tail) = rest.split_first_chunk()?;
        named = if feature & FRESH != 0 { 1 } else { named + 1 };
        let (row, tail) = tail.split_at_checked(2 * usize::from(named))?;
        rest = tail.get(if tag & WIDE != 0 { 4 } else { 3 }..)?;
        // SAFETY: the constant lies between `tail` and `rest`.
        let constant = unsafe { constant(&mut Cursor::start_of(tail), tag) };
        if usize::from(named) > MAX_FEATURES
            || feature & FEATURE_MASK >= features
            || !weights::cannot_overflow(row, feature & GRADED != 0, constant)
        {
            return None;
        }
        if tag & LAST != 0 {
            return Some(rest);
        }
    }
}

/// # Safety
/// The parameters are valid for the verdict's number of scores, and for as many features as there are.
#[inline(never)]
pub(super) unsafe fn score(mut at: Cursor, features: *const i16, verdict: &mut Verdict) {
    verdict.extra_bits = 2 * ROOT_BITS - 8;
    // SAFETY: this kernel scores pairs only if there is one.
    let (scores, scratch) = unsafe { verdict.slots_and_scratch() };
    let is_lead = scores.len() == 1;
    for score in scores {
        // SAFETY: `at` stands at a valid sum. Only a quick one gives up.
        let (is_absent, (sum, end)) = unsafe {
            (
                bias(&mut at.clone()) == ABSENT << 8,
                sum::<false>(at, features, scratch).unwrap_unchecked(),
            )
        };
        at = end;
        score.write(match () {
            // A lead that has zoomed out is understated, but only where squares of over 1,000 nats meet.
            () if is_lead => sum.value,
            () if is_absent => i32::MIN,
            () => sum.rank(),
        });
    }
}

/// The winner of a binary model, unless it takes [`score`].
///
/// # Safety
/// The parameters are valid for two classes, and for as many features as there are.
#[inline(always)]
pub(super) unsafe fn quick_winner(parameters: Cursor, features: *const i16) -> Option<u8> {
    // SAFETY: they are one valid sum.
    let (lead, _) = unsafe { sum::<true>(parameters, features, &mut MaybeUninit::uninit()) }?;
    Some(u8::from(lead.value < 0))
}

/// A sum, and where it ends. A `QUICK` one gives up at a graded row or a zoom, and so runs in fewer registers.
#[inline(always)]
unsafe fn sum<'a, const QUICK: bool>(
    mut at: Cursor<'a>,
    features: *const i16,
    named: &mut Scratch,
) -> Option<(Sum, Cursor<'a>)> {
    let (named, mut count) = (named.as_mut_ptr().cast::<i16>(), 0u8);
    // SAFETY: `after_rows` has checked each row's length and feature, and that `count` stays within `named`,
    // whose first `count` entries have been written.
    unsafe {
        let mut sum = Sum {
            value: bias(&mut at),
            zoom: 0,
        };
        loop {
            let feature = at.byte();
            if feature & FRESH != 0 {
                count = 0;
            }
            named
                .byte_add((2 * count).into())
                .write(word_at(features, 2 * (feature & FEATURE_MASK)));
            count += 1;
            let (tag, is_graded) = (at.byte(), feature & GRADED != 0);
            if QUICK && is_graded {
                return None;
            }
            let weighted = weights::add(0, &mut at, is_graded, named, count);
            let mut root = shift_right(weighted, tag & SHIFT_MASK) + constant(&mut at, tag);
            if !QUICK {
                root = sum.make_room(root);
            } else if !are_short(sum.value, root) {
                return None;
            }
            sum.value = add_square(sum.value, root as i16, tag);
            if tag & LAST != 0 {
                return Some((sum, at));
            }
        }
    }
}

/// In 2^-16 nats.
#[inline(always)]
unsafe fn bias(at: &mut Cursor) -> i32 {
    // SAFETY: the caller stands at a sum.
    unsafe { join(i16::from(at.byte()) << 8, at.word()) }
}

#[inline(always)]
unsafe fn constant(at: &mut Cursor, tag: u8) -> i32 {
    // SAFETY: the caller stands at the constant of the row with that tag.
    unsafe {
        join(
            at.word(),
            if tag & WIDE != 0 {
                at.word()
            } else {
                at.byte().cast_signed().into()
            },
        )
    }
}
