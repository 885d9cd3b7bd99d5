//! The few operations that the kernels spend their time in.
//!
//! The compiler's AVR code for them is several times slower than the chip allows, so there they are assembly.
//! `scripts/bench avr check` compares the two versions on the simulator.

#[cfg(target_arch = "avr")]
mod avr;
pub mod portable;

#[cfg(target_arch = "avr")]
pub use avr::*;
#[cfg(not(target_arch = "avr"))]
pub use portable::*;

#[cfg_attr(target_arch = "avr", inline(never))]
pub fn saturate(value: i32) -> i16 {
    let (low, high) = (value as i16, (value >> 16) as i16);
    if high == low >> 15 {
        low
    } else {
        (high >> 15) ^ i16::MAX
    }
}

#[inline(always)]
pub fn join(low: i16, high: i16) -> i32 {
    i32::from(high) << 16 | i32::from(low.cast_unsigned())
}
