//! The serial port. An interrupt queues what arrives while sensors are read or the EEPROM is
//! written.

use core::cell::Cell;

use avr_device::interrupt::{self, Mutex};
use tacit_protocol::frame::BAUD;

use crate::chip::{CPU_MHZ, chip};

/// Room for the longest command in an XBee frame, with a few escapes. The console repeats what is
/// lost.
const QUEUE_BYTES: usize = 84;

const DIVISOR: u16 = (CPU_MHZ as u32 * 1_000_000 / (16 * BAUD)) as u16;

/// A ring, which is empty when both places are the same.
struct Queue {
    bytes: [Cell<u8>; QUEUE_BYTES],
    next_in: Cell<u8>,
    next_out: Cell<u8>,
}

static QUEUE: Mutex<Queue> = Mutex::new(Queue {
    bytes: [const { Cell::new(0) }; QUEUE_BYTES],
    next_in: Cell::new(0),
    next_out: Cell::new(0),
});

impl Queue {
    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.next_in == self.next_out
    }

    /// Drops the byte if the queue is full.
    #[inline(always)]
    fn push(&self, byte: u8) {
        let place = self.next_in.get();
        if after(place) != self.next_out.get()
            && let Some(cell) = self.bytes.get(usize::from(place))
        {
            cell.set(byte);
            self.next_in.set(after(place));
        }
    }

    #[inline(always)]
    fn pop(&self) -> Option<u8> {
        if self.is_empty() {
            return None;
        }
        let place = self.next_out.get();
        self.next_out.set(after(place));
        self.bytes.get(usize::from(place)).map(Cell::get)
    }
}

#[inline(always)]
fn after(place: u8) -> u8 {
    if usize::from(place) < QUEUE_BYTES - 1 {
        place + 1
    } else {
        0
    }
}

pub fn init() {
    let uart = chip().USART0;
    // Optiboot leaves double speed on.
    uart.ucsr0a().write(|w| w.u2x0().clear_bit());
    uart.ucsr0c().write(|w| w.ucsz0().chr8());
    uart.ubrr0().write(|w| w.set(DIVISOR - 1));
    uart.ucsr0b()
        .write(|w| w.rxen0().set_bit().txen0().set_bit().rxcie0().set_bit());
}

pub fn has_input() -> bool {
    interrupt::free(|section| !QUEUE.borrow(section).is_empty())
}

pub fn read() -> Option<u8> {
    interrupt::free(|section| QUEUE.borrow(section).pop())
}

/// Returns once the byte has left, so that the chip may power down at any time.
#[inline(never)]
pub fn write(byte: u8) {
    let uart = chip().USART0;
    uart.ucsr0a().write(|w| w.txc0().set_bit());
    uart.udr0().write(|w| w.set(byte));
    while uart.ucsr0a().read().txc0().bit_is_clear() {}
}

#[avr_device::interrupt(atmega328p)]
fn USART_RX() {
    let byte = chip().USART0.udr0().read().bits();
    interrupt::free(|section| QUEUE.borrow(section).push(byte));
}
