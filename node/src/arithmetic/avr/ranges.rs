//! Keeping numbers within their ranges.

use core::arch::asm;
use core::mem::transmute;

#[inline(always)]
pub fn saturate(value: i32) -> i16 {
    // SAFETY: it changes only its operands and r0.
    unsafe {
        let [mut low, high] = transmute::<i32, [i16; 2]>(value);
        asm!(
            // It fits if its high half only repeats the sign of its low half.
            "   mov  r0, r23",
            "   lsl  r0",
            "   sbc  r0, r0",
            "   cp   r24, r0",
            "   cpc  r25, r0",
            "   breq 1f",
            // The largest, or one more than that if it is negative.
            "   lsl  r25",
            "   ldi  r22, 0xFF",
            "   ldi  r23, 0x7F",
            "   adc  r22, r1",
            "   adc  r23, r1",
            "1:",
            inout("r23r22") low,
            inout("r25r24") high => _,
            options(pure, nomem, nostack),
        );
        low
    }
}

#[inline(always)]
pub fn difference(mut a: i16, b: i16) -> i16 {
    // SAFETY: it changes only its operands.
    unsafe {
        asm!(
            "   sub  r24, {b:l}",
            "   sbc  r25, {b:h}",
            "   brvc 1f",
            // The smallest, or one less than that if the overflow has made it negative.
            "   lsl  r25",
            "   ldi  r24, 0x00",
            "   ldi  r25, 0x80",
            "   sbc  r24, r1",
            "   sbc  r25, r1",
            "1:",
            b = in(reg_pair) b,
            inout("r25r24") a,
            options(pure, nomem, nostack),
        );
    }
    a
}

#[inline(always)]
pub fn reduce(mut a: u16, b: u16) -> u16 {
    // SAFETY: it changes only its operands.
    unsafe {
        asm!(
            "   sub  {a:l}, {b:l}",
            "   sbc  {a:h}, {b:h}",
            "   brcc 1f",
            "   clr  {a:l}",
            "   clr  {a:h}",
            "1:",
            a = inout(reg_pair) a,
            b = in(reg_pair) b,
            options(pure, nomem, nostack),
        );
    }
    a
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
