//! The few operations that the kernels spend their time in.
//!
//! The compiler's AVR code for them is several times slower than the chip allows, so there they are
//! assembly. `scripts/bench avr check` compares the two versions on the simulator.

#[cfg(target_arch = "avr")]
mod avr;
pub mod portable;

#[cfg(target_arch = "avr")]
pub use avr::*;
#[cfg(not(target_arch = "avr"))]
pub use portable::*;

/// The bit of a tag that makes [`add_square`] add, and not subtract.
pub const ADDED: u8 = 0x20;

/// The number with these two halves.
#[inline(always)]
pub fn join(low: i16, high: i16) -> i32 {
    i32::from(high) << 16 | i32::from(low.cast_unsigned())
}
