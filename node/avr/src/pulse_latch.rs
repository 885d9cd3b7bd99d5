//! Latches the first change of each pulse input, also in power-down.
//!
//! They are on port B, whose interrupt is not RX's, so a pulse is never taken for the console. Two
//! general-purpose registers hold the state, which keeps the interrupt short enough for the DHT22:
//! GPIOR0 has the levels that the inputs are expected at, and GPIOR1 those that have left them.

use avr_device::interrupt;
use tacit_sensors::atmega::PULSE_PINS;

use crate::chip::chip;
use crate::pin::Pin;

/// See [`tacit_sensors::Wiring::pulse_input_left`].
pub fn has_left(input: u8, is_high: bool) -> bool {
    let (chip, mask) = (chip(), mask_of(input));
    let has_left = interrupt::free(|_| {
        let others = chip.CPU.gpior0().read().bits() & !mask;
        let levels = if is_high { others | mask } else { others };
        chip.CPU.gpior0().write(|w| w.set(levels));
        chip.EXINT.pcmsk0().modify(|r, w| w.set(r.bits() | mask));
        // It may have left while it was not watched.
        latch_changes();
        chip.CPU.gpior1().read().bits() & mask != 0
    });
    if has_left {
        ignore(input);
    }
    has_left
}

#[inline(never)]
pub fn ignore(input: u8) {
    let (chip, others) = (chip(), !mask_of(input));
    interrupt::free(|_| {
        chip.EXINT.pcmsk0().modify(|r, w| w.set(r.bits() & others));
        chip.CPU.gpior1().modify(|r, w| w.set(r.bits() & others));
    });
}

#[inline(always)]
fn mask_of(input: u8) -> u8 {
    match input {
        0 => Pin(PULSE_PINS[0]).mask(),
        _ => Pin(PULSE_PINS[1]).mask(),
    }
}

#[inline(always)]
fn latch_changes() {
    let chip = chip();
    let watched = chip.EXINT.pcmsk0().read().bits();
    let changed = (chip.PORTB.pinb().read().bits() ^ chip.CPU.gpior0().read().bits()) & watched;
    chip.EXINT.pcmsk0().write(|w| w.set(watched ^ changed));
    chip.CPU.gpior1().modify(|r, w| w.set(r.bits() | changed));
}

#[avr_device::interrupt(atmega328p)]
fn PCINT0() {
    latch_changes();
}
