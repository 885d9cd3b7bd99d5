//! Multiplication.

use core::arch::asm;
use core::mem::transmute;

use crate::arithmetic::ADDED;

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

#[inline(always)]
pub fn scale(value: u16, share: u8, rounding: u8) -> u16 {
    let scaled;
    // SAFETY: it changes only its operands and r0.
    unsafe {
        asm!(
            "mul  {value:h}, {share}",
            "movw {scaled:l}, r0",
            "mul  {value:l}, {share}",
            "add  r0, {rounding}",
            "adc  {scaled:l}, r1",
            "clr  r1",
            "adc  {scaled:h}, r1",
            value = in(reg_pair) value,
            // For a 0 in any register, the compiler would offer r1.
            share = in(reg_upper) share,
            rounding = in(reg_upper) rounding,
            scaled = out(reg_pair) scaled,
            options(pure, nomem, nostack),
        );
    }
    scaled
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
