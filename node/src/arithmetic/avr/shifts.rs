//! Division by powers of two.

use core::arch::asm;
use core::mem::transmute;

/// Shifts r25..r22 by the whole bytes in `bits`, and leaves the rest there. `lsl` and `sbc` fill a
/// register with its sign.
macro_rules! shift_bytes {
    () => {
        "
           sbrs {bits}, 4
           rjmp 1f
           movw r22, r24
           lsl  r25
           sbc  r25, r25
           mov  r24, r25
        1: sbrs {bits}, 3
           rjmp 2f
           mov  r22, r23
           mov  r23, r24
           mov  r24, r25
           lsl  r25
           sbc  r25, r25
        2: andi {bits}, 7
        "
    };
}

/// Shifts r25..r22 by `bits`, which is not 0, in 7 cycles for each.
macro_rules! shift_bits {
    () => {
        "
        3: asr  r25
           ror  r24
           ror  r23
           ror  r22
           dec  {bits}
           brne 3b
        "
    };
}

/// The AVR shifts a bit at a time, but moves whole bytes at once.
#[inline(always)]
pub fn shift_right(value: i32, bits: u8) -> i32 {
    // SAFETY: it changes only its operands.
    unsafe {
        on_value!(value;
            shift_bytes!(),
            "breq 4f",
            shift_bits!(),
            "4:";
            bits = inout(reg_upper) bits => _,
        )
    }
}

/// Up to 25 cycles sooner than [`shift_right`], in 44 more bytes.
#[inline(always)]
pub fn quick_shift_right(value: i32, bits: u8) -> i32 {
    // SAFETY: it changes only its operands and r0.
    unsafe {
        on_value!(value;
            shift_bytes!(),
            "   breq 6f",
            "   sbrc {bits}, 2",
            "   rjmp 4f",
            shift_bits!(),
            "   rjmp 6f",
            // By 4 to 7: multiply by 16, 8, 4 or 2, and drop the lowest byte.
            "4: lsr  {bits}",
            "   sbrs {bits}, 0",
            "   ldi  {bits}, 16",
            "   sbrc {bits}, 0",
            "   ldi  {bits}, 4",
            "   brcc 5f",
            "   lsr  {bits}",
            "5: mul  r22, {bits}",
            "   mov  r22, r1",
            "   mul  r23, {bits}",
            "   or   r22, r0",
            "   mov  r23, r1",
            "   mul  r24, {bits}",
            "   or   r23, r0",
            "   mov  r24, r1",
            "   muls r25, {bits}",
            "   or   r24, r0",
            "   mov  r25, r1",
            "   clr  r1",
            "6:";
            bits = inout(reg_upper) bits => _,
        )
    }
}

#[inline(always)]
pub fn halve(mut value: u16, times: u8) -> u16 {
    // SAFETY: it changes only its operands.
    unsafe {
        asm!(
            // By 8.
            "   sbrc {times}, 3",
            "   mov  r18, r19",
            "   sbrc {times}, 3",
            "   clr  r19",
            // By 4, which moves each nibble down by one.
            "   sbrs {times}, 2",
            "   rjmp 1f",
            "   swap r19",
            "   swap r18",
            "   andi r18, 0x0F",
            "   eor  r18, r19",
            "   andi r19, 0x0F",
            "   eor  r18, r19",
            // By 2, and by 1.
            "1: sbrs {times}, 1",
            "   rjmp 2f",
            "   lsr  r19",
            "   ror  r18",
            "   lsr  r19",
            "   ror  r18",
            "2: sbrs {times}, 0",
            "   rjmp 3f",
            "   lsr  r19",
            "   ror  r18",
            "3:",
            times = in(reg) times,
            inout("r19r18") value,
            options(pure, nomem, nostack),
        );
    }
    value
}
