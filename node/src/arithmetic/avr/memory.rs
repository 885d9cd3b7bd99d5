//! Reading and writing through pointers.

use core::arch::asm;

/// # Safety
/// As for the portable one.
#[inline(always)]
pub unsafe fn word_at(words: *const i16, offset: u8) -> i16 {
    let word;
    // SAFETY: the caller vouches for the word.
    unsafe {
        asm!(
            "add r30, {offset}",
            "adc r31, r1",
            "ld  {word:l}, Z",
            "ldd {word:h}, Z+1",
            word = out(reg_pair) word,
            offset = in(reg) offset,
            inout("Z") words => _,
            options(pure, readonly, nostack),
        );
    }
    word
}

/// 11 cycles where the high bytes show the word to be below the threshold, and at most 26.
///
/// # Safety
/// As for the portable one.
#[inline(always)]
pub unsafe fn skip_if_above(next: &mut *const u8, words: *const i16, offset: u8) {
    // SAFETY: it reads what the caller vouches for, and changes only its operands and r0.
    unsafe {
        asm!(
            // Compare the high bytes.
            "   add  r30, {byte}",
            "   adc  r31, r1",
            "   ldd  {byte}, Z+1",
            "   ld   r0, X+",
            "   cp   {byte}, r0",
            "   brlt 1f",
            // Compare both.
            "   ld   r30, Z",
            "   ld   r31, X",
            "   cp   r31, r30",
            "   cpc  r0, {byte}",
            "   brge 1f",
            // Add the skip.
            "   movw r30, r26",
            "   ldd  r26, Z+1",
            "   ldd  r27, Z+2",
            "   add  r26, r30",
            "   adc  r27, r31",
            // Move past the threshold's low byte and the skip.
            "1: adiw r26, 3",
            byte = inout(reg) offset => _,
            inout("X") *next,
            inout("Z") words => _,
            options(pure, readonly, nostack),
        );
    }
}

// Left to itself, the compiler copies the pointer for each read, and joins two bytes in six
// instructions.

/// # Safety
/// As for the portable one.
#[inline(always)]
pub unsafe fn next_word(next: &mut *const u8) -> i16 {
    let word;
    // SAFETY: the caller vouches for the bytes.
    unsafe {
        asm!(
            "ld {word:l}, X+",
            "ld {word:h}, X+",
            word = out(reg_pair) word,
            inout("X") *next,
            options(pure, readonly, nostack),
        );
    }
    word
}

/// # Safety
/// As for the portable one.
#[inline(always)]
pub unsafe fn next_byte(next: &mut *const u8) -> u8 {
    let byte;
    // SAFETY: the caller vouches for the byte.
    unsafe {
        asm!(
            "ld {byte}, X+",
            byte = out(reg) byte,
            inout("X") *next,
            options(pure, readonly, nostack),
        );
    }
    byte
}

/// # Safety
/// As for the portable one.
#[inline(always)]
pub unsafe fn put_word(next: &mut *mut i16, word: i16) {
    // SAFETY: the caller vouches for the room.
    unsafe {
        asm!(
            "st X+, {word:l}",
            "st X+, {word:h}",
            word = in(reg_pair) word,
            inout("X") *next,
            options(nostack),
        );
    }
}

/// 11 cycles for each word.
///
/// # Safety
/// As for the portable one.
#[inline(always)]
pub unsafe fn copy_words(from: *const i16, to: *mut i16, count: u8) {
    // SAFETY: it touches what the caller vouches for, and changes only its operands and r0.
    unsafe {
        asm!(
            "1: ld   r0, X+",
            "   st   Z+, r0",
            "   ld   r0, X+",
            "   st   Z+, r0",
            "   dec  {count}",
            "   brne 1b",
            count = inout(reg) count => _,
            inout("X") from => _,
            inout("Z") to => _,
            options(nostack),
        );
    }
}

/// The compiler would call `memset`, which is slower.
#[inline(always)]
pub fn clear_words<const N: usize>(words: &mut [u16; N]) {
    let mut next = words.as_mut_ptr().cast();
    for _ in 0..N as u8 {
        // SAFETY: there are that many.
        unsafe { put_word(&mut next, 0) };
    }
}

/// Hides that an address lies on the stack, which the compiler would work out again at each use.
#[inline(always)]
pub fn keep_in_registers(mut words: *mut i16) -> *mut i16 {
    // SAFETY: it is only a comment.
    unsafe {
        asm!("; {}", inout(reg_pair) words, options(pure, readonly, nostack, preserves_flags))
    };
    words
}
