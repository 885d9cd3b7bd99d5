//! The little of an ATmega328P that the benchmark needs: flash, timer 1 and the UART.

use core::arch::asm;

// Addresses in data memory, from the data sheet's register summary.
const TIFR1: usize = 0x36;
const SMCR: usize = 0x53;
const TCCR1B: usize = 0x81;
const TCNT1L: usize = 0x84;
const TCNT1H: usize = 0x85;
const UCSR0A: usize = 0xC0;
const UCSR0B: usize = 0xC1;
const UDR0: usize = 0xC6;

const TOV1: u8 = 1 << 0;
const EVERY_CYCLE: u8 = 1;
const SLEEP_ENABLE: u8 = 1;
const TXEN0: u8 = 1 << 3;
const UDRE0: u8 = 1 << 5;

fn get(register: usize) -> u8 {
    // SAFETY: every caller names a register of this chip.
    unsafe { (register as *const u8).read_volatile() }
}

fn set(register: usize, value: u8) {
    // SAFETY: as for `get`.
    unsafe { (register as *mut u8).write_volatile(value) }
}

/// Reads on from an address in program memory.
pub struct Flash {
    address: u16,
}

impl Flash {
    pub fn starting_at(address: u16) -> Self {
        Self { address }
    }

    pub fn byte(&mut self) -> u8 {
        let byte;
        // SAFETY: any address in flash can be read.
        unsafe { asm!("lpm {}, Z+", out(reg) byte, inout("Z") self.address, options(nostack)) };
        byte
    }

    pub fn word(&mut self) -> u16 {
        u16::from_le_bytes([self.byte(), self.byte()])
    }
}

#[inline(always)]
pub fn restart_timer() {
    set(TCCR1B, 0);
    set(TCNT1H, 0);
    set(TCNT1L, 0);
    set(TIFR1, TOV1);
    set(TCCR1B, EVERY_CYCLE);
}

/// Since the restart, if that is under 2^17. No model that fits the RAM takes longer.
#[inline(always)]
pub fn cycles() -> u32 {
    u32::from_le_bytes([get(TCNT1L), get(TCNT1H), get(TIFR1) & TOV1, 0])
}

/// Prints `@first:second` in hex.
pub fn report(first: u32, second: u32) {
    set(UCSR0B, TXEN0);
    send(b'@');
    send_hex(first);
    send(b':');
    send_hex(second);
    send(b'\n');
}

fn send_hex(number: u32) {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    for byte in number.to_be_bytes() {
        send(DIGITS[usize::from(byte >> 4)]);
        send(DIGITS[usize::from(byte & 0x0F)]);
    }
}

fn send(byte: u8) {
    while get(UCSR0A) & UDRE0 == 0 {}
    set(UDR0, byte);
}

/// simavr quits when the chip sleeps with interrupts off.
pub fn halt() -> ! {
    set(SMCR, SLEEP_ENABLE);
    loop {
        // SAFETY: it only stops the chip.
        unsafe { asm!("cli", "sleep") };
    }
}
