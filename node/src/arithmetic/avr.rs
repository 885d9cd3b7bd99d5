//! The operations of [`portable`](super::portable) in AVR assembly.
//!
//! The compiler keeps zero in r1 and nothing in r0. Products land in both, so r1 is cleared after
//! them.

use core::arch::asm;
use core::mem::transmute;

use super::ADDED;

/// Adds `a * b` to r25..r22 in 22 cycles, with `a` in r19:r18 and each byte of `b` in turn in r20.
/// The arguments are the instructions that put them there.
macro_rules! multiply_add {
    (low_bytes: $low_bytes:expr, high_of_a: $high_of_a:expr, high_of_b: $high_of_b:expr $(,)?) => {
        concat!(
            $low_bytes,
            "
            mul   r18, r20
            add   r22, r0
            adc   r23, r1
            adc   r24, {zero}
            adc   r25, {zero}
            ",
            $high_of_a,
            // `mulsu` leaves the sign of its product in the carry.
            "
            mulsu r19, r20
            sbc   r25, {zero}
            add   r23, r0
            adc   r24, r1
            adc   r25, {zero}
            ",
            $high_of_b,
            "
            mulsu r20, r18
            sbc   r25, {zero}
            add   r23, r0
            adc   r24, r1
            adc   r25, {zero}

            muls  r19, r20
            add   r24, r0
            adc   r25, r1
            ",
        )
    };
}

/// Runs assembly on a 32-bit value in r25..r22, where the calling convention has it too.
macro_rules! on_value {
    ($value:expr; $($line:expr),+; $($operands:tt)*) => {{
        let [mut low, mut high] = transmute::<i32, [u16; 2]>($value);
        asm!(
            $($line,)+
            $($operands)*
            inout("r23r22") low,
            inout("r25r24") high,
            options(pure, readonly, nostack),
        );
        transmute::<[u16; 2], i32>([low, high])
    }};
}

#[inline(always)]
pub fn multiply_add(sum: i32, a: i16, b: i16) -> i32 {
    // SAFETY: it changes only its operands and r0.
    unsafe {
        on_value!(sum;
            "clr {zero}",
            multiply_add!(low_bytes: "", high_of_a: "", high_of_b: "mov r20, r21"),
            "clr r1";
            zero = out(reg) _,
            in("r19r18") a,
            inout("r21r20") b => _,
        )
    }
}

/// 33 cycles for each term.
///
/// # Safety
/// As for the portable one.
#[inline(always)]
pub unsafe fn dot(sum: i32, weights: &mut *const u8, features: *const i16, count: u8) -> i32 {
    // SAFETY: it reads what the caller vouches for, and changes only its operands and r0.
    unsafe {
        on_value!(sum;
            "clr  {zero}",
            "1:",
            multiply_add!(
                low_bytes: "ld r18, X+ \n ld r20, Z+",
                high_of_a: "ld r19, X+",
                high_of_b: "ld r20, Z+",
            ),
            "dec  {count}",
            "brne 1b",
            "clr  r1";
            zero = out(reg) _,
            count = inout(reg) count => _,
            inout("X") *weights,
            inout("Z") features => _,
            out("r19r18") _,
            out("r20") _,
        )
    }
}

/// The AVR shifts a bit at a time, but moves whole bytes at once.
#[inline(always)]
pub fn shift_right(value: i32, bits: u8) -> i32 {
    // SAFETY: it changes only its operands.
    unsafe {
        on_value!(value;
            // By 16. `lsl` and `sbc` fill a register with its sign.
            "   sbrs {bits}, 4",
            "   rjmp 1f",
            "   movw r22, r24",
            "   lsl  r25",
            "   sbc  r25, r25",
            "   mov  r24, r25",
            // By 8.
            "1: sbrs {bits}, 3",
            "   rjmp 2f",
            "   mov  r22, r23",
            "   mov  r23, r24",
            "   mov  r24, r25",
            "   lsl  r25",
            "   sbc  r25, r25",
            // By the rest.
            "2: andi {bits}, 7",
            "   breq 4f",
            "3: asr  r25",
            "   ror  r24",
            "   ror  r23",
            "   ror  r22",
            "   dec  {bits}",
            "   brne 3b",
            "4:";
            bits = inout(reg_upper) bits => _,
        )
    }
}

#[inline(always)]
pub fn add_square(sum: i32, root: i16, tag: u8) -> i32 {
    // SAFETY: it changes only its operands and r0.
    unsafe {
        let [mut low, mut high] = transmute::<i32, [u16; 2]>(sum);
        asm!(
            // The squares of both bytes, in r21..r18.
            "   muls   r23, r23",
            "   movw   r20, r0",
            "   mul    r22, r22",
            "   movw   r18, r0",
            // `fmulsu` doubles the cross product, and leaves its sign in the carry.
            "   fmulsu r23, r22",
            "   sbci   r21, 0",
            "   add    r19, r0",
            "   adc    r20, r1",
            "   clr    r1",
            "   adc    r21, r1",
            // Add or subtract.
            "   sbrs   {tag}, {added_bit}",
            "   rjmp   1f",
            "   add    {low:l}, r18",
            "   adc    {low:h}, r19",
            "   adc    {high:l}, r20",
            "   adc    {high:h}, r21",
            "   rjmp   2f",
            "1: sub    {low:l}, r18",
            "   sbc    {low:h}, r19",
            "   sbc    {high:l}, r20",
            "   sbc    {high:h}, r21",
            "2:",
            low = inout(reg_pair) low,
            high = inout(reg_pair) high,
            tag = in(reg) tag,
            added_bit = const ADDED.ilog2(),
            in("r23r22") root,
            out("r19r18") _,
            out("r21r20") _,
            options(pure, nomem, nostack),
        );
        transmute::<[u16; 2], i32>([low, high])
    }
}

#[inline(always)]
pub fn are_short(sum: i32, root: i32) -> bool {
    let excess: u8;
    // SAFETY: it changes only its operands.
    unsafe {
        // With half its range added, each has no bit above that range.
        asm!(
            "subi {root_middle}, -64",
            "sbci r20, -1",
            "sbci r21, -1",
            "andi {root_middle}, 0x80",
            "subi {sum_top}, -16",
            "andi {sum_top}, 0xE0",
            "or   {sum_top}, {root_middle}",
            "or   {sum_top}, r20",
            "or   {sum_top}, r21",
            sum_top = inout(reg_upper) (sum >> 24) as u8 => excess,
            root_middle = inout(reg_upper) (root >> 8) as u8 => _,
            inout("r21r20") (root >> 16) as u16 => _,
            options(pure, nomem, nostack),
        );
    }
    excess == 0
}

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

/// Hides that an address lies on the stack, which the compiler would work out again at each use.
#[inline(always)]
pub fn keep_in_registers(mut words: *mut i16) -> *mut i16 {
    // SAFETY: it is only a comment.
    unsafe {
        asm!("; {}", inout(reg_pair) words, options(pure, readonly, nostack, preserves_flags))
    };
    words
}
