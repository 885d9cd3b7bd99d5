//! A 1-Wire master at standard speed. Times are the DS18B20 data sheet's.

use embedded_hal::digital::{InputPin, OutputPin};

use crate::Wiring;

/// A master reads by writing ones.
pub const READ: u8 = 0xFF;

/// A reset is low for at least 480 µs, and is followed by as long a wait.
const RESET_LOW_US: u16 = 500;
/// The presence pulse begins within 15-60 µs and lasts at least 60, so it always covers 60 to 75.
const PRESENCE_SAMPLE_US: u16 = 65;
const RESET_REST_US: u16 = 440;

// The parts of a slot. It lasts at least 60 µs, and a device's bit is valid only for the first 15.
const SLOT_START_US: u16 = 2;
const SLOT_SAMPLE_US: u16 = 8;
const SLOT_REST_US: u16 = 55;
const RECOVERY_US: u16 = 5;

/// Resets the bus. `None` unless a device answers with a presence pulse.
#[inline(never)]
pub fn reset(wiring: &mut impl Wiring) -> Option<()> {
    wiring.one_wire().set_low().ok()?;
    wiring.delay_us(RESET_LOW_US);
    let is_present = wiring.uninterrupted(|wiring| {
        wiring.one_wire().set_high().ok()?;
        wiring.delay_us(PRESENCE_SAMPLE_US);
        wiring.one_wire().is_low().ok()
    })?;
    wiring.delay_us(RESET_REST_US);
    // A line that is still low is shorted.
    (is_present && wiring.one_wire().is_high().ok()?).then_some(())
}

/// Writes `byte`, lowest bit first, and gives what the line carried.
#[inline(never)]
pub fn exchange(wiring: &mut impl Wiring, mut byte: u8) -> Option<u8> {
    // One shift register serves both: bits leave at the bottom and arrive at the top.
    for _ in 0..8 {
        let is_high = wiring.uninterrupted(|wiring| exchange_bit(wiring, byte & 1 != 0))?;
        let arrived = if is_high { 0x80 } else { 0 };
        byte = (byte >> 1) | arrived;
        wiring.delay_us(RECOVERY_US);
    }
    Some(byte)
}

#[inline(always)]
fn exchange_bit(wiring: &mut impl Wiring, bit: bool) -> Option<bool> {
    wiring.one_wire().set_low().ok()?;
    wiring.delay_us(SLOT_START_US);
    if bit {
        wiring.one_wire().set_high().ok()?;
    }
    wiring.delay_us(SLOT_SAMPLE_US);
    let is_high = wiring.one_wire().is_high().ok()?;
    wiring.delay_us(SLOT_REST_US);
    wiring.one_wire().set_high().ok()?;
    Some(is_high)
}
