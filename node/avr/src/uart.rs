//! The serial port. An interrupt queues what arrives while sensors are read or the EEPROM is written.

use core::cell::Cell;

use avr_device::interrupt::{self, Mutex};
use tacit_protocol::frame::BAUD;

use crate::{CPU_MHZ, chip};

/// Room for the longest command in an XBee frame, with a few escapes. The console repeats what is lost.
const QUEUE_BYTES: usize = 84;

const DIVISOR: u16 = (CPU_MHZ as u32 * 1_000_000 / (16 * BAUD)) as u16;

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
    interrupt::free(|section| QUEUE.borrow(section).next_in != QUEUE.borrow(section).next_out)
}

pub fn read() -> Option<u8> {
    if !has_input() {
        return None;
    }
    interrupt::free(|section| {
        let queue = QUEUE.borrow(section);
        let place = queue.next_out.replace(after(queue.next_out.get()));
        queue.bytes.get(usize::from(place)).map(Cell::get)
    })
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
    interrupt::free(|section| {
        let queue = QUEUE.borrow(section);
        let next = after(queue.next_in.get());
        if next != queue.next_out.get()
            && let Some(place) = queue.bytes.get(usize::from(queue.next_in.replace(next)))
        {
            place.set(byte);
        }
    });
}
