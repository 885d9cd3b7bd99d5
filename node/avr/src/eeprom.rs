//! The EEPROM, a byte at a time.

use core::arch::asm;

use avr_device::interrupt;

use crate::chip::chip;

// The control register's I/O address, and two of its bits.
const EECR: u8 = 0x1F;
const EEMPE: u8 = 2;
const EEPE: u8 = 1;

#[inline(never)]
pub fn read(address: u16) -> u8 {
    let eeprom = chip().EEPROM;
    wait_until_ready();
    eeprom.eear().write(|w| w.set(address));
    eeprom.eecr().write(|w| w.eere().set_bit());
    eeprom.eedr().read().bits()
}

/// Takes 3.4 ms. A cell lasts 100,000 writes, so one that holds the byte already is left alone.
pub fn write(address: u16, byte: u8) {
    // This also selects the address.
    if read(address) == byte {
        return;
    }
    chip().EEPROM.eedr().write(|w| w.set(byte));
    // SAFETY: the data sheet's sequence, whose second bit must be set within four cycles of the
    // first.
    interrupt::free(|_| unsafe {
        asm!(
            "sbi {control}, {enable}",
            "sbi {control}, {start}",
            control = const EECR,
            enable = const EEMPE,
            start = const EEPE,
            options(nostack),
        );
    });
    wait_until_ready();
}

fn wait_until_ready() {
    while chip().EEPROM.eecr().read().eepe().bit_is_set() {}
}
