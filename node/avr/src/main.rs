//! Tacit's firmware for the ATmega328P: pins, sleep and EEPROM around [`tacit_node::Node`].

#![no_std]
#![no_main]
#![feature(abi_avr_interrupt, asm_experimental_arch)]
#![allow(
    static_mut_refs,
    reason = "`entry` turns each static of `main` into its only reference"
)]

mod adc;
mod board;
mod chip;
mod clock;
mod eeprom;
mod i2c;
mod link;
mod pin;
mod pulse_latch;
mod sleep;
mod uart;
mod watchdog;
mod wiring;

use tacit_node::Node;
use tacit_protocol::{BoardId, BoardSpec, Settings};

use crate::board::Atmega;
use crate::link::Receiver;
use crate::sleep::Waiting;

#[cfg(feature = "classifiers")]
type Inference = tacit_node::model::Classifier<{ BoardSpec::ATMEGA328P.body_bytes() }>;
#[cfg(feature = "clusters")]
type Inference =
    tacit_node::cluster::Clusterer<{ tacit_node::cluster::memory_bytes(BoardSpec::ATMEGA328P) }>;

#[avr_device::entry]
fn main() -> ! {
    static mut NODE: Node<Inference> = Node::OFF;
    static mut BOARD: Atmega = Atmega::OFF;
    static mut RECEIVER: Receiver = Receiver::new();

    boot(NODE, BOARD);

    let mut wait_ms = 0;
    loop {
        watchdog::feed();
        if let Some(byte) = uart::read() {
            if let Some(packet) = RECEIVER.push(byte, &mut BOARD.link) {
                wait_ms = BOARD.run(NODE, Some(packet));
            }
        } else if BOARD.sleep(wait_ms) == Waiting::Over {
            wait_ms = BOARD.run(NODE, None);
        }
    }
}

/// Not inlined, so that its stack frame is given back.
#[inline(never)]
fn boot(node: &mut Node<Inference>, board: &mut Atmega) {
    let reset = watchdog::start();
    pin::init();
    clock::init();
    uart::init();
    sleep::init();
    // SAFETY: this is no critical section.
    unsafe { avr_device::interrupt::enable() };

    board.find_sensors();
    // Field by field, since a whole constant would lie in RAM.
    let factory = Settings {
        node: BoardId::UNNAMED,
        ..Settings::FACTORY
    };
    node.boot(board, reset, &factory);
}
