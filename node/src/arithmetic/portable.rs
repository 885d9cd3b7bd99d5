//! What each operation means, and what every chip but the AVR runs.

use core::slice;

use super::ADDED;

/// `sum + a * b`, which the caller knows to fit.
#[inline(always)]
pub fn multiply_add(sum: i32, a: i16, b: i16) -> i32 {
    sum + i32::from(a) * i32::from(b)
}

/// [`multiply_add`] for `count` little-endian weights and as many features. It moves `weights` past
/// them.
///
/// # Safety
/// `count` is not 0, and there are that many of each.
#[inline(always)]
pub unsafe fn dot(mut sum: i32, weights: &mut *const u8, features: *const i16, count: u8) -> i32 {
    // SAFETY: the caller vouches for the weights, and pairs of bytes need no alignment.
    let row = unsafe { slice::from_raw_parts(weights.cast::<[u8; 2]>(), count.into()) };
    // SAFETY: the caller vouches for the features.
    let features = unsafe { slice::from_raw_parts(features, count.into()) };

    *weights = weights.wrapping_add(size_of_val(row));
    for (&weight, &feature) in row.iter().zip(features) {
        sum = multiply_add(sum, i16::from_le_bytes(weight), feature);
    }
    sum
}

/// `value >> bits`, for `bits` below 32.
#[inline(always)]
pub fn shift_right(value: i32, bits: u8) -> i32 {
    value >> bits
}

/// The same, where the AVR should spend flash to save cycles.
pub use shift_right as quick_shift_right;

/// Clamps to the range of an `i16`.
#[inline(always)]
pub fn saturate(value: i32) -> i16 {
    value.clamp(i16::MIN.into(), i16::MAX.into()) as i16
}

/// `a - b`, clamped to the range of an `i16`.
#[inline(always)]
pub fn difference(a: i16, b: i16) -> i16 {
    a.saturating_sub(b)
}

/// `a - b`, or 0 if that is negative.
#[inline(always)]
pub fn reduce(a: u16, b: u16) -> u16 {
    a.saturating_sub(b)
}

/// `(value * share + rounding) / 256`.
#[inline(always)]
pub fn scale(value: u16, share: u8, rounding: u8) -> u16 {
    ((u32::from(value) * u32::from(share) + u32::from(rounding)) >> 8) as u16
}

/// `value >> times`, for `times` below 16.
#[inline(always)]
pub fn halve(value: u16, times: u8) -> u16 {
    value >> times
}

/// `sum + root^2` if `tag` has [`ADDED`], and else `sum - root^2`. The caller knows that it fits.
#[inline(always)]
pub fn add_square(sum: i32, root: i16, tag: u8) -> i32 {
    let square = multiply_add(0, root, root);
    if tag & ADDED != 0 {
        sum + square
    } else {
        sum - square
    }
}

/// Whether `sum` is within 2^28 of zero and `root` within 2^14, so that adding the square is safe.
#[inline(always)]
pub fn are_short(sum: i32, root: i32) -> bool {
    (-1 << 28..1 << 28).contains(&sum) && (-1 << 14..1 << 14).contains(&root)
}

/// The word that lies `offset` bytes into `words`.
///
/// # Safety
/// It is there, and `offset` is even.
#[inline(always)]
pub unsafe fn word_at(words: *const i16, offset: u8) -> i16 {
    // SAFETY: the caller vouches for it.
    unsafe { words.byte_add(offset.into()).read() }
}

/// Takes a big-endian threshold and a little-endian count of bytes, and skips that many if the word
/// at `offset` in `words` is above the threshold.
///
/// # Safety
/// All of those are there, and `offset` is even.
#[inline(always)]
pub unsafe fn skip_if_above(next: &mut *const u8, words: *const i16, offset: u8) {
    // SAFETY: the caller vouches for them.
    unsafe {
        let threshold = next_word(next).swap_bytes();
        let skip = next_word(next).cast_unsigned();
        if word_at(words, offset) > threshold {
            *next = next.add(skip.into());
        }
    }
}

/// Reads a little-endian word, and moves past it.
///
/// # Safety
/// Both bytes are there.
#[inline(always)]
pub unsafe fn next_word(next: &mut *const u8) -> i16 {
    // SAFETY: the caller vouches for them.
    unsafe { i16::from_le_bytes([next_byte(next), next_byte(next)]) }
}

/// Reads a byte, and moves past it.
///
/// # Safety
/// The byte is there.
#[inline(always)]
pub unsafe fn next_byte(next: &mut *const u8) -> u8 {
    // SAFETY: the caller vouches for it.
    let byte = unsafe { next.read() };
    *next = next.wrapping_add(1);
    byte
}

/// Writes a word, and moves past it.
///
/// # Safety
/// There is room for it.
#[inline(always)]
pub unsafe fn put_word(next: &mut *mut i16, word: i16) {
    // SAFETY: the caller vouches for it.
    unsafe { next.write(word) };
    *next = next.wrapping_add(1);
}

/// # Safety
/// `count` is not 0, there are that many words and room for them, and the two do not overlap.
#[inline(always)]
pub unsafe fn copy_words(from: *const i16, to: *mut i16, count: u8) {
    // SAFETY: as the caller promises.
    unsafe { to.copy_from_nonoverlapping(from, count.into()) }
}

#[inline(always)]
pub fn clear_words<const N: usize>(words: &mut [u16; N]) {
    *words = [0; N];
}

/// Changes nothing, and is only a hint to the AVR's compiler.
#[inline(always)]
pub fn keep_in_registers(words: *mut i16) -> *mut i16 {
    words
}
