//! The chip's clock rate and registers.

use avr_device::atmega328p::Peripherals;

#[cfg(feature = "16mhz")]
pub const CPU_MHZ: u16 = 16;
#[cfg(feature = "8mhz")]
pub const CPU_MHZ: u16 = 8;

/// Each module keeps to the registers of its own peripheral.
#[inline(always)]
pub fn chip() -> Peripherals {
    // `Peripherals::steal` would also write a flag, in six bytes of code for each use.
    const { assert!(size_of::<Peripherals>() == 0) };
    // SAFETY: it holds no data. There is one core, and what interrupts share with it is behind a
    // `Mutex`.
    unsafe { core::mem::zeroed() }
}
